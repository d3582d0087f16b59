use super::console::{self, Progress};
use super::host::Host;
use super::options::{self, Judged, Reports};
use crate::batch::{Batch, Build, Planned};
use crate::report::{artefacts, terminal, viewer::Timeline};
use crate::scenario::{self, Scenario};
use crate::verdict::{Case, Report, Shard, Status, drift::Grade};
use crate::{base::atomic, claude::events, install::Wanted, store::Store, terminal::Mirror, trace::Trace};
use anyhow::Result;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{num::NonZero, sync::Mutex};

/// Run scenarios against the real Claude Code and compare them with their recordings
#[derive(clap::Args)]
#[command(after_help = "Examples:
  probe run scenarios/*.toml --claude latest     the check before a version bump
  probe run scenarios/new.toml --update          record a scenario
  probe run --corpus --tracker tracker.toml      test your tracker live")]
pub struct Run {
    /// Scenario files
    #[arg(required_unless_present = "corpus")]
    files: Vec<PathBuf>,
    /// Run the built-in scenarios against the built-in recordings
    #[arg(long, conflicts_with = "files")]
    corpus: bool,
    /// Versions, npm tags or a path [default: the one in probe.toml, else the newest recorded, else latest]
    #[arg(long, value_name = "V[,V…]|PATH", value_delimiter = ',')]
    claude: Vec<Wanted>,
    /// The folder of recordings [default: recordings]
    #[arg(long, value_name = "DIR")]
    recordings: Option<PathBuf>,
    /// Write what two runs agree on as the new recordings
    #[arg(long, conflicts_with = "tracker")]
    update: bool,
    /// Run each scenario this many times; they must all agree
    #[arg(long, value_name = "N", default_value = "1")]
    repeat: NonZero<usize>,
    /// How many to run at once [default: five a core]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZero<usize>>,
    /// The mildest grade of drift that fails
    #[arg(long, value_name = "GRADE", default_value = "value")]
    fail_on: Grade,
    /// Run only this share of the scenarios and versions; `probe merge` joins the JSON reports
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// Mirror Claude's screen, one run at a time
    #[arg(long, conflicts_with = "jobs")]
    watch: bool,
    /// Where a failed run leaves its trace and asciicast [default: traces in the cache]
    #[arg(long, value_name = "DIR")]
    traces: Option<PathBuf>,
    #[command(flatten)]
    judged: Judged,
    #[command(flatten)]
    reports: Reports,
}

impl Run {
    pub fn execute(self) -> Result<Status> {
        let host = Host::new()?;
        let store = match &self.recordings {
            None if self.corpus && !self.update => Store::BuiltIn,
            folder => Store::Folder(folder.clone().unwrap_or(options::RECORDINGS.into())),
        };
        let scenarios = if self.corpus { scenario::built_in()? } else { scenario::load_all(&self.files)? };
        let (wanted, why) = host.choose(&self.claude, &store);
        self.refuse_bad_input(&scenarios, &wanted, &store)?;
        let judge = self.judged.judge(|| host.workers(self.judged.sandbox))?;
        let workers = judge.subject.workers().cloned().map_or_else(|| host.workers(self.judged.sandbox), Ok)?;
        let builds = host.builds(&wanted, &why, &workers)?;

        let (planned, mut cases) = self.plan(&scenarios, &builds, &store)?;

        let progress = if self.watch { Progress::plain() } else { Progress::counting(planned.len() + cases.len()) };
        cases.iter().for_each(|case| progress.step(terminal::case_line(case)));
        let mirror = Mutex::new(Mirror::default());
        let mirror = || mirror.lock().expect("one run at a time");
        let watch = |output: &str| console::draw(&mirror().draw(output));
        let batch = Batch {
            workers: &workers,
            judge: &judge,
            store: &store,
            update: self.update,
            repeat: self.repeat.get(),
            jobs: if self.watch { 1 } else { self.jobs.map_or_else(|| options::default_jobs(&judge), NonZero::get) },
            gate: self.fail_on,
            watch: self.watch.then_some(&watch),
        };
        let traces = self.traces.clone().unwrap_or_else(|| host.installer.cache.root.join("traces"));
        cases.extend(batch.run(planned, |case, trace| {
            case.timeline = (self.reports.html.is_some() || self.shard.is_some()).then(|| Timeline::of_trace(trace));
            if case.status <= Status::CouldNotTell {
                case.kept =
                    keep(&traces, case, trace).inspect_err(|error| console::note(&format!("warning: {error:#}"))).ok();
            }
            if self.watch {
                console::draw(&mirror().finish());
            }
            progress.step(terminal::case_line(case));
        })?);
        drop(progress);
        if cases.iter().any(|case| case.kept.is_some()) {
            console::note(&format!("Traces and asciicasts of the runs that failed are in {}", traces.display()));
        }
        let report = Report { shard: self.shard, ..Report::new(&judge, Some(workers.strength), cases)? };
        self.reports.publish(&report, false)
    }

    /// What this shard runs, and what it skips.
    fn plan<'a>(
        &self,
        scenarios: &'a [Scenario],
        builds: &'a [Build],
        store: &Store,
    ) -> Result<(Vec<Planned<'a>>, Vec<Case>)> {
        let mut all: Vec<_> =
            builds.iter().flat_map(|build| scenarios.iter().map(move |scenario| (scenario, build))).collect();
        // By name, so that every shard sees the same order whatever its shell's locale.
        all.sort_by_key(|(scenario, build)| (&build.facts.version, &scenario.name));
        let recorded: BTreeSet<_> =
            store.index().into_iter().filter(|_| !self.update).map(|(version, name)| (name, version)).collect();
        let Shard { index, of } = self.shard.unwrap_or(Shard { index: 1, of: 1 });
        let (mut planned, mut skipped) = (Vec::new(), Vec::new());
        for (scenario, build) in all.into_iter().skip(index - 1).step_by(of) {
            let (name, version) = (&scenario.name, &build.facts.version);
            let nearest =
                recorded.range(..=(name.clone(), version.clone())).next_back().filter(|(recorded, _)| recorded == name);
            match scenario.for_version(version)? {
                Some(_) => {
                    planned.push(Planned { scenario, build, baseline: nearest.map(|(_, version)| version.clone()) })
                }
                None => skipped.push(Case::new(name, version, Status::Skipped)),
            }
        }
        Ok((planned, skipped))
    }

    /// Everything that can be known to be wrong before anything starts.
    fn refuse_bad_input(&self, scenarios: &[Scenario], wanted: &[Wanted], store: &Store) -> Result<()> {
        let compared: BTreeSet<_> = scenarios.iter().filter(|_| !self.update).map(|scenario| &scenario.name).collect();
        for (version, name) in store.index().iter().filter(|(_, name)| compared.contains(name)) {
            store.load(version, name)?;
        }
        let mut known: BTreeSet<_> = events::KNOWN.split_whitespace().map(str::to_owned).collect();
        // An event that is newer than this probe is known once any scenario has been recorded with it.
        known.extend(store.newest().and_then(|version| store.events(&version)).into_iter().flatten());
        for scenario in scenarios {
            events::check_heard(scenario)?;
            scenario.check_event_names(&known)?;
            for wanted in wanted {
                if let Wanted::Version(version) = wanted {
                    scenario.for_version(version)?;
                }
            }
        }
        Ok(())
    }
}

/// Each scenario and version has one place, so old traces do not pile up.
fn keep(folder: &Path, case: &Case, trace: &Trace) -> Result<PathBuf> {
    let path = |ending: &str| folder.join(case.claude.to_string()).join(format!("{}.{ending}", case.scenario));
    atomic::write(&path("cast"), artefacts::cast(trace))?;
    atomic::write(&path("trace.jsonl"), artefacts::trace(trace))?;
    Ok(path("trace.jsonl"))
}
