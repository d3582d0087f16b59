//! One difference between two recordings, and how much it matters to a tracker.

use hookstate::{Outcome, State};
use serde::{Deserialize, Serialize};
use std::fmt;

/// Most serious first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Grade {
    /// The reducer or tracker gets a state wrong, or can no longer get it right
    Reducer,
    /// The true state changed
    State,
    /// Hooks were added, removed or reordered, a word that trackers match on changed, or an event is gone from the binary
    Hooks,
    /// A field was removed or retyped
    FieldRemoved,
    /// A field was added, or an event is new to the binary
    FieldAdded,
    /// Only a value or wording changed
    Value,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    /// The subject was right at a checkpoint, and hooks no longer let it be.
    Lost {
        truth: State,
        now: Outcome,
    },
    LeftScript(String),
    BackOnScript,
    StatesAdded(String),
    StatesRemoved(String),
    StatesReplaced {
        was: String,
        is: String,
    },
    Measured {
        condition: String,
        holds: bool,
    },
    HookAdded,
    HookRemoved,
    HookReordered,
    HooksMoved,
    Keyword {
        was: String,
        is: String,
    },
    EventGone,
    EventNew,
    FieldAdded,
    FieldRemoved,
    Retyped {
        was: String,
        is: String,
    },
    Value,
    Details,
    /// From a report that has only the wording.
    Described {
        grade: Grade,
        in_binary: bool,
        what: String,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "Written", from = "Written")]
pub struct Change {
    pub kind: Kind,
    pub event: Option<String>,
    pub field: Option<String>,
    pub example: Option<String>,
    /// Where it first shows in the newer recording.
    pub at: Option<At>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct At {
    /// That of the next checkpoint.
    pub step: usize,
    /// For a hook: how many of its event came before it since the last checkpoint.
    pub hook: Option<usize>,
}

/// A change as the JSON report has it.
#[derive(Serialize, Deserialize)]
struct Written {
    grade: Grade,
    in_binary: bool,
    event: Option<String>,
    field: Option<String>,
    what: String,
    example: Option<String>,
    kind: Option<Kind>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    at: Option<At>,
}

impl From<Change> for Written {
    fn from(Change { kind, event, field, example, at }: Change) -> Self {
        let (grade, in_binary, what) = (kind.grade(), kind.in_binary(), kind.to_string());
        Written { grade, in_binary, event, field, what, example, kind: Some(kind), at }
    }
}

impl From<Written> for Change {
    fn from(Written { grade, in_binary, event, field, what, example, kind, at }: Written) -> Self {
        Change { kind: kind.unwrap_or(Kind::Described { grade, in_binary, what }), event, field, example, at }
    }
}

impl Grade {
    /// As `--fail-on` takes it.
    pub fn word(self) -> String {
        clap::ValueEnum::to_possible_value(&self).map(|value| value.get_name().to_owned()).unwrap_or_default()
    }
}

impl Kind {
    pub fn grade(&self) -> Grade {
        use Kind::*;
        match self {
            Lost { .. } => Grade::Reducer,
            LeftScript(_) | BackOnScript => Grade::State,
            StatesAdded(_) | StatesRemoved(_) | StatesReplaced { .. } | Measured { .. } => Grade::State,
            HookAdded | HookRemoved | HookReordered | HooksMoved | Keyword { .. } | EventGone => Grade::Hooks,
            FieldRemoved | Retyped { .. } => Grade::FieldRemoved,
            FieldAdded | EventNew => Grade::FieldAdded,
            Value | Details => Grade::Value,
            Described { grade, .. } => *grade,
        }
    }

    /// Whether it is about the binary's list of events, and not about what fired.
    pub fn in_binary(&self) -> bool {
        matches!(self, Kind::EventGone | Kind::EventNew | Kind::Described { in_binary: true, .. })
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Kind::Lost { truth, now } => write!(f, "a checkpoint where Claude is {truth} was right, and is now {now}"),
            Kind::LeftScript(how) => write!(f, "Claude leaves the script: {how}"),
            Kind::BackOnScript => write!(f, "Claude now follows the script"),
            Kind::StatesAdded(states) => write!(f, "now passes through {states}"),
            Kind::StatesRemoved(states) => write!(f, "no longer passes through {states}"),
            Kind::StatesReplaced { was, is } => write!(f, "{was} became {is}"),
            Kind::Measured { condition, holds: true } => write!(f, "{condition}: was false, and is now true"),
            Kind::Measured { condition, holds: false } => write!(f, "{condition}: was true, and is now false"),
            Kind::HookAdded => write!(f, "hook added"),
            Kind::HookRemoved => write!(f, "hook removed"),
            Kind::HookReordered => write!(f, "hook reordered"),
            Kind::HooksMoved => write!(f, "hooks moved across an action or a checkpoint"),
            Kind::Keyword { was, is } => write!(f, "changed from {was} to {is}"),
            Kind::EventGone => write!(f, "is gone from the binary"),
            Kind::EventNew => write!(f, "is new to the binary"),
            Kind::FieldAdded => write!(f, "added"),
            Kind::FieldRemoved => write!(f, "removed"),
            Kind::Retyped { was, is } => write!(f, "retyped from {was} to {is}"),
            Kind::Value => write!(f, "changed"),
            Kind::Details => write!(f, "the actions or a checkpoint's details changed"),
            Kind::Described { what, .. } => f.write_str(what),
        }
    }
}

impl Change {
    pub fn new(kind: Kind, event: Option<&str>) -> Self {
        Change { kind, event: event.map(str::to_owned), field: None, example: None, at: None }
    }

    pub fn at_step(self, step: usize) -> Self {
        Change { at: Some(At { step, hook: None }), ..self }
    }

    pub fn grade(&self) -> Grade {
        self.kind.grade()
    }

    /// Whether it concerns `Event`, `field` or `Event.field`, or anything inside that field.
    pub fn concerns(&self, filter: &str) -> bool {
        let within =
            |path: &str| path.strip_prefix(filter).is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']));
        let (event, field) = (self.event.as_deref().unwrap_or_default(), self.field.as_deref().unwrap_or_default());
        within(&format!("{event}.{field}")) || within(field)
    }
}
