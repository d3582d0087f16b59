//! The hooks since the last checkpoint.

use crate::base::{json, limits};
use crate::trace::{Event, Kept, Usage};
use crate::{claude::events, inbox::Hook};
use hookstate::Envelope;
use serde_json::{Map, Value};
use std::{collections::HashSet, io};

#[derive(Default)]
pub struct Hooks {
    pub stretch: Vec<Value>,
    /// A timer's Notifications that no step has asked for. On a slow machine one
    /// can come before the step that waits for it.
    unasked: Vec<(i32, Value)>,
    pub timers_wanted: bool,
    bytes: usize,
    /// The process that ran the first hook, which no nested session can come before.
    claude: Option<i32>,
    other_sessions: HashSet<String>,
    /// Hooks that show Claude moving on, as a timer's do not.
    pub signs: usize,
    pub session: Option<String>,
    /// The permission mode that a hook last named.
    pub mode: String,
    pub usage: Usage,
}

impl Hooks {
    pub fn receive(&mut self, Hook { pid, caller, cpu, bytes, payload }: Hook) -> io::Result<Event> {
        self.bytes += bytes;
        limits::HOOKS_OF_A_RUN.check(self.bytes)?;
        self.usage.hooks += 1;
        self.usage.recorder_cpu += cpu;
        if self.is_another_s(caller, Envelope::new(&payload).session().unwrap_or_default()) {
            return Ok(Event::OtherHook { pid, payload });
        }
        self.session = Envelope::new(&payload).session().map(str::to_owned).or(self.session.take());
        Envelope::new(&payload).text("permission_mode").into_iter().for_each(|mode| mode.clone_into(&mut self.mode));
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

    /// The process decides, since `/clear` changes a session's id. A hook that outlived its process has only the id.
    fn is_another_s(&mut self, caller: i32, session: &str) -> bool {
        if caller == 0 || caller == std::process::id().cast_signed() {
            return self.other_sessions.contains(session);
        }
        let other = caller != *self.claude.get_or_insert(caller);
        self.other_sessions.extend(other.then(|| session.to_owned()));
        other
    }

    pub fn before_restart(&mut self) {
        self.claude = None;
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
