//! The reference supervisor: a hook that keeps one state file per session, and a reader of those files.

mod file;
mod observe;
mod own_word;
mod payload;
mod status;

pub use observe::observe;
pub use status::{Row, prune, status};

use anyhow::{Context, Result};
use etcetera::BaseStrategy;
use std::path::PathBuf;

fn now() -> u64 {
    std::time::UNIX_EPOCH.elapsed().map_or(0, |since| since.as_secs())
}

pub fn default_folder() -> Result<PathBuf> {
    let base = etcetera::choose_base_strategy().context("cannot find a folder for state files; pass --dir")?;
    Ok(base.state_dir().unwrap_or_else(|| base.data_dir()).join("probe/sessions"))
}
