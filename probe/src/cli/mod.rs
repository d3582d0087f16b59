//! The command line: a file for each command. Only this folder prints or chooses an exit code.

mod accept;
mod bisect;
mod cache;
mod catalogue;
mod check;
mod collect;
mod config;
mod console;
mod diff;
mod doctor;
mod explore;
mod export;
mod help;
mod history;
mod host;
mod init;
mod install;
mod internal;
mod issue;
mod live;
mod merge;
mod options;
mod origins;
mod reduce;
mod releases;
mod run;
mod schema;
mod sessions;
mod settings;
mod shell;
mod show;
mod traces;

use crate::{base::interrupt, input::BadInput, verdict::Status};
use anyhow::Result;
use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use std::process::ExitCode;

const INTERRUPTED: u8 = 130;
const EXAMPLES: &str = "Examples:
  probe init && probe run scenarios/*.toml       set a project up and run its scenario
  probe check --tracker tracker.toml             find where your tracker shows the wrong state
  probe explore --tracker tracker.toml           search for sessions that break it
  probe run --corpus --claude latest             see what the latest release changes
  probe history Interrupt                        see since when an event or a field is there

Exit codes: 0 matched, 1 a finding, 2 bad usage or input, 3 could not tell";

/// Finds out by experiment which hooks Claude Code fires, and whether a tracker reads them right
#[derive(Parser)]
#[command(name = "probe", version, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Run(run::Run),
    Check(check::Check),
    Explore(explore::Explore),
    Shell(shell::Shell),
    Diff(diff::Diff),
    Bisect(bisect::Bisect),
    History(history::History),
    Collect(collect::Collect),
    Show(show::Show),
    Reduce(reduce::Reduce),
    Catalogue(catalogue::Catalogue),
    Export(export::Export),
    Merge(merge::Merge),
    Issue(issue::Issue),
    Init(init::Init),
    Schema(schema::Schema),
    Install(install::Install),
    Cache(cache::Cache),
    Doctor(doctor::Doctor),
    Settings(settings::Settings),
    Observe(sessions::Observe),
    Status(sessions::List),
    Wait(sessions::Wait),
    Prune(sessions::Prune),
    /// Print a completion script for a shell
    #[command(after_help = "Example:\n  probe completions bash > ~/.local/share/bash-completion/completions/probe")]
    Completions {
        shell: clap_complete::Shell,
    },
}

pub fn main() -> ExitCode {
    if let Some(code) = internal::dispatch() {
        return code;
    }
    let command = Cli::from_arg_matches(&help::grouped(Cli::command()).get_matches())
        .unwrap_or_else(|error| error.exit())
        .command;
    // A search has findings to write.
    if !matches!(command, Command::Explore(_)) {
        interrupt::exit_soon_after(INTERRUPTED);
    }
    // A filter has nothing to clean up.
    let caught = if matches!(command, Command::Reduce(_)) { Ok(()) } else { interrupt::catch_signals() };
    let outcome = caught.map_err(Into::into).and_then(|()| execute(command));
    exit_code(outcome.and_then(|status| interrupt::check().map(|()| status)))
}

fn execute(command: Command) -> Result<Status> {
    let done = match command {
        Command::Run(run) => return run.execute(),
        Command::Check(check) => return check.execute(),
        Command::Explore(explore) => return explore.execute(),
        Command::Diff(diff) => return diff.execute(),
        Command::Collect(collect) => return collect.execute(),
        Command::Merge(merge) => return merge.execute(),
        Command::Doctor(doctor) => return doctor.execute(),
        Command::Export(export) => return export.execute(),
        Command::Wait(wait) => return wait.execute(),
        Command::Bisect(bisect) => bisect.execute(),
        Command::History(history) => history.execute(),
        Command::Shell(shell) => shell.execute(),
        Command::Show(show) => show.execute(),
        Command::Reduce(reduce) => reduce.execute(),
        Command::Catalogue(catalogue) => catalogue.execute(),
        Command::Issue(issue) => issue.execute(),
        Command::Init(init) => init.execute(),
        Command::Schema(schema) => schema.execute(),
        Command::Install(install) => install.execute(),
        Command::Cache(cache) => cache.execute(),
        Command::Settings(settings) => settings.execute(),
        Command::Observe(observe) => observe.execute(),
        Command::Status(status) => status.execute(),
        Command::Prune(prune) => prune.execute(),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "probe", &mut script);
            console::print(&String::from_utf8(script)?)
        }
    };
    done.map(|()| Status::Passed)
}

fn exit_code(outcome: Result<Status>) -> ExitCode {
    ExitCode::from(match outcome {
        Ok(Status::Passed | Status::Written | Status::Skipped) => 0,
        Ok(Status::Failed) => 1,
        Ok(Status::CouldNotTell) => 3,
        Err(_) if interrupt::check().is_err() => {
            console::note("interrupted");
            INTERRUPTED
        }
        Err(error) => {
            console::note(format!("error: {error:#}").trim_end());
            if error.is::<BadInput>() { 2 } else { 3 }
        }
    })
}
