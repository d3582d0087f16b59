use super::console;
use super::options::{self, Recorded};
use crate::{report::payloads, scenario::ScenarioFile, tracker::TrackerFile};
use anyhow::{Context, Result};
use semver::Version;

/// Print the JSON Schema of a release's hook payloads, or of a scenario or tracker file
#[derive(clap::Args)]
#[command(after_help = "Examples:
  probe schema hooks --claude 2.1.259 > hooks.schema.json
  probe schema scenario > schema/scenario.json")]
pub struct Schema {
    #[command(subcommand)]
    of: Subject,
}

#[derive(clap::Subcommand)]
enum Subject {
    /// What hooks were observed to get, for validators and generators of types
    Hooks {
        /// The release [default: the newest that has recordings of its own]
        #[arg(long, value_name = "V")]
        claude: Option<Version>,
        #[command(flatten)]
        recorded: Recorded,
    },
    #[command(flatten)]
    File(Kind),
}

#[derive(Clone, Copy, clap::Subcommand)]
pub enum Kind {
    /// A scenario file, for editors
    Scenario,
    /// A tracker file, for editors
    Tracker,
}

impl Kind {
    pub fn schema(self) -> String {
        // The draft that TOML editors read.
        let generator = schemars::generate::SchemaSettings::draft07().into_generator();
        let mut schema = match self {
            Kind::Scenario => generator.into_root_schema_for::<ScenarioFile>(),
            Kind::Tracker => generator.into_root_schema_for::<TrackerFile>(),
        };
        if let Kind::Scenario = self {
            schema.insert("required".to_owned(), ["steps"].into());
        }
        format!("{:#}\n", schema.as_value())
    }
}

impl Schema {
    pub fn execute(self) -> Result<()> {
        let (claude, recorded) = match self.of {
            Subject::File(kind) => return console::print(&kind.schema()),
            Subject::Hooks { claude, recorded } => (claude, recorded),
        };
        let store = recorded.open(claude.as_slice())?;
        let version = claude.or(store.newest()).context("there is no recording")?;
        let recordings = options::select(&store, std::slice::from_ref(&version), &[])?;
        let inferred = recordings.iter().filter(|it| store.is_inferred(&version, &it.header.scenario)).count();
        console::print(&format!("{:#}\n", payloads::schema(&version, &recordings, inferred)))
    }
}
