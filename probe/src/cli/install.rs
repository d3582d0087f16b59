use super::{console, host::Host};
use crate::install::Wanted;
use anyhow::Result;

/// Get Claude Code builds with npm, and print each binary's path
#[derive(clap::Args)]
#[command(after_help = "Example:\n  probe install 2.1.259 latest")]
pub struct Install {
    /// Versions or npm tags
    #[arg(required = true, value_name = "V", value_delimiter = ',')]
    versions: Vec<Wanted>,
}

impl Install {
    pub fn execute(self) -> Result<()> {
        let host = Host::new()?;
        // Held to the end, so that a later install cannot prune an earlier one.
        let mut leases = Vec::new();
        for wanted in &self.versions {
            let lease = host.install(&host.installer.resolve(wanted)?)?;
            console::print(&format!("{}\n", lease.path.display()))?;
            leases.push(lease);
        }
        Ok(())
    }
}
