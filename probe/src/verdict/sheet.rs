//! Keeps the worst that a subject did at each checkpoint, over all orders and runs.

use super::diagnosis::Diagnosis;
use super::judgement::{Judgement, Spot};
use hookstate::recording::Recording;
use hookstate::{Outcome, Point, Points, State};

enum Worst {
    Right,
    Excused(Spot),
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
            Worst::Excused(_) => outcome == Outcome::Wrong,
            Worst::Missed(_) => false,
        }
    }

    pub fn excuse(&mut self, point: &Point, word: &str, meant: &[State]) {
        self.0[point.number] = Worst::Excused(Spot::ambiguous(point.checkpoint, Some(word), point.twin(meant)));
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
                Worst::Missed(miss) => judgement.misses.push(miss),
            }
            judgement.ambiguous.extend(spot);
        }
        judgement
    }
}
