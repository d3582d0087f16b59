//! Somebody else's tracker: its adapter file, its installation in a sandbox,
//! and the replay of recorded hooks to it.

mod decoys;
mod described;
mod doubt;
mod file;
mod handler;
mod installed;
mod plugin;
mod programs;
mod reading;
mod replay;
mod settings;
pub mod standin;
mod view;
mod words;

pub use described::{Lead, Tracker};
pub use doubt::Doubt;
pub use file::{Accepted, Adapter, TrackerFile};
pub use installed::{Installed, POLL, set_up};
pub use replay::{Replay, Replayed};
pub use settings::Settings;
