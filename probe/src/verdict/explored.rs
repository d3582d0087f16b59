//! What a search adds to a report.

use super::{diagnosis::Diagnosis, judgement::Judgement};
use crate::{base::text, walk::Reached};
use hookstate::State;
use serde::{Deserialize, Serialize};
use std::{collections::BTreeSet, fmt, path::PathBuf};

const PROMPT: &str = "UserPromptSubmit";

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

impl Judgement {
    /// Later misses may only follow from these: the first, and if that is in another order of a race than the one that
    /// came, the first that is not.
    pub fn first_misses(&self) -> impl Iterator<Item = &Diagnosis> {
        let failing = || self.misses.iter().filter(|miss| miss.fails());
        let first = failing().next();
        let next = first.filter(|first| first.in_a_race).and_then(|first| {
            failing().find(|miss| !miss.in_a_race).filter(|miss| Cause::of(miss) != Cause::of(first))
        });
        first.into_iter().chain(next)
    }
}

impl Cause {
    pub fn of(miss: &Diagnosis) -> Cause {
        let deciding = miss.cause.first().map_or("", String::as_str);
        // A prompt that overtakes a turn's end is one fault, whichever of the two happened to change the state.
        let overtaken = |pair: &[String]| pair[0] == PROMPT && pair[1].starts_with(deciding);
        let late = miss.in_a_race
            && matches!(deciding, "Interrupt" | "StopFailure")
            && miss.last_hooks.windows(2).any(overtaken);
        Cause { truth: miss.truth, shown: miss.shown.clone(), after: if late { PROMPT } else { deciding }.to_owned() }
    }

    /// Whether a scenario has this miss. Its checkpoints stand further apart than a session's, so the event may differ.
    pub fn shows_in(&self, judgement: &Judgement) -> bool {
        judgement.misses.iter().any(|miss| miss.fails() && miss.truth == self.truth && miss.shown == self.shown)
    }

    /// For a file. The subject's word may be any text, such as an emoji.
    pub fn name(&self) -> String {
        let plain = |word: &str| word.escape_default().filter(char::is_ascii_alphanumeric).take(24).collect::<String>();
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

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn a_file_is_named_for_nothing_only_where_no_word_is_shown() {
        let name = |shown: &str| Cause { truth: State::Idle, shown: shown.to_owned(), after: "Stop".to_owned() }.name();
        let names = ["../busy", "🤖", ""].map(|shown| name(shown).replace("-while-idle-after-Stop", ""));
        assert_eq!(names, ["busy", "u1f916", "nothing"]);
    }

    #[test]
    fn a_prompt_that_overtakes_a_turn_s_end_is_the_cause_though_the_end_changed_the_state() {
        let after = |race: bool| {
            let fields = json!({"class": "bug", "step": 1, "truth": "active", "shown": "idle", "cause": ["Interrupt"],
                "last_hooks": ["UserPromptSubmit", "Interrupt(stop)"], "unsubscribed": [], "in_a_race": race});
            Cause::of(&serde_json::from_value(fields).unwrap()).after
        };
        assert_eq!([after(true), after(false)], ["UserPromptSubmit", "Interrupt"]);
    }

    #[test]
    fn a_miss_in_another_order_of_a_race_does_not_hide_the_next() {
        let firsts = |misses: &[(&str, bool)]| {
            let miss = |(step, (after, race)): (usize, &(&str, bool))| {
                let fields = json!({"class": "bug", "step": step, "truth": "idle", "shown": "active", "last_hooks": [],
                    "cause": [after], "unsubscribed": [], "in_a_race": race});
                serde_json::from_value(fields).unwrap()
            };
            let judgement = Judgement { misses: misses.iter().enumerate().map(miss).collect(), ..Judgement::default() };
            judgement.first_misses().map(|miss| miss.step).collect::<Vec<_>>()
        };
        assert_eq!(firsts(&[("a", true), ("b", true), ("c", false), ("d", false)]), [0, 2]);
        assert_eq!(firsts(&[("a", false), ("b", true), ("c", false)]), [0]);
        assert_eq!(firsts(&[("a", true), ("a", false)]), [0]);
    }
}
