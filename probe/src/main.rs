//! probe runs the real Claude Code against a scripted model and records its
//! hooks. docs/architecture.md has the map.

mod base;
mod batch;
mod claude;
mod cli;
mod drive;
mod history;
mod inbox;
mod input;
mod inside;
mod install;
mod model;
mod pipes;
mod placeholders;
mod platform;
mod report;
mod sandbox;
mod scenario;
mod store;
mod subject;
mod supervisor;
mod terminal;
mod trace;
mod tracker;
mod verdict;
mod walk;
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
