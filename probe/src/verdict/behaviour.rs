//! What one release does with a scenario, as a bisect compares it.

use super::case::Gate;
use super::change::{Change, Kind};
use super::drift;
use hookstate::{Envelope, recording::Recording};
use serde_json::Value;
use std::collections::BTreeSet;

#[derive(Clone)]
pub enum Behaviour {
    Recorded(Recording),
    LeftScript(String),
}

impl Behaviour {
    /// Leaving the script counts whatever `only` names, since it hides everything else.
    pub fn changes_to(&self, new: &Behaviour, gate: &Gate, only: Option<&str>) -> Vec<Change> {
        match (self, new, only) {
            (Behaviour::Recorded(old), Behaviour::Recorded(new), None) => gate.changes(old, new),
            (Behaviour::Recorded(old), Behaviour::Recorded(new), Some(only)) => {
                drift::changes(old, new).into_iter().filter(|change| change.concerns(only)).collect()
            }
            (Behaviour::LeftScript(old), Behaviour::LeftScript(new), _) if old == new => Vec::new(),
            (_, Behaviour::LeftScript(how), _) => vec![Change::new(Kind::LeftScript(how.clone()), None)],
            (Behaviour::LeftScript(_), Behaviour::Recorded(_), _) => vec![Change::new(Kind::BackOnScript, None)],
        }
    }

    pub fn recording(&self) -> Option<&Recording> {
        if let Behaviour::Recorded(recording) = self { Some(recording) } else { None }
    }
}

/// Every event, `field` and `Event.field` that a change to this recording could concern.
pub fn names_in(recording: &Recording) -> BTreeSet<String> {
    fn paths(value: &Value, path: &str, found: &mut Vec<String>) {
        found.extend((!path.is_empty()).then(|| path.to_owned()));
        for (key, field) in value.as_object().into_iter().flatten() {
            paths(field, format!("{path}.{key}").trim_start_matches('.'), found);
        }
        value.as_array().into_iter().flatten().for_each(|item| paths(item, &format!("{path}[]"), found));
    }
    let mut names: BTreeSet<_> = recording.header.events.iter().cloned().collect();
    for hook in recording.hooks() {
        let mut found = Vec::new();
        paths(hook, "", &mut found);
        names.extend(found.into_iter().flat_map(|path| [format!("{}.{path}", Envelope::new(hook).event()), path]));
    }
    names
}
