use super::options::{self, Judged, Recorded, Reports};
use crate::verdict::{Case, Finding, Report, Status, drift::Grade};
use crate::{base::parallel, report::viewer::Timeline, store::version_of};
use anyhow::Result;
use semver::Version;
use std::collections::BTreeMap;

/// Grade the differences between two versions' recordings, offline
#[derive(clap::Args)]
#[command(after_help = "Example:\n  probe diff 2.1.259 2.1.358 --fail-on hooks")]
pub struct Diff {
    /// The version that you are on
    old: Version,
    /// The version that you would move to
    new: Version,
    /// The mildest grade of drift that fails
    #[arg(long, value_name = "GRADE", default_value = "value")]
    fail_on: Grade,
    #[command(flatten)]
    recorded: Recorded,
    #[command(flatten)]
    judged: Judged,
    #[command(flatten)]
    reports: Reports,
}

impl Diff {
    pub fn execute(self) -> Result<Status> {
        let recordings = self.recorded.load(&[self.old.clone(), self.new.clone()])?;
        let judge = self.judged.offline_judge()?;
        let mut pairs: BTreeMap<_, [Option<_>; 2]> = BTreeMap::new();
        for recording in &recordings {
            let on = |version: &Version| (version_of(recording) == *version).then_some(recording);
            let [old, new] = pairs.entry(&recording.header.scenario).or_default();
            (*old, *new) = (old.or(on(&self.old)), new.or(on(&self.new)));
        }
        let cases = parallel::map(options::default_jobs(&judge), pairs, |(scenario, pair)| {
            let [Some(old), Some(new)] = pair else { return Ok(Case::new(scenario, &self.new, Status::Skipped)) };
            let mut case = Case::of_recording(new, judge.judge(new, None)?);
            case.judgement.excuse_those_in(&judge.judge(old, None)?, &self.old);
            case.baseline = Some(self.old.clone());
            case.findings.extend(Finding::between(old, new));
            case.timeline = self.reports.html.is_some().then(|| Timeline::of_recording(new));
            Ok(case.decide(self.fail_on))
        })?;
        self.reports
            .publish(&Report::new(&judge, judge.subject.workers().map(|workers| workers.strength), cases)?, false)
    }
}
