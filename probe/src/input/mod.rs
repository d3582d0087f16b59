//! Reading what people write: text files, TOML with located errors, and file patterns.

pub mod hooks;
mod located;
mod source;

pub use located::At;
pub use source::{Source, read_text};

use anyhow::Result;
use std::{fmt, path::PathBuf};

/// Bad usage or a bad input file. It alone gives exit 2.
#[derive(Debug)]
pub struct BadInput(pub String);

impl fmt::Display for BadInput {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for BadInput {}

pub fn bad(message: impl Into<String>) -> anyhow::Error {
    BadInput(message.into()).into()
}

/// "; did you mean `x`?", or nothing when no candidate is close.
pub fn suggestion<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> String {
    let likeness = |candidate: &str| strsim::jaro_winkler(&word.to_lowercase(), &candidate.to_lowercase());
    let best =
        candidates.into_iter().map(|candidate| (likeness(candidate), candidate)).max_by(|a, b| a.0.total_cmp(&b.0));
    best.filter(|(score, _)| *score > 0.78).map(|(_, name)| format!("; did you mean `{name}`?")).unwrap_or_default()
}

/// The files that each argument names. A pattern reaches us when it was quoted,
/// or when the shell found no match for it.
pub fn expand(arguments: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for argument in arguments {
        let pattern = argument.to_string_lossy();
        if argument.exists() || !pattern.contains(['*', '?', '[']) {
            files.push(argument.clone());
            continue;
        }
        let matches = glob::glob(&pattern).map_err(|error| bad(format!("{pattern}: {error}")))?;
        let matches = matches.collect::<Result<Vec<_>, _>>().map_err(|error| bad(error.to_string()))?;
        if matches.is_empty() {
            return Err(bad(format!("{pattern} matches no file")));
        }
        files.extend(matches);
    }
    Ok(files)
}
