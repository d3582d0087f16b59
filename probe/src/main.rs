//! probe runs the real Claude Code against a scripted model and records its
//! hooks. docs/architecture.md has the map.

mod atomic;
mod batch;
mod claude;
mod cli;
mod drive;
mod input;
mod install;
mod interrupt;
mod json;
mod limits;
mod model;
mod parallel;
mod platform;
mod record;
mod recorder;
mod report;
mod sandbox;
mod scenario;
mod shell;
mod supervisor;
mod template;
mod terminal;
mod text;
mod trace;
mod tracker;
mod verdict;
mod worker;

fn main() -> std::process::ExitCode {
    cli::main()
}

/// The same cases in every run of a property test.
#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
