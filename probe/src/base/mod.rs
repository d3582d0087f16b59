//! Plumbing that knows nothing of Claude or of scenarios.

pub mod child;
pub mod files;
pub mod group;
pub mod interrupt;
pub mod json;
pub mod limits;
pub mod parallel;
pub mod shell;
pub mod template;
pub mod text;
pub mod threads;
