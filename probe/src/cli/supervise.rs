use super::{console, host::Host};
use crate::supervisor::{self, Row};
use crate::{claude::events, install::Wanted, json, record::Store, text};
use anyhow::Result;
use hookstate::Reducer;
use serde_json::json;
use std::{path::PathBuf, time::Duration};

/// Print the hooks block that feeds `probe observe`
#[derive(clap::Args)]
#[command(after_help = "Example:\n  probe settings --claude 2.1.259 > observe.json && claude --settings observe.json")]
pub struct Settings {
    /// The version that will read it; an event that it lacks would stall its start [default: as for `run`]
    #[arg(long, value_name = "V|PATH")]
    claude: Option<Wanted>,
}

pub fn hooks_block(available: &[String], probe: &str) -> String {
    let needed = Reducer::EVENTS.iter().copied().filter(|event| available.iter().any(|name| name == event));
    format!("{:#}\n", events::settings(needed, &format!("{probe} observe")))
}

impl Settings {
    pub fn execute(self) -> Result<()> {
        let host = Host::new()?;
        let (wanted, why) = host.choose(self.claude.as_slice(), &Store::BuiltIn);
        let recorded = if let Wanted::Version(version) = &wanted[0] {
            Store::BuiltIn.events(version).map(|events| (version.clone(), events))
        } else {
            None
        };
        let (version, available) = match recorded {
            Some(recorded) => recorded,
            None => {
                host.build(&wanted[0], &host.workers(None)?).map(|build| (build.facts.version, build.facts.events))?
            }
        };
        console::note(&format!("For Claude Code {version} ({why})"));
        let own = std::env::current_exe()?;
        let on_path = which::which("probe").is_ok_and(|found| found.canonicalize().is_ok_and(|found| found == own));
        console::print(&hooks_block(&available, &if on_path { "probe".to_owned() } else { text::quote(own) }))
    }
}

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
pub struct Status {
    /// Print JSON in place of a table
    #[arg(long)]
    json: bool,
    /// Only this session
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    #[command(flatten)]
    folder: Folder,
}

impl Status {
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
