//! The recordings that ship with this crate, for testing your own reducer.
//!
//! ```
//! use hookstate::State;
//!
//! let misses = hookstate::corpus::check(|working: &mut bool, hook| {
//!     match hook["hook_event_name"].as_str() {
//!         Some("UserPromptSubmit") => *working = true,
//!         Some("Stop") => *working = false,
//!         _ => {}
//!     }
//!     if *working { State::Active } else { State::Idle }
//! });
//! assert!(misses.iter().any(|miss| miss.truth == State::Blocked));
//! ```

use crate::{Judge, Miss, State, recording::Recording};
use serde_json::Value;

include!(concat!(env!("OUT_DIR"), "/corpus.rs"));

/// Every recording, by version and then by scenario.
pub fn recordings() -> impl Iterator<Item = Recording> {
    RECORDINGS.iter().map(|(.., text)| text.parse().expect("a test parses every shipped recording"))
}

/// The version, the scenario's name and the JSON Lines text of every recording.
pub fn texts() -> impl Iterator<Item = (&'static str, &'static str, &'static str)> {
    RECORDINGS.iter().copied()
}

/// The name and the TOML source of every scenario.
pub fn scenarios() -> impl Iterator<Item = (&'static str, &'static str)> {
    SCENARIOS.iter().map(|(_, name, text)| (*name, *text))
}

/// Where a reducer, started from its default, is wrong in any recording, with all of them as twins.
pub fn check<R: Default>(mut apply: impl FnMut(&mut R, &Value) -> State) -> Vec<Miss> {
    let (recordings, mut judge) = (recordings().collect::<Vec<_>>(), Judge::default());
    recordings.iter().for_each(|recording| judge.learn(recording));
    recordings.iter().flat_map(|recording| judge.check(recording, &mut apply)).collect()
}
