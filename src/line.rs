//! The lines of a recording after its header.

use crate::State;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::{collections::BTreeMap, fmt};

/// A line after the header.
#[derive(Clone, Debug, PartialEq)]
pub enum Line {
    /// Something that was done to Claude.
    Action(Action),
    /// A hook's whole envelope.
    Hook(Value),
    /// The true state at the end of a `wait` or `quiet` step.
    Checkpoint(Checkpoint),
}

/// Something that was done to Claude.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Action {
    /// `launch`, `other-session`, or the step's key: `prompt`, `choose`, `keys` and so on.
    pub action: String,
    /// The step's value, as text.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub detail: String,
    /// The true states in which Claude rested since the line before, ending
    /// with the one that the action met. Empty when that is not known.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub rested: Vec<State>,
    /// With `other-session`: a hook of another session that has the same hooks, such as a nested `claude -p`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub envelope: Option<Value>,
}

/// The true state, taken from the process, the screen and Claude's status
/// file, and never from hooks.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Checkpoint {
    /// The true state.
    pub state: State,
    /// The scenario's step, counted from 1.
    #[serde(default)]
    pub step: usize,
    /// The kind of dialog, when blocked.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dialog: Option<String>,
    /// The exit code, when the process exited.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub exit: Option<i32>,
    /// The signal, when one killed the process.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub signal: Option<String>,
    /// How long nothing was touched, for a `quiet` step.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub quiet: Option<String>,
    /// Whether the hooks since the last checkpoint race.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub concurrent: bool,
    /// Other states that are accepted here.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ambiguous: Option<Ambiguous>,
    /// The conditions that the step measured, and whether each held.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub measured: BTreeMap<String, bool>,
    /// Other true states in which Claude rested since the line before.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub rested: Vec<State>,
}

/// Marks a checkpoint where a hook did fire but cannot decide the state.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ambiguous {
    /// The states accepted beside the true one.
    pub allow: Vec<State>,
    /// Why hooks cannot decide.
    pub why: String,
}

impl Line {
    /// The envelope, if this line is a hook.
    pub fn hook(&self) -> Option<&Value> {
        if let Line::Hook(hook) = self { Some(hook) } else { None }
    }

    /// The envelope, if this line is a hook of this session or of another.
    pub fn any_hook(&self) -> Option<&Value> {
        if let Line::Action(action) = self { action.envelope.as_ref() } else { self.hook() }
    }
}

impl Action {
    /// An action of this kind.
    pub fn new(action: &str, detail: impl Into<String>) -> Self {
        Action { action: action.to_owned(), detail: detail.into(), ..Action::default() }
    }

    /// Another session's hook. It is no [`Line::Hook`], so that only those who ask for it get it.
    pub fn other_session(envelope: Value) -> Self {
        Action { envelope: Some(envelope), ..Action::new("other-session", "") }
    }
}

impl Checkpoint {
    /// A checkpoint with nothing but its state and step.
    pub fn new(state: State, step: usize) -> Self {
        Checkpoint {
            state,
            step,
            dialog: None,
            exit: None,
            signal: None,
            quiet: None,
            concurrent: false,
            ambiguous: None,
            measured: BTreeMap::new(),
            rested: Vec::new(),
        }
    }

    /// Whether a reducer that shows `state` here is right.
    pub fn accepts(&self, state: State) -> bool {
        state == self.state || self.ambiguous.as_ref().is_some_and(|mark| mark.allow.contains(&state))
    }
}

pub(crate) fn write_json(f: &mut fmt::Formatter<'_>, value: &impl Serialize) -> fmt::Result {
    f.write_str(&serde_json::to_string(value).map_err(|_| fmt::Error)?)
}

impl fmt::Display for Line {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Line::Action(action) => write_json(f, action),
            Line::Hook(hook) => write!(f, "{{\"hook\":{hook}}}"),
            Line::Checkpoint(checkpoint) => write_json(f, checkpoint),
        }
    }
}
