use super::{console, options::Recorded};
use crate::{report::catalogue, scenario};
use anyhow::Result;
use std::path::PathBuf;

/// Print a Markdown page of what each scenario recorded on each version
#[derive(clap::Args)]
#[command(after_help = "Example:\n  probe catalogue > docs/catalogue.md")]
pub struct Catalogue {
    /// Scenario files [default: those built in]
    files: Vec<PathBuf>,
    #[command(flatten)]
    recorded: Recorded,
}

impl Catalogue {
    pub fn execute(self) -> Result<()> {
        let scenarios = if self.files.is_empty() { scenario::built_in()? } else { scenario::load_all(&self.files)? };
        console::print(&catalogue::render(&scenarios, &self.recorded.load(&[])?))
    }
}
