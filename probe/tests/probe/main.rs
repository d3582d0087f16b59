//! probe, run as its users run it. Tests that need Claude Code get it from npm, and fail when they cannot.

mod bad_input;
mod conditions;
mod containment;
mod docs;
mod drift;
mod explore;
mod faults;
mod headless;
mod install;
mod live;
mod machine;
mod model;
mod nested;
mod offline;
mod own_setup;
mod released;
mod reports;
mod score;
mod screens;
mod structure;
mod supervisor;
mod support;
mod trackers;
mod unchecked;
