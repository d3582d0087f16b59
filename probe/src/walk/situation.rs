//! What a walk sees at a settled point.

use super::calls::Tool;
use hookstate::State;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;

/// The names under which requests that are no agent's are held.
pub const MAIN: &str = "main";
pub const COMPACTION: &str = "compaction";
/// The gate of a `!` command.
pub(super) const COMMAND: &str = "command";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Situation {
    pub state: State,
    pub dialog: Option<Question>,
    /// What the input box holds, if it takes a prompt.
    pub input: Option<String>,
    /// The gates at which tools wait, sorted.
    pub gates: Vec<String>,
    /// Those that wait for the model, sorted.
    pub requests: Vec<Request>,
    /// Who has asked the model since the last move, whether or not they still wait.
    pub asked: Vec<String>,
    /// The labels of the hooks since the last move.
    pub hooks: Vec<String>,
    /// How much background work they list.
    pub tasks_listed: usize,
    /// Whether they are of several agents or calls.
    pub raced: bool,
    /// The permission mode that a hook last named.
    pub mode: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Question {
    pub kind: String,
    pub choices: Vec<Choice>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Choice {
    pub label: String,
    /// It is a text field.
    pub typed: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Request {
    pub thread: String,
    pub tools: BTreeSet<Tool>,
}

impl Situation {
    pub(super) fn held(&self) -> impl Iterator<Item = &String> {
        self.requests.iter().map(|request| &request.thread).chain(&self.gates)
    }

    /// By tool.
    pub(super) fn calls_started(&self) -> impl Iterator<Item = &str> {
        self.hooks.iter().filter_map(|label| label.split_once("PreToolUse(")?.1.strip_suffix(')'))
    }

    pub(super) fn main_waits(&self) -> bool {
        self.requests.iter().any(|request| request.thread == MAIN)
    }

    pub(super) fn agent_waits(&self) -> bool {
        self.requests.iter().any(|request| ![MAIN, COMPACTION].contains(&request.thread.as_str()))
    }

    /// The state and what is going on in it, with no names.
    pub(super) fn kind(&self) -> String {
        let dialog = self.dialog.iter().map(|dialog| format!("{} dialog", dialog.kind));
        let mut held: Vec<_> = self.held().filter_map(|name| name.split('-').next()).collect();
        held.dedup();
        let parts: Vec<_> = dialog.chain(held.iter().map(|name| format!("{name} held"))).collect();
        if parts.is_empty() { self.state.to_string() } else { format!("{} ({})", self.state, parts.join(", ")) }
    }
}
