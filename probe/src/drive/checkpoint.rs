//! `wait` and `quiet`.

use super::{wait::Awaiting, watch::Watch, world::World};
use crate::scenario::{Checkpoint, Condition, Goal};
use crate::trace::{Event, Fault, Snapshot};
use crate::{base::child::Exit, claude::screen, tracker::POLL};
use hookstate::{State, recording};
use std::time::Instant;

impl World<'_> {
    pub fn arrive(&mut self, checkpoint: &Checkpoint) -> Result<(), Fault> {
        let until: Vec<_> = checkpoint.until.iter().map(|clause| &clause.condition).collect();
        if checkpoint.wants_timers() {
            self.want_timers();
        }
        match checkpoint.goal {
            Goal::State(state) => self.wait_for_state(Some(state), &until),
            Goal::Quiet(length) => {
                let end = Instant::now() + length;
                while Instant::now() < end {
                    self.tick()?;
                }
                self.wait_for_state(None, &until)
            }
        }
    }

    pub fn take_stock(&mut self, checkpoint: &Checkpoint, step: usize) -> Result<(), Fault> {
        let mut snapshot = self.snapshot(checkpoint, step)?;
        // The run goes on after these, so that its recording still shows what changed.
        let absent = checkpoint.expect.iter().filter(|clause| !self.holds(&clause.condition));
        let present = checkpoint.forbid.iter().filter(|clause| self.holds(&clause.condition));
        let absent = absent.map(|clause| format!("expected {}, which did not come", clause.condition));
        let unmet: Vec<_> =
            absent.chain(present.map(|clause| format!("forbade {}, which came", clause.condition))).collect();
        self.hooks.after_checkpoint();
        self.model.forget_requests();
        snapshot.tracker = self.ask_tracker(snapshot.checkpoint.state)?;
        snapshot.delay = self.watch.as_mut().and_then(Watch::take_delay);
        (self.log)(Event::Checkpoint(Box::new(snapshot)));
        if !unmet.is_empty() {
            self.fail(Fault::finding(unmet.join("; ")));
        }
        Ok(())
    }

    /// A wrong word is not its last while it has time, or a hook of its own has yet to end.
    fn ask_tracker(&mut self, state: State) -> Result<Option<String>, Fault> {
        let (start, mut waited) = (Instant::now(), false);
        while let Some(watch) = &mut self.watch {
            let at_work = watch.hooks(&self.sandbox.processes(), self.front.claude().pid).next().is_some();
            let tracker = watch.installed.tracker;
            let time = tracker.within.max((at_work && state == State::Blocked).then_some(tracker.timeout));
            let has_time = time.is_some_and(|time| start.elapsed() < time);
            let (word, right) = watch.look(state, self.hooks.session.as_deref())?;
            if right && waited {
                // A timer's hook may have put it right, and the tracker's handler can be quicker than the recorder.
                self.calm.disturb();
                self.wait_for_calm()?;
            }
            if right || !has_time {
                return Ok(Some(word));
            }
            waited = true;
            let again = Instant::now() + POLL;
            while Instant::now() < again {
                self.tick()?;
            }
        }
        Ok(None)
    }

    /// `None` takes whichever state Claude settles in.
    fn wait_for_state(&mut self, state: Option<State>, until: &[&Condition]) -> Result<(), Fault> {
        let needs_hold = state == Some(State::Active) && until.is_empty();
        let name = state.map_or("any state".to_owned(), |state| state.to_string());
        let further = until.iter().map(ToString::to_string).chain(needs_hold.then(|| "a held reply".to_owned()));
        let what = std::iter::once(name).chain(further).collect::<Vec<_>>().join(" with ");
        // A file or text appears without a sign, so the settle window must start over once it has.
        if until.iter().any(|condition| matches!(condition, Condition::File(_) | Condition::Screen(_))) {
            self.wait(&what, Awaiting::Timer, |world| until.iter().all(|condition| world.holds(condition)))?;
            self.calm.disturb();
        }
        self.wait(&what, if until.is_empty() { Awaiting::Script } else { Awaiting::Timer }, |world| {
            world.calm.settled()
                && world.sight.state().is_ok_and(|now| state.is_none_or(|state| state == now))
                && (!needs_hold || world.model.held().next().is_some())
                && until.iter().all(|condition| world.holds(condition))
        })
    }

    fn holds(&self, condition: &Condition) -> bool {
        match condition {
            Condition::Hook { event, fields } => self.hooks.came(event, fields),
            Condition::Screen(text) => screen::shows(&self.front.screen().text(), text),
            Condition::File(path) => self.sandbox.work().join(path).exists(),
            Condition::Model(_) | Condition::Classifier(_) => self.model.saw(condition),
            Condition::Held(name) => self.held().any(|held| held.0 == *name),
        }
    }

    fn snapshot(&self, asked: &Checkpoint, step: usize) -> Result<Snapshot, Fault> {
        let mut checkpoint = recording::Checkpoint::new(self.sight.state().map_err(Fault::unsure)?, step);
        checkpoint.dialog = self.sight.dialog().map(|dialog| dialog.kind.clone().unwrap_or("unknown".to_owned()));
        match self.sight.exit {
            Some(Exit::Code(code)) => checkpoint.exit = Some(code),
            Some(Exit::Signal(signal)) => checkpoint.signal = Some(signal.to_string()),
            None => {}
        }
        if let Goal::Quiet(length) = asked.goal {
            checkpoint.quiet = Some(humantime::format_duration(length).to_string());
        }
        checkpoint.concurrent = asked.concurrent;
        checkpoint.ambiguous = asked.ambiguous.clone();
        checkpoint.measured =
            asked.measure.iter().map(|clause| (clause.condition.to_string(), self.holds(&clause.condition))).collect();
        Ok(Snapshot {
            checkpoint,
            screen: self.front.screen().text(),
            title: self.front.screen().title().to_owned(),
            tracker: None,
            delay: None,
        })
    }
}
