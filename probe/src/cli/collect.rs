use super::{config::SandboxChoice, console, host::Host, options, releases::Releases};
use crate::batch::{Collected, Collector, Runner};
use crate::history::{History, Index, Pass, Release};
use crate::verdict::{Shard, Status};
use crate::{base::text, input::bad, report::history, scenario};
use anyhow::Result;
use clap::ValueEnum;
use semver::Version;
use std::{collections::BTreeSet, num::NonZero, path::PathBuf, sync::Mutex};

/// Measure what the history lacks. It saves each cell at once, and goes on where it stopped
#[derive(clap::Args)]
#[command(after_help = "Examples:
  probe collect probe/history                    everything; it takes hours
  probe collect probe/history --until core --claude '>=2.1.350'
  probe collect probe/history --audit 20")]
pub struct Collect {
    /// The history's folder; probe/history in probe's repository
    folder: PathBuf,
    /// Only these releases: versions, or a range
    #[arg(long, value_name = "V[,V…]|RANGE")]
    claude: Vec<Releases>,
    /// Only these of the built-in scenarios
    #[arg(long, value_name = "NAME[,NAME…]", value_delimiter = ',')]
    scenario: Vec<String>,
    /// The last pass to make
    #[arg(long, value_name = "PASS", default_value = "narrowing")]
    until: Pass,
    /// Try again what could not be driven
    #[arg(long)]
    again: bool,
    /// In place of collecting, measure this many inferred cells, drawn at random
    #[arg(long, value_name = "N", conflicts_with_all = ["until", "again"])]
    audit: Option<usize>,
    /// Run nothing, and only bring the index up to date with the scenarios' files
    #[arg(long, conflicts_with_all = ["until", "again", "audit", "claude", "scenario", "shard"])]
    offline: bool,
    /// Take only this share of the scenarios. Shards write different files
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// How many to run at once [default: five a core]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZero<usize>>,
    /// Which sandbox to use [default: auto, or the one in probe.toml]
    #[arg(long)]
    sandbox: Option<SandboxChoice>,
}

impl Collect {
    pub fn execute(self) -> Result<Status> {
        let history = History::open(Some(self.folder.clone()))?;
        if self.offline && history.releases.is_empty() {
            return Err(bad(format!("{} holds no history", self.folder.display())));
        }
        let rows = history.rows(scenario::built_in()?)?;
        let mut collected = Collected { history, rows, unfetched: BTreeSet::new() };
        let mut status = Ok(Status::Passed);
        if !self.offline {
            (collected, status) = self.measure(collected)?;
        }
        let Collected { history, rows, unfetched } = collected;
        let index = Index::of(&history.releases, &history.lines(&rows));
        history.save_index(&index)?;
        console::print(&format!("{}\n", history::coverage(&history.releases, &index.coverage)))?;
        if !unfetched.is_empty() {
            let versions = text::some_of(unfetched.iter().map(Version::to_string), 8);
            console::print(&format!("Could not get {versions}; run it again for those\n"))?;
        }
        status.map(|status| if unfetched.is_empty() { status } else { status.min(Status::CouldNotTell) })
    }

    /// What it has comes back even when it is interrupted.
    fn measure(&self, mut collected: Collected) -> Result<(Collected, Result<Status>)> {
        let (host, (named, _)) = (Host::new()?, scenario::select(&[], &self.scenario)?);
        let mut names: Vec<_> = named.into_iter().map(|scenario| scenario.name).collect();
        names.sort();
        let Shard { index, of } = self.shard.unwrap_or(Shard { index: 1, of: 1 });
        let names: BTreeSet<_> = names.into_iter().skip(index - 1).step_by(of).collect();
        let releases = &mut collected.history.releases;
        // One that was withdrawn from npm stays.
        releases.extend(host.installer.published()?.iter().cloned().map(Release::new));
        releases.sort_by(|a, b| a.claude.cmp(&b.claude));
        releases.dedup_by(|later, first| later.claude == first.claude);
        let chosen = Releases::among(&self.claude, releases.iter().map(|release| &release.claude))?;
        if self.again {
            releases.iter_mut().filter(|it| chosen.contains(&it.claude)).for_each(|it| it.undriven = None);
        }
        collected.history.save_releases()?;

        let (workers, jobs) =
            (host.workers(self.sandbox)?, self.jobs.map_or(options::default_jobs(None), NonZero::get));
        let collector = Collector {
            runner: &Runner::new(&workers, jobs),
            fetch: &|version| host.installer.install(version, || ()),
            takes_release: &|version| chosen.contains(version),
            takes_scenario: &|name| names.contains(name),
            tell: &console::note,
            collected: Mutex::new(collected),
        };
        let mut passes = Pass::value_variants().iter().filter(|pass| **pass <= self.until);
        let status = match self.audit {
            Some(cells) => collector.audit(cells).and_then(|audited| tell_audit(&audited)),
            None => {
                let retried = if self.again { collector.try_again() } else { Ok(()) };
                retried.and_then(|()| passes.try_for_each(|pass| collector.complete(*pass))).map(|()| Status::Passed)
            }
        };
        Ok((collector.collected.into_inner().expect("no panic while it is held"), status))
    }
}

fn tell_audit(audited: &[(String, bool)]) -> Result<Status> {
    let wrong: Vec<_> = audited.iter().filter(|(_, agrees)| !agrees).collect();
    wrong.iter().try_for_each(|(cell, _)| console::print(&format!("{cell} is not as it was inferred\n")))?;
    let all = text::count(audited.len(), "inferred cell");
    console::print(&format!("{} of {all} agree with a run\n", audited.len() - wrong.len()))?;
    Ok(match (audited.is_empty(), wrong.is_empty()) {
        (true, _) => Status::CouldNotTell,
        (_, true) => Status::Passed,
        _ => Status::Failed,
    })
}
