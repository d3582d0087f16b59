//! Which sessions a search runs, and in which order.

use super::{room, walker::Walked, walker::Walker};
use crate::base::parallel;
use crate::verdict::{Judgement, Shard};
use crate::walk::{Guide, Memory};
use anyhow::Result;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Instant;

/// Sessions run in lanes, and each learns from those before it in its own lane only. So a session is the same
/// whatever the jobs and the shards. This many lanes take turns, and each has this many sessions.
const LANE: usize = 10;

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

    /// Gives each session to `take` as it ends, with its name. The last can take minutes to judge, so `follow_up` starts
    /// as soon as a job is free, and once more at the end. It can ask how many jobs are free.
    pub fn run(
        &self,
        walker: Walker,
        take: impl Fn(String, Walked, Judgement) -> Result<()> + Sync,
        follow_up: impl Fn(&(dyn Fn() -> usize + Sync)) -> Result<()> + Sync,
    ) -> Result<()> {
        let run_lane = |lane: Vec<usize>| {
            let mut memory = Memory::default();
            for number in lane.into_iter().take_while(|_| self.has_time()) {
                let name = format!("session-{}-{number}", self.seed);
                let mut guide = Guide::drawing(self.seed, number, memory);
                guide.session.plan.start.headless &= !walker.examiner.needs_a_terminal();
                let walked = walker.walk(&name, guide)?;
                memory = walked.guide.memory.clone();
                let judgement = walker.judge(&name, &walked)?;
                take(name, walked, judgement)?;
            }
            Ok(())
        };
        let jobs = room::fit(walker.runner.jobs)?;
        let free = AtomicUsize::new(jobs);
        let follow_up = || follow_up(&|| free.load(Relaxed));
        parallel::map(jobs, self.lanes().map(Some).chain([None]), |lane| {
            let Some(lane) = lane else { return follow_up() };
            free.fetch_sub(1, Relaxed);
            run_lane(lane).inspect(|()| _ = free.fetch_add(1, Relaxed))
        })?;
        follow_up()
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
