//! All that is particular to Claude Code's releases: screen wording, request
//! shapes, config keys and values that vary. Each piece goes by what the binary
//! shows or sends, never by its version number, and none touches a process.

pub mod chords;
pub mod classifier;
mod dialog;
pub mod dispatch;
pub mod events;
pub mod matcher;
mod menu;
pub mod request;
mod rows;
pub mod screen;
pub mod startup;
pub mod status;
pub mod stream;
#[cfg(test)]
mod tests;
pub mod volatile;
mod wording;

pub use dialog::Dialog;
