//! Keeps the worst that a subject did at each checkpoint, over all orders and runs.

use super::diagnosis::{Class, Diagnosis};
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

pub struct Sheet {
    worst: Vec<Worst>,
    /// Whether some order of a race gave no miss there.
    spared: Vec<bool>,
}

impl Sheet {
    pub fn new(recording: &Recording) -> Self {
        let (worst, spared) = recording.checkpoints().map(|_| (Worst::Right, false)).unzip();
        Sheet { worst, spared }
    }

    pub fn note_order(&mut self, point: &Point, outcome: Outcome) {
        self.spared[point.number] |= outcome != Outcome::Wrong;
    }

    pub fn is_worsened_by(&self, point: &Point, outcome: Outcome) -> bool {
        match self.worst[point.number] {
            Worst::Right => outcome != Outcome::Right,
            Worst::Excused(_) | Worst::Unsettled(_) => outcome == Outcome::Wrong,
            Worst::Missed(_) => false,
        }
    }

    pub fn excuse(&mut self, point: &Point, word: &str, meant: &[State]) {
        self.worst[point.number] = Worst::Excused(Spot::ambiguous(point.checkpoint, Some(word), point.twin(meant)));
    }

    pub fn leave_unsettled(&mut self, point: &Point, word: &str, rests_on: BTreeSet<Doubt>) {
        let (step, truth) = (point.checkpoint.step, point.checkpoint.state);
        self.worst[point.number] = Worst::Unsettled(Unsettled { step, truth, shown: word.to_owned(), rests_on });
    }

    pub fn miss(&mut self, point: &Point, diagnosis: Diagnosis) {
        self.worst[point.number] = Worst::Missed(diagnosis);
    }

    pub fn finish(self, recording: &Recording, points: &Points, words: Vec<String>) -> Judgement {
        let mut judgement = Judgement { words, blind_spots: Spot::blind(recording, points), ..Judgement::default() };
        for ((checkpoint, worst), spared) in recording.checkpoints().zip(self.worst).zip(self.spared) {
            let twin = |allowed| points.of(checkpoint).twin(allowed);
            let mut spot =
                checkpoint.ambiguous.as_ref().map(|mark| Spot::ambiguous(checkpoint, None, twin(&mark.allow)));
            match worst {
                Worst::Right => {}
                Worst::Excused(excused) => spot = Some(excused),
                Worst::Unsettled(open) => judgement.unsettled.push(open),
                Worst::Missed(miss) => {
                    judgement.misses.push(Diagnosis { in_a_race: spared && miss.class != Class::Blind, ..miss })
                }
            }
            judgement.ambiguous.extend(spot);
        }
        judgement
    }
}
