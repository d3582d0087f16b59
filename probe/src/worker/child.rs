use super::{Job, Message, Outcome, Task};
use crate::base::{interrupt, threads};
use crate::trace::{Event, Timed};
use crate::tracker::{self, Installed, Replay};
use crate::{drive, platform, sandbox::Sandbox, scenario::Scenario};
use anyhow::{Context, Result};
use nix::sys::resource::{UsageWho, getrusage};
use nix::sys::time::TimeValLike;
use std::io::{self, BufWriter, Write};
use std::time::{Duration, Instant};
use std::{cell::RefCell, os::fd::AsFd};

/// `probe worker`.
pub fn serve() {
    let output = RefCell::new(BufWriter::with_capacity(64 * 1024, io::stdout()));
    let send = |message: &Message, flush: bool| {
        let mut output = output.borrow_mut();
        let line = serde_json::to_string(message).expect("a message is plain data");
        // A parent that is gone closes our input too, and that ends the job.
        let _ = writeln!(output, "{line}").and_then(|()| if flush { output.flush() } else { Ok(()) });
    };
    let outcome =
        work(&send).or_else(|error| error.downcast().map(Outcome::NoNamespaces)).map_err(|error| format!("{error:#}"));
    send(&Message::Done(outcome), true);
}

fn work(send: &dyn Fn(&Message, bool)) -> Result<Outcome> {
    let start = Instant::now();
    let mut line = String::new();
    io::stdin().read_line(&mut line)?;
    let mut job: Job = serde_json::from_str(&line)?;
    // Away from the operator's terminal, and from the signals sent to its process group.
    nix::unistd::setsid()?;
    interrupt::catch_signals()?;
    let mut sandbox = Sandbox::enter(&job.sandbox)?;
    threads::spawn(|| {
        let _ = io::copy(&mut io::stdin(), &mut io::sink());
        interrupt::request();
    })?;
    let view = job.tracker.as_mut().map(|tracker| tracker::set_up(tracker, &mut sandbox)).transpose()?.flatten();
    let tracker = job.tracker.as_ref().map(|tracker| Installed::new(tracker, &sandbox, view));
    match job.task {
        Task::Nothing => Ok(Outcome::Nothing),
        Task::Inspect => drive::inspect::inspect(&sandbox).map(Outcome::Facts),
        Task::Install => Ok(Outcome::Installed(tracker.context("no tracker to install")?.tracker.settings.clone())),
        Task::Replay { recording, shell } => {
            let (tracker, recording) = (tracker.context("no tracker to replay to")?, recording.parse()?);
            let mut replay = Replay::new(&tracker, &recording);
            let replayed = replay.play();
            if shell {
                // A tracker that breaks is what the shell is for.
                if let Err(error) = &replayed {
                    writeln!(io::stderr(), "{error:#}")?;
                }
                let socket = || io::stderr().as_fd().try_clone_to_owned();
                let mut shell = tracker.shell(replay.session()).stdin(socket()?).stdout(socket()?).spawn()?;
                while shell.try_wait()?.is_none() {
                    interrupt::check()?;
                    std::thread::sleep(tracker::POLL);
                }
                return Ok(Outcome::Nothing);
            }
            replayed.map(Outcome::Replayed)
        }
        Task::Run { scenario, own, mut guide, facts, watched } => {
            let scenario = Scenario::parse_with(scenario, |_, _| Ok(own))?
                .for_version(&facts.version)?
                .context("the scenario skips this version")?;
            let log =
                |event: Event| send(&Message::Event(Timed { ms: start.elapsed().as_millis() as u64, event }), watched);
            let mut usage =
                drive::run(&scenario, guide.as_deref_mut(), &facts.events, &sandbox, tracker.as_ref(), &log)?;
            // A child's CPU time counts once it has been reaped.
            drop(tracker);
            drop(sandbox);
            let children = getrusage(UsageWho::RUSAGE_CHILDREN)?;
            let cpu = Duration::from_micros(
                (children.user_time() + children.system_time()).num_microseconds().unsigned_abs(),
            );
            usage.claude_cpu = cpu.saturating_sub(usage.recorder_cpu);
            (usage.wall, usage.worker_memory) = (start.elapsed(), platform::peak_memory());
            Ok(Outcome::Ran(usage, guide))
        }
    }
}
