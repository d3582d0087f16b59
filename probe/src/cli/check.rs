use super::console::{self, Progress};
use super::options::{self, Judged, Recorded, Reports};
use super::{accept, host::Host, live::Live, origins::Origins, releases::Releases, traces::Traces};
use crate::batch::{Comparison, Planned, Runner};
use crate::report::{annotations, terminal};
use crate::store::{Store, version_of};
use crate::tracker::{Doubt, Lead};
use crate::verdict::{Case, Finding, Grade, Report, Status};
use crate::{base::parallel, install::Wanted, subject::Examiner, subject::Held};
use anyhow::{Context, Result};
use hookstate::recording::{Checkpoint, Recording};
use std::{collections::BTreeSet, num::NonZero, time::Duration};

/// A tracker that gives up on a silent session shows it only in a wait like this.
const LONG_SILENCE: Duration = Duration::from_secs(15);

/// Hold a reducer or a tracker to the recordings, with no Claude binary
#[derive(clap::Args)]
#[command(after_help = "Examples:
  probe check                                    the reference reducer, and the blind spots
  probe check --reducer 'python3 reducer.py'
  probe check --tracker tracker.toml --claude 2.1.358
  probe check --tracker tracker.toml --claude '>=2.1.200'
  probe check --tracker tracker.toml --confirm   and run live what replay cannot settle")]
pub struct Check {
    /// Only these releases, or each distinct behaviour in a range [default: all that have recordings of their own]
    #[arg(long, value_name = "V[,V…]|RANGE")]
    claude: Vec<Releases>,
    /// Only these scenarios
    #[arg(long, value_name = "NAME[,NAME…]", value_delimiter = ',')]
    scenario: Vec<String>,
    /// Run live what replay cannot settle, and the long silences. The live verdict stands
    #[arg(long, requires = "tracker")]
    confirm: bool,
    /// Add an [[accept]] entry to the tracker file for each kind of miss that is found
    #[arg(long, requires = "tracker")]
    accept: bool,
    /// Also print each finding as a GitHub annotation, on the tracker file
    #[arg(long)]
    annotate: bool,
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
        let (store, versions) = self.recorded.open_ranges(&self.claude)?;
        let chosen = options::choose(&store, &versions, &self.scenario)?;
        let (origins, examiner) = (Origins::find(&store, &[]), self.judged.offline_examiner(&store)?);
        let is_a_range = self.claude.iter().any(Releases::is_range);
        let held = Held::all(&store, &chosen, is_a_range.then_some(&examiner))?;
        let examiner = examiner.with_lent_twins(&store, &held.iter().map(|it| version_of(&it.recording)).collect());
        let jobs = self.jobs.map_or_else(|| options::default_jobs(examiner.workers()), NonZero::get);
        // Only a tracker takes long enough to need it.
        let progress = examiner.workers().map(|_| Progress::counting(held.len()));
        let mut cases = parallel::map(jobs, &held, |Held { recording, releases, inferred }| {
            let file = origins.outdated_by(recording)?;
            let mut case = Case::of_recording(recording, examiner.examine(recording)?);
            case.findings.extend(file.is_some().then_some(Finding::Stale));
            let case =
                Case { file, releases: releases.clone(), inferred: inferred.clone(), ..case }.decide(Grade::Value);
            progress.iter().for_each(|progress| progress.step(terminal::case_line(&case)));
            if self.reports.html.is_some() { origins.illustrate(case, recording) } else { Ok(case) }
        })?;
        drop(progress);
        if self.confirm {
            examiner.check_words(cases.iter().map(|case| &case.judgement))?;
            let open = held.iter().zip(&cases).filter(|(held, case)| needs_a_live_run(&held.recording, case));
            let open: Vec<_> = open.map(|(held, case)| (&held.recording, case)).collect();
            for mut live in self.run_live(&open, &origins, &store, &examiner, jobs)? {
                let replayed =
                    cases.iter_mut().find(|case| (&case.scenario, &case.claude) == (&live.scenario, &live.claude));
                let replayed = replayed.context("a live run has no recording")?;
                // They took turns here too.
                live.judgement.doubts.extend(replayed.judgement.doubts.take(&Doubt::Async));
                // It ran on one of them.
                let inferred = replayed.releases.iter().filter(|it| **it != live.claude).cloned().collect();
                *replayed = Case { releases: std::mem::take(&mut replayed.releases), inferred, ..live };
            }
        }
        let (replayed, releases) = (examiner.workers().is_some(), if is_a_range { versions } else { Vec::new() });
        let report = Report { orphans: origins.orphans(false), replayed, releases, ..examiner.report(cases, None)? };
        let status = self.reports.publish(&report, true)?;
        if self.annotate {
            console::print(&annotations::render(&report, self.judged.tracker.as_deref()))?;
        }
        self.judged.tracker.iter().filter(|_| self.accept).try_for_each(|file| accept::write(file, &report))?;
        Ok(status)
    }

    fn run_live(
        &self,
        open: &[(&Recording, &Case)],
        origins: &Origins,
        store: &Store,
        examiner: &Examiner,
        jobs: usize,
    ) -> Result<Vec<Case>> {
        let (host, workers) = (Host::new()?, examiner.workers().context("only a tracker can run live")?);
        let versions: BTreeSet<_> = open.iter().map(|(recording, _)| version_of(recording)).collect();
        let wanted: Vec<_> = versions.into_iter().map(Wanted::Version).collect();
        let builds = host.builds(&wanted, "for --confirm", workers)?;
        let mut scripts = Vec::new();
        for (recording, _) in open {
            let header = &recording.header;
            let missing = || {
                format!("cannot run `{}` live: the scenario that made its recording is not at hand", header.scenario)
            };
            let build = builds.iter().find(|build| build.facts.version.to_string() == header.claude);
            scripts.push(origins.script(recording)?.zip(build).with_context(missing)?);
        }
        let planned =
            crate::batch::overlapping(scripts.iter().map(|(scenario, build)| Planned { scenario, build }).collect());
        let in_turns = workers.taking_turns(Lead::Main);
        // Replay cannot foresee what a long silence does.
        let foreseen: Vec<_> = open.iter().filter(|(it, _)| !has_a_long_silence(it)).map(|(_, case)| *case).collect();
        let runner = Runner { foreseen: &foreseen, ..Runner::new(&in_turns, jobs) };
        let gate = host.config.gate(None);
        let comparison = Comparison::new(&runner, examiner, store, &gate, false);
        let (traces, timelines) = (&self.traces, self.reports.html.is_some());
        Live { host: &host, examiner, runner: &runner, comparison, traces, timelines, mirror: None }
            .run(planned, Vec::new())
    }
}

fn needs_a_live_run(recording: &Recording, case: &Case) -> bool {
    let is_stale = case.findings.iter().any(|finding| matches!(finding, Finding::Stale));
    !is_stale && (has_a_long_silence(recording) || !case.judgement.unsettled.is_empty())
}

fn has_a_long_silence(recording: &Recording) -> bool {
    let silence = |checkpoint: &Checkpoint| humantime::parse_duration(checkpoint.quiet.as_ref()?).ok();
    recording.checkpoints().filter_map(silence).any(|length| length >= LONG_SILENCE)
}
