//! Plays a recording's hooks to an installed tracker, with no Claude binary.

use super::installed::Installed;
use super::standin::{Delivered, Order};
use super::{decoys::Decoys, doubt::Doubt, handler::Entry};
use crate::base::{interrupt, threads};
use crate::claude::{dispatch, dispatch::Dispatch, events};
use crate::{placeholders::Realiser, platform};
use anyhow::{Context, Result, anyhow};
use hookstate::recording::{Action, Checkpoint, Line, Recording};
use hookstate::{Envelope, State};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

/// How long a wrong word is left alone, to see whether it changes by itself.
const GRACE: Duration = Duration::from_secs(2);

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Replayed {
    /// The tracker's word at each checkpoint.
    pub words: Vec<String>,
    /// What each of those may rest on. A subject that can rest on nothing leaves it empty.
    pub doubts: Vec<BTreeSet<Doubt>>,
    /// The first thing that a handler printed, for when it never writes a state, or how the tracker broke.
    pub printed: Option<String>,
}

struct StandIn {
    process: Child,
    answers: Receiver<String>,
}

impl StandIn {
    fn start(installed: &Installed) -> Result<Self> {
        let sandbox = installed.sandbox;
        // A process takes its name from the link that started it.
        let link = sandbox.root().join("claude");
        if !link.exists() {
            std::os::unix::fs::symlink(sandbox.program("probe"), &link)?;
        }
        let mut command = sandbox.inside(Command::new(link));
        command.arg("standin").envs(&installed.tracker.settings.env).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut process = command.spawn().context("cannot start the replay")?;
        let output = BufReader::new(process.stdout.take().context("the replay has no pipe")?);
        let (sender, answers) = mpsc::channel();
        threads::spawn(move || output.lines().map_while(Result::ok).try_for_each(|line| sender.send(line)))?;
        Ok(StandIn { process, answers })
    }

    fn deliver(&mut self, order: &Order) -> Result<Vec<String>> {
        writeln!(self.process.stdin.as_ref().context("the replay has no pipe")?, "{}", serde_json::to_string(order)?)?;
        loop {
            interrupt::check()?;
            match self.answers.recv_timeout(Duration::from_millis(100)) {
                Err(RecvTimeoutError::Timeout) => {}
                answer => {
                    let answer = answer.context("a hook ended the process that ran it")?;
                    return serde_json::from_str::<Delivered>(&answer)?.map_err(|error| anyhow!(error));
                }
            }
        }
    }
}

impl Drop for StandIn {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}

pub struct Replay<'a> {
    installed: &'a Installed<'a>,
    recording: &'a Recording,
    release: Dispatch,
    /// By the id of another session. `None` is Claude's own.
    processes: HashMap<Option<&'a str>, StandIn>,
    session: Option<String>,
    decoys: Decoys,
    /// Those that hold from here on.
    doubts: BTreeSet<Doubt>,
    /// An `async` handler has run since Claude last rested.
    in_flight: bool,
    replayed: Replayed,
}

impl<'a> Replay<'a> {
    pub fn new(installed: &'a Installed, recording: &'a Recording) -> Self {
        let (processes, session, decoys, doubts, in_flight, replayed) = Default::default();
        let release = installed.tracker.release(&crate::store::version_of(recording));
        Replay { installed, recording, release, processes, session, decoys, doubts, in_flight, replayed }
    }

    /// A tracker that breaks on what replay cannot give it may do well live, so that is no error.
    pub fn play(&mut self) -> Result<Replayed> {
        if let Err(error) = self.play_lines() {
            interrupt::check()?;
            self.doubts.extend(self.decoys.read());
            self.doubts.remove(&Doubt::Async);
            if self.doubts.is_empty() {
                return Err(error);
            }
            let all = self.recording.checkpoints().count();
            self.replayed.words.resize(all, String::new());
            self.replayed.doubts.resize(all, self.doubts.clone());
            self.replayed.printed = Some(format!("{error:#}"));
        }
        Ok(self.replayed.clone())
    }

    pub fn session(&self) -> Option<&str> {
        self.session.as_deref()
    }

    fn play_lines(&mut self) -> Result<()> {
        let (mut blind, mut waited) = (self.recording.blind_spots().into_iter(), false);
        for line in &self.recording.lines {
            match line {
                Line::Hook(hook) => {
                    waited |= events::from_a_timer(hook);
                    self.deliver(hook, None)?;
                }
                Line::Action(Action { envelope: Some(hook), .. }) => {
                    let other = Envelope::new(hook).session();
                    self.deliver(hook, other)?;
                    self.processes.retain(|id, _| *id != other || Envelope::new(hook).event() != "SessionEnd");
                }
                Line::Action(_) => self.in_flight = false,
                Line::Checkpoint(checkpoint) => {
                    let waited = std::mem::take(&mut waited) || checkpoint.quiet.is_some();
                    self.take_stock(checkpoint, blind.next().unwrap_or_default(), waited)?;
                }
            }
        }
        Ok(())
    }

