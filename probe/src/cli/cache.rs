use super::{console, host::Host};
use anyhow::Result;

/// List or prune the cached builds
#[derive(clap::Args)]
#[command(
    after_help = "PROBE_CACHE overrides the cache's folder.\n\nExamples:\n  probe cache\n  probe cache prune --keep 4"
)]
pub struct Cache {
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// List the builds, most recently used first (the default)
    List,
    /// Remove builds, but none that is in use
    Prune {
        /// How many of the most recently used to keep
        #[arg(long, value_name = "N", default_value = "0")]
        keep: usize,
    },
}

impl Cache {
    pub fn execute(self) -> Result<()> {
        let cache = Host::new()?.installer.cache;
        let (entries, fate) = match self.action {
            None | Some(Action::List) => (cache.list(), "in"),
            Some(Action::Prune { keep }) => (cache.prune(keep)?, "removed from"),
        };
        let megabytes = |bytes: u64| bytes / 1_000_000;
        for entry in &entries {
            let used = humantime::format_rfc3339_seconds(entry.used);
            console::print(&format!("{:<10} {:>4} MB  last used {used}\n", entry.version, megabytes(entry.bytes)))?;
        }
        let (builds, size) = (
            crate::base::text::count(entries.len(), "build"),
            megabytes(entries.iter().map(|entry| entry.bytes).sum()),
        );
        console::print(&format!("{builds}, {size} MB, {fate} {}\n", cache.root.display()))
    }
}
