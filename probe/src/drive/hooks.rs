//! The hooks since the last checkpoint.

use crate::base::{json, limits};
use crate::claude::events;
use crate::trace::{Event, Kept, Usage};
use hookstate::Envelope;
use serde_json::{Map, Value};
use std::{io, time::Duration};

#[derive(Default)]
pub struct Hooks {
    stretch: Vec<Value>,
    /// A timer's Notifications that no step has asked for. On a slow machine one
    /// can come before the step that waits for it.
    unasked: Vec<(i32, Value)>,
    timers_wanted: bool,
    bytes: usize,
    /// Hooks that show Claude moving on, as a timer's do not.
    pub signs: usize,
    pub session: Option<String>,
    pub usage: Usage,
}

impl Hooks {
    pub fn receive(&mut self, pid: i32, cpu: Duration, bytes: usize, payload: Value) -> io::Result<Event> {
        self.bytes += bytes;
        limits::HOOKS_OF_A_RUN.check(self.bytes)?;
        self.usage.hooks += 1;
        self.usage.recorder_cpu += cpu;
        self.session = Envelope::new(&payload).session().map(str::to_owned).or(self.session.take());
        let timer = events::from_a_timer(&payload);
        self.signs += usize::from(!timer);
        let kept = if timer && !self.timers_wanted {
            self.unasked.push((pid, payload.clone()));
            Kept::No
        } else {
            self.stretch.push(payload.clone());
            Kept::Yes
        };
        Ok(Event::Hook { pid, payload, kept })
    }

    /// Records a timer's Notifications until the checkpoint, with those since the last action.
    pub fn want_timers(&mut self) -> Vec<Event> {
        self.timers_wanted = true;
        self.stretch.extend(self.unasked.iter().map(|(_, payload)| payload.clone()));
        self.unasked.drain(..).map(|(pid, payload)| Event::Hook { pid, payload, kept: Kept::Carried }).collect()
    }

    pub fn after_action(&mut self) {
        self.unasked.clear();
    }

    pub fn after_checkpoint(&mut self) {
        self.stretch.clear();
        self.timers_wanted = false;
    }

    pub fn came(&self, event: &str, fields: &Map<String, Value>) -> bool {
        let has_fields = |hook: &Value| fields.iter().all(|(name, wanted)| json::includes(&hook[name], wanted));
        self.stretch.iter().any(|hook| Envelope::new(hook).event() == event && has_fields(hook))
    }
}
