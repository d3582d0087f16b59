use super::{plan::Planned, room, runs::Run, runs::Runs};
use crate::{base::parallel, scenario::StepKind, tracker::Lead, verdict::Case, walk::Guide, worker::Workers};
use anyhow::Result;
use hookstate::State;
use serde_json::Value;
use std::sync::Mutex;

pub struct Runner<'a> {
    pub workers: &'a Workers,
    /// How often each scenario runs.
    pub times: usize,
    pub jobs: usize,
    pub watch: Option<&'a (dyn Fn(&str) + Sync)>,
    /// Cases with the words that a tracker is likely to show.
    pub foreseen: &'a [&'a Case],
}

impl<'a> Runner<'a> {
    /// Runs each scenario once.
    pub fn new(workers: &'a Workers, jobs: usize) -> Runner<'a> {
        Runner { workers, times: 1, jobs, watch: None, foreseen: &[] }
    }

    /// Calls `conclude` as soon as a plan has had all its runs. The results come in no set order.
    pub fn run<R: Send>(
        &self,
        planned: &[Planned],
        conclude: impl Fn(Planned, Runs) -> Result<R> + Sync,
    ) -> Result<Vec<R>> {
        let pending: Vec<_> = planned.iter().map(|plan| (*plan, Mutex::new(Runs::default()))).collect();
        let reversed = self.workers.taking_turns(Lead::Subagents);
        let runners = [self, &Runner { workers: &reversed, ..*self }];
        let times = |plan: Planned| if self.tries_both_leads(plan) { 2 * self.times } else { self.times };
        let queue = pending
            .iter()
            .flat_map(|entry| (0..times(entry.0)).map(move |number| (entry, runners[number / self.times])));
        let jobs = room::fit(self.jobs.min(planned.iter().copied().map(times).fold(0, usize::saturating_add)).max(1))?;
        let take = |(plan, runs): &(Planned, Mutex<Runs>), run| {
            let mut runs = runs.lock().expect("no panic while it is held");
            runs.add(run);
            (runs.usage.len() == times(*plan))
                .then(|| conclude(*plan, std::mem::take(&mut runs)).map(Box::new))
                .transpose()
        };
        let crowded = Mutex::new(Vec::new());
        let mut ended = parallel::map(jobs, queue, |(entry, runner)| {
            let run = runner.once(entry.0)?;
            if jobs > 1 && self.was_overtaken(entry.0, &run) {
                crowded.lock().expect("no panic while it is held").push((entry, runner));
                return Ok(None);
            }
            take(entry, run)
        })?;
        for (entry, runner) in crowded.into_inner().expect("no panic while it is held") {
            ended.push(take(entry, runner.once(entry.0)?)?);
        }
        Ok(ended.into_iter().flatten().map(|result| *result).collect())
    }

    fn tries_both_leads(&self, plan: Planned) -> bool {
        let races = |kind: &StepKind| matches!(kind, StepKind::Checkpoint(checkpoint) if checkpoint.concurrent);
        self.workers.tracker.iter().any(|tracker| tracker.turns.is_some())
            && plan.scenario.steps.iter().any(|step| races(&step.kind))
    }

    /// Timers, Claude's or the tracker's own, do not slow down with the machine. So these words may be the doing of the
    /// other runs.
    fn was_overtaken(&self, plan: Planned, run: &Run) -> bool {
        let version = &plan.build.facts.version;
        let foreseen = self.foreseen.iter().find(|it| it.scenario == plan.scenario.name && it.claude == *version);
        let surprises = foreseen.is_some_and(|case| run.words().zip(&case.judgement.words).any(|(is, was)| is != was));
        self.workers.tracker.iter().any(|tracker| {
            let is_heard = |hook: &Value| tracker.subscribes_to(hook, version);
            (surprises && tracker.beyond_replay().is_none())
                || (run.has_unrecorded(is_heard) && !tracker.gets_timers_as_recorded())
                || run.words_after_an_end(is_heard).any(|word| !tracker.map.meaning(word).contains(&State::Ended))
        })
    }

    pub(super) fn once(&self, plan: Planned) -> Result<Run> {
        self.perform(plan, None)
    }

    /// The plan's scenario gives the set-up, and the guide the rest.
    pub(super) fn walk(&self, plan: Planned, guide: &mut Guide) -> Result<Run> {
        self.perform(plan, Some(guide))
    }

    fn perform(&self, plan: Planned, guide: Option<&mut Guide>) -> Result<Run> {
        let watch = self.watch.map(|watch| watch as _);
        let (trace, usage) = self.workers.run(plan.scenario, guide, plan.build.path(), &plan.build.facts, watch)?;
        Ok(Run::of(trace, usage, plan))
    }
}
