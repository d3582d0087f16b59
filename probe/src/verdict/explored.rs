//! What a search adds to a report.

use super::{diagnosis::Diagnosis, judgement::Judgement};
use crate::{base::text, walk::Reached};
use hookstate::State;
use serde::{Deserialize, Serialize};
use std::{collections::BTreeSet, fmt, path::PathBuf};

#[derive(Default, Serialize, Deserialize)]
pub struct Explored {
    pub seeds: BTreeSet<u64>,
    pub moves: usize,
    pub reached: Reached,
    pub found: Vec<Found>,
}

/// A scenario that was written for a cause.
#[derive(Serialize, Deserialize)]
pub struct Found {
    pub cause: Cause,
    pub file: PathBuf,
    pub actions: usize,
    /// Those whose first miss has this cause.
    pub sessions: Vec<String>,
    /// `false` when the search was interrupted before it could run the file.
    pub confirmed: bool,
}

/// What misses have in common when one fault is likely to be behind them.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Cause {
    pub truth: State,
    pub shown: String,
    /// The event that should have decided the state.
    pub after: String,
}

impl Explored {
    /// Of two scenarios for one cause, the shorter stays.
    pub fn merge(&mut self, other: Explored) {
        self.seeds.extend(other.seeds);
        self.moves += other.moves;
        self.reached.extend(other.reached);
        self.found.extend(other.found);
        self.found.sort_by_key(|found| (found.cause.clone(), !found.confirmed, found.actions));
        self.found.dedup_by(|longer, kept| {
            let same = longer.cause == kept.cause;
            if same {
                kept.sessions.append(&mut longer.sessions);
            }
            same
        });
    }
}

impl Cause {
    pub fn of(miss: &Diagnosis) -> Cause {
        Cause { truth: miss.truth, shown: miss.shown.clone(), after: miss.cause.first().cloned().unwrap_or_default() }
    }

    /// The step and cause of a session's first miss. Later ones may only follow from it.
    pub fn first(judgement: &Judgement) -> Option<(usize, Cause)> {
        judgement.misses.iter().find(|miss| miss.fails()).map(|miss| (miss.step, Cause::of(miss)))
    }

    /// Whether a scenario has this miss. Its checkpoints stand further apart than a session's, so the event may differ.
    pub fn shows_in(&self, judgement: &Judgement) -> bool {
        judgement.misses.iter().any(|miss| miss.fails() && miss.truth == self.truth && miss.shown == self.shown)
    }

    /// For a file. The subject's word may be any text.
    pub fn name(&self) -> String {
        let plain = |word: &str| word.chars().filter(char::is_ascii_alphanumeric).take(24).collect::<String>();
        let shown = Some(plain(&self.shown)).filter(|word| !word.is_empty()).unwrap_or("nothing".to_owned());
        format!("{shown}-while-{}-after-{}", self.truth, plain(&self.after))
    }
}

impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let shown = if self.shown.is_empty() { "nothing".to_owned() } else { text::brief(&self.shown, 40) };
        write!(f, "Shows {shown} while Claude is {}, after {}", self.truth, self.after)
    }
}
