use super::interface::{Subject, at_checkpoints};
use crate::base::{files, shell, text};
use crate::tracker::Replayed;
use anyhow::{Result, bail};
use hookstate::{State, recording::Recording};
use std::time::Duration;

const TIMEOUT: Duration = Duration::from_secs(10);

/// A command that reads envelopes and prints states.
pub struct Filter(String);

impl Filter {
    pub fn new(command: String) -> Result<Filter> {
        // Later, the error would read as the command's.
        files::scratch()?;
        Ok(Filter(command))
    }
}

impl Subject for Filter {
    fn name(&self) -> String {
        format!("the reducer `{}`", self.0)
    }

    fn replay(&self, recording: &Recording) -> Result<Replayed> {
        let input: String = recording.hooks().map(|hook| format!("{hook}\n")).collect();
        let ran = shell::run_and_end(&mut shell::sh(&self.0), &input, TIMEOUT)?.succeeded("it")?;
        let words: Vec<_> = ran.stdout.lines().map(|line| line.trim().to_owned()).collect();
        if let Some(word) = words.iter().find(|word| State::ALL.iter().all(|state| state.as_str() != *word)) {
            let word = text::brief(word, 200);
            bail!("it answered \"{word}\", which is not idle, active, blocked or ended. {}", ran.printed());
        }
        let hooks = recording.hooks().count();
        if words.len() != hooks {
            bail!(
                "it must print one state for each envelope, and printed {} for {hooks}. {}",
                words.len(),
                ran.printed()
            );
        }
        Ok(at_checkpoints(recording, words))
    }
}
