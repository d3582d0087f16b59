//! Turns results into text. Nothing here runs or judges anything.

pub mod annotations;
pub mod artefacts;
pub mod bisect;
pub mod catalogue;
mod changes;
mod explored;
pub mod fixtures;
pub mod grid;
pub mod history;
pub mod junit;
pub mod markdown;
mod misses;
mod notes;
mod page;
mod paint;
pub mod payloads;
mod ranges;
mod section;
pub mod sessions;
pub mod show;
mod summary;
mod tally;
pub mod terminal;
mod unsettled;
pub mod viewer;

pub use section::Detail;
