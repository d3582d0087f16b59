use super::{Job, Message, Outcome, Task};
use crate::base::{interrupt, threads};
use crate::sandbox::{Spec, Strength};
use crate::trace::{Event, Failure, Fault, Timed, Trace, Usage};
use crate::tracker::{Lead, Replayed, Settings, Tracker};
use crate::{drive::inspect::Facts, platform::Bind, scenario::Scenario, walk::Guide};
use anyhow::{Context, Result, anyhow, bail};
use hookstate::recording::Recording;
use std::io::{BufRead, BufReader, Write};
use std::os::{fd::OwnedFd, unix::net::UnixStream};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

/// Starts workers, each in a sandbox of one strength.
#[derive(Clone)]
pub struct Workers {
    pub strength: Strength,
    pub tracker: Option<Tracker>,
    probe: PathBuf,
}

impl Workers {
    pub fn new(strength: Strength) -> Result<Self> {
        Ok(Workers {
            strength,
            tracker: None,
            probe: std::env::current_exe()?.canonicalize().context("cannot find probe's own binary")?,
        })
    }

    pub fn taking_turns(&self, lead: Lead) -> Self {
        let mut workers = self.clone();
        // One with no hooks has nothing to put in order.
        let hooked = workers.tracker.iter_mut().filter(|tracker| !tracker.settings.is_empty());
        hooked.for_each(|tracker| tracker.turns = Some(lead));
        workers
    }

    pub fn try_sandbox(&self) -> Result<()> {
        self.work(None, Task::Nothing, &mut drop).map(drop)
    }

    pub fn inspect(&self, claude: &Path) -> Result<Facts> {
        match (Workers { tracker: None, ..self.clone() }).work(Some(claude), Task::Inspect, &mut drop)? {
            Outcome::Facts(facts) => Ok(facts),
            _ => bail!("the worker answered another question"),
        }
    }

    pub fn replay(&self, recording: &Recording) -> Result<Replayed> {
        match self.work(None, Task::Replay { recording: recording.to_string(), shell: false }, &mut drop)? {
            Outcome::Replayed(replayed) => Ok(replayed),
            _ => bail!("the worker answered another question"),
        }
    }

    /// What the tracker's installer writes.
    pub fn install(&self) -> Result<Settings> {
        match self.work(None, Task::Install, &mut drop)? {
            Outcome::Installed(settings) => Ok(settings),
            _ => bail!("the worker answered another question"),
        }
    }

    /// Replays the recording, and then runs a shell on `socket`.
    pub fn shell(&self, recording: &Recording, socket: UnixStream) -> Result<()> {
        let task = Task::Replay { recording: recording.to_string(), shell: true };
        self.work_with(OwnedFd::from(socket).into(), None, task, &mut drop).map(drop)
    }

    /// A broken worker costs one run: its error becomes a failure in the trace.
    /// Only an interrupt is an error here. `watch` sees the terminal's output as it comes.
    pub fn run(
        &self,
        scenario: &Scenario,
        guide: Option<&mut Guide>,
        claude: &Path,
        facts: &Facts,
        watch: Option<&dyn Fn(&str)>,
    ) -> Result<(Trace, Usage)> {
        let mut trace = Trace::default();
        let task = Task::Run {
            scenario: scenario.source.clone(),
            own: scenario.own.clone(),
            guide: guide.as_deref().cloned().map(Box::new),
            facts: facts.clone(),
            watched: watch.is_some(),
        };
        let outcome = self.work(Some(claude), task, &mut |timed| {
            if let (Some(watch), Event::Output(output)) = (watch, &timed.event) {
                watch(output);
            }
            trace.events.push(timed);
        });
        interrupt::check()?;
        let fault = match outcome {
            Ok(Outcome::Ran(usage, walked)) => {
                guide.into_iter().zip(walked).for_each(|(guide, walked)| *guide = *walked);
                return Ok((trace, usage));
            }
            Ok(_) => Fault::unsure("the worker answered another question"),
            Err(error) => error.into(),
        };
        let ms = trace.events.last().map_or(0, |last| last.ms);
        trace.events.push(Timed { ms, event: Event::Failure(Failure { fault, line: None, screen: String::new() }) });
        Ok((trace, Usage::default()))
    }

    fn job(&self, claude: Option<&Path>, task: Task) -> Job {
        let own = [("probe", Some(self.probe.as_path())), ("claude", claude)];
        let own = own.into_iter().filter_map(|(name, path)| Some((name.to_owned(), path?.to_owned())));
        let linked = if let Task::Run { own, .. } = &task { own.links.values().collect() } else { Vec::new() };
        let linked = linked.into_iter().map(|path| Bind { from: path.clone(), to: path.clone() });
        let sandbox = Spec {
            strength: self.strength,
            programs: self.tracker.iter().flat_map(|tracker| tracker.programs.clone()).chain(own).collect(),
            paths: self.tracker.iter().flat_map(|tracker| tracker.paths.clone()).chain(linked).collect(),
            operator_home: std::env::home_dir().and_then(|home| home.canonicalize().ok()),
        };
        Job { sandbox, tracker: self.tracker.clone(), task }
    }

    fn work(&self, claude: Option<&Path>, task: Task, on_event: &mut dyn FnMut(Timed)) -> Result<Outcome> {
        self.work_with(Stdio::piped(), claude, task, on_event)
    }

    fn work_with(
        &self,
        stderr: Stdio,
        claude: Option<&Path>,
        task: Task,
        on_event: &mut dyn FnMut(Timed),
    ) -> Result<Outcome> {
        interrupt::check()?;
        let job = serde_json::to_string(&self.job(claude, task))?;
        let mut command = Command::new(&self.probe);
        command.arg("worker").env_clear().current_dir("/").stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(stderr);
        let mut child = command.spawn().context("cannot start a worker")?;
        let (mut lifeline, output) = child.stdin.take().zip(child.stdout.take()).context("the worker has no pipes")?;
        // If this fails the worker is gone, and its status says why.
        let _ = writeln!(lifeline, "{job}");
        let (running, finished) = mpsc::channel::<()>();
        let watched = threads::spawn(move || {
            while interrupt::check().is_ok()
                && finished.recv_timeout(Duration::from_millis(200)) == Err(RecvTimeoutError::Timeout)
            {}
            drop(lifeline);
        });
        let mut outcome = None;
        for line in BufReader::new(output).lines().map_while(Result::ok) {
            match serde_json::from_str(&line) {
                Ok(Message::Event(timed)) => on_event(timed),
                Ok(Message::Done(done)) => drop(outcome.get_or_insert(done)),
                Err(error) => outcome = Some(Err(format!("cannot read what the worker saw: {error}"))),
            }
        }
        drop(running);
        let ended = child.wait_with_output()?;
        interrupt::check()?;
        watched?;
        let died = || format!("the worker died ({}) {}", ended.status, String::from_utf8_lossy(&ended.stderr).trim());
        match outcome.unwrap_or_else(|| Err(died())).map_err(|error| anyhow!(error))? {
            Outcome::NoNamespaces(why) => Err(why.into()),
            outcome => Ok(outcome),
        }
    }
}
