//! Which checkpoints hooks cannot tell apart: those whose hooks are the same from the
//! session's start, but for ids, free text, and whole turns that ended and left nothing running.

use crate::{envelope::Envelope, line::Line};
use serde_json::Value;
use std::collections::{HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};

/// Fields that hold one of a few words, which trackers match on, and the events on which they do.
const KEYWORDS: &[(&str, &[&str])] = &[
    ("action", &[]),
    ("agent_type", &[]),
    ("background_tasks[].status", &[]),
    ("background_tasks[].type", &[]),
    ("error", &["StopFailure"]),
    ("event", &[]),
    ("expansion_type", &[]),
    ("hook_event_name", &[]),
    ("load_reason", &[]),
    ("memory_type", &[]),
    ("mode", &[]),
    ("notification_type", &[]),
    ("permission_mode", &[]),
    ("reason", &["SessionEnd", "Interrupt"]),
    ("source", &[]),
    ("tool_name", &[]),
    ("tool_response.status", &[]),
    ("trigger", &[]),
    ("via", &[]),
];

/// Their values do not matter, but which of them are equal does. The input is all that names a request's call.
const IDS: &[&str] = &[
    "agent_id",
    "background_tasks[].id",
    "mcp_server_name",
    "tool_input",
    "tool_response.agentId",
    "tool_response.task_id",
    "tool_use_id",
];

/// Fields of a tool's response that name work which goes on after the call.
const LEFT_RUNNING: &[&str] = &["agentId", "agent_id", "backgroundTaskId", "taskId"];

impl Envelope<'_> {
    /// Whether a field, such as `source` or `background_tasks[].type`, holds one of
    /// a few fixed words on this event, and not an id or free text.
    pub fn is_keyword(self, path: &str) -> bool {
        KEYWORDS.iter().any(|(field, events)| *field == path && (events.is_empty() || events.contains(&self.event())))
    }
}

pub(crate) type Key = u64;

pub(crate) struct Keys {
    pub whole: Key,
    /// When the hooks say that the last turn ended and left nothing running.
    pub without_last_turn: Option<Key>,
}

#[derive(Clone, Default)]
struct Story {
    hash: DefaultHasher,
    ids: HashMap<String, usize>,
    started: HashSet<String>,
}

impl Story {
    fn add(&mut self, hook: Envelope, path: &str, value: &Value) {
        // Agents that start together do so in any order, so only a second start tells whose it is.
        if IDS.contains(&path) && !(hook.event() == "SubagentStart" && self.started.insert(value.to_string())) {
            let next = self.ids.len();
            (path, *self.ids.entry(value.to_string()).or_insert(next)).hash(&mut self.hash);
        }
        match value {
            Value::Bool(true) => path.hash(&mut self.hash),
            Value::String(word) if hook.is_keyword(path) => (path, word).hash(&mut self.hash),
            // Claude's own prompts, such as a background task's result, open with a tag.
            Value::String(text) if path == "prompt" && text.starts_with('<') => {
                text.split(['>', ' ']).next().hash(&mut self.hash);
            }
            Value::Array(items) => items.iter().for_each(|item| self.add(hook, &format!("{path}[]"), item)),
            Value::Object(fields) => {
                let dot = if path.is_empty() { "" } else { "." };
                fields.iter().for_each(|(name, field)| self.add(hook, &format!("{path}{dot}{name}"), field));
            }
            _ => {}
        }
    }
}

#[derive(Default)]
struct Session {
    story: Story,
    before_turns: Option<Story>,
    ended: bool,
    running: bool,
    /// An agent has stopped, and nothing says that the main thread has had its result.
    result_waits: bool,
}

impl Session {
    fn without_last_turn(&self) -> Option<&Story> {
        self.before_turns.as_ref().filter(|_| self.ended && !self.running && !self.result_waits)
    }

    fn add(&mut self, hook: Envelope) {
        let listed = |field: &str| hook.0[field].as_array().map(|tasks| !tasks.is_empty());
        self.running |= LEFT_RUNNING.iter().any(|field| hook.0["tool_response"].get(field).is_some());
        self.result_waits = match (hook.agent(), hook.event()) {
            (Some(_), "SubagentStop" | "StopFailure") if !hook.is_aside() => true,
            (None, "SessionStart") => self.result_waits && matches!(hook.text("source"), Some("clear" | "compact")),
            (None, _) => self.result_waits && !hook.may_end_batch() && !hook.is_claude_s_prompt(),
            (Some(_), _) => self.result_waits,
        };
        match hook.event() {
            _ if hook.agent().is_some() => self.running |= hook.event() != "SubagentStop",
            "SessionStart" if hook.text("source") != Some("compact") && !self.running && !self.result_waits => {
                *self = Session::default()
            }
            // Either can come first.
            "UserPromptExpansion" | "UserPromptSubmit" => {
                self.story = self.without_last_turn().unwrap_or(&self.story).clone();
                self.before_turns.get_or_insert_with(|| self.story.clone());
                self.ended = false;
            }
            "Stop" | "StopFailure" | "Interrupt" => {
                self.running =
                    listed("background_tasks").unwrap_or(self.running) || listed("session_crons") == Some(true);
                self.ended = true;
            }
            // Any other is a sign of something since the turn's end.
            _ => self.ended &= hook.text("notification_type") == Some("idle_prompt"),
        }
        self.story.add(hook, "", hook.0);
    }
}

/// One for each checkpoint.
pub(crate) fn keys(lines: &[Line]) -> Vec<Keys> {
    let (mut session, mut keys, mut starts) = (Session::default(), Vec::new(), Vec::new());
    for line in lines {
        // Chance decides where among the main thread's hooks a background agent's start falls.
        match line.hook().map(Envelope) {
            Some(hook) if hook.event() == "SubagentStart" => starts.push(hook),
            Some(hook) if hook.agent().is_none() => session.add(hook),
            other => starts.drain(..).chain(other).for_each(|hook| session.add(hook)),
        }
        if let Line::Checkpoint(_) = line {
            let without_last_turn = session.without_last_turn().map(|story| story.hash.finish());
            keys.push(Keys { whole: session.story.hash.finish(), without_last_turn });
        }
    }
    keys
}
