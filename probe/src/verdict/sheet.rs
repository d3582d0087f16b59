//! Keeps the worst that a subject did at each checkpoint, over all orders and runs.

use super::diagnosis::Diagnosis;
use super::judgement::{Judgement, Spot, Unsettled};
use crate::tracker::Doubt;
use hookstate::recording::Recording;
use hookstate::{Outcome, Point, Points, State};
use std::collections::BTreeSet;

enum Worst {
    Right,
    Excused(Spot),
    Unsettled(Unsettled),
    Missed(Diagnosis),
}

pub struct Sheet(Vec<Worst>);

impl Sheet {
    pub fn new(recording: &Recording) -> Self {
        Sheet(recording.checkpoints().map(|_| Worst::Right).collect())
    }

    pub fn is_worsened_by(&self, point: &Point, outcome: Outcome) -> bool {
        match self.0[point.number] {
            Worst::Right => outcome != Outcome::Right,
            Worst::Excused(_) | Worst::Unsettled(_) => outcome == Outcome::Wrong,
            Worst::Missed(_) => false,
        }
    }

    pub fn excuse(&mut self, point: &Point, word: &str, meant: &[State]) {
        self.0[point.number] = Worst::Excused(Spot::ambiguous(point.checkpoint, Some(word), point.twin(meant)));
    }

    pub fn leave_unsettled(&mut self, point: &Point, word: &str, rests_on: BTreeSet<Doubt>) {
        let (step, truth) = (point.checkpoint.step, point.checkpoint.state);
        self.0[point.number] = Worst::Unsettled(Unsettled { step, truth, shown: word.to_owned(), rests_on });
    }

    pub fn miss(&mut self, point: &Point, diagnosis: Diagnosis) {
        self.0[point.number] = Worst::Missed(diagnosis);
    }

    pub fn finish(self, recording: &Recording, points: &Points, words: Vec<String>) -> Judgement {
        let mut judgement = Judgement { words, blind_spots: Spot::blind(recording, points), ..Judgement::default() };
        for (checkpoint, worst) in recording.checkpoints().zip(self.0) {
            let twin = |allowed| points.of(checkpoint).twin(allowed);
            let mut spot =
                checkpoint.ambiguous.as_ref().map(|mark| Spot::ambiguous(checkpoint, None, twin(&mark.allow)));
            match worst {
                Worst::Right => {}
                Worst::Excused(excused) => spot = Some(excused),
                Worst::Unsettled(open) => judgement.unsettled.push(open),
                Worst::Missed(miss) => judgement.misses.push(miss),
            }
            judgement.ambiguous.extend(spot);
        }
        judgement
    }
}
