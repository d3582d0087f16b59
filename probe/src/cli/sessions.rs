//! `probe observe`, `status`, `wait` and `prune`, which share a folder of state files.

use super::console;
use crate::base::{interrupt, text};
use crate::supervisor::{self, Row};
use crate::{input::bad, report::sessions, verdict::Status};
use anyhow::Result;
use hookstate::State;
use serde_json::json;
use std::io::{self, IsTerminal};
use std::time::{Duration, Instant};
use std::{collections::BTreeSet, path::PathBuf, thread};

/// Longer than Claude's status file can blink, so two looks that agree are no blink.
const BETWEEN_LOOKS: Duration = Duration::from_millis(150);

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

/// The whole id of the one session that has this id, or whose id starts so.
fn find(rows: &[Row], start: &str) -> Result<Option<String>> {
    let ids: Vec<_> = rows.iter().map(|row| row.session.as_str()).filter(|id| id.starts_with(start)).collect();
    if ids.len() > 1 && !ids.contains(&start) {
        return Err(bad(format!("several sessions start with `{start}`: {}", text::some_of(ids, 5))));
    }
    Ok(ids.into_iter().min_by_key(|id| id.len()).map(str::to_owned))
}

fn known(rows: &[Row], start: &str) -> Result<String> {
    find(rows, start)?.ok_or_else(|| bad(format!("`probe observe` has seen no session `{start}`")))
}

/// List the sessions that `probe observe` has seen, and what each waits for
#[derive(clap::Args)]
#[command(after_help = "Examples:
  probe status --watch
  probe status --json | jq '.[] | select(.state == \"blocked\")'")]
pub struct List {
    /// Print JSON in place of a table
    #[arg(long)]
    json: bool,
    /// Only this session; the start of its id will do
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    /// Keep it on screen. Anywhere but on a terminal, print it again when a state changes
    #[arg(long)]
    watch: bool,
    #[command(flatten)]
    folder: Folder,
}

impl List {
    pub fn execute(self) -> Result<()> {
        let (folder, in_place) = (self.folder.path()?, io::stdout().is_terminal() && !self.json);
        let (mut rows, mut shown) = (supervisor::status(&folder)?, None);
        let only = match &self.session {
            // A tracker's state command asks before the first hook, and takes the empty list for its answer.
            Some(start) if self.json => Some(find(&rows, start)?.unwrap_or_else(|| start.clone())),
            start => start.as_ref().map(|start| known(&rows, start)).transpose()?,
        };
        loop {
            rows.retain(|row| only.as_ref().is_none_or(|session| row.session == *session));
            let text = match (self.json, self.watch) {
                (true, true) => format!("{}\n", json!(rows)),
                (true, false) => format!("{:#}\n", json!(rows)),
                (false, _) => sessions::table(&rows),
            };
            if !self.watch {
                return console::print(&text);
            }
            let states: BTreeSet<_> =
                rows.iter().map(|row| (row.session.clone(), row.state, row.why.clone())).collect();
            if in_place {
                console::draw(&format!("\x1b[H{}\x1b[J", text.replace('\n', "\x1b[K\n")));
            } else if shown.replace(states.clone()) != Some(states) && !console::is_read(&text)? {
                return Ok(());
            }
            thread::sleep(2 * BETWEEN_LOOKS);
            interrupt::check()?;
            rows = supervisor::status(&folder)?;
        }
    }
}

/// Return when a session is in one of these states, and print its id and state
///
/// It exits 1 when the time runs out, or when the session that is named ends first.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  probe wait blocked && notify-send 'Claude needs you'
  probe wait idle,blocked --session 3f2a --timeout 10m")]
pub struct Wait {
    /// idle, active, blocked or ended
    #[arg(value_name = "STATE[,STATE…]", required = true, value_delimiter = ',', value_parser = state)]
    states: Vec<State>,
    /// Only this session; the start of its id will do [default: any that has not ended yet]
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    /// Give up after this long, such as 30s or 2h
    #[arg(long, value_name = "LENGTH", value_parser = humantime::parse_duration)]
    timeout: Option<Duration>,
    #[command(flatten)]
    folder: Folder,
}

fn state(word: &str) -> Result<State, &'static str> {
    State::ALL.into_iter().find(|state| state.as_str() == word).ok_or("expected idle, active, blocked or ended")
}

impl Wait {
    pub fn execute(self) -> Result<Status> {
        let (folder, start) = (self.folder.path()?, Instant::now());
        let mut before = supervisor::status(&folder)?;
        let only = self.session.as_ref().map(|start| known(&before, start)).transpose()?;
        let mut over: BTreeSet<_> = before.iter().map(|row| row.session.clone()).collect();
        loop {
            before.iter().filter(|row| row.state != Some(State::Ended)).for_each(|row| _ = over.remove(&row.session));
            thread::sleep(BETWEEN_LOOKS);
            interrupt::check()?;
            let rows = supervisor::status(&folder)?;
            let counts = |row: &&Row| only.as_ref().map_or(!over.contains(&row.session), |id| row.session == *id);
            let holds = |row: &&Row| before.iter().any(|old| (&old.session, old.state) == (&row.session, row.state));
            let steady = rows.iter().filter(counts).filter(holds).filter_map(|row| Some((&row.session, row.state?)));
            let pruned = only.iter().filter(|id| rows.iter().all(|row| row.session != **id));
            let states: Vec<_> = steady.chain(pruned.map(|id| (id, State::Ended))).collect();
            if let Some((session, state)) = states.iter().find(|(_, state)| self.states.contains(state)) {
                return console::print(&format!("{} {state}\n", text::printable(session))).map(|()| Status::Passed);
            }
            let has_ended = only.is_some() && states.iter().any(|(_, state)| *state == State::Ended);
            if has_ended || self.timeout.is_some_and(|timeout| start.elapsed() >= timeout) {
                console::note(if has_ended { "the session has ended" } else { "the time ran out" });
                return Ok(Status::Failed);
            }
            before = rows;
        }
    }
}

/// Remove the state files of the sessions that have ended
#[derive(clap::Args)]
#[command(after_help = "Example:\n  probe prune")]
pub struct Prune {
    #[command(flatten)]
    folder: Folder,
}

impl Prune {
    pub fn execute(self) -> Result<()> {
        let removed = supervisor::prune(&self.folder.path()?)?;
        console::print(&format!("Removed {}\n", text::count(removed, "ended session")))
    }
}
