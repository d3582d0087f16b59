//! `probe export`: recordings in the shape that other people's tests want.

use crate::{placeholders::Realiser, trace::Snapshot};
use hookstate::recording::{Line, Recording};
use serde_json::{Value, json};

/// `snapshots` is empty, or holds one for each checkpoint.
pub fn render(recording: &Recording, snapshots: &[&Snapshot]) -> String {
    let realiser = Realiser::new("/sandbox");
    let (blind, mut hooks, mut checkpoints) = (recording.blind_spots(), Vec::new(), Vec::<Value>::new());
    for line in &recording.lines {
        match line {
            Line::Action(_) => {}
            Line::Hook(hook) => hooks.push(realiser.hook(hook)),
            Line::Checkpoint(checkpoint) => {
                let accepted: Vec<_> =
                    hookstate::State::ALL.into_iter().filter(|state| checkpoint.accepts(*state)).collect();
                let mut entry = json!({"step": checkpoint.step, "hooks": std::mem::take(&mut hooks), "state": checkpoint.state,
                    "accepted": accepted, "blind": blind[checkpoints.len()], "concurrent": checkpoint.concurrent});
                if let Some(snapshot) = snapshots.get(checkpoints.len()) {
                    crate::base::json::merge(&mut entry, json!({"screen": snapshot.screen, "title": snapshot.title}));
                }
                checkpoints.push(entry);
            }
        }
    }
    let header = &recording.header;
    format!(
        "{:#}\n",
        json!({"format": 1, "scenario": header.scenario, "claude": header.claude, "checkpoints": checkpoints})
    )
}
