use super::file::{Identity, StateFile};
use super::own_word::OwnWord;
use crate::platform::{self, Life};
use anyhow::{Context, Result, ensure};
use hookstate::{ApiFailure, Dialog, State};
use serde::Serialize;
use std::path::{Path, PathBuf};
use std::{fs, time::UNIX_EPOCH};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Liveness {
    Alive,
    /// The pid is gone, or belongs to a process that started at another time.
    Dead,
    /// Anything short of proof, which never counts as death.
    #[default]
    Unreadable,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Decider {
    Hooks,
    /// Its status file, against the hooks.
    Claude,
    /// It is dead.
    Process,
}

#[derive(Default, Serialize)]
pub struct Row {
    pub session: String,
    pub state: Option<State>,
    pub decided_by: Option<Decider>,
    pub seconds_in_state: Option<u64>,
    /// In words, for a session that is blocked.
    pub why: Option<String>,
    pub dialogs: Vec<Dialog>,
    pub process: Liveness,
    pub pid: Option<i32>,
    pub hooks_say: Option<State>,
    pub claude_says: Option<State>,
    pub failure: Option<ApiFailure>,
    pub cwd: Option<String>,
    pub seconds_since_hook: Option<u64>,
    pub problem: Option<String>,
}

/// Most recent first. It changes and removes nothing.
pub fn status(folder: &Path) -> Result<Vec<Row>> {
    let described = |path: &PathBuf| {
        let mut row = StateFile::read(path)
            .map_or_else(|error| Row { problem: Some(format!("{error:#}")), ..Row::default() }, |file| row(file, path));
        if row.session.is_empty() {
            row.session = path.file_stem().unwrap_or_default().display().to_string();
        }
        row
    };
    let mut rows: Vec<_> = StateFile::all_in(folder)?.iter().map(described).collect();
    rows.sort_by_key(|row| (row.seconds_since_hook.unwrap_or(u64::MAX), row.session.clone()));
    Ok(rows)
}

fn row(file: StateFile, path: &Path) -> Row {
    let liveness = file.process.as_ref().context("the hook could not find Claude's process").and_then(liveness);
    let process = *liveness.as_ref().unwrap_or(&Liveness::Unreadable);
    // Any other state is something that a hook did say.
    let hooks_say = Some(file.reducer.state()).filter(|state| !file.in_doubt || *state != State::Idle);
    let own = (process == Liveness::Alive && hooks_say != Some(State::Ended)).then(|| OwnWord::of(&file)).flatten();
    let last_hook = fs::metadata(path).and_then(|file| file.modified()).unwrap_or(UNIX_EPOCH);
    let (state, decider, since) = match &own {
        _ if process == Liveness::Dead && hooks_say != Some(State::Ended) => {
            (Some(State::Ended), Decider::Process, None)
        }
        Some(own) if Some(own.state) != hooks_say && own.has_caught_up_with(last_hook) => {
            (Some(own.state), Decider::Claude, own.written.duration_since(UNIX_EPOCH).ok().map(|since| since.as_secs()))
        }
        _ => (hooks_say, Decider::Hooks, file.since),
    };
    let is_blocked = state == Some(State::Blocked);
    let dialogs = if is_blocked { file.reducer.dialogs() } else { Vec::new() };
    let named = Some(dialogs.iter().map(describe).collect::<Vec<_>>().join(", ")).filter(|named| !named.is_empty());
    let doubt = "a hook or the state file was damaged, and no hook has settled the state since";
    let age = |time: u64| super::now().saturating_sub(time);
    Row {
        session: file.session,
        state,
        decided_by: state.map(|_| decider),
        seconds_in_state: state.and(since).map(age),
        why: named.or_else(|| own.as_ref()?.waiting_for.clone()).filter(|_| is_blocked),
        dialogs,
        process,
        pid: file.process.map(|process| process.pid),
        hooks_say,
        claude_says: own.map(|own| own.state),
        failure: file.reducer.failure(),
        cwd: file.cwd,
        seconds_since_hook: file.updated.map(age),
        problem: file.in_doubt.then(|| doubt.to_owned()).or(liveness.err().map(|error| format!("{error:#}"))),
    }
}

fn describe(dialog: &Dialog) -> String {
    let what = match (dialog.tool.as_deref(), &dialog.server) {
        (_, Some(server)) => format!("a question from {server}"),
        (Some("AskUserQuestion"), _) => "a question".to_owned(),
        (Some("ExitPlanMode"), _) => "a plan".to_owned(),
        (Some("") | None, _) => "a permission".to_owned(),
        (Some(tool), _) => format!("permission for {tool}"),
    };
    if dialog.agent.is_some() { format!("{what} in a subagent") } else { what }
}

/// Removes the files of the sessions that have ended, and returns their number.
pub fn prune(folder: &Path) -> Result<usize> {
    let has_ended = |path: &Path| {
        StateFile::read(path).is_ok_and(|file| {
            let (hands_over, row) = (file.hands_over, row(file, path));
            row.state == Some(State::Ended) && !(hands_over && row.process == Liveness::Alive)
        })
    };
    let mut removed = 0;
    for path in StateFile::all_in(folder)?.iter().filter(|path| has_ended(path)) {
        let cannot = || format!("cannot remove {}", path.display());
        let _lock = StateFile::lock(path).with_context(cannot)?;
        // It may just have been resumed.
        if has_ended(path) {
            fs::remove_file(path).and_then(|()| fs::remove_file(path.with_extension("lock"))).with_context(cannot)?;
            removed += 1;
        }
    }
    Ok(removed)
}

fn liveness(claude: &Identity) -> Result<Liveness> {
    ensure!(claude.place == platform::place()?, "it runs on another machine or in another PID namespace");
    let same = |process: platform::Process| process.started == claude.started && process.life != Life::Zombie;
    Ok(if platform::process(claude.pid)?.is_some_and(same) { Liveness::Alive } else { Liveness::Dead })
}
