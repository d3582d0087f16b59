use super::{Job, Message, Outcome, Task};
use crate::base::{interrupt, threads};
use crate::trace::{Event, Timed};
use crate::tracker::{self, Installed, Replay};
use crate::{drive, platform, sandbox::Sandbox, scenario::Scenario};
use anyhow::{Context, Result};
use nix::sys::resource::{UsageWho, getrusage};
use nix::sys::time::TimeValLike;
use nix::{errno::Errno, fcntl::FcntlArg, fcntl::OFlag, fcntl::fcntl};
use std::io::{self, Write};
use std::time::{Duration, Instant};
use std::{cell::RefCell, collections::VecDeque, os::fd::AsFd};

/// Each write wakes the parent.
const BATCH: usize = 64 * 1024;

/// `probe worker`.
pub fn serve() {
    // A parent that is stopped, as by Ctrl-Z, reads nothing, and the run's deadlines must not pass meanwhile.
    let set_flags = |flags| _ = fcntl(io::stdout(), FcntlArg::F_SETFL(flags));
    set_flags(OFlag::O_NONBLOCK);
    let unsent = RefCell::new(VecDeque::new());
    let send = |message: &Message, flush: bool| {
        let mut unsent = unsent.borrow_mut();
        let _ = writeln!(unsent, "{}", serde_json::to_string(message).expect("a message is plain data"));
        // A parent that is gone closes our input too, and that ends the job.
        while unsent.len() > if flush { 0 } else { BATCH } {
            match nix::unistd::write(io::stdout(), unsent.as_slices().0) {
                Ok(sent) => drop(unsent.drain(..sent)),
                Err(Errno::EINTR) => {}
                Err(_) => break,
            }
        }
    };
    let outcome =
        work(&send).or_else(|error| error.downcast().map(Outcome::NoNamespaces)).map_err(|error| format!("{error:#}"));
    set_flags(OFlag::empty());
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
