//! The thing under test.

use crate::base::{shell, text};
use crate::tracker::{Accepted, Adapter, Replayed};
use crate::{input::suggestion, worker::Workers};
use anyhow::{Result, anyhow, bail};
use hookstate::recording::{Line, Recording};
use hookstate::{Reducer, State};
use serde_json::Value;
use std::time::Duration;

const FILTER_TIMEOUT: Duration = Duration::from_secs(10);

pub enum Subject {
    /// `hookstate`'s reducer.
    Reference,
    /// A command that reads envelopes and prints states.
    Filter(String),
    Tracker(Box<Adapter>, Box<Workers>),
}

impl Subject {
    pub fn name(&self) -> String {
        match self {
            Subject::Reference => "the reference reducer".to_owned(),
            Subject::Filter(command) => format!("the reducer `{command}`"),
            Subject::Tracker(adapter, _) => format!("the tracker {}", adapter.name),
        }
    }

    /// Its word at each checkpoint, with the hooks in the order given.
    pub fn replay(&self, recording: &Recording) -> Result<Replayed> {
        let after_each = match self {
            Subject::Tracker(_, workers) => return workers.replay(recording),
            Subject::Filter(command) => filter(command, recording)?,
            Subject::Reference => reference(recording).iter().map(State::to_string).collect(),
        };
        let (mut after_each, mut word, mut words) = (after_each.into_iter(), None, Vec::new());
        for line in &recording.lines {
            match line {
                Line::Hook(_) => word = after_each.next(),
                Line::Checkpoint(_) => words.push(word.clone().unwrap_or_default()),
                Line::Action(_) => {}
            }
        }
        Ok(Replayed { words, printed: None })
    }

    /// The states that a word may stand for. No state at all stands for none, unless it is mapped.
    pub fn meaning(&self, word: &str) -> Result<Vec<State>> {
        let Subject::Tracker(adapter, _) = self else {
            return Ok(State::ALL.into_iter().filter(|state| state.as_str() == word).collect());
        };
        let unmapped = || {
            let hint = suggestion(word, adapter.map.keys().map(String::as_str));
            anyhow!("its state is \"{}\", which [map] does not list{hint}", text::brief(word, 200))
        };
        adapter.map.get(word).cloned().or(word.is_empty().then(Vec::new)).ok_or_else(unmapped)
    }

    pub fn subscribes_to(&self, hook: &Value) -> bool {
        if let Subject::Tracker(adapter, _) = self { adapter.tracker.subscribes_to(hook) } else { true }
    }

    /// Those that have the tracker installed.
    pub fn workers(&self) -> Option<&Workers> {
        if let Subject::Tracker(_, workers) = self { Some(workers) } else { None }
    }

    pub fn accepted(&self) -> &[Accepted] {
        if let Subject::Tracker(adapter, _) = self { &adapter.accepted } else { &[] }
    }
}

/// The reference reducer's state after each hook.
pub fn reference(recording: &Recording) -> Vec<State> {
    let mut reducer = Reducer::default();
    recording.hooks().map(|hook| reducer.apply(hook)).collect()
}

fn filter(command: &str, recording: &Recording) -> Result<Vec<String>> {
    let input: String = recording.hooks().map(|hook| format!("{hook}\n")).collect();
    let ran = shell::run(&mut shell::sh(command), &input, FILTER_TIMEOUT)?.succeeded("it")?;
    let words: Vec<_> = ran.stdout.lines().map(|line| line.trim().to_owned()).collect();
    if let Some(word) = words.iter().find(|word| State::ALL.iter().all(|state| state.as_str() != *word)) {
        bail!(
            "it answered \"{}\", which is not idle, active, blocked or ended. {}",
            text::brief(word, 200),
            ran.printed()
        );
    }
    let hooks = recording.hooks().count();
    if words.len() != hooks {
        bail!("it must print one state for each envelope, and printed {} for {hooks}. {}", words.len(), ran.printed());
    }
    Ok(words)
}
