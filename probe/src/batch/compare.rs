//! From the runs of a scenario to its case: held to its recording, and judged.

use super::{plan::Planned, runner::Runner, runs::Runs};
use crate::store::{Store, version_of};
use crate::verdict::{Case, Finding, Gate, Judgement, Status, drift};
use crate::{scenario, subject::Examiner};
use anyhow::Result;
use hookstate::{Outcome, recording::Recording};
use semver::Version;
use std::collections::BTreeSet;

pub struct Comparison<'a> {
    runner: &'a Runner<'a>,
    examiner: &'a Examiner,
    store: &'a Store,
    gate: &'a Gate,
    update: bool,
    by_name: BTreeSet<(&'a str, &'a Version)>,
}

impl<'a> Comparison<'a> {
    pub fn new(runner: &'a Runner, examiner: &'a Examiner, store: &'a Store, gate: &'a Gate, update: bool) -> Self {
        let by_name = store.index().filter(|_| !update).map(|(version, name)| (name.as_str(), version)).collect();
        Comparison { runner, examiner, store, gate, update, by_name }
    }

    pub fn conclude(&self, plan: Planned, runs: &mut Runs) -> Result<Case> {
        let (name, version) = (plan.scenario.name.as_str(), &plan.build.facts.version);
        let mut case = Case::new(name, version, Status::Passed);
        case.file = Some(plan.scenario.source.path.clone());
        let nearest = self.by_name.range(..=(name, version)).next_back().filter(|(recorded, _)| *recorded == name);
        case.baseline = nearest.map(|(_, version)| (*version).clone());
        case.inferred.extend(case.baseline.clone().filter(|version| self.store.is_inferred(version, name)));
        let baseline = case.baseline.as_ref().map(|version| self.store.load(version, name)).transpose()?;
        let compare = |runs: &Runs| self.gate.compare(baseline.as_ref()?, runs.agreed()?);
        if runs.usage.len() == 1 && (runs.departure().is_some() || matches!(compare(runs), Some(Finding::Drift { .. })))
        {
            runs.add(self.runner.once(plan)?);
        }
        case.findings = runs.findings();
        case.findings.extend(compare(runs));
        let mut written = false;
        if let Some(recording) = runs.agreed() {
            let measured = baseline.as_ref().filter(|_| case.inferred.is_empty());
            let rested = measured.and_then(|baseline| drift::with_rests_of(baseline, recording));
            case.judgement = self.examine(plan, rested.as_ref().unwrap_or(recording), &runs.words)?;
            self.examiner.rule_out_a_crash(&mut case.judgement, recording, &runs.words)?;
            match &baseline {
                Some(baseline) if case.may_have_losses() => {
                    case.add_losses(&self.examiner.examine(baseline)?, baseline)
                }
                None if !self.update => case.findings.push(Finding::Missing),
                None if case.findings.is_empty() => written = self.store.save(recording)?,
                _ => {}
            }
        }
        let mut case = case.decide(self.gate.fail_on);
        // A recording is right whatever the reducer makes of it; its misses are still listed.
        if self.update && case.findings.is_empty() {
            case.status = if written { Status::Written } else { Status::Passed };
        }
        case.runs.clone_from(&runs.usage);
        case.delays = runs.shown().snapshots().filter_map(|it| Some((it.checkpoint.state, it.delay?))).collect();
        Ok(case)
    }

    /// A twin must be of the same version. On one that is not built in, those that would excuse a miss are run now.
    fn examine(&self, plan: Planned, recording: &Recording, live: &[Vec<String>]) -> Result<Judgement> {
        let judgement = self.examiner.examine_with(&self.examiner.judge, recording, live)?;
        let wrong: BTreeSet<_> = judgement
            .misses
            .iter()
            .map(|miss| miss.step)
            .filter(|step| judgement.outcome_at(*step) == Outcome::Wrong)
            .collect();
        let twins = if wrong.is_empty() { BTreeSet::new() } else { twins_elsewhere(recording, &wrong) };
        if twins.is_empty() {
            return Ok(judgement);
        }
        let mut judge = self.examiner.judge.clone();
        for name in twins {
            let (scenario, mut runs) = (scenario::built_in_named(&name)?, Runs::default());
            if scenario.for_version(&plan.build.facts.version)?.is_some() {
                runs.add(self.runner.once(Planned { scenario: &scenario, ..plan })?);
                runs.agreed().into_iter().for_each(|twin| judge.learn(twin));
            }
        }
        self.examiner.examine_with(&judge, recording, live)
    }
}

/// The scenarios that hold a twin for these steps on the nearest built-in version, if that is another.
fn twins_elsewhere(recording: &Recording, steps: &BTreeSet<usize>) -> BTreeSet<String> {
    let (store, version) = (Store::built_in(), version_of(recording));
    let versions = store.versions();
    let nearest = versions.range::<&Version, _>(..=&version).next_back().or(versions.first());
    let Some(nearest) = nearest.filter(|nearest| ***nearest != version) else { return BTreeSet::new() };
    let (mut judge, mut moved) = (hookstate::Judge::default(), recording.clone());
    store.readable(nearest).for_each(|twin| judge.learn(&twin));
    moved.header.claude = nearest.to_string();
    let points = judge.points(&moved);
    let asked = moved.checkpoints().filter(|checkpoint| steps.contains(&checkpoint.step));
    let twins = asked.flat_map(|checkpoint| &points.of(checkpoint).twins).filter(|twin| !twin.marked);
    twins.map(|twin| twin.scenario.clone()).collect()
}
