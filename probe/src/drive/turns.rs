//! Lets a tracker's handlers run one event at a time, in an order that does not depend on the machine.
//!
//! The recorder holds Claude at each event, and `probe turn` holds each of the tracker's handlers. Once Claude sleeps,
//! all that can race is in line. Any of them could have been the slow one, so each order is one that really occurs.

use crate::inbox::{self, Waiting};
use crate::{trace::Fault, tracker::Lead};
use hookstate::Envelope;
use serde_json::Value;
use std::{io::Write, net::Shutdown};

/// When an event's handlers run. Claude's timers do not slow down with the machine, so theirs can come too soon.
#[derive(Clone, Copy, PartialEq)]
pub enum Due {
    Now,
    /// At the step that waits for it.
    Later,
    Never,
}

struct Event {
    recorder: Waiting,
    /// 0 is the main thread, and the others count in the order of their first hooks.
    agent: usize,
    call: Option<String>,
    due: Due,
}

impl Event {
    fn is_for(&self, handler: &Waiting) -> bool {
        self.recorder.opening.starts_with(&handler.opening)
    }
}

/// Its event is one that is not recorded.
fn is_unclaimed(events: &[Event], handler: &Waiting) -> bool {
    !events.iter().any(|event| event.is_for(handler))
}

pub struct Turns {
    lead: Lead,
    agents: Vec<String>,
    events: Vec<Event>,
    handlers: Vec<Waiting>,
    /// The recorder of the event whose handlers run.
    current: Option<Waiting>,
}

impl Turns {
    pub fn new(lead: Lead) -> Self {
        Turns { lead, agents: Vec::new(), events: Vec::new(), handlers: Vec::new(), current: None }
    }

    pub fn hold_event(&mut self, recorder: Waiting, payload: &Value, due: Due) {
        let hook = Envelope::new(payload);
        // How long Claude stays is part of what a handler meets there, so all that is to run goes now.
        if hook.event() == "SessionEnd" {
            self.events.retain(|event| event.due != Due::Now);
            self.handlers.retain(|handler| !is_unclaimed(&self.events, handler));
            return self.current = None;
        }
        self.agents.extend(hook.agent().filter(|id| !self.agents.iter().any(|known| known == id)).map(str::to_owned));
        let agent = self.agents.iter().position(|known| Some(known.as_str()) == hook.agent()).map_or(0, |at| at + 1);
        if due == Due::Later {
            // Claude cannot settle while a recorder runs.
            let _ = recorder.connection.shutdown(Shutdown::Both);
        }
        self.events.push(Event { recorder, agent, call: hook.text("tool_use_id").map(str::to_owned), due });
    }

    /// Returns whether any was waiting for that.
    pub fn want_timers(&mut self) -> bool {
        let mut any = false;
        for event in self.events.iter_mut().filter(|event| event.due == Due::Later) {
            (event.due, any) = (Due::Now, true);
        }
        any
    }

    pub fn hold_handler(&mut self, handler: Waiting) {
        self.handlers.push(handler);
    }

    pub fn holds(&self, pid: i32) -> bool {
        let recorders = self.events.iter().map(|event| &event.recorder);
        recorders.chain(&self.handlers).chain(&self.current).any(|waiting| waiting.pid == pid)
    }

    pub fn can_advance(&self) -> bool {
        self.current.is_some() || self.next().is_some() || self.handlers.iter().any(|it| is_unclaimed(&self.events, it))
    }

    /// For when Claude sleeps and no handler runs.
    pub fn advance(&mut self) -> Result<(), Fault> {
        if self.current.take().is_some() {
            return Ok(());
        }
        let event = self.next().map(|index| self.events.remove(index));
        let is_due = |it: &mut Waiting| event.as_ref().map_or(is_unclaimed(&self.events, it), |event| event.is_for(it));
        let due: Vec<_> = self.handlers.extract_if(.., is_due).collect();
        let withheld = event.as_ref().is_some_and(|event| event.due == Due::Never);
        self.current = event.map(|event| event.recorder).filter(|_| !due.is_empty());
        for mut handler in due {
            if handler.connection.write_all(if withheld { inbox::SKIP } else { b"go" }).is_err() && !withheld {
                return Err(Fault::unsure("Claude cut off a handler of the tracker's that was waiting for its turn"));
            }
        }
        Ok(())
    }

    /// Pids give the order in which Claude started one agent's hooks. Its calls can end in any.
    fn next(&self) -> Option<usize> {
        let due = || self.events.iter().enumerate().filter(|(_, event)| event.due != Due::Later);
        let agents = due().map(|(_, event)| event.agent);
        let agent = if self.lead == Lead::Main { agents.min() } else { agents.max() }?;
        let its = || due().filter(|(_, event)| event.agent == agent);
        let (_, first) = its().min_by_key(|(_, event)| event.recorder.pid)?;
        let alike = its().filter(|(_, event)| event.call.is_some() == first.call.is_some());
        alike.min_by_key(|(_, event)| (&event.call, event.recorder.pid)).map(|(index, _)| index)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;
    use std::os::unix::net::UnixStream;

    /// With the process's end of the connection.
    fn waiting(payload: &Value) -> (Waiting, UnixStream) {
        let (connection, other_end) = UnixStream::pair().unwrap();
        (Waiting { pid: 1, opening: payload.to_string().into_bytes(), connection }, other_end)
    }

    #[test]
    fn the_end_of_a_session_lets_handlers_go_but_for_those_that_are_withheld() {
        let [stop, timer, end] = ["Stop", "Notification", "SessionEnd"].map(|event| json!({"hook_event_name": event}));
        let mut turns = Turns::new(Lead::Main);
        let handler_of = |turns: &mut Turns, payload| {
            let (handler, other_end) = waiting(payload);
            turns.hold_handler(handler);
            other_end
        };
        turns.hold_event(waiting(&stop).0, &stop, Due::Now);
        turns.hold_event(waiting(&timer).0, &timer, Due::Never);
        let (heard, early) = (handler_of(&mut turns, &stop), handler_of(&mut turns, &timer));
        drop(handler_of(&mut turns, &timer));
        turns.hold_event(waiting(&end).0, &end, Due::Now);
        assert_eq!(inbox::wait_for_close(heard).unwrap(), b"");
        let late = handler_of(&mut turns, &timer);
        assert!(turns.advance().is_ok(), "one that Claude has cut off was not to run anyway");
        assert_eq!([early, late].map(|it| inbox::wait_for_close(it).unwrap()), [inbox::SKIP; 2]);
    }
}
