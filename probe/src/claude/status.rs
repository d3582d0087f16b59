//! Claude's own status file, one of the two sources of the true state.

use hookstate::State;
use semver::Version;
use serde::Deserialize;
use std::path::{Path, PathBuf};
use std::time::Duration;

#[derive(Clone, Debug, Default, PartialEq)]
pub enum StatusFile {
    /// Before the session starts, and on releases that write no status.
    #[default]
    Absent,
    /// Caught in the middle of a write.
    Torn,
    Says {
        word: String,
        /// The release that wrote it.
        by: Option<Version>,
    },
}

pub fn path(home: &Path, pid: i32) -> PathBuf {
    path_in(&home.join(".claude"), pid)
}

pub fn path_in(config: &Path, pid: i32) -> PathBuf {
    config.join(format!("sessions/{pid}.json"))
}

/// Where this process's variables move Claude's own folder to.
pub fn configured_folder() -> Option<PathBuf> {
    std::env::var_os("CLAUDE_CONFIG_DIR").filter(|folder| !folder.is_empty()).map(PathBuf::from)
}

/// The longest that the file is behind a hook.
pub const LAG: Duration = Duration::from_secs(1);

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Entry {
    pub status: Option<String>,
    pub session_id: Option<String>,
    pub waiting_for: Option<String>,
}

impl StatusFile {
    pub fn parse(bytes: &[u8]) -> StatusFile {
        #[derive(Deserialize)]
        struct File {
            status: Option<String>,
            version: Option<String>,
        }
        let Ok(File { status, version }) = serde_json::from_slice(bytes) else { return StatusFile::Torn };
        let by = version.and_then(|version| version.parse().ok());
        status.map_or(StatusFile::Absent, |word| StatusFile::Says { word, by })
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
