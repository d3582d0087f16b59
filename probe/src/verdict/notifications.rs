//! Which Notification a timer would send if a checkpoint were left alone.
//!
//! Most scenarios answer a dialog at once, which makes a tracker that waits
//! for the Notification look blind when it is only late. The answer is taken
//! from recordings that did wait, in the same situation.

use crate::{claude::events, store::version_of};
use hookstate::Envelope;
use hookstate::State;
use hookstate::recording::{Checkpoint, Line, Recording};
use semver::Version;
use serde_json::Value;
use std::collections::BTreeMap;

/// The true state, and the kind of dialog or else the event that led there.
type Situation = (State, String);

#[derive(Default)]
pub struct Notifications(BTreeMap<Situation, BTreeMap<Version, Value>>);

fn hooks_backwards(lines: &[Line]) -> impl Iterator<Item = &Value> {
    lines.iter().rev().filter_map(Line::hook)
}

fn situation(before: &[Line], checkpoint: &Checkpoint) -> Situation {
    let last = || {
        hooks_backwards(before)
            .map(|hook| Envelope::new(hook).event())
            .find(|event| *event != "Notification")
            .unwrap_or_default()
            .to_owned()
    };
    (checkpoint.state, checkpoint.dialog.clone().unwrap_or_else(last))
}

impl Notifications {
    pub fn learn(&mut self, recording: &Recording) {
        for (index, pair) in recording.lines.windows(2).enumerate() {
            if let [Line::Hook(hook), Line::Checkpoint(checkpoint)] = pair
                && events::from_a_timer(hook)
            {
                self.0
                    .entry(situation(&recording.lines[..index], checkpoint))
                    .or_default()
                    .insert(version_of(recording), hook.clone());
            }
        }
    }

    /// A recording of the lines `before` a checkpoint, the Notification, and that checkpoint.
    pub fn left_alone(&self, recording: &Recording, before: &[Line], checkpoint: &Checkpoint) -> Option<Recording> {
        let (_, sent) = self.0.get(&situation(before, checkpoint))?.range(..=version_of(recording)).next_back()?;
        let (mut notification, last) = (sent.clone(), hooks_backwards(before).next()?);
        for field in ["session_id", "transcript_path"] {
            notification[field] = last[field].clone();
        }
        let mut extended = recording.clone();
        extended.lines = [before, &[Line::Hook(notification), Line::Checkpoint(checkpoint.clone())]].concat();
        Some(extended)
    }
}
