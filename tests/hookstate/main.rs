//! The library's tests. None needs Claude Code.

mod corpus;
mod format;
mod hooks;
mod hosts;
mod inferences;
mod judge;
mod properties;
mod races;
mod released;
mod rules;
