//! The one place that decides whether a subject's word is right, and what excuses one that is not.

use crate::recording::{Checkpoint, Recording};
use crate::{State, likeness};
use serde::{Deserialize, Serialize};
use std::{collections::HashMap, fmt, ptr};

/// What became of one checkpoint. The worst is the greatest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Outcome {
    /// The word means the true state, whether or not a hook announced it.
    Right,
    /// It does not, and no hook came since the true state became what it is.
    Blind,
    /// It does not, and a twin or the scenario's own mark excuses it.
    Ambiguous,
    /// It does not, and nothing excuses it.
    Wrong,
}

/// A recorded checkpoint that hooks cannot tell from another.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Twin {
    /// Its scenario's name.
    pub scenario: String,
    /// Its step.
    pub step: usize,
    /// Its true state.
    pub state: State,
    /// Whether its scenario marks it `ambiguous`, as the exception to what these hooks mean.
    pub marked: bool,
}

/// Judges checkpoints, with the recordings that it has learnt as their twins.
///
/// ```
/// use hookstate::{Judge, Outcome, State, corpus};
///
/// let mut judge = Judge::default();
/// corpus::recordings().for_each(|recording| judge.learn(&recording));
/// let recording = corpus::recordings().find(|it| it.header.scenario == "slow-stop-hook").unwrap();
/// let points = judge.points(&recording);
/// let after_stop = points.of(recording.checkpoints().next().unwrap());
/// assert_eq!(after_stop.outcome(&[State::Active]), Outcome::Right);
/// assert_eq!(after_stop.outcome(&[State::Idle]), Outcome::Ambiguous);
/// assert_eq!(after_stop.twin(&[State::Idle]).unwrap().scenario, "plain-turn");
/// ```
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Judge {
    /// By version and key: the plainest for each true state, marked and not.
    twins: HashMap<(String, likeness::Key), Vec<(Plainness, Twin)>>,
    /// By version: the others whose twins count there too.
    lenders: HashMap<String, Vec<String>>,
}

/// Hooks in the whole recording, and the length of its name.
type Plainness = (usize, usize);

/// The checkpoints of one recording, ready to be judged.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Points<'a>(HashMap<usize, Point<'a>>);

/// One checkpoint, and what may excuse a miss there.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Point<'a> {
    /// Its place among the recording's checkpoints, counted from 0.
    pub number: usize,
    /// The checkpoint.
    pub checkpoint: &'a Checkpoint,
    /// Whether it is a [blind spot](Recording::blind_spots).
    pub blind: bool,
    /// Its twins with another true state, the closest first.
    pub twins: Vec<&'a Twin>,
}

impl Judge {
    /// Takes a recording's checkpoints as twins for others of its version. A
    /// blind spot is none: its hooks are those of the state before it.
    pub fn learn(&mut self, recording: &Recording) {
        let header = &recording.header;
        let plainness = (recording.hooks().count(), header.scenario.len());
        let points = recording.checkpoints().zip(likeness::keys(&recording.lines)).zip(recording.blind_spots());
        for ((checkpoint, keys), _) in points.filter(|(_, blind)| !blind) {
            let (step, state, marked) = (checkpoint.step, checkpoint.state, checkpoint.ambiguous.is_some());
            let twin = Twin { scenario: header.scenario.clone(), step, state, marked };
            // Only the true state proves that its last turn is over.
            for key in [keys.whole].into_iter().chain(keys.without_last_turn.filter(|_| state == State::Idle)) {
                let known = self.twins.entry((header.claude.clone(), key)).or_default();
                known.push((plainness, twin.clone()));
                known.sort_by(|a, b| (a.1.state, a.1.marked, a).cmp(&(b.1.state, b.1.marked, b)));
                known.dedup_by_key(|(_, twin)| (twin.state, twin.marked));
            }
        }
    }

    /// Lets the twins of one version count on another, of which too little is recorded to have its own.
    pub fn lend(&mut self, from: &str, to: &str) {
        self.lenders.entry(to.to_owned()).or_default().push(from.to_owned());
    }

    /// A recording's checkpoints, each with its twins.
    pub fn points<'a>(&'a self, recording: &'a Recording) -> Points<'a> {
        let points = recording.checkpoints().zip(likeness::keys(&recording.lines)).zip(recording.blind_spots());
        let version = &recording.header.claude;
        let point = |(number, ((checkpoint, keys), blind)): (_, ((&'a Checkpoint, likeness::Keys), _))| {
            let keys = [keys.whole].into_iter().chain(keys.without_last_turn);
            let versions = [version].into_iter().chain(self.lenders.get(version).into_iter().flatten());
            let places = versions.flat_map(|version| keys.clone().map(|key| (version.clone(), key)));
            let alike = places.filter_map(|place| self.twins.get(&place)).flatten();
            let twins = alike.map(|(_, twin)| twin).filter(|twin| twin.state != checkpoint.state).collect();
            (ptr::from_ref(checkpoint).addr(), Point { number, checkpoint, blind, twins })
        };
        Points(points.enumerate().map(point).collect())
    }
}

impl<'a> Points<'a> {
    /// The point of a checkpoint from that recording or from one of its [orders](Recording::orders).
    ///
    /// # Panics
    /// If the checkpoint is borrowed from anywhere else.
    pub fn of(&self, checkpoint: &Checkpoint) -> &Point<'a> {
        &self.0[&ptr::from_ref(checkpoint).addr()]
    }
}

impl<'a> Point<'a> {
    /// The outcome for a word that may stand for any of these states.
    pub fn outcome(&self, shown: &[State]) -> Outcome {
        if shown.contains(&self.checkpoint.state) {
            Outcome::Right
        } else if self.blind {
            Outcome::Blind
        } else if shown.iter().any(|state| self.checkpoint.accepts(*state)) || self.twin(shown).is_some() {
            Outcome::Ambiguous
        } else {
            Outcome::Wrong
        }
    }

    /// The twin that excuses such a word. A marked one excuses only a point that
    /// is marked too, or one slow `Stop` hook would excuse ignoring `Stop`.
    pub fn twin(&self, shown: &[State]) -> Option<&'a Twin> {
        let excuses =
            |twin: &&Twin| shown.contains(&twin.state) && (!twin.marked || self.checkpoint.accepts(twin.state));
        self.twins.iter().copied().find(excuses)
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Outcome::Right => "right",
            Outcome::Blind => "blind",
            Outcome::Ambiguous => "ambiguous",
            Outcome::Wrong => "wrong",
        })
    }
}

impl fmt::Display for Twin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} step {}", self.scenario, self.step)
    }
}
