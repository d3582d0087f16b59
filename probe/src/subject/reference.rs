use super::interface::{Subject, at_checkpoints};
use crate::{tracker::Replayed, verdict};
use anyhow::Result;
use hookstate::{State, recording::Recording};

/// `hookstate`'s reducer.
pub struct Reference;

impl Subject for Reference {
    fn name(&self) -> String {
        verdict::Report::REFERENCE.to_owned()
    }

    fn replay(&self, recording: &Recording) -> Result<Replayed> {
        Ok(at_checkpoints(recording, verdict::reference(recording.hooks()).iter().map(State::to_string)))
    }
}
