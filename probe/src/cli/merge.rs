use super::options::Reports;
use crate::base::limits;
use crate::input::{self, bad};
use crate::verdict::{Report, Status};
use anyhow::Result;
use std::path::{Path, PathBuf};

/// Join the JSON reports of shards into one report, with the exit code of a single run
#[derive(clap::Args)]
#[command(after_help = "Example:\n  probe merge shard-*.json --html report.html --markdown summary.md")]
pub struct Merge {
    /// JSON reports
    #[arg(required = true)]
    files: Vec<PathBuf>,
    #[command(flatten)]
    reports: Reports,
}

pub fn read(path: &Path) -> Result<Report> {
    #[derive(serde::Deserialize)]
    struct Head {
        format: u32,
    }
    let text = input::read_text(path, limits::REPORT)?;
    let refuse = |error| bad(format!("{} is not a JSON report of probe's: {error}", path.display()));
    match serde_json::from_str(&text).map_err(refuse)? {
        Head { format: Report::FORMAT } => serde_json::from_str(&text).map(Report::counted).map_err(refuse),
        Head { format } => {
            Err(bad(format!("{} has format {format}, and this probe reads {}", path.display(), Report::FORMAT)))
        }
    }
}

impl Merge {
    pub fn execute(self) -> Result<Status> {
        let reports = input::expand(&self.files)?.iter().map(|path| read(path)).collect::<Result<_>>()?;
        self.reports.publish(&Report::merge(reports)?, false)
    }
}
