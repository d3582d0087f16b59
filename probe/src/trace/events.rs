use super::fault::Fault;
use hookstate::State;
use hookstate::recording::{Action, Checkpoint};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::time::Duration;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Trace {
    pub events: Vec<Timed>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Timed {
    pub ms: u64,
    pub event: Event,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Event {
    Started {
        root: String,
        events: Vec<String>,
    },
    Output(String),
    Action(Action),
    Hook {
        pid: i32,
        payload: Value,
        kept: Kept,
    },
    /// A hook of another session, such as a nested one.
    OtherHook {
        pid: i32,
        payload: Value,
    },
    /// Never the request's text: traces get published, and that holds Claude's prompts.
    Request {
        from: String,
        model: String,
        /// The names of those that it offers.
        tools: Vec<String>,
        answer: String,
    },
    /// `None` while the sources disagree.
    Truth(Option<State>),
    /// The true state held with nothing in flight: for a second, or when an action began.
    Rested(State),
    Checkpoint(Box<Snapshot>),
    Failure(Failure),
    /// The script ran to its end.
    Finished,
}

/// Whether a hook belongs in the recording. Only a timer's Notification may not.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kept {
    Yes,
    No,
    /// A copy of one that came before the step that waits for it.
    Carried,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Snapshot {
    pub checkpoint: Checkpoint,
    pub screen: String,
    pub title: String,
    /// What the installed tracker showed.
    pub tracker: Option<String>,
    /// How long one that has `within` took to show a new state.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub delay: Option<std::time::Duration>,
}

/// A fault, with all that its reader needs.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Failure {
    #[serde(flatten)]
    pub fault: Fault,
    /// The scenario's line number and text.
    pub line: Option<(usize, String)>,
    pub screen: String,
}

/// What one run cost.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Usage {
    pub wall: Duration,
    pub claude_cpu: Duration,
    pub recorder_cpu: Duration,
    pub hooks: u32,
    pub worker_memory: u64,
}

impl Trace {
    pub fn iter(&self) -> impl Iterator<Item = &Event> {
        self.events.iter().map(|timed| &timed.event)
    }

    pub fn failures(&self) -> impl Iterator<Item = &Failure> {
        self.iter().filter_map(|event| if let Event::Failure(failure) = event { Some(failure) } else { None })
    }

    pub fn snapshots(&self) -> impl Iterator<Item = &Snapshot> {
        self.iter().filter_map(|event| if let Event::Checkpoint(snapshot) = event { Some(&**snapshot) } else { None })
    }
}
