use super::{FORMAT, Identity, StateFile};
use crate::platform::{self, Life};
use crate::{base::limits, input};
use anyhow::{Context, Result, ensure};
use hookstate::{ApiFailure, State};
use serde::Serialize;
use std::{fs, io, path::Path};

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
    /// `ended` for a dead process, and otherwise what the hooks say.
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
    let entries = match fs::read_dir(folder) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
        entries => entries
            .and_then(Iterator::collect::<io::Result<Vec<_>>>)
            .with_context(|| format!("cannot read {}", folder.display()))?,
    };
    let files = entries
        .iter()
        .map(fs::DirEntry::path)
        .filter(|path| path.extension().is_some_and(|extension| extension == "json"));
    let unreadable = |path: &Path, error: anyhow::Error| Row {
        session: path.file_stem().unwrap_or_default().display().to_string(),
        problem: Some(format!("{error:#}")),
        ..Row::default()
    };
    let mut rows: Vec<_> = files.map(|path| row(&path).unwrap_or_else(|error| unreadable(&path, error))).collect();
    rows.sort_by_key(|row| (row.seconds_since_hook.unwrap_or(u64::MAX), row.session.clone()));
    Ok(rows)
}

fn row(path: &Path) -> Result<Row> {
    let saved: serde_json::Value =
        serde_json::from_str(&input::read_text(path, limits::RECORDING)?).context("the state file is not JSON")?;
    ensure!(saved["format"] == FORMAT, "the state file has format {}, and this probe reads {FORMAT}", saved["format"]);
    let file: StateFile = serde_json::from_value(saved).context("the state file is damaged")?;
    let liveness = file.process.as_ref().context("the hook could not find Claude's process").and_then(liveness);
    let process = *liveness.as_ref().unwrap_or(&Liveness::Unreadable);
    Ok(Row {
        session: file.session,
        state: Some(if process == Liveness::Dead { State::Ended } else { file.reducer.state() }),
        process,
        pid: file.process.map(|process| process.pid),
        hooks_say: Some(file.reducer.state()),
        failure: file.reducer.failure(),
        cwd: file.cwd,
        seconds_since_hook: Some(super::now().saturating_sub(file.updated)),
        problem: liveness.err().map(|error| format!("{error:#}")),
    })
}

fn liveness(claude: &Identity) -> Result<Liveness> {
    ensure!(claude.place == super::place()?, "it runs on another machine or in another PID namespace");
    let same = |process: platform::Process| process.started == claude.started && process.life != Life::Zombie;
    Ok(if platform::process(claude.pid)?.is_some_and(same) { Liveness::Alive } else { Liveness::Dead })
}
