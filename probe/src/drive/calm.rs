//! The one definition of "nothing is in flight".
//!
//! Time counts only while Claude and its children are asleep. A process that
//! waits for a CPU has work left, so a loaded machine makes a run slower but
//! does not change it.

use crate::platform::{self, Life, Process};
use std::time::{Duration, Instant};

const TICK: Duration = Duration::from_millis(25);
/// How long nothing may change. Claude's status can blink for 80 ms, and a
/// fresh dialog ignores or undoes keys for 150 ms.
const WINDOW: Duration = Duration::from_millis(250);
/// A child that computes for longer is a tool at work, and no sign of a change to come.
const CHILD_ALLOWANCE: Duration = Duration::from_secs(5);

pub struct Calm {
    asleep: Duration,
    children_busy: Duration,
    disturbed: Instant,
    sampled: Instant,
    settled: Option<Instant>,
}

impl Calm {
    pub fn new() -> Self {
        let now = Instant::now();
        Calm { asleep: Duration::ZERO, children_busy: Duration::ZERO, disturbed: now, sampled: now, settled: None }
    }

    pub fn disturb(&mut self) {
        *self = Calm::new();
    }

    /// Looking is most of probe's own CPU time, so it slows down while nothing changes.
    pub fn next_sample(&self) -> Instant {
        self.sampled + ((self.sampled - self.disturbed) / 2).clamp(TICK, 6 * TICK)
    }

    /// `claude` is `None` once it has ended. `delivering` picks out hook commands.
    pub fn sample(
        &mut self,
        claude: Option<i32>,
        processes: impl Fn() -> Vec<Process>,
        delivering: impl Fn(&Process) -> bool,
    ) {
        // A late sample says nothing of the time that it skipped.
        let elapsed = std::mem::replace(&mut self.sampled, Instant::now()).elapsed().min(2 * TICK);
        if self.settled.is_some() {
            return;
        }
        let runnable = |process: &Process| process.life == Life::Runnable;
        if claude.and_then(|pid| platform::process(pid).ok()?).as_ref().is_some_and(runnable) {
            return;
        }
        let processes = processes();
        if self.children_busy < CHILD_ALLOWANCE && processes.iter().any(runnable) {
            self.children_busy += elapsed;
            return;
        }
        self.asleep += elapsed;
        // These two cost more to read, so they only confirm.
        if self.asleep >= WINDOW && !claude.is_some_and(platform::threads_runnable) && !processes.iter().any(delivering)
        {
            self.settled = Some(Instant::now());
        }
    }

    /// Whether Claude has gone back to sleep since the last change, and so has read its input.
    pub fn rested(&self) -> bool {
        self.asleep >= 2 * TICK
    }

    pub fn settled_for(&self) -> Option<Duration> {
        self.settled.map(|since| since.elapsed())
    }

    pub fn settled(&self) -> bool {
        self.settled.is_some()
    }
}
