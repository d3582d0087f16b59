//! `probe observe` and `probe status`, which share a folder of state files.

use super::console;
use crate::base::{json, text};
use crate::supervisor::{self, Row};
use anyhow::Result;
use serde_json::json;
use std::{path::PathBuf, time::Duration};

#[derive(clap::Args)]
struct Folder {
    /// The folder of state files [default: probe/sessions in your state folder]
    #[arg(long)]
    dir: Option<PathBuf>,
}

impl Folder {
    fn path(self) -> Result<PathBuf> {
        self.dir.map_or_else(supervisor::default_folder, Ok)
    }
}

/// The hook that keeps one state file per session. It always exits 0 and prints nothing
#[derive(clap::Parser)]
#[command(after_help = "`probe settings` prints the hooks block that runs it.")]
pub struct Observe {
    #[command(flatten)]
    folder: Folder,
}

impl Observe {
    pub fn execute(self) -> Result<()> {
        supervisor::observe(&self.folder.path()?)
    }
}

/// List the sessions that `probe observe` has seen, and whether each process is alive
#[derive(clap::Args)]
#[command(after_help = "Example:\n  probe status --json | jq '.[] | select(.state == \"blocked\")'")]
pub struct List {
    /// Print JSON in place of a table
    #[arg(long)]
    json: bool,
    /// Only this session
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    #[command(flatten)]
    folder: Folder,
}

impl List {
    pub fn execute(self) -> Result<()> {
        let mut rows = supervisor::status(&self.folder.path()?)?;
        rows.retain(|row| self.session.as_ref().is_none_or(|session| row.session == *session));
        if self.json {
            return console::print(&format!("{:#}\n", json!(rows)));
        }
        let titles = ["SESSION", "STATE", "PROCESS", "PID", "LAST HOOK", "FOLDER"].map(str::to_owned);
        let line = |[session, state, process, pid, age, folder]: [String; 6]| {
            format!("{session:36}  {state:7}  {process:10}  {pid:>7}  {age:>11}  {folder}\n")
        };
        console::print(&std::iter::once(titles).chain(rows.iter().map(cells)).map(line).collect::<String>())
    }
}

fn cells(row: &Row) -> [String; 6] {
    let ago = |seconds| {
        humantime::format_duration(Duration::from_secs(seconds))
            .to_string()
            .split(' ')
            .next()
            .unwrap_or_default()
            .to_owned()
            + " ago"
    };
    let notes = row.cwd.iter().cloned().chain(row.problem.iter().map(|problem| format!("({problem})")));
    [
        Some(row.session.clone()),
        row.state.map(|state| state.to_string()),
        Some(json::plain(&json!(row.process))),
        row.pid.map(|pid| pid.to_string()),
        row.seconds_since_hook.map(ago),
        Some(notes.collect::<Vec<_>>().join(" ")),
    ]
    .map(|cell| text::brief(cell.as_deref().unwrap_or("-"), 300))
}
