use super::console::{self, Progress};
use super::options::{self, Recorded};
use super::{config::SandboxChoice, host::Host};
use crate::base::{atomic, parallel, text};
use crate::batch::{Run, Runs};
use crate::verdict::{Judge, Status, Subject};
use crate::{install::Wanted, report::fixtures, scenario, store::Store, trace::Snapshot};
use anyhow::Result;
use hookstate::recording::Recording;
use semver::Version;
use std::path::PathBuf;

/// Write fixtures for your own tests: the envelopes, and the true state at each checkpoint
#[derive(clap::Args)]
#[command(after_help = "Examples:
  probe export tests/fixtures
  probe export tests/fixtures --screens --claude 2.1.358")]
pub struct Export {
    /// Where to write <version>/<scenario>.json
    #[arg(default_value = "fixtures")]
    folder: PathBuf,
    /// Only these versions [default: all that are recorded; with --screens, as for `run`]
    #[arg(long, value_name = "V[,V…]", value_delimiter = ',')]
    claude: Vec<Version>,
    /// Add each checkpoint's screen and title. This runs the scenarios given, or else those built in
    #[arg(long, value_name = "FILE", num_args = 0.., conflicts_with = "recordings")]
    screens: Option<Vec<PathBuf>>,
    /// With --screens: which sandbox to use
    #[arg(long, requires = "screens")]
    sandbox: Option<SandboxChoice>,
    #[command(flatten)]
    recorded: Recorded,
}

impl Export {
    pub fn execute(self) -> Result<Status> {
        let written = match &self.screens {
            Some(files) => self.live(files)?,
            None => self
                .recorded
                .load(&self.claude)?
                .iter()
                .map(|recording| self.write(recording, &[]).map(|()| true))
                .collect::<Result<_>>()?,
        };
        let count = written.iter().filter(|written| **written).count();
        console::print(&format!("Wrote {} to {}\n", text::count(count, "fixture"), self.folder.display()))?;
        Ok(if count == written.len() { Status::Passed } else { Status::CouldNotTell })
    }

    fn write(&self, recording: &Recording, snapshots: &[&Snapshot]) -> Result<()> {
        let path = self.folder.join(&recording.header.claude).join(format!("{}.json", recording.header.scenario));
        atomic::write(&path, fixtures::render(recording, snapshots))
    }

    /// Recordings hold no screens, so these take a run.
    fn live(&self, files: &[PathBuf]) -> Result<Vec<bool>> {
        let host = Host::new()?;
        let scenarios = if files.is_empty() { scenario::built_in()? } else { scenario::load_all(files)? };
        let (wanted, why) =
            host.choose(&self.claude.iter().cloned().map(Wanted::Version).collect::<Vec<_>>(), &Store::BuiltIn);
        let workers = host.workers(self.sandbox)?;
        let builds = host.builds(&wanted, &why, &workers)?;
        let all = builds.iter().flat_map(|build| scenarios.iter().map(move |scenario| (scenario, build)));
        let planned: Vec<_> = all
            .filter(|(scenario, build)| scenario::Versions::admit(&scenario.versions, &build.facts.version))
            .collect();
        let progress = Progress::counting(planned.len());
        parallel::map(options::default_jobs(&Judge::new(Subject::Reference)), planned, |(scenario, build)| {
            let (mut runs, name) = (Runs::default(), format!("{} on {}", scenario.name, build.facts.version));
            runs.add(Run::perform(&workers, scenario, build, None)?);
            let Some(recording) = runs.agreed().filter(|_| runs.findings().is_empty()) else {
                console::note(&format!("{name} failed and is left out; `probe run` shows why"));
                return Ok(false);
            };
            progress.step(name);
            self.write(recording, &runs.shown().snapshots().collect::<Vec<_>>()).map(|()| true)
        })
    }
}
