use super::console;
use crate::{scenario::ScenarioFile, tracker::TrackerFile};
use anyhow::Result;

/// Print the JSON Schema of a scenario or tracker file, for editors
#[derive(clap::Args)]
#[command(after_help = "Example:\n  probe schema scenario > schema/scenario.json")]
pub struct Schema {
    kind: Kind,
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Kind {
    Scenario,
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
        console::print(&self.kind.schema())
    }
}
