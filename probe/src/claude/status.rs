//! Claude's own status file, one of the two sources of the true state.

use hookstate::State;
use serde::Deserialize;
use std::path::{Path, PathBuf};

#[derive(Clone, Debug, Default, PartialEq)]
pub enum StatusFile {
    /// Before the session starts, and on releases that write no status.
    #[default]
    Absent,
    /// Caught in the middle of a write.
    Torn,
    Says(String),
}

pub fn path(home: &Path, pid: i32) -> PathBuf {
    home.join(format!(".claude/sessions/{pid}.json"))
}

impl StatusFile {
    pub fn parse(bytes: &[u8]) -> StatusFile {
        #[derive(Deserialize)]
        struct File {
            status: Option<String>,
        }
        serde_json::from_slice(bytes)
            .map_or(StatusFile::Torn, |file: File| file.status.map_or(StatusFile::Absent, StatusFile::Says))
    }
}

pub fn meaning(word: &str) -> Option<State> {
    match word {
        // `shell` is idle with a background shell running.
        "idle" | "shell" => Some(State::Idle),
        "busy" => Some(State::Active),
        "waiting" => Some(State::Blocked),
        _ => None,
    }
}
