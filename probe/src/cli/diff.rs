use super::options::{self, Judged, Recorded, Reports};
use super::{config::Config, origins::Origins};
use crate::verdict::{Case, Finding, Grade, Skip, Status};
use crate::{base::parallel, store::version_of};
use anyhow::Result;
use semver::Version;
use std::collections::BTreeMap;

/// Grade the differences between any two releases, offline
#[derive(clap::Args)]
#[command(after_help = "Example:\n  probe diff 2.1.259 2.1.358 --fail-on hooks")]
pub struct Diff {
    /// The version that you are on
    old: Version,
    /// The version that you would move to
    new: Version,
    /// The mildest grade of drift that fails [default: the one in probe.toml, else value]
    #[arg(long, value_name = "GRADE")]
    fail_on: Option<Grade>,
    #[command(flatten)]
    recorded: Recorded,
    #[command(flatten)]
    judged: Judged,
    #[command(flatten)]
    reports: Reports,
}

impl Diff {
    pub fn execute(self) -> Result<Status> {
        let (versions, gate) = ([self.old.clone(), self.new.clone()], Config::load()?.gate(self.fail_on));
        let store = self.recorded.open(&versions)?;
        let (recordings, origins) = (options::select(&store, &versions, &[])?, Origins::find(&store, &[]));
        let examiner = self.judged.offline_examiner(&store)?.with_lent_twins(&store, &versions.clone().into());
        let mut pairs: BTreeMap<_, [Option<_>; 2]> = BTreeMap::new();
        for recording in &recordings {
            let on = |version: &Version| (version_of(recording) == *version).then_some(recording);
            let [old, new] = pairs.entry(&recording.header.scenario).or_default();
            (*old, *new) = (old.or(on(&self.old)), new.or(on(&self.new)));
        }
        let cases = parallel::map(options::default_jobs(examiner.workers()), pairs, |(scenario, pair)| {
            let (old, new) = match pair {
                [Some(old), Some(new)] => (old, new),
                [Some(old), None] => {
                    let missing =
                        Case { findings: vec![Finding::Missing], ..Case::new(scenario, &self.new, Status::Failed) };
                    return Ok(origins
                        .skips(old, &self.new)?
                        .map_or(missing, |why| Case::skipped(scenario, &self.new, why)));
                }
                [_, new] => {
                    let why = new.map(|new| origins.skips(new, &self.old)).transpose()?.flatten();
                    return Ok(Case::skipped(scenario, &self.new, why.unwrap_or(Skip::NothingOlder)));
                }
            };
            let mut case = Case::of_recording(new, examiner.examine(new)?);
            case.baseline = Some(self.old.clone());
            case.findings.extend(gate.compare(old, new));
            let earlier = examiner.examine(old)?;
            case.judgement.excuse_those_in(&earlier, &self.old);
            case.add_losses(&earlier, old);
            case.inferred = versions.iter().filter(|version| store.is_inferred(version, scenario)).cloned().collect();
            let case = case.decide(gate.fail_on);
            if self.reports.html.is_some() { origins.illustrate(case, new) } else { Ok(case) }
        })?;
        self.reports.publish(&examiner.report(cases, None)?, false)
    }
}
