//! Flags that several commands share.

use super::{config::SandboxChoice, console, host::Host, releases::Releases};
use crate::base::{files, parallel, text};
use crate::claude::{dispatch, events};
use crate::history::{History, Line};
use crate::report::{Detail, junit, markdown, terminal, viewer};
use crate::scenario::{self, Scenario};
use crate::store::{Past, Store};
use crate::subject::{Examiner, Filter, Reference, Tracked};
use crate::verdict::{Report, Status};
use crate::{input::bad, sandbox::Strength, tracker::Adapter, worker::Workers};
use anyhow::Result;
use clap::Args;
use hookstate::recording::Recording;
use semver::Version;
use std::{collections::BTreeSet, path::PathBuf};

pub const RECORDINGS: &str = "recordings";

#[derive(Args)]
pub struct Recorded {
    /// Use only the recordings in this folder [default: ./recordings, those built in, and the history]
    #[arg(long, value_name = "DIR")]
    recordings: Option<PathBuf>,
}

impl Recorded {
    /// It has recordings of each of `versions`. A project's own recording replaces a built-in one.
    pub fn open(&self, versions: &[Version]) -> Result<Store> {
        let store = self.with_history(versions)?;
        if store.versions().is_superset(&versions.iter().collect()) {
            return Ok(store);
        }
        // Its error names the nearest releases in the history too.
        Ok(self.open_ranges(&[Releases::Listed(versions.to_vec())])?.0)
    }

    /// Also the releases that are asked for, or none for all that it has. A range may hold some that it lacks.
    pub fn open_ranges(&self, asked: &[Releases]) -> Result<(Store, Vec<Version>)> {
        if asked.is_empty() {
            return Ok((self.with_history(&[])?, Vec::new()));
        }
        let (past, own) = (History::built_in()?.versions(), self.with_history(&[])?);
        let known = own.versions().into_iter().chain(past.iter().filter(|_| self.recordings.is_none()));
        let versions: Vec<_> = Releases::among(asked, known)?.into_iter().collect();
        let store = self.with_history(&versions)?;
        Releases::among(asked, store.versions())?;
        Ok((store, versions))
    }

    fn with_history(&self, versions: &[Version]) -> Result<Store> {
        let store = match &self.recordings {
            Some(folder) => Store::open(folder)?,
            None => {
                let store = Store::open(RECORDINGS.as_ref())?.or_built_in(|_| true);
                or_history(store, scenario::built_in, versions, |line, version| line.past(version))?
            }
        };
        if store.newest().is_none() {
            return Err(bad(format!("there is no recording in {store}")));
        }
        Ok(store)
    }

    pub fn load(&self, versions: &[Version]) -> Result<Vec<Recording>> {
        select(&self.open(versions)?, versions, &[])
    }
}

/// Reading the history takes a moment, and the reference versions need none of it.
pub fn or_history(
    store: Store,
    scenarios: impl FnOnce() -> Result<Vec<Scenario>>,
    versions: &[Version],
    find: impl Fn(&Line, &Version) -> Option<Past>,
) -> Result<Store> {
    let built_in = Store::built_in();
    let references = built_in.versions();
    if versions.iter().all(|version| references.contains(version)) {
        return Ok(store);
    }
    Ok(store.or_past(History::built_in()?.cells(scenarios()?, versions, find)?))
}

/// By version and scenario. An empty list stands for all.
pub fn select(store: &Store, versions: &[Version], scenarios: &[String]) -> Result<Vec<Recording>> {
    choose(store, versions, scenarios)?.into_iter().map(|(version, name)| store.load(version, name)).collect()
}

/// The same, with nothing loaded.
pub fn choose<'a>(store: &'a Store, versions: &[Version], scenarios: &[String]) -> Result<Vec<&'a (Version, String)>> {
    let of_versions = || store.index().filter(|(version, _)| versions.is_empty() || versions.contains(version));
    let names = || of_versions().map(|(_, name)| name.as_str());
    if let Some(unknown) = scenarios.iter().find(|wanted| names().all(|name| name != *wanted)) {
        let hint = match versions {
            [version] if scenario::is_built_in(unknown) => format!(" on {version}; see `probe history {unknown}`"),
            _ => crate::input::suggestion(unknown, names()),
        };
        return Err(bad(format!("there is no recording of `{unknown}`{hint}")));
    }
    Ok(of_versions().filter(|(_, name)| scenarios.is_empty() || scenarios.contains(name)).collect())
}

/// An event that is newer than this probe is known once any scenario has been recorded with it.
pub fn known_events(store: &Store) -> BTreeSet<String> {
    let recorded = store.newest().and_then(|version| store.events(&version));
    events::KNOWN.split_whitespace().map(str::to_owned).chain(recorded.into_iter().flatten()).collect()
}

#[derive(Args)]
pub struct Judged {
    /// Judge this command in place of the reference reducer. It reads one envelope a line and prints one state a line
    #[arg(long, value_name = "COMMAND", conflicts_with = "tracker")]
    reducer: Option<String>,
    /// Judge the tracker that this TOML file describes
    #[arg(long, value_name = "FILE")]
    pub tracker: Option<PathBuf>,
    /// Which sandbox to use [default: auto, or the one in probe.toml]
    #[arg(long)]
    pub sandbox: Option<SandboxChoice>,
}

impl Judged {
    /// A tracker gets its workers only once its file is known to be good.
    pub fn examiner(&self, store: &Store, workers: impl FnOnce() -> Result<Workers>) -> Result<Examiner> {
        Ok(Examiner::new(match (&self.reducer, &self.tracker) {
            (Some(command), _) => Box::new(Filter::new(command.clone())?),
            (_, Some(file)) => {
                let dispatch = || Ok(vec![scenario::built_in_named(dispatch::SCENARIO)?]);
                let releases = History::built_in()?.versions();
                let learnt = or_history(store.clone(), dispatch, &releases, |line, version| line.past(version))?;
                let adapter = Adapter::load(file, &known_events(store), &learnt)?;
                let followed = adapter.followed.iter().map(|path| path.display().to_string());
                if followed.len() > 0 {
                    console::note(&format!("Visible for its programs: {}", text::some_of(followed, usize::MAX)));
                }
                Box::new(Tracked::new(adapter, workers()?)?)
            }
            (None, None) => Box::new(Reference),
        }))
    }

    pub fn offline_examiner(&self, store: &Store) -> Result<Examiner> {
        self.examiner(store, || Host::new()?.workers(self.sandbox))
    }
}

/// A run waits for longer than it computes, and a Claude takes 300 MB.
pub fn default_jobs(with_tracker: Option<&Workers>) -> usize {
    // Without namespaces, two copies of a tracker would share /tmp and its ports.
    if with_tracker.is_some_and(|workers| workers.strength == Strength::Light) {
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
            path.iter().try_for_each(|path| files::write(path, render()?))
        };
        write(&self.json, &|| Ok(serde_json::to_string(report)? + "\n"))?;
        write(&self.junit, &|| junit::render(report))?;
        write(&self.markdown, &|| Ok(markdown::render(report, detail)))?;
        write(&self.html, &|| viewer::render(report))?;
        Ok(report.status())
    }
}
