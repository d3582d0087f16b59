//! Turns results into text. Nothing here runs or judges anything.

pub mod artefacts;
pub mod bisect;
pub mod catalogue;
mod changes;
mod explored;
pub mod fixtures;
pub mod junit;
pub mod markdown;
mod misses;
mod paint;
mod section;
pub mod show;
mod summary;
mod tally;
pub mod terminal;
mod unsettled;
pub mod viewer;

pub use section::Detail;
