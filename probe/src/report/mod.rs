//! Turns results into text. Nothing here runs or judges anything.

pub mod artefacts;
pub mod bisect;
pub mod catalogue;
mod changes;
pub mod fixtures;
pub mod junit;
pub mod markdown;
mod misses;
mod summary;
pub mod terminal;
pub mod viewer;
