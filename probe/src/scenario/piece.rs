//! Replies and steps for a run that has begun.

use super::{Reply, Step, reply, step};
use crate::input::{At, Source};
use anyhow::Result;
use serde::Deserialize;

#[derive(Default)]
pub struct Piece {
    pub replies: Vec<Reply>,
    pub steps: Vec<Step>,
}

impl Piece {
    /// `calls` counts those of the pieces before, which keeps their ids apart.
    pub fn parse(text: String, calls: &mut usize) -> Result<Piece> {
        #[derive(Deserialize)]
        struct Entries {
            replies: Vec<At<reply::ReplyEntry>>,
            steps: Vec<At<step::StepEntry>>,
        }
        let source = Source { path: "a move".into(), text };
        let Entries { replies, steps } = source.parse(&[])?;
        let steps = steps.into_iter().map(|entry| step::check(0, entry, &source)).collect::<Result<_>>()?;
        Ok(Piece { replies: reply::check(replies, &source, calls)?, steps })
    }
}
