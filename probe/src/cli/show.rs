use super::options::{self, Recorded};
use super::{console, origins::Origins};
use crate::store::{Store, version_of};
use crate::{report::show, subject::Examiner, subject::Reference};
use anyhow::Result;
use semver::Version;
use std::path::{Path, PathBuf};

/// Print a recording as a timeline
#[derive(clap::Args)]
#[command(after_help = "Examples:
  probe show recordings/2.1.358/permission-denied.jsonl
  probe show permission-denied --claude 2.1.259")]
pub struct Show {
    /// A recording's file, or a scenario's name or file
    what: PathBuf,
    /// With a scenario: the releases to show [default: the newest recorded]
    #[arg(long, value_name = "V[,V…]", value_delimiter = ',')]
    claude: Vec<Version>,
    #[command(flatten)]
    recorded: Recorded,
}

impl Show {
    pub fn execute(self) -> Result<()> {
        let has = |ending: &str| self.what.extension().is_some_and(|extension| extension == ending);
        let (store, shown) = if has("jsonl") {
            let recording = Store::read_file(&self.what)?;
            let versioned = self.what.parent().filter(|folder| folder.ends_with(&recording.header.claude));
            // It is shown wherever it lies; its neighbours only add twins.
            let store = versioned.and_then(Path::parent).and_then(|folder| Store::open(folder).ok());
            (store.unwrap_or_else(Store::empty), vec![recording])
        } else {
            let (store, file) =
                (self.recorded.open(&self.claude)?, self.what.file_name().unwrap_or_default().to_string_lossy());
            let mut named = options::select(&store, &self.claude, &[file.trim_end_matches(".toml").to_owned()])?;
            let older = if self.claude.is_empty() { named.len() - 1 } else { 0 };
            (store, named.split_off(older))
        };
        let given = Some(self.what.as_path()).filter(|file| has("toml") && file.exists());
        let origins = Origins::find(&store, given.as_slice());
        let examiner =
            Examiner::new(Box::new(Reference)).with_lent_twins(&store, &shown.iter().map(version_of).collect());
        let timeline = |recording| {
            if let Some(file) = origins.outdated_by(recording)? {
                console::note(&format!(
                    "warning: this recording is stale: {} has changed since; run it with --update",
                    file.display()
                ));
            }
            let inferred = store.is_inferred(&version_of(recording), &recording.header.scenario);
            Ok(show::render(recording, inferred, &examiner.examine(recording)?))
        };
        console::print(&shown.iter().map(timeline).collect::<Result<Vec<_>>>()?.join("\n"))
    }
}
