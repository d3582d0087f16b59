use super::{console, options::Recorded};
use crate::{input, report::terminal, store::Store};
use anyhow::Result;
use semver::Version;
use std::path::PathBuf;

/// Print a recording as a timeline
#[derive(clap::Args)]
#[command(after_help = "Examples:
  probe show recordings/2.1.358/permission-denied.jsonl
  probe show permission-denied --claude 2.1.259")]
pub struct Show {
    /// A recording's file, or a scenario's name or file
    what: PathBuf,
    /// With a scenario: the versions to show [default: the newest recorded]
    #[arg(long, value_name = "V[,V…]", value_delimiter = ',')]
    claude: Vec<Version>,
    #[command(flatten)]
    recorded: Recorded,
}

impl Show {
    pub fn execute(self) -> Result<()> {
        if self.what.extension().is_some_and(|extension| extension == "jsonl") {
            return console::print(&terminal::timeline(&Store::read_file(&self.what)?));
        }
        let file = self.what.file_name().unwrap_or_default().to_string_lossy();
        let (name, all) = (file.trim_end_matches(".toml"), self.recorded.load(&self.claude)?);
        let named: Vec<_> = all.iter().filter(|recording| recording.header.scenario == name).collect();
        if named.is_empty() {
            let hint = input::suggestion(name, all.iter().map(|recording| recording.header.scenario.as_str()));
            return Err(input::bad(format!("there is no recording of `{name}`{hint}")));
        }
        let shown = if self.claude.is_empty() { &named[named.len() - 1..] } else { &named };
        console::print(&shown.iter().map(|recording| terminal::timeline(recording)).collect::<Vec<_>>().join("\n"))
    }
}
