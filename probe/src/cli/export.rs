use super::console::{self, Progress};
use super::options::{self, Recorded};
use super::{config::SandboxChoice, host::Host};
use crate::base::{files, text};
use crate::batch::{self, Runner};
use crate::verdict::Status;
use crate::{install::Wanted, report::fixtures, scenario, store::Store, trace::Trace};
use anyhow::Result;
use hookstate::recording::Recording;
use semver::Version;
use std::{num::NonZero, path::PathBuf};

/// Write fixtures for your own tests: the envelopes, and the true state at each checkpoint
#[derive(clap::Args)]
#[command(after_help = "Examples:
  probe export tests/fixtures
  probe export tests/fixtures --screens --claude 2.1.358")]
pub struct Export {
    /// Where to write <version>/<scenario>.json
    #[arg(default_value = "fixtures")]
    folder: PathBuf,
    /// Only these releases [default: all that have recordings of their own; with --screens, as for `run`]
    #[arg(long, value_name = "V[,V…]", value_delimiter = ',')]
    claude: Vec<Version>,
    /// Add each checkpoint's screen and title. This runs the scenarios given, or else those built in
    #[arg(long, value_name = "FILE", num_args = 0.., conflicts_with = "recordings")]
    screens: Option<Vec<PathBuf>>,
    /// With --screens: which sandbox to use
    #[arg(long, requires = "screens")]
    sandbox: Option<SandboxChoice>,
    /// With --screens: how many to run at once [default: five a core]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZero<usize>>,
    #[command(flatten)]
    recorded: Recorded,
}

impl Export {
    pub fn execute(self) -> Result<Status> {
        let written = match &self.screens {
            Some(files) => self.live(files)?,
            None => {
                let store = self.recorded.open(&self.claude)?;
                let write = |(version, name): &(_, String)| {
                    self.write(&store.load(version, name)?, store.is_inferred(version, name), None).map(|()| true)
                };
                options::choose(&store, &self.claude, &[])?.into_iter().map(write).collect::<Result<_>>()?
            }
        };
        let count = written.iter().filter(|written| **written).count();
        console::print(&format!("Wrote {} to {}\n", text::count(count, "fixture"), self.folder.display()))?;
        Ok(if count > 0 && count == written.len() { Status::Passed } else { Status::CouldNotTell })
    }

    fn write(&self, recording: &Recording, inferred: bool, run: Option<&Trace>) -> Result<()> {
        let path = self.folder.join(&recording.header.claude).join(format!("{}.json", recording.header.scenario));
        files::write(&path, fixtures::render(recording, inferred, run))
    }

    /// Recordings hold no screens, so these take a run.
    fn live(&self, files: &[PathBuf]) -> Result<Vec<bool>> {
        let host = Host::new()?;
        let scenarios = if files.is_empty() { scenario::built_in()? } else { scenario::load_all(files)? };
        let (wanted, why) =
            host.choose(&self.claude.iter().cloned().map(Wanted::Version).collect::<Vec<_>>(), &Store::built_in());
        let workers = host.workers(self.sandbox)?;
        let builds = host.builds(&wanted, &why, &workers)?;
        let (planned, _) = batch::plan(&scenarios, &builds, None)?;
        let progress = Progress::counting(planned.len());
        let jobs = self.jobs.map_or_else(|| options::default_jobs(None), NonZero::get);
        let runner = Runner::new(&workers, jobs);
        runner.run(&planned, |plan, runs| {
            let name = format!("{} on {}", plan.scenario.name, plan.build.facts.version);
            let Some(recording) = runs.agreed().filter(|_| runs.findings().is_empty()) else {
                console::note(&format!("{name} failed and is left out; `probe run` shows why"));
                return Ok(false);
            };
            progress.step(name);
            self.write(recording, false, Some(runs.shown())).map(|()| true)
        })
    }
}
