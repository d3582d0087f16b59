//! What this machine gives a command: a sandbox and Claude Code builds. It says which, and why.

use super::config::{self, Config, SandboxChoice};
use super::console::{self, Progress};
use crate::install::{Installer, Lease, Wanted};
use crate::sandbox::{NoNamespaces, Strength};
use crate::{batch::Build, input::bad, store::Store, worker::Workers};
use anyhow::{Context, Result};
use semver::Version;

pub struct Host {
    pub config: Config,
    pub installer: Installer,
}

impl Host {
    pub fn new() -> Result<Self> {
        let config = Config::load()?;
        Ok(Host { installer: Installer::new(config.keep_builds)?, config })
    }

    pub fn workers(&self, choice: Option<SandboxChoice>) -> Result<Workers> {
        let strict = Workers::new(Strength::Strict)?;
        let workers = match choice.unwrap_or(self.config.sandbox) {
            SandboxChoice::Light => Workers::new(Strength::Light)?,
            SandboxChoice::Strict => strict
                .try_sandbox()
                .map(|()| strict)
                .context("the strict sandbox is not available here; see `probe doctor`")?,
            SandboxChoice::Auto => strict.try_sandbox().map(|()| strict).or_else(|why| {
                if !why.is::<NoNamespaces>() {
                    return Err(why.context("cannot set the strict sandbox up"));
                }
                console::note(&format!("The strict sandbox is not available here ({why:#}); see `probe doctor`"));
                Workers::new(Strength::Light)
            })?,
        };
        console::note(&format!("Sandbox: {}", workers.strength));
        Ok(workers)
    }

    /// What was asked for, or else the pinned version, the newest recorded one, or the latest.
    pub fn choose(&self, asked: &[Wanted], store: &Store) -> (Vec<Wanted>, String) {
        let newest = || store.newest().map(|version| (Wanted::Version(version), format!("the newest in {store}")));
        let pinned = self.config.claude.clone().map(|pinned| (pinned, format!("pinned in {}", config::FILE)));
        if !asked.is_empty() {
            return (asked.to_vec(), "asked for with --claude".to_owned());
        }
        let (wanted, why) = pinned
            .or_else(newest)
            .unwrap_or((Wanted::Tag("latest".to_owned()), "nothing is pinned or recorded".to_owned()));
        (vec![wanted], why)
    }

    pub fn install(&self, version: &Version) -> Result<Lease> {
        let mut progress = None;
        self.installer.install(version, || {
            let again = if self.installer.cache.has(version) { " again: the cached build is damaged" } else { "" };
            progress = Some(Progress::spinning(format!("Getting Claude Code {version} with npm{again}")));
        })
    }

    pub fn build(&self, wanted: &Wanted, workers: &Workers) -> Result<Build> {
        crate::batch::fit(1)?;
        if let Wanted::Path(path) = wanted {
            return Build::from_path(path, workers);
        }
        let version = self.installer.resolve(wanted)?;
        Build::from_cache(self.install(&version)?, &version, workers)
    }

    /// One for each version, however often it is named.
    pub fn builds(&self, wanted: &[Wanted], why: &str, workers: &Workers) -> Result<Vec<Build>> {
        // A mistyped version shows before the others are downloaded.
        for wanted in wanted {
            if let Wanted::Version(version) = wanted
                && !self.installer.cache.has(version)
            {
                self.installer.require_published(version)?;
            }
        }
        let mut builds: Vec<Build> = Vec::new();
        for wanted in wanted {
            let build = self.build(wanted, workers)?;
            let version = &build.facts.version;
            let origin =
                if *wanted == Wanted::Version(version.clone()) { String::new() } else { format!("{wanted}, ") };
            match builds.iter().find(|other| other.facts.version == *version) {
                Some(other) if other.path() == build.path() => continue,
                Some(_) => return Err(bad(format!("--claude names two different binaries of version {version}"))),
                None => console::note(&format!("Claude Code {version} ({origin}{why})")),
            }
            builds.push(build);
        }
        Ok(builds)
    }
}
