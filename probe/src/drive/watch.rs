//! How a live run keeps an eye on an installed tracker.

use super::turns::Turns;
use crate::platform::Process;
use crate::tracker::{Installed, POLL};
use anyhow::{Result, anyhow};
use hookstate::State;
use std::cell::OnceCell;
use std::time::{Duration, Instant};

pub struct Watch<'a> {
    pub installed: &'a Installed<'a>,
    pub turns: Option<Turns>,
    /// Since when the true state has been what it is, until the tracker shows it.
    unshown: Option<Instant>,
    delay: Option<Duration>,
    looked: Instant,
    fault: OnceCell<String>,
    /// The hooks that were asleep beside a dialog. They wait for its answer, and may never hear of it.
    waiting: Vec<(i32, String)>,
}

impl<'a> Watch<'a> {
    pub fn new(installed: &'a Installed) -> Self {
        Watch {
            installed,
            turns: installed.tracker.turns.map(Turns::new),
            unshown: None,
            delay: None,
            looked: Instant::now(),
            fault: OnceCell::new(),
            waiting: Vec::new(),
        }
    }

    /// A fault shows at the next look.
    pub fn draw(&self, drawing: &str) {
        let _ = self.installed.draw(drawing).map_err(|error| self.fault.set(error.to_string()));
    }

    pub fn state_changed(&mut self) {
        (self.unshown, self.delay) = (self.installed.tracker.within.map(|_| Instant::now()), None);
    }

    /// Between checkpoints, and only to time it. What goes wrong here shows at the next checkpoint.
    pub fn glance(&mut self, state: State, session: Option<&str>) {
        if self.unshown.zip(self.installed.tracker.within).is_some_and(|(since, within)| since.elapsed() < within) {
            let _ = (self.looked.elapsed() >= POLL).then(|| self.look(state, session));
        }
    }

    /// Its word, and whether that is right.
    pub fn look(&mut self, state: State, session: Option<&str>) -> Result<(String, bool)> {
        self.fault.get().map_or(Ok(()), |fault| Err(anyhow!("cannot show the tracker the screen: {fault}")))?;
        let asked = Instant::now();
        let word = self.installed.read(session).inspect_err(|_| self.unshown = None)?;
        let right = self.installed.tracker.map.meaning(&word).contains(&state);
        self.delay = self.unshown.take_if(|_| right).map(|since| asked - since).or(self.delay);
        self.looked = Instant::now();
        Ok((word, right))
    }

    /// How long it took to show the state, once for each change.
    pub fn take_delay(&mut self) -> Option<Duration> {
        self.unshown = None;
        self.delay.take()
    }

    fn is_at_work(&self, process: &Process, claude: i32) -> bool {
        self.installed.is_at_work(process, claude) && !self.turns.iter().any(|turns| turns.holds(process.pid))
    }

    pub fn hooks<'b>(&self, processes: &'b [Process], claude: i32) -> impl Iterator<Item = &'b Process> {
        processes.iter().filter(move |process| self.is_at_work(process, claude))
    }

    /// Claude has settled at a dialog with these hooks asleep.
    pub fn note_waiting(&mut self, processes: &[Process], claude: i32) {
        let asleep: Vec<_> = self.hooks(processes, claude).map(|hook| (hook.pid, hook.started.clone())).collect();
        self.waiting.extend(asleep);
    }

    pub fn holds_up(&self, process: &Process, claude: i32) -> bool {
        self.is_at_work(process, claude) && !self.waiting.contains(&(process.pid, process.started.clone()))
    }
}
