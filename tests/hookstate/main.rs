//! The library's tests. None needs Claude Code.

mod corpus;
mod format;
mod properties;
mod races;
mod rules;
