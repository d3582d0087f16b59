//! probe, run as its users run it. Tests that need Claude Code get it from npm, and fail when they cannot.

mod bad_input;
mod conditions;
mod containment;
mod docs;
mod faults;
mod install;
mod live;
mod offline;
mod reports;
mod screens;
mod supervisor;
mod support;
mod trackers;
