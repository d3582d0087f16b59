//! Reduces Claude Code's hook events to one of four states, and holds any
//! reducer to recordings of the real binary.
//!
//! ```
//! use hookstate::{Reducer, State};
//! use serde_json::json;
//!
//! let mut reducer = Reducer::default();
//! reducer.apply(&json!({"hook_event_name": "UserPromptSubmit"}));
//! let state = reducer.apply(&json!({"hook_event_name": "PermissionRequest", "tool_name": "Bash"}));
//! assert_eq!(state, State::Blocked);
//! ```
//!
//! Nothing here touches a process, a clock or the network.

mod blind;
mod calls;
mod conversation;
#[cfg(feature = "corpus")]
pub mod corpus;
mod dialog;
mod elicitations;
mod envelope;
mod host;
mod judge;
mod keyboard;
mod likeness;
mod line;
mod miss;
mod race;
pub mod recording;
mod reducer;
mod refusals;
mod release;
mod state;
mod subagents;

pub use dialog::Dialog;
pub use envelope::Envelope;
pub use judge::{Judge, Outcome, Point, Points, Twin};
pub use miss::Miss;
pub use reducer::{Activity, ApiFailure, BlockedOn, Reducer};
pub use state::State;
