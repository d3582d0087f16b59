//! One session's state file.

use crate::base::{files, limits};
use crate::input;
use anyhow::{Context, Result};
use hookstate::Reducer;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Value, json};
use std::path::{Path, PathBuf};
use std::{fmt, fs, fs::File, io};

const FORMAT: u64 = 1;

/// A field that is missing takes its default, and one that is unknown is ignored.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct StateFile {
    pub session: String,
    pub cwd: Option<String>,
    /// Unix time of the last hook.
    pub updated: Option<u64>,
    /// Unix time of the hook that made the state what it is.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub since: Option<u64>,
    /// Claude's own folder, as the session's variables name it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub config: Option<PathBuf>,
    /// The session has ended, and its process has yet to start the next.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub hands_over: bool,
    /// `None` when the process table could not be read.
    #[serde(deserialize_with = "whole_or_none")]
    pub process: Option<Identity>,
    pub reducer: Reducer,
    /// The reducer or a hook was lost, and no hook has settled the state since.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub in_doubt: bool,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Identity {
    pub pid: i32,
    pub started: String,
    /// The machine and PID namespace in which the pid means something.
    pub place: String,
}

/// Part of an identity would match no process, and so pass for a death.
fn whole_or_none<'de, D: Deserializer<'de>>(saved: D) -> Result<Option<Identity>, D::Error> {
    Ok(serde_json::from_value(Value::deserialize(saved)?).ok())
}

/// The file is not damaged, and must be left alone.
#[derive(Debug)]
pub struct NewerFormat(u64);

impl fmt::Display for NewerFormat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the state file has format {}, and this probe reads {FORMAT}", self.0)
    }
}

impl StateFile {
    pub fn path(folder: &Path, session: &str) -> PathBuf {
        let safe = |byte: u8| match byte.is_ascii_alphanumeric() || byte == b'-' {
            true => char::from(byte).to_string(),
            false => format!("%{byte:02x}"),
        };
        folder.join(session.bytes().map(safe).collect::<String>() + ".json")
    }

    /// The state file is replaced at each write, so the lock is on another.
    pub fn lock(path: &Path) -> io::Result<File> {
        let lock = files::lock(&path.with_extension("lock"))?;
        lock.lock().map(|()| lock)
    }

    pub fn all_in(folder: &Path) -> Result<Vec<PathBuf>> {
        let paths = match fs::read_dir(folder) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
            entries => entries
                .and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>())
                .with_context(|| format!("cannot read {}", folder.display()))?,
        };
        Ok(paths.into_iter().filter(|path| path.extension().is_some_and(|extension| extension == "json")).collect())
    }

    pub fn read(path: &Path) -> Result<Self> {
        let saved: Value =
            serde_json::from_str(&input::read_text(path, limits::RECORDING)?).context("the state file is not JSON")?;
        if let Some(newer) = saved["format"].as_u64().filter(|format| *format > FORMAT) {
            anyhow::bail!(NewerFormat(newer));
        }
        let mut file = Self::deserialize(&saved).context("the state file is damaged")?;
        // Its default is idle, which nothing here has shown.
        file.in_doubt |= saved["reducer"]["activity"].is_null();
        Ok(file)
    }

    pub fn write(&self, path: &Path) -> Result<()> {
        let mut saved = json!(self);
        saved["format"] = FORMAT.into();
        if fs::metadata(path).is_ok_and(|existing| !existing.is_file()) {
            fs::remove_file(path)?;
        }
        // An old state must not go on showing, as on a full disk. An empty file counts as damaged.
        files::write(path, format!("{saved}\n")).inspect_err(|_| drop(File::create(path)))
    }
}
