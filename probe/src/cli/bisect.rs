use super::{config::SandboxChoice, console, host::Host};
use crate::base::{interrupt, parallel};
use crate::batch::{Run, Runs};
use crate::input::{Source, bad};
use crate::report::{bisect::Bisection, bisect::Found};
use crate::verdict::{drift, search};
use crate::{install::Wanted, scenario::Scenario, worker::Workers};
use anyhow::{Context, Result, anyhow};
use hookstate::recording::Recording;
use semver::Version;
use std::path::PathBuf;

/// Find the releases in which a scenario's recording changed
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  probe bisect scenarios/permission-denied.toml --from 2.1.259 --to 2.1.358 --only Interrupt"
)]
pub struct Bisect {
    /// The scenario
    file: PathBuf,
    /// The older end: a version or an npm tag
    #[arg(long, value_name = "V")]
    from: Wanted,
    /// The newer end
    #[arg(long, value_name = "V")]
    to: Wanted,
    /// Look only at this event or field: Interrupt, background_tasks, Stop.background_tasks
    #[arg(long, value_name = "NAME")]
    only: Option<String>,
    /// Which sandbox to use [default: auto, or the one in probe.toml]
    #[arg(long)]
    sandbox: Option<SandboxChoice>,
}

impl Bisect {
    pub fn execute(self) -> Result<()> {
        let host = Host::new()?;
        let scenario = Scenario::parse(Source::read(&self.file)?)?;
        crate::claude::events::check_heard(&scenario)?;
        let (from, to) = (host.installer.resolve(&self.from)?, host.installer.resolve(&self.to)?);
        if from >= to {
            return Err(bad(format!("--from {from} must be older than --to {to}")));
        }
        [&from, &to].into_iter().try_for_each(|end| host.installer.require_published(end))?;
        let releases: Vec<_> =
            host.installer.published()?.iter().filter(|release| (&from..=&to).contains(release)).collect();
        let workers = host.workers(self.sandbox)?;

        let mut driven = 0;
        let mut observe = |index: usize| {
            console::note(&format!("Running {} on {}", scenario.name, releases[index]));
            observe(&host, &workers, &scenario, releases[index]).inspect(|_| driven += 1)
        };
        let mut end = |index| {
            observe(index)
                .map(|seen| (index, seen))
                .with_context(|| format!("cannot bisect: the end {} cannot be driven", releases[index]))
        };
        let (low, high) = (end(0)?, end(releases.len() - 1)?);
        let changes = |old: &Recording, new: &Recording| {
            let mut changes = drift::changes(old, new);
            changes.retain(|change| self.only.as_ref().is_none_or(|only| change.concerns(only)));
            changes
        };
        let mut skipped = Vec::new();
        let mut observe_or_skip = |index| match observe(index) {
            Ok(seen) => Ok(Some(seen)),
            Err(error) => interrupt::check()
                .map(|()| skipped.push((releases[index].clone(), format!("{error:#}"))))
                .map(|()| None),
        };
        let boundaries = search::boundaries(low, high, &mut observe_or_skip, &|old, new| changes(old, new).is_empty())?;
        let found = boundaries.iter().map(|search::Boundary { before: (_, before), after: (_, after) }| Found {
            before,
            after,
            changes: changes(before, after),
        });
        let (only, sandbox) = (self.only.as_deref(), workers.strength);
        console::print(
            &Bisection {
                scenario: &scenario,
                from: &from,
                to: &to,
                only,
                found: found.collect(),
                driven,
                skipped: &skipped,
                sandbox,
            }
            .render(),
        )
    }
}

/// What two runs agree on. A failed `expect` is part of what a release does, so it does not matter here.
fn observe(host: &Host, workers: &Workers, scenario: &Scenario, version: &Version) -> Result<Recording> {
    scenario.for_version(version)?.context("the scenario skips this version")?;
    let build = host.build(&Wanted::Version(version.clone()), workers)?;
    let mut runs = Runs::default();
    parallel::map(2, 0..2, |_| Run::perform(workers, scenario, &build, None))?
        .into_iter()
        .for_each(|run| runs.add(run));
    let why = || {
        runs.shown()
            .failures()
            .last()
            .map_or("two runs of it disagree".to_owned(), |failure| failure.fault.message.clone())
    };
    runs.agreed().cloned().ok_or_else(|| anyhow!(why()))
}
