use super::options::{self, Judged, Recorded, Reports};
use super::{accept, console::Progress, host::Host, live::Live, origins::Origins, traces::Traces};
use crate::batch::{Comparison, Planned, Runner};
use crate::report::{terminal, viewer::Timeline};
use crate::verdict::{Case, Finding, Grade, Report, Status};
use crate::{base::parallel, install::Wanted, store::Store, subject::Examiner};
use anyhow::{Context, Result};
use hookstate::recording::{Checkpoint, Recording};
use semver::Version;
use std::{collections::BTreeSet, num::NonZero, time::Duration};

/// A tracker that gives up on a silent session shows it only in a wait like this.
const LONG_SILENCE: Duration = Duration::from_secs(15);

/// Hold a reducer or a tracker to the recordings, with no Claude binary
#[derive(clap::Args)]
#[command(after_help = "Examples:
  probe check                                    the reference reducer, and the blind spots
  probe check --reducer 'python3 reducer.py'
  probe check --tracker tracker.toml --claude 2.1.358
  probe check --tracker tracker.toml --confirm   and run live what replay cannot settle")]
pub struct Check {
    /// Only the recordings of these versions
    #[arg(long, value_name = "V[,V…]", value_delimiter = ',')]
    claude: Vec<Version>,
    /// Only these scenarios
    #[arg(long, value_name = "NAME[,NAME…]", value_delimiter = ',')]
    scenario: Vec<String>,
    /// Run live what replay cannot settle, and the long silences. The live verdict stands
    #[arg(long, requires = "tracker")]
    confirm: bool,
    /// Add an [[accept]] entry to the tracker file for each kind of miss that is found
    #[arg(long, requires = "tracker")]
    accept: bool,
    /// How many to run at once [default: five a core]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZero<usize>>,
    #[command(flatten)]
    traces: Traces,
    #[command(flatten)]
    recorded: Recorded,
    #[command(flatten)]
    judged: Judged,
    #[command(flatten)]
    reports: Reports,
}

impl Check {
    pub fn execute(self) -> Result<Status> {
        let store = self.recorded.open(&self.claude)?;
        let recordings = options::select(&store, &self.claude, &self.scenario)?;
        let origins = Origins::find(&store, &[]);
        let examiner = self.judged.offline_examiner(&store, &recordings)?;
        let jobs = self.jobs.map_or_else(|| options::default_jobs(examiner.workers()), NonZero::get);
        // Only a tracker takes long enough to need it.
        let progress = examiner.workers().map(|_| Progress::counting(recordings.len()));
        let mut cases = parallel::map(jobs, &recordings, |recording| {
            let file = origins.outdated_by(recording)?;
            let mut case = Case::of_recording(recording, examiner.examine(recording)?);
            case.findings.extend(file.is_some().then_some(Finding::Stale));
            let timeline = self.reports.html.is_some().then(|| Timeline::of_recording(recording));
            let case = Case { file, timeline, ..case }.decide(Grade::Value);
            progress.iter().for_each(|progress| progress.step(terminal::case_line(&case)));
            Ok(case)
        })?;
        drop(progress);
        if self.confirm {
            examiner.check_words(cases.iter().map(|case| &case.judgement))?;
            let open = recordings.iter().zip(&cases).filter(|(recording, case)| needs_a_live_run(recording, case));
            let open: Vec<_> = open.map(|(recording, _)| recording).collect();
            for live in self.run_live(&open, &origins, &store, &examiner, jobs)? {
                let replayed =
                    cases.iter_mut().find(|case| (&case.scenario, &case.claude) == (&live.scenario, &live.claude));
                *replayed.context("a live run has no recording")? = live;
            }
        }
        let replayed = examiner.workers().is_some();
        let report = Report { orphans: origins.orphans(false), replayed, ..examiner.report(cases, None)? };
        let status = self.reports.publish(&report, true)?;
        self.judged.tracker.iter().filter(|_| self.accept).try_for_each(|file| accept::write(file, &report))?;
        Ok(status)
    }

    fn run_live(
        &self,
        open: &[&Recording],
        origins: &Origins,
        store: &Store,
        examiner: &Examiner,
        jobs: usize,
    ) -> Result<Vec<Case>> {
        let (host, workers) = (Host::new()?, examiner.workers().context("only a tracker can run live")?);
        let versions: BTreeSet<_> = open.iter().map(|recording| crate::store::version_of(recording)).collect();
        let wanted: Vec<_> = versions.into_iter().map(Wanted::Version).collect();
        let builds = host.builds(&wanted, "for --confirm", workers)?;
        let mut scripts = Vec::new();
        for recording in open {
            let header = &recording.header;
            let missing = || {
                format!("cannot run `{}` live: the scenario that made its recording is not at hand", header.scenario)
            };
            let build = builds.iter().find(|build| build.facts.version.to_string() == header.claude);
            scripts.push(origins.script(recording)?.zip(build).with_context(missing)?);
        }
        let planned =
            crate::batch::overlapping(scripts.iter().map(|(scenario, build)| Planned { scenario, build }).collect());
        let (runner, gate) = (Runner { workers, times: 1, jobs, watch: None }, host.config.gate(None));
        let comparison = Comparison::new(&runner, examiner, store, &gate, false);
        let (traces, timelines) = (&self.traces, self.reports.html.is_some());
        Live { host: &host, examiner, runner: &runner, comparison, traces, timelines, mirror: None }
            .run(planned, Vec::new())
    }
}

fn needs_a_live_run(recording: &Recording, case: &Case) -> bool {
    let silence = |checkpoint: &Checkpoint| humantime::parse_duration(checkpoint.quiet.as_ref()?).ok();
    let is_stale = case.findings.iter().any(|finding| matches!(finding, Finding::Stale));
    let is_long = recording.checkpoints().filter_map(silence).any(|length| length >= LONG_SILENCE);
    !is_stale && (is_long || !case.judgement.unsettled.is_empty())
}
