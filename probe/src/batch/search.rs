//! Which sessions a search runs, in which order, and when their misses are shrunk.

use super::{haul::Haul, room, share::Jobs, suspect::Suspect, walker::Walked, walker::Walker};
use crate::base::parallel;
use crate::verdict::{Case, Judgement, Shard};
use crate::walk::{Guide, Memory};
use anyhow::Result;
use std::{iter, sync::Mutex, time::Instant};

/// Sessions run in lanes, and each learns from those before it in its own lane only. So a session is the same
/// whatever the jobs and the shards. This many lanes take turns, and each has this many sessions.
const LANE: usize = 10;
/// Few causes are shrunk at once, so that the first scenarios come early.
const JOBS_OF_A_CAUSE: usize = 3;

pub struct Search {
    pub seed: u64,
    pub sessions: usize,
    /// No session starts after it.
    pub deadline: Option<Instant>,
    pub shard: Option<Shard>,
}

fn lane(index: usize) -> impl Iterator<Item = usize> {
    (0..LANE).map(move |turn| 1 + index / LANE * LANE * LANE + turn * LANE + index % LANE)
}

impl Search {
    /// The numbers of this shard's sessions, lane by lane.
    pub fn lanes(&self) -> impl Iterator<Item = Vec<usize>> + Send {
        let Shard { index, of } = self.shard.unwrap_or(Shard { index: 1, of: 1 });
        let within = |index| lane(index).take_while(|number| *number <= self.sessions).collect::<Vec<_>>();
        (index - 1..).step_by(of).map(within).take_while(|lane| !lane.is_empty() && self.has_time())
    }

    fn has_time(&self) -> bool {
        self.deadline.is_none_or(|deadline| Instant::now() < deadline)
    }

    /// Runs the sessions and shrinks their misses. What it has gathered comes back even when it is cut short.
    /// No two calls of `shrunk` overlap, so two causes cannot pick one file.
    pub fn run(
        &self,
        walker: Walker,
        case_of: impl Fn(&str, &Walked, Judgement) -> Case + Sync,
        shrinking: impl Fn(&Suspect) + Sync,
        shrunk: impl Fn(&Suspect) -> Result<()> + Sync,
    ) -> (Haul, Result<()>) {
        let haul = Mutex::new(Haul::new(self.seed));
        let held = || haul.lock().expect("no panic while it is held");
        let run_lane = |lane: Vec<usize>, pool: &Jobs| {
            let mut memory = Memory::default();
            for number in lane.into_iter().take_while(|_| self.has_time()) {
                let name = format!("session-{}-{number}", self.seed);
                let mut guide = Guide::drawing(self.seed, number, memory);
                guide.session.plan.start.headless &= !walker.examiner.needs_a_terminal();
                let walked = pool.hold_one(|| walker.walk(&name, guide))?;
                memory = walked.guide.memory.clone();
                let mut judgement = walker.judge(&name, &walked, &pool.share())?;
                if let Some(recording) = walked.runs.agreed() {
                    walker.examiner.rule_out_a_crash(&mut judgement, recording, &walked.runs.words)?;
                }
                let case = case_of(&name, &walked, judgement);
                held().add(case, walked);
            }
            Ok(())
        };
        let outcome = room::fit(walker.runner.jobs).and_then(|jobs| {
            let pool = Jobs::new(jobs);
            let pursue = |mut suspect: Suspect| {
                shrinking(&suspect);
                let pursued = suspect.pursue(walker, &pool.share());
                let mut haul = held();
                haul.put_back(suspect.clone());
                pursued.and_then(|()| shrunk(&suspect))
            };
            let pursue_all = || {
                let suspects = iter::from_fn(|| held().take_suspect());
                parallel::map((jobs / JOBS_OF_A_CAUSE).max(1), suspects, pursue).map(drop)
            };
            // The last sessions can take long to judge, so shrinking starts as soon as a job has none left.
            parallel::map(jobs, self.lanes().map(Some).chain([None]), |lane| {
                lane.map_or_else(pursue_all, |lane| run_lane(lane, &pool))
            })?;
            pursue_all()
        });
        (haul.into_inner().expect("no panic while it is held"), outcome)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn the_shards_share_out_the_same_lanes_and_each_session_once(sessions in 1..350usize, of in 1..14usize) {
            let lanes = |shard| Search { seed: 0, sessions, deadline: None, shard }.lanes().collect::<Vec<_>>();
            let mut shared: Vec<_> = (1..=of).flat_map(|index| lanes(Some(Shard { index, of }))).collect();
            shared.sort();
            prop_assert_eq!(&shared, &lanes(None));
            let mut numbers = shared.concat();
            numbers.sort_unstable();
            prop_assert_eq!(numbers, (1..=sessions).collect::<Vec<_>>());
        }
    }
}
