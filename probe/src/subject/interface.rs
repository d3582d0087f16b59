use crate::tracker::{Adapter, Replayed};
use crate::worker::Workers;
use anyhow::Result;
use hookstate::recording::{Line, Recording};

pub trait Subject: Sync {
    fn name(&self) -> String;

    /// Its word at each checkpoint, with the hooks in the order given.
    fn replay(&self, recording: &Recording) -> Result<Replayed>;

    /// For one that can be installed in a live run: its file, and the workers that install it.
    fn tracker(&self) -> Option<(&Adapter, &Workers)> {
        None
    }
}

/// From a word after each hook to the word at each checkpoint.
pub fn at_checkpoints(recording: &Recording, after_each: impl IntoIterator<Item = String>) -> Replayed {
    let (mut after_each, mut word, mut words) = (after_each.into_iter(), None, Vec::new());
    for line in &recording.lines {
        match line {
            Line::Hook(_) => word = after_each.next(),
            Line::Checkpoint(_) => words.push(word.clone().unwrap_or_default()),
            Line::Action(_) => {}
        }
    }
    Replayed { words, ..Replayed::default() }
}
