//! Which releases a verdict holds for, and which of that is only inferred or not known.

use super::section::{Item, Section, Tone};
use crate::base::text::{self, count};
use crate::verdict::{Case, Report, Skip, Status};
use semver::Version;
use std::collections::{BTreeMap, BTreeSet};

pub const INFERRED: &str = "inferred from the releases on both sides, and not measured; values and wording may differ";

pub fn span(from: &Version, to: &Version) -> String {
    if from == to { from.to_string() } else { format!("{from} to {to}") }
}

/// All that these cases stand for. In a range, adjacent releases are joined.
pub fn of<'a>(report: &Report, cases: impl IntoIterator<Item = &'a Case>) -> String {
    let stands_for = |case: &'a Case| case.releases.iter().chain([&case.claude]);
    let versions: Vec<_> = cases.into_iter().flat_map(stands_for).collect::<BTreeSet<_>>().into_iter().collect();
    let place = |version: &Version| report.releases.binary_search(version).ok();
    let adjacent = versions.chunk_by(|a, b| place(a).is_some_and(|it| Some(it + 1) == place(b)));
    text::some_of(adjacent.map(|together| span(together[0], together[together.len() - 1])), usize::MAX)
}

pub fn verdicts(report: &Report, verbose: bool) -> Section {
    let mut on: BTreeMap<_, Vec<&Case>> = report.releases.iter().map(|release| (release, Vec::new())).collect();
    for case in report.cases.iter().filter(|case| case.status != Status::Skipped) {
        case.releases.iter().for_each(|release| on.entry(release).or_default().push(case));
    }
    let worst = |cases: &[&Case]| cases.iter().map(|case| case.status).min();
    let item = |alike: &[(&Version, Vec<&Case>)]| {
        let status = worst(&alike[0].1);
        let cases = alike.iter().flat_map(|(_, cases)| cases).filter(|case| Some(case.status) == status);
        let names: BTreeSet<_> = cases.map(|case| &case.scenario).collect();
        let names = text::some_of(names, if verbose { usize::MAX } else { 6 });
        let fewest = alike.iter().map(|(_, cases)| cases.len()).min().unwrap_or_default();
        let verdict = match status {
            Some(Status::Failed) => format!("fails in {names}"),
            Some(Status::CouldNotTell) => format!("could not tell in {names}"),
            Some(_) => format!("passes, in at least {} on each release", count(fewest, "scenario")),
            None => "not judged, for want of a recording".to_owned(),
        };
        Item::line(format!("{}: {verdict}", span(alike[0].0, alike[alike.len() - 1].0)))
    };
    let (on, tone) =
        (on.into_iter().collect::<Vec<_>>(), if report.status() == Status::Failed { Tone::Bad } else { Tone::Note });
    Section::new("By release", tone, on.chunk_by(|a, b| worst(&a.1) == worst(&b.1)).map(item))
}

pub fn unmeasured(report: &Report) -> Section {
    let inferred: usize = report.cases.iter().map(|case| case.inferred.len()).sum();
    let gaps = report.cases.iter().filter(|case| case.skipped == Some(Skip::NotInHistory)).count();
    let mut scenarios: BTreeMap<_, usize> = report.releases.iter().map(|release| (release, 0)).collect();
    report.cases.iter().flat_map(|case| &case.releases).for_each(|it| *scenarios.entry(it).or_default() += 1);
    let range = scenarios.values().min().zip(scenarios.values().max()).filter(|(fewest, most)| fewest < most);
    let lines = [
        (inferred > 0).then(|| format!("{} {INFERRED}", count(inferred, "recording"))),
        (gaps > 0).then(|| format!("{} skipped: the history lacks one of the two releases", count(gaps, "scenario"))),
        range.map(|(fewest, most)| {
            format!("the history has from {fewest} to {most} scenarios on a release of this range")
        }),
    ];
    Section::new("Not measured", Tone::Doubt, lines.into_iter().flatten().map(Item::line))
}
