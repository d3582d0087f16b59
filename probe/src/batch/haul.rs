//! All that a search has gathered.

use super::{suspect::Suspect, walker::Walked};
use crate::trace::{Failure, Fault};
use crate::verdict::{Case, Cause, Explored, Finding, Status};

pub struct Haul {
    /// One for each session.
    pub cases: Vec<Case>,
    /// One for each cause.
    pub suspects: Vec<Suspect>,
    pub explored: Explored,
}

impl Haul {
    pub fn new(seed: u64) -> Self {
        Haul {
            cases: Vec::new(),
            suspects: Vec::new(),
            explored: Explored { seeds: [seed].into(), ..Explored::default() },
        }
    }

    pub fn add(&mut self, case: Case, Walked { guide, .. }: Walked) {
        self.explored.moves += guide.session.plan.moves.len();
        self.explored.reached.extend(guide.memory.reached);
        for (step, cause) in case.judgement.first_misses().map(|miss| (miss.step, Cause::of(miss))) {
            let place = self.suspects.binary_search_by_key(&&cause, |suspect| &suspect.cause).unwrap_or_else(|place| {
                let suspect = Suspect { cause: cause.clone(), sessions: Vec::new(), confirmed: None, taken: false };
                self.suspects.insert(place, suspect);
                place
            });
            self.suspects[place].add(case.scenario.clone(), guide.session.clone().up_to(step));
        }
        self.cases.push(case);
    }

    /// A copy to pursue, since the search may go on meanwhile. The shortest comes first.
    pub fn take_suspect(&mut self) -> Option<Suspect> {
        let left = self.suspects.iter_mut().filter(|suspect| !suspect.taken);
        let suspect = left.min_by_key(|suspect| suspect.sessions[0].1.plan.moves.len())?;
        suspect.taken = true;
        Some(suspect.clone())
    }

    /// A miss that has not come again gets another try with the sessions that have shown it since.
    pub fn put_back(&mut self, mut pursued: Suspect) {
        let Some(kept) = self.suspects.iter_mut().find(|kept| kept.cause == pursued.cause) else { return };
        kept.sessions.retain(|(name, _)| pursued.sessions.iter().all(|(known, _)| known != name));
        pursued.taken = pursued.confirmed.is_some() || kept.sessions.is_empty();
        kept.sessions.drain(..).for_each(|(name, session)| pursued.add(name, session));
        *kept = pursued;
    }

    /// A miss that no second run shows accuses nobody, and its sessions could not be told.
    pub fn withdraw_unconfirmed(&mut self) {
        for suspect in self.suspects.extract_if(.., |suspect| suspect.confirmed.is_none()) {
            let is_its = |case: &&mut Case| suspect.sessions.iter().any(|(name, _)| *name == case.scenario);
            for case in self.cases.iter_mut().filter(is_its) {
                let fault = Fault::unsure(format!("a miss did not come again in a second run\n{}", suspect.cause));
                let failure = Failure { fault, line: None, screen: String::new() };
                case.findings.push(Finding::Failure { failure, hooks: Vec::new() });
                (case.status, case.judgement) = (Status::CouldNotTell, Default::default());
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn a_session_that_comes_during_a_pursuit_is_kept_and_gives_an_unconfirmed_miss_another_try() {
        for confirmed in [None, Some(String::new())] {
            let plan = json!({"start": {"headless": false, "foreground": false}, "moves": []});
            let session = || serde_json::from_value(json!({"plan": plan, "situations": []})).unwrap();
            let cause = Cause { truth: hookstate::State::Idle, shown: "active".into(), after: "Stop".into() };
            let mut haul = Haul::new(0);
            haul.suspects.push(Suspect {
                cause,
                sessions: vec![("a".into(), session())],
                confirmed: None,
                taken: false,
            });
            let pursued = haul.take_suspect().unwrap();
            haul.suspects[0].add("b".into(), session());
            assert!(haul.take_suspect().is_none());
            haul.put_back(Suspect { confirmed: confirmed.clone(), ..pursued });
            assert_eq!((haul.suspects[0].sessions.len(), haul.take_suspect().is_some()), (2, confirmed.is_none()));
        }
    }
}
