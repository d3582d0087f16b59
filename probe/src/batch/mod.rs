//! Runs scenarios on builds, in parallel, and turns the runs into cases. It
//! knows no output format.

mod build;
mod runs;

pub use build::Build;
pub use runs::{Run, Runs};

use crate::verdict::{Case, Finding, Judge, Status, drift::Grade};
use crate::{base::parallel, scenario::Scenario, store::Store, trace::Trace, worker::Workers};
use anyhow::Result;
use semver::Version;
use std::sync::Mutex;

pub struct Batch<'a> {
    pub workers: &'a Workers,
    pub judge: &'a Judge,
    pub store: &'a Store,
    pub update: bool,
    pub repeat: usize,
    pub jobs: usize,
    pub gate: Grade,
    pub watch: Option<&'a (dyn Fn(&str) + Sync)>,
}

pub struct Planned<'a> {
    pub scenario: &'a Scenario,
    pub build: &'a Build,
    /// The version whose recording it is compared with.
    pub baseline: Option<Version>,
}

/// Longest first, so that none is left for last. The longest mostly wait, so
/// each is followed by shorter ones that keep the cores busy meanwhile.
fn overlapping(mut planned: Vec<Planned>) -> Vec<Planned> {
    const SPACING: usize = 4;
    planned.sort_by_key(|plan| std::cmp::Reverse(plan.scenario.waiting()));
    let mut shorter = planned.split_off(planned.len() / (2 * SPACING)).into_iter();
    let mut order = Vec::new();
    for long in planned {
        order.push(long);
        order.extend(shorter.by_ref().take(SPACING));
    }
    order.extend(shorter);
    order
}

impl Batch<'_> {
    /// `on_case` sees each case as it ends, with the trace that best explains it.
    pub fn run(&self, planned: Vec<Planned>, on_case: impl Fn(&mut Case, &Trace) + Sync) -> Result<Vec<Case>> {
        let planned = overlapping(planned);
        let times = if self.update { self.repeat.max(2) } else { self.repeat };
        let pending: Vec<_> = planned.iter().map(|plan| (plan, Mutex::new(Runs::default()))).collect();
        let queue = pending.iter().flat_map(|entry| std::iter::repeat_n(entry, times));
        let ended = parallel::map(self.jobs, queue, |(plan, runs)| {
            let run = self.once(plan)?;
            let mut runs = runs.lock().expect("no panic while it is held");
            runs.add(run);
            if runs.usage.len() < times {
                return Ok(None);
            }
            let (mut case, trace) = self.conclude(plan, std::mem::take(&mut runs))?;
            on_case(&mut case, &trace);
            Ok(Some(Box::new(case)))
        })?;
        Ok(ended.into_iter().flatten().map(|case| *case).collect())
    }

    fn once(&self, plan: &Planned) -> Result<Run> {
        Run::perform(self.workers, plan.scenario, plan.build, self.watch.map(|watch| watch as _))
    }

    fn conclude(&self, plan: &Planned, mut runs: Runs) -> Result<(Case, Trace)> {
        let mut case = Case::new(&plan.scenario.name, &plan.build.facts.version, Status::Passed);
        case.file = Some(plan.scenario.source.path.clone());
        let baseline =
            plan.baseline.as_ref().map(|version| self.store.load(version, &plan.scenario.name)).transpose()?;
        let compare = |runs: &Runs| Finding::between(baseline.as_ref()?, runs.agreed()?);
        if runs.usage.len() == 1 && matches!(compare(&runs), Some(Finding::Drift { .. })) {
            runs.add(self.once(plan)?);
        }
        case.baseline = plan.baseline.clone();
        case.findings = runs.findings();
        case.findings.extend(compare(&runs));
        let mut written = false;
        if let Some(recording) = runs.agreed() {
            let live = runs.shown().snapshots().map(|snapshot| snapshot.tracker.clone()).collect();
            case.judgement = self.judge.judge(recording, live)?;
            if self.update && case.findings.is_empty() {
                written = self.store.save(recording)?;
            } else if !self.update && baseline.is_none() {
                case.findings.push(Finding::Missing);
            }
        }
        let mut case = case.decide(self.gate);
        // A recording is right whatever the reducer makes of it; its misses are still listed.
        if self.update && case.findings.is_empty() {
            case.status = if written { Status::Written } else { Status::Passed };
        }
        case.runs = std::mem::take(&mut runs.usage);
        Ok((case, runs.into_shown()))
    }
}
