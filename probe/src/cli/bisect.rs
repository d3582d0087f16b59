use super::{config::SandboxChoice, console, host::Host};
use crate::batch::{Planned, Runner};
use crate::input::{self, Source, bad};
use crate::report::{bisect::Bisection, bisect::Found};
use crate::verdict::behaviour::{self, Behaviour};
use crate::verdict::{drift, search};
use crate::{base::interrupt, install::Wanted, scenario::Scenario, worker::Workers};
use anyhow::{Context, Result};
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
        let (gate, only) = (host.config.gate(None), self.only.as_deref());
        only.into_iter().try_for_each(|only| refuse_unknown(only, [&low.1, &high.1]))?;
        let changes = |old: &Behaviour, new: &Behaviour| old.changes_to(new, &gate, only);
        let mut skipped = Vec::new();
        let mut observe_or_skip = |index| match observe(index) {
            Ok(seen) => Ok(Some(seen)),
            Err(error) => interrupt::check()
                .map(|()| skipped.push((releases[index].clone(), format!("{error:#}"))))
                .map(|()| None),
        };
        let boundaries = search::boundaries(low, high, &mut observe_or_skip, &|old, new| changes(old, new).is_empty())?;
        let found = boundaries.iter().map(|search::Boundary { before: (old, before), after: (new, after) }| Found {
            old: releases[*old],
            new: releases[*new],
            changes: changes(before, after),
            diff: before.recording().zip(after.recording()).map(|(old, new)| drift::diff(old, new)).unwrap_or_default(),
        });
        let sandbox = workers.strength;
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

/// A name that nothing has would give "no change" between any two releases.
fn refuse_unknown(only: &str, ends: [&Behaviour; 2]) -> Result<()> {
    let seen = ends.into_iter().filter_map(Behaviour::recording).cloned().chain(hookstate::corpus::recordings());
    let names: std::collections::BTreeSet<_> = seen.flat_map(|recording| behaviour::names_in(&recording)).collect();
    if names.contains(only) {
        return Ok(());
    }
    let hint = input::suggestion(only, names.iter().map(String::as_str));
    Err(bad(format!("--only: neither end, and no built-in recording, has an event or a field `{only}`{hint}")))
}

fn observe(host: &Host, workers: &Workers, scenario: &Scenario, version: &Version) -> Result<Behaviour> {
    scenario.for_version(version)?.context("the scenario skips this version")?;
    let build = host.build(&Wanted::Version(version.clone()), workers)?;
    let runner = Runner { times: 2, ..Runner::new(workers, 2) };
    runner.run(&[Planned { scenario, build: &build }], |_, runs| Ok(runs))?.remove(0).behaviour()
}
