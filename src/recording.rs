//! The recording format: JSON Lines, a header and then one line per action,
//! hook and checkpoint.

pub use crate::line::{Action, Ambiguous, Checkpoint, Line};
use crate::{line::write_json, race};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::{fmt, str::FromStr};

/// The format that this release writes, and the newest that it reads.
pub const FORMAT: u64 = 1;

/// What one scenario did on one Claude Code version. Parse it with
/// [`str::parse`] and write it with [`ToString::to_string`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Recording {
    /// The first line.
    pub header: Header,
    /// The other lines, in order.
    pub lines: Vec<Line>,
}

/// What was run, and on what.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Header {
    /// The scenario's name.
    pub scenario: String,
    /// A digest of the scenario's script; it tells a stale recording from drift.
    pub digest: String,
    /// The Claude Code version.
    pub claude: String,
    /// The hook events that were registered.
    pub events: Vec<String>,
}

/// Why a text is not a recording.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Error {
    /// The line, counted from 1.
    pub line: usize,
    /// The cause.
    pub cause: String,
}

/// The header as it is written. The count shows a file cut between two lines.
#[derive(Serialize, Deserialize)]
struct FirstLine {
    format: u64,
    #[serde(flatten)]
    header: Header,
    #[serde(default)]
    checkpoints: usize,
}

impl Recording {
    /// Makes a recording, and puts each concurrent stretch in its canonical
    /// order. Fails when a stretch allows too many orders to check.
    pub fn new(header: Header, lines: Vec<Line>) -> Result<Self, Error> {
        bound(&lines)?;
        Ok(Recording { header, lines: race::canonical(lines) })
    }

    /// The hook envelopes, in order.
    pub fn hooks(&self) -> impl Iterator<Item = &Value> {
        self.lines.iter().filter_map(Line::hook)
    }

    /// The checkpoints, in order.
    pub fn checkpoints(&self) -> impl Iterator<Item = &Checkpoint> {
        self.lines.iter().filter_map(|line| match line {
            Line::Checkpoint(checkpoint) => Some(checkpoint),
            _ => None,
        })
    }

    /// The lines as recorded, and then with each concurrent stretch in every
    /// other order that it allows, all stretches together. Then come the orders in which a prompt
    /// overtakes a hook that Claude does not wait for; those hold only some checkpoints.
    pub fn orders(&self) -> impl Iterator<Item = Vec<&Line>> {
        race::orders(&self.lines)
    }
}

impl FromStr for Recording {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let mut rows = (1..).zip(text.lines()).filter(|(_, row)| !row.trim().is_empty());
        let at = |line| move |cause| Error { line, cause };
        let (number, row) = rows.next().ok_or_else(|| at(1)("the recording is empty".to_owned()))?;
        let first = first_line(row).map_err(at(number))?;
        let lines = rows.map(|(number, row)| line(row).map_err(at(number))).collect::<Result<Vec<_>, _>>()?;
        bound(&lines)?;
        let recording = Recording { header: first.header, lines };
        let found = recording.checkpoints().count();
        if found < first.checkpoints {
            let cause = format!("the recording is truncated: it has {found} of its {} checkpoints", first.checkpoints);
            return Err(at(text.lines().count())(cause));
        }
        Ok(recording)
    }
}

fn bound(lines: &[Line]) -> Result<(), Error> {
    race::too_large(lines).map_or(Ok(()), |(index, cause)| Err(Error { line: index + 2, cause }))
}

fn json(row: &str) -> Result<Value, String> {
    serde_json::from_str(row).map_err(|error| match error.is_eof() {
        true => "the recording is truncated in the middle of this line".to_owned(),
        false => format!("not JSON: {}", error.to_string().replace("line 1 ", "")),
    })
}

fn first_line(row: &str) -> Result<FirstLine, String> {
    let value = json(row)?;
    match value["format"].as_u64() {
        Some(FORMAT) => serde_json::from_value(value).map_err(|error| format!("bad header: {error}")),
        Some(newer) if newer > FORMAT => {
            Err(format!("format {newer} is newer than this release reads ({FORMAT}); upgrade it"))
        }
        _ => Err(format!("the first line must be a header with \"format\": {FORMAT}")),
    }
}

fn line(row: &str) -> Result<Line, String> {
    let mut value = json(row)?;
    if value["hook"].is_object() {
        Ok(Line::Hook(value["hook"].take()))
    } else if value.get("state").is_some() {
        serde_json::from_value(value).map(Line::Checkpoint).map_err(|error| format!("bad checkpoint: {error}"))
    } else if value.get("action").is_some() {
        serde_json::from_value(value).map(Line::Action).map_err(|error| format!("bad action: {error}"))
    } else {
        Err("expected a line with \"hook\", \"state\" or \"action\"".to_owned())
    }
}

impl fmt::Display for Recording {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let checkpoints = self.checkpoints().count();
        write_json(f, &FirstLine { format: FORMAT, header: self.header.clone(), checkpoints })?;
        self.lines.iter().try_for_each(|line| write!(f, "\n{line}"))?;
        f.write_str("\n")
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "line {}: {}", self.line, self.cause)
    }
}

impl std::error::Error for Error {}
