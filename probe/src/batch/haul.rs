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
                self.suspects.insert(place, Suspect { cause: cause.clone(), sessions: Vec::new(), confirmed: None });
                place
            });
            self.suspects[place].add(case.scenario.clone(), guide.session.clone().up_to(step));
        }
        self.cases.push(case);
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
