use super::file::{self, Identity, StateFile};
use crate::platform::{self, Life};
use anyhow::{Context, Result, ensure};
use hookstate::{ApiFailure, State};
use serde::Serialize;
use std::path::{Path, PathBuf};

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

#[derive(Default, Serialize)]
pub struct Row {
    pub session: String,
    /// `ended` for a dead process, and otherwise what the hooks say, if that is known.
    pub state: Option<State>,
    pub process: Liveness,
    pub pid: Option<i32>,
    pub hooks_say: Option<State>,
    pub failure: Option<ApiFailure>,
    pub cwd: Option<String>,
    pub seconds_since_hook: Option<u64>,
    pub problem: Option<String>,
}

/// Most recent first. It changes and removes nothing.
pub fn status(folder: &Path) -> Result<Vec<Row>> {
    let described = |path: &PathBuf| {
        let mut row = StateFile::read(path)
            .map_or_else(|error| Row { problem: Some(format!("{error:#}")), ..Row::default() }, row);
        if row.session.is_empty() {
            row.session = path.file_stem().unwrap_or_default().display().to_string();
        }
        row
    };
    let mut rows: Vec<_> = StateFile::all_in(folder)?.iter().map(described).collect();
    rows.sort_by_key(|row| (row.seconds_since_hook.unwrap_or(u64::MAX), row.session.clone()));
    Ok(rows)
}

fn row(file: StateFile) -> Row {
    let liveness = file.process.as_ref().context("the hook could not find Claude's process").and_then(liveness);
    let process = *liveness.as_ref().unwrap_or(&Liveness::Unreadable);
    // Any other state is something that a hook did say.
    let hooks_say = Some(file.reducer.state()).filter(|state| !file.in_doubt || *state != State::Idle);
    let doubt = file.in_doubt.then(|| "the state file was damaged, and no hook has settled the state since".to_owned());
    Row {
        session: file.session,
        state: if process == Liveness::Dead { Some(State::Ended) } else { hooks_say },
        process,
        pid: file.process.map(|process| process.pid),
        hooks_say,
        failure: file.reducer.failure(),
        cwd: file.cwd,
        seconds_since_hook: file.updated.map(|updated| super::now().saturating_sub(updated)),
        problem: doubt.or(liveness.err().map(|error| format!("{error:#}"))),
    }
}

fn liveness(claude: &Identity) -> Result<Liveness> {
    ensure!(claude.place == file::place()?, "it runs on another machine or in another PID namespace");
    let same = |process: platform::Process| process.started == claude.started && process.life != Life::Zombie;
    Ok(if platform::process(claude.pid)?.is_some_and(same) { Liveness::Alive } else { Liveness::Dead })
}
