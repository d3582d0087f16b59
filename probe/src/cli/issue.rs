use super::{console, merge};
use crate::report::{Detail, markdown};
use crate::verdict::{Shard, Status};
use crate::{base::shell, input::bad};
use anyhow::{Context, Result};
use serde::Deserialize;
use std::{path::PathBuf, process::Command, time::Duration};

/// Keep one GitHub issue up to date with a report, through the `gh` command
///
/// A finding opens the issue or rewrites it, and a clean report closes it. A report that could not tell, or checked nothing, changes nothing.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  probe issue report.json --link \"$RUN_URL\"")]
pub struct Issue {
    /// A JSON report
    report: PathBuf,
    /// The label that marks the issue
    #[arg(long, default_value = "probe-drift")]
    label: String,
    /// A URL to put at the end, such as the run's
    #[arg(long, value_name = "URL")]
    link: Option<String>,
}

#[derive(Deserialize)]
struct Open {
    number: u64,
}

fn gh(arguments: &[&str], input: &str) -> Result<String> {
    Ok(shell::run_and_end(Command::new("gh").args(arguments), input, Duration::from_secs(120))?.succeeded("gh")?.stdout)
}

impl Issue {
    pub fn execute(self) -> Result<()> {
        let report = merge::read(&self.report)?;
        if let Some(Shard { index, of }) = report.part() {
            let path = self.report.display();
            return Err(bad(format!("{path} is only shard {index}/{of}; join the shards with `probe merge` first")));
        }
        let (label, title) = (self.label.as_str(), markdown::title(&report));
        let body = markdown::render(&report, Detail::default()) + self.link.as_deref().unwrap_or_default();
        let listed = gh(&["issue", "list", "--state", "open", "--label", label, "--json", "number"], "")?;
        let open: Vec<Open> = serde_json::from_str(&listed).context("cannot read gh's list of issues")?;
        let (done, _) = match (report.status(), open.first().map(|issue| issue.number.to_string())) {
            (Status::CouldNotTell, _) => ("Could not tell, so the issue stays as it is", String::new()),
            (Status::Failed, Some(number)) => {
                ("Updated the issue", gh(&["issue", "edit", &number, "--title", &title, "--body-file", "-"], &body)?)
            }
            (Status::Failed, None) => {
                // This fails for a label that is there, and any other trouble shows in the next call.
                let _ = gh(&["label", "create", label, "--description", "Kept up to date by probe"], "");
                (
                    "Opened an issue",
                    gh(&["issue", "create", "--label", label, "--title", &title, "--body-file", "-"], &body)?,
                )
            }
            (_, Some(number)) => ("Closed the issue", gh(&["issue", "close", &number, "--comment", &title], "")?),
            (_, None) => ("No finding and no open issue", String::new()),
        };
        console::print(&format!("{done}\n"))
    }
}
