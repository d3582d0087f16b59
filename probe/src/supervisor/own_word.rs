//! What Claude itself says of a session. Nothing else reads a file of Claude's outside a sandbox.

use super::file::StateFile;
use crate::base::{files, limits};
use crate::claude::status::{self, Entry};
use hookstate::State;
use std::time::SystemTime;

pub struct OwnWord {
    pub state: State,
    pub waiting_for: Option<String>,
    pub written: SystemTime,
}

impl OwnWord {
    /// For a session whose process is alive: the file outlasts a kill.
    pub fn of(session: &StateFile) -> Option<OwnWord> {
        let pid = session.process.as_ref()?.pid;
        let path = match session.config.clone().or_else(status::configured_folder) {
            Some(folder) => status::path_in(&folder, pid),
            None => status::path(&std::env::home_dir()?, pid),
        };
        let file = files::open(&path).ok()?;
        let entry: Entry = serde_json::from_slice(&limits::TOML_FILE.read(&file).ok()?).ok()?;
        // After `/clear` it is the next session's.
        let word = entry.status.filter(|_| entry.session_id.is_none_or(|id| id == session.session))?;
        let written = file.metadata().ok()?.modified().ok()?;
        Some(OwnWord { state: status::meaning(&word)?, waiting_for: entry.waiting_for, written })
    }

    pub fn has_caught_up_with(&self, last_hook: SystemTime) -> bool {
        self.written > last_hook || last_hook.elapsed().is_ok_and(|age| age > status::LAG)
    }
}
