//! What replay cannot reproduce, and so does not judge.

use serde::{Deserialize, Serialize};
use std::fmt;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Doubt {
    NoHooks,
    Screen,
    Transcript,
    Sessions,
    /// Its word changed with no hook.
    Delay,
    Silence,
    Timer,
    Async,
    /// The condition of a handler that may fire.
    Handler(String),
}

impl fmt::Display for Doubt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Doubt::NoHooks => f.write_str("it has no hooks"),
            Doubt::Screen => f.write_str("it reads the screen"),
            Doubt::Transcript => f.write_str("it reads the transcript"),
            Doubt::Sessions => f.write_str("it reads the session registry, ~/.claude/sessions"),
            Doubt::Delay => f.write_str("its state changes as time passes; if it is only slow, set `within`"),
            Doubt::Silence => f.write_str("it can tell that time has passed, and the scenario waits"),
            Doubt::Timer => f.write_str("a Notification puts it right, and may come `within` its time"),
            Doubt::Async => f.write_str("its async handlers can end in any order"),
            Doubt::Handler(condition) => write!(f, "only Claude can decide whether to run {condition}"),
        }
    }
}