    fn deliver(&mut self, recorded: &Value, other: Option<&'a str>) -> Result<()> {
        let Installed { tracker, sandbox, .. } = self.installed;
        let realiser = Realiser::new(&sandbox.root().to_string_lossy());
        let hook = realiser.hook(recorded);
        if other.is_none() {
            self.session = Envelope::new(&hook).session().map(str::to_owned);
        }
        let entries = self.entries(&hook);
        let mut claude = self.processes.remove(&other).map_or_else(|| StandIn::start(self.installed), Ok)?;
        self.decoys.lay(sandbox, &hook, claude.process.id())?;
        if !entries.is_empty() {
            let learnt = self.release.variables(recorded, &self.recording.header.claude, claude.process.id());
            let mut variables: BTreeMap<String, String> =
                serde_json::from_value(realiser.hook(&json!(BTreeMap::from_iter(learnt))))?;
            variables
                .get("CLAUDE_ENV_FILE")
                .into_iter()
                .try_for_each(|file| crate::sandbox::write(file.as_ref(), ""))?;
            variables.retain(|name, _| !tracker.settings.env.contains_key(name));
            let mut placeholders = BTreeMap::from([(
                dispatch::PROJECT_VARIABLE.to_owned(),
                sandbox.work().to_string_lossy().into_owned(),
            )]);
            if let Some(plugin) = &tracker.plugin {
                std::fs::create_dir_all(plugin.data(&sandbox.home()))?;
                variables.extend(plugin.variables(&sandbox.home()));
                placeholders.extend(plugin.variables(&sandbox.home()).into_iter().take(2));
                placeholders.extend(plugin.options.iter().map(|(key, it)| (format!("user_config.{key}"), it.clone())));
            }
            let printed = claude.deliver(&Order {
                hook,
                entries,
                variables,
                placeholders,
                of_a_plugin: tracker.plugin.is_some(),
                patience: tracker.timeout,
            })?;
            self.replayed.printed = self.replayed.printed.take().or(printed.into_iter().next());
        }
        self.processes.insert(other, claude);
        Ok(())
    }

    /// Those that certainly fire.
    fn entries(&mut self, hook: &Value) -> Vec<Entry> {
        let mut entries: Vec<Entry> = Vec::new();
        for handler in &self.installed.tracker.settings.handlers {
            match handler.takes(hook, &self.release) {
                Some(true) => {
                    entries.retain(|entry| !entry.is_same_as(&handler.entry));
                    entries.push(handler.entry.clone());
                }
                Some(false) => {}
                None => _ = self.doubts.insert(Doubt::Handler(handler.condition())),
            }
        }
        let races = self.in_flight && !entries.is_empty();
        self.in_flight |= entries.iter().any(Entry::is_async);
        // One that is still running may not outlive Claude.
        let cut_short = self.in_flight && Envelope::new(hook).event() == "SessionEnd";
        self.doubts.extend((races || cut_short).then_some(Doubt::Async));
        entries
    }

    fn take_stock(&mut self, checkpoint: &Checkpoint, blind: bool, waited: bool) -> Result<()> {
        let tracker = self.installed.tracker;
        self.processes.retain(|other, _| other.is_some() || checkpoint.state != State::Ended);
        self.in_flight = false;
        let keeps_time = self.come_to_rest()? || tracker.state.command.is_some();
        let read = || self.installed.read(self.session.as_deref());
        let is_right = |word: &str| tracker.map.meaning(word).contains(&checkpoint.state);
        let (mut word, start) = (read()?, Instant::now());
        while !is_right(&word) && tracker.within.is_some_and(|within| start.elapsed() < within) {
            pause(super::installed::POLL)?;
            word = read()?;
        }
        let mut own = BTreeSet::new();
        if keeps_time && !is_right(&word) {
            own.extend(waited.then_some(Doubt::Silence));
            if !waited && !blind && tracker.within.is_none() && self.decoys.read().next().is_none() {
                pause(GRACE)?;
                own.extend((read()? != word).then_some(Doubt::Delay));
            }
        }
        self.doubts.extend(self.decoys.read());
        self.replayed.words.push(word);
        self.replayed.doubts.push(&self.doubts | &own);
        Ok(())
    }

    /// Lets a daemon take in what the hooks have told it. Returns whether the tracker has any process.
    fn come_to_rest(&self) -> Result<bool> {
        const SAMPLES: usize = 4;
        let is_its = |process: &platform::Process| {
            let stands_in = self.processes.values().any(|claude| claude.process.id().cast_signed() == process.pid);
            !stands_in && process.life != platform::Life::Zombie
        };
        let (start, mut asleep) = (Instant::now(), 0);
        while asleep < SAMPLES && start.elapsed() < self.installed.tracker.timeout {
            let its: Vec<_> = self.installed.sandbox.processes().into_iter().filter(is_its).collect();
            if its.is_empty() {
                return Ok(false);
            }
            asleep = if platform::any_at_work(&its) { 0 } else { asleep + 1 };
            pause(Duration::from_millis(10))?;
        }
        Ok(true)
    }
}

fn pause(length: Duration) -> Result<()> {
    let end = Instant::now() + length;
    while let Some(left) = end.checked_duration_since(Instant::now()) {
        interrupt::check()?;
        std::thread::sleep(left.min(Duration::from_millis(100)));
    }
    Ok(())
}
