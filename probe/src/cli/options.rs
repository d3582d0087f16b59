//! Flags that several commands share.

use super::{config::SandboxChoice, console, host::Host};
use crate::base::{atomic, parallel};
use crate::report::{junit, markdown, terminal, terminal::Detail, viewer};
use crate::verdict::{Judge, Report, Status, Subject};
use crate::{input::bad, sandbox::Strength, store::Store, tracker::Adapter, worker::Workers};
use anyhow::Result;
use clap::Args;
use hookstate::recording::Recording;
use semver::Version;
use std::{collections::BTreeMap, path::PathBuf};

pub const RECORDINGS: &str = "recordings";

#[derive(Args)]
pub struct Recorded {
    /// Use only the recordings in this folder [default: ./recordings and those built in]
    #[arg(long, value_name = "DIR")]
    recordings: Option<PathBuf>,
}

impl Recorded {
    /// By version and scenario; all of them when `versions` is empty. A project's own recording replaces a built-in one.
    pub fn load(&self, versions: &[Version]) -> Result<Vec<Recording>> {
        let stores = match &self.recordings {
            Some(folder) => vec![Store::Folder(folder.clone())],
            None => vec![Store::BuiltIn, Store::Folder(RECORDINGS.into())],
        };
        let all: BTreeMap<_, _> =
            stores.iter().flat_map(|store| store.index().into_iter().map(move |key| (key, store))).collect();
        let recorded: std::collections::BTreeSet<_> = all.keys().map(|(version, _)| version).collect();
        if recorded.is_empty() {
            return Err(bad(format!("there is no recording in {}", stores[0])));
        }
        if let Some(missing) = versions.iter().find(|version| !recorded.contains(version)) {
            let have = crate::base::text::some_of(recorded.iter().map(ToString::to_string), 12);
            return Err(bad(format!(
                "there is no recording of {missing}, only of {have}; make them with `probe run --claude {missing} --update`"
            )));
        }
        let wanted = all.iter().filter(|((version, _), _)| versions.is_empty() || versions.contains(version));
        wanted.map(|((version, scenario), store)| store.load(version, scenario)).collect()
    }
}

#[derive(Args)]
pub struct Judged {
    /// Judge this command in place of the reference reducer. It reads one envelope a line and prints one state a line
    #[arg(long, value_name = "COMMAND", conflicts_with = "tracker")]
    reducer: Option<String>,
    /// Judge the tracker that this TOML file describes
    #[arg(long, value_name = "FILE")]
    tracker: Option<PathBuf>,
    /// Which sandbox to use [default: auto, or the one in probe.toml]
    #[arg(long)]
    pub sandbox: Option<SandboxChoice>,
}

impl Judged {
    /// A tracker gets its workers only once its file is known to be good.
    pub fn judge(&self, workers: impl FnOnce() -> Result<Workers>) -> Result<Judge> {
        Ok(Judge::new(match (&self.reducer, &self.tracker) {
            (Some(command), _) => Subject::Filter(command.clone()),
            (_, Some(file)) => {
                let adapter = Adapter::load(file)?;
                let mut workers = workers()?;
                workers.tracker = Some(adapter.tracker.clone());
                Subject::Tracker(Box::new(adapter), Box::new(workers))
            }
            (None, None) => Subject::Reference,
        }))
    }

    pub fn offline_judge(&self) -> Result<Judge> {
        self.judge(|| Host::new()?.workers(self.sandbox))
    }
}

/// A run waits for longer than it computes, and a Claude takes 300 MB.
pub fn default_jobs(judge: &Judge) -> usize {
    // Without namespaces, two copies of a tracker would share /tmp and its ports.
    if judge.subject.workers().is_some_and(|workers| workers.strength == Strength::Light) {
        1
    } else {
        (parallel::cores() * 5).min(32)
    }
}

#[derive(Args)]
#[command(next_help_heading = "Reports")]
pub struct Reports {
    /// Write the results as JSON
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// Write them as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Write a Markdown summary
    #[arg(long, value_name = "FILE")]
    markdown: Option<PathBuf>,
    /// Write the trace viewer, as one HTML file
    #[arg(long, value_name = "FILE")]
    pub html: Option<PathBuf>,
    /// List every change, scenario and diff
    #[arg(long, short)]
    verbose: bool,
}

impl Reports {
    pub fn publish(&self, report: &Report, blind_spots: bool) -> Result<Status> {
        let detail = Detail { verbose: self.verbose, blind_spots };
        console::print(&terminal::render(report, detail))?;
        let write = |path: &Option<PathBuf>, render: &dyn Fn() -> Result<String>| {
            path.iter().try_for_each(|path| atomic::write(path, render()?))
        };
        write(&self.json, &|| Ok(serde_json::to_string(report)? + "\n"))?;
        write(&self.junit, &|| junit::render(report))?;
        write(&self.markdown, &|| Ok(markdown::render(report, detail)))?;
        write(&self.html, &|| viewer::render(report))?;
        Ok(report.status())
    }
}
