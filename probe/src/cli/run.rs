use super::options::{self, Judged, Reports};
use super::{console, host::Host, live::Live};
use super::{origins::Origins, traces::Traces};
use crate::batch::{self, Comparison, Runner};
use crate::scenario::{self, Scenario};
use crate::verdict::{Grade, Report, Shard, Status};
use crate::{claude::events, install::Wanted, store::Store, terminal::Mirror};
use anyhow::Result;
use std::collections::BTreeSet;
use std::path::PathBuf;
use std::{num::NonZero, sync::Mutex};

/// Run scenarios against the real Claude Code and compare them with their recordings
#[derive(clap::Args)]
#[command(after_help = "Examples:
  probe run scenarios/*.toml --claude latest     the check before a version bump
  probe run scenarios/new.toml --update          record a scenario
  probe run permission-denied --watch            watch a built-in one
  probe run --corpus --tracker tracker.toml      test your tracker live")]
pub struct Run {
    /// Scenario files, or the names of built-in scenarios
    #[arg(required_unless_present_any = ["corpus", "scenario"])]
    files: Vec<PathBuf>,
    /// Run the built-in scenarios against the built-in recordings and history
    #[arg(long, conflicts_with = "files")]
    corpus: bool,
    /// Only these of the files given, or else of the built-in scenarios
    #[arg(long, value_name = "NAME[,NAME…]", value_delimiter = ',')]
    scenario: Vec<String>,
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
    /// The mildest grade of drift that fails [default: the one in probe.toml, else value]
    #[arg(long, value_name = "GRADE")]
    fail_on: Option<Grade>,
    /// Run only this share of the scenarios and versions; `probe merge` joins the JSON reports
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// Mirror Claude's screen, one run at a time
    #[arg(long, conflicts_with = "jobs")]
    watch: bool,
    #[command(flatten)]
    traces: Traces,
    #[command(flatten)]
    judged: Judged,
    #[command(flatten)]
    reports: Reports,
}

impl Run {
    pub fn execute(self) -> Result<Status> {
        let host = Host::new()?;
        let (scenarios, built_in) = scenario::select(&self.files, &self.scenario)?;
        let store = match &self.recordings {
            Some(folder) => Store::open(folder)?,
            None if self.update => Store::open(options::RECORDINGS.as_ref())?,
            None if built_in.len() == scenarios.len() => Store::built_in(),
            None => Store::open(options::RECORDINGS.as_ref())?.or_built_in(|name| built_in.contains(name)),
        };
        let (wanted, why) = host.choose(&self.claude, &store);
        self.refuse_bad_input(&scenarios, &wanted, &store)?;
        let examiner = self.judged.examiner(&store, || host.workers(self.judged.sandbox))?;
        let workers = examiner.workers().cloned().map_or_else(|| host.workers(self.judged.sandbox), Ok)?;
        let builds = host.builds(&wanted, &why, &workers)?;
        let versions: Vec<_> = builds.iter().map(|build| build.facts.version.clone()).collect();
        let own = || Ok(scenarios.iter().filter(|scenario| built_in.contains(&scenario.name)).cloned().collect());
        let store = match self.recordings.is_none() && !self.update {
            true => options::or_history(store, own, &versions, |line, version| line.baseline(version))?,
            false => store,
        };
        let examiner = examiner.with_twins(&store, &versions);

        let (planned, skipped) = batch::plan(&scenarios, &builds, self.shard)?;
        let mirror = Mutex::new(Mirror::default());
        let watch = |output: &str| console::draw(&mirror.lock().expect("one run at a time").draw(output));
        let runner = Runner {
            workers: &workers,
            times: self.repeat.get().max(if self.update { 2 } else { 1 }),
            jobs: if self.watch {
                1
            } else {
                self.jobs.map_or_else(|| options::default_jobs(examiner.workers()), NonZero::get)
            },
            watch: self.watch.then_some(&watch),
            foreseen: &[],
        };
        let gate = host.config.gate(self.fail_on);
        let live = Live {
            host: &host,
            examiner: &examiner,
            runner: &runner,
            comparison: Comparison::new(&runner, &examiner, &store, &gate, self.update),
            traces: &self.traces,
            timelines: self.reports.html.is_some() || self.shard.is_some(),
            mirror: self.watch.then_some(&mirror),
        };
        let cases = live.run(planned, skipped)?;
        let files = scenarios.iter().filter(|scenario| !built_in.contains(&scenario.name));
        let files: Vec<_> = files.map(|scenario| scenario.source.path.as_path()).collect();
        let orphans = Origins::find(&store, &files).orphans(!built_in.is_empty());
        self.reports
            .publish(&Report { shard: self.shard, orphans, ..examiner.report(cases, Some(workers.strength))? }, false)
    }

    /// Everything that can be known to be wrong before anything starts.
    fn refuse_bad_input(&self, scenarios: &[Scenario], wanted: &[Wanted], store: &Store) -> Result<()> {
        let compared: BTreeSet<_> = scenarios.iter().filter(|_| !self.update).map(|scenario| &scenario.name).collect();
        for (version, name) in store.index().filter(|(_, name)| compared.contains(name)) {
            store.load(version, name)?;
        }
        let known = options::known_events(store);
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
