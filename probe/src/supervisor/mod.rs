//! The reference supervisor: a hook that keeps one state file per session, and a reader of those files.

mod observe;
mod status;

pub use observe::observe;
pub use status::{Row, status};

use anyhow::{Context, Result};
use etcetera::BaseStrategy;
use hookstate::Reducer;
use serde::{Deserialize, Serialize};
use std::path::PathBuf;

const FORMAT: u64 = 1;

#[derive(Default, Serialize, Deserialize)]
struct StateFile {
    format: u64,
    session: String,
    cwd: Option<String>,
    /// Unix time of the last hook.
    updated: u64,
    /// `None` when the process table could not be read.
    process: Option<Identity>,
    reducer: Reducer,
}

#[derive(Serialize, Deserialize)]
struct Identity {
    pid: i32,
    started: String,
    /// The machine and PID namespace in which the pid means something.
    place: String,
}

fn place() -> Result<String> {
    Ok(format!("{} {}", nix::unistd::gethostname()?.display(), crate::platform::pid_namespace()?))
}

fn now() -> u64 {
    std::time::UNIX_EPOCH.elapsed().map_or(0, |since| since.as_secs())
}

pub fn default_folder() -> Result<PathBuf> {
    let base = etcetera::choose_base_strategy().context("cannot find a folder for state files; pass --dir")?;
    Ok(base.state_dir().unwrap_or_else(|| base.data_dir()).join("probe/sessions"))
}
