//! Reads a tracker's state back, as one word.

use crate::base::{interrupt, json, limits, text, threads};
use anyhow::{Context, Result, anyhow};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::time::{Duration, Instant};
use std::{fs::File, io, path::Path, sync::mpsc};

/// Where the tracker's state lands. `{{session}}` is Claude's session id.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct StateSource {
    /// A file. With `*` in it, the newest match.
    pub file: Option<String>,
    /// A shell command that prints the state.
    pub command: Option<String>,
    /// Reads the text as JSON, and joins these dotted fields with spaces.
    #[serde(default)]
    fields: Vec<String>,
}

impl StateSource {
    pub fn check(&self) -> Result<(), &'static str> {
        if self.file.is_some() == self.command.is_some() {
            Err("the state needs either `file` or `command`")
        } else {
            Ok(())
        }
    }

    /// Empty when there is no state.
    pub fn word(&self, text: &str) -> Result<String> {
        if self.fields.is_empty() || text.trim().is_empty() {
            return Ok(text.trim().to_owned());
        }
        let value: Value = serde_json::from_str(text)
            .map_err(|error| anyhow!("the tracker's state is not JSON ({error}): {}", text::brief(text, 200)))?;
        let fields = self.fields.iter().filter_map(|field| value.pointer(&format!("/{}", field.replace('.', "/"))));
        Ok(fields.filter(|field| !field.is_null()).map(json::plain).collect::<Vec<_>>().join(" "))
    }
}

pub fn newest_file(pattern: &Path, patience: Duration) -> Result<String> {
    let matches = glob::glob(&pattern.to_string_lossy()).into_iter().flatten().flatten();
    let newest = matches.max_by_key(|path| path.metadata().and_then(|file| file.modified()).ok());
    let Some(path) = Some(pattern.to_owned()).filter(|literal| literal.exists()).or(newest) else {
        return Ok(String::new());
    };
    // Opening a FIFO waits for its writer, who may never come.
    let ((sender, read), start, file) = (mpsc::channel(), Instant::now(), path.clone());
    threads::spawn(move || sender.send(File::open(file).and_then(|file| limits::COMMAND_OUTPUT.read(file))))?;
    let bytes = loop {
        interrupt::check()?;
        match read.recv_timeout(Duration::from_millis(100)) {
            Ok(bytes) => break bytes,
            Err(_) if start.elapsed() > patience => break Err(io::ErrorKind::TimedOut.into()),
            Err(_) => {}
        }
    };
    Ok(String::from_utf8_lossy(
        &bytes.with_context(|| format!("cannot read the tracker's state in {}", path.display()))?,
    )
    .into_owned())
}
