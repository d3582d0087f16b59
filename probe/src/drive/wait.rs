//! Every wait is a condition with a deadline.

use super::world::World;
use crate::claude::screen::Reading;
use crate::trace::Fault;
use hookstate::State;
use std::time::{Duration, Instant};

const TIMEOUT: Duration = Duration::from_secs(60);
/// Claude at rest for this long is not going to move by itself. A step that
/// expects it to says so with `timeout` or `until`.
const PATIENCE: Duration = Duration::from_secs(5);

/// What it means when the condition never holds.
#[derive(Clone, Copy, PartialEq)]
pub enum Awaiting {
    /// Claude went another way: a finding, once it has rested there.
    Script,
    /// The same, but a timer may yet bring it about, so only the deadline decides.
    Timer,
    /// Claude did not take an action: probe cannot tell why.
    Uptake,
}

impl World<'_> {
    pub fn wait(&mut self, what: &str, awaiting: Awaiting, holds: impl Fn(&Self) -> bool) -> Result<(), Fault> {
        let timeout = self.step.and_then(|step| step.timeout);
        let deadline = Instant::now() + timeout.unwrap_or(TIMEOUT);
        let (mut last_told, mut redrawn) = (Instant::now(), None);
        while !holds(self) {
            if self.sight.state().is_ok() {
                last_told = Instant::now();
            }
            let at_rest = timeout.is_none() && awaiting != Awaiting::Timer && self.at_rest();
            // Claude can lose count of the rows that have scrolled. It then draws over itself, or below a screen that
            // still reads well, and so seems not to have taken an action.
            let amiss = if awaiting == Awaiting::Uptake { at_rest } else { last_told.elapsed() > PATIENCE };
            if amiss && redrawn.is_none() {
                self.front.ask_for_redraw();
                redrawn = Some(Instant::now());
            }
            let at_rest = at_rest && redrawn.is_none_or(|then| then.elapsed() > PATIENCE);
            if at_rest || Instant::now() > deadline || (self.calm.settled() && self.sight.exit.is_some()) {
                return Err(self.stuck(what, awaiting));
            }
            self.tick()?;
        }
        Ok(())
    }

    pub fn wait_for_calm(&mut self) -> Result<(), Fault> {
        self.wait("Claude to come to rest", Awaiting::Uptake, |world| world.calm.settled())
    }

    /// A stable screen is no proof of readiness, so it must also be one that probe can read.
    pub fn finish_launch(&mut self) -> Result<(), Fault> {
        // A step's own time-out is for the step.
        let step = self.step.take();
        let drawn = |world: &Self| world.sight.reading != Reading::Unrecognised || world.sight.exit.is_some();
        let started = self.wait("Claude to start", Awaiting::Uptake, |world| drawn(world) && world.calm.settled());
        self.step = step;
        started
    }

    fn at_rest(&self) -> bool {
        let working = self.sight.state() == Ok(State::Active) && self.held().next().is_none();
        !working && self.sight.reading != Reading::Unrecognised && self.has_stalled()
    }

    pub fn has_stalled(&self) -> bool {
        self.calm.settled_for().is_some_and(|rest| rest > PATIENCE)
    }

    fn stuck(&self, what: &str, awaiting: Awaiting) -> Fault {
        let awaited = |outcome: &str| format!("awaited {what}, but {outcome}");
        match (self.sight.state(), self.sight.exit) {
            (_, Some(exit)) => Fault::finding(awaited(&format!("Claude ended with {exit}"))),
            (Err(doubt), _) => Fault::unsure(awaited(&doubt)),
            (Ok(_), _) if !self.calm.settled() => {
                let busy = self
                    .hook_running()
                    .map_or("work still in flight".to_owned(), |hook| format!("a hook still running: {hook}"));
                Fault::unsure(awaited(&format!("the time ran out with {busy}")))
            }
            (Ok(state), _) if awaiting == Awaiting::Uptake => {
                Fault::unsure(awaited(&format!("Claude stayed {state} and did not react")))
            }
            (Ok(state), _) => Fault::finding(awaited(&format!("Claude settled {state}"))),
        }
    }
}
