//! A report as sections of lines, most serious first. Every format prints these.

use super::section::{Detail, Item, Section, Tone};
use super::{changes, explored, misses, ranges, unsettled};
use crate::base::text;
use crate::verdict::{Case, Finding, Grade, Report, Status};
use std::collections::BTreeSet;

/// More diffs than this bury the summary.
const DIFFS_SHOWN: usize = 8;
pub(super) const NO_CHECKPOINT: &str = "its recording has no checkpoint, so nothing was checked";
pub(super) const UNSTABLE: &str = "unstable: two runs of it disagree";

pub fn sections(report: &Report, detail: Detail) -> Vec<Section> {
    let findings = || report.cases.iter().flat_map(|case| case.findings.iter().map(move |finding| (case, finding)));
    let mut drifted: Vec<_> = findings()
        .filter_map(
            |(case, finding)| {
                if let Finding::Drift { changes, diff } = finding { Some((case, changes, diff)) } else { None }
            },
        )
        .collect();
    drifted.sort_by_key(|(case, ..)| case.grade);
    let troubles = |status| {
        let of_status = findings().filter(move |(_, finding)| finding.status(Grade::Value) == status);
        of_status.filter_map(|(case, finding)| trouble(case, finding))
    };
    let listed = |names: Vec<String>| {
        (!names.is_empty()).then(|| Item::line(text::some_of(names, if detail.verbose { usize::MAX } else { 8 })))
    };
    let named = |title: &str, wanted: fn(&Finding) -> bool| {
        let names = findings().filter(|(_, finding)| wanted(finding)).map(|(case, _)| name(case));
        Section::new(title, Tone::Bad, listed(names.collect()))
    };
    let diffs: Vec<_> = drifted
        .iter()
        .filter(|(_, changes, diff)| !diff.is_empty() && changes.iter().any(|change| change.grade() <= Grade::Hooks))
        .collect();
    let diffs = diffs.iter().filter(|(case, ..)| {
        detail.verbose
            || diffs.len() <= DIFFS_SHOWN
                && (drifted.len() <= DIFFS_SHOWN || case.baseline.as_ref() == Some(&case.claude))
    });

    let mut sections = vec![ranges::verdicts(report, detail.verbose)];
    sections.extend(misses::failing(report, detail.verbose || drifted.is_empty() && report.explored.is_none()));
    sections.extend(report.explored.iter().map(explored::found));
    sections.push(Section::new("Claude left the script", Tone::Bad, troubles(Status::Failed)));
    let length = if detail.verbose { changes::Length::Verbose } else { changes::Length::Short };
    sections.extend(changes::sections(
        drifted.iter().map(|(case, changes, _)| (case.scenario.as_str(), changes.as_slice())),
        length,
    ));
    sections.extend([
        named("Stale: the script changed since it was recorded; run with --update", |finding| {
            matches!(finding, Finding::Stale)
        }),
        named("No recording yet; run with --update", |finding| matches!(finding, Finding::Missing)),
        unsettled::section(report, detail.verbose),
        Section::new("Could not tell (this is not drift)", Tone::Doubt, troubles(Status::CouldNotTell)),
        Section::new(
            "Recordings that have no scenario here",
            Tone::Doubt,
            listed(report.orphans.iter().cloned().collect()),
        ),
        Section::new(
            "Diffs (- recorded, + now)",
            Tone::Note,
            diffs.map(|(case, _, diff)| Item { line: name(case), detail: (*diff).clone() }),
        ),
    ]);
    sections.extend(misses::tolerated(report, detail));
    sections.extend([unsettled::untried(report), ranges::unmeasured(report)]);
    sections.extend(report.explored.iter().filter(|_| detail.verbose).flat_map(explored::reached));
    sections.retain(|section| !section.items.is_empty());
    sections
}

pub fn name(case: &Case) -> String {
    format!("{} on {}", case.scenario, case.claude)
}

/// A failure or an unstable run, in full.
pub fn trouble(case: &Case, finding: &Finding) -> Option<Item> {
    let (message, mut detail) = match finding {
        Finding::Failure { failure, hooks } => {
            let file = case.file.as_ref().map_or_else(|| case.scenario.clone(), |file| file.display().to_string());
            let (message, more) = failure.fault.message.split_once('\n').unwrap_or((&failure.fault.message, ""));
            let mut detail = text::indent(more, "");
            detail.extend(
                failure.line.iter().map(|(number, line)| format!("{file}:{number}: {}\n", text::brief(line, 200))),
            );
            detail += &format!(
                "hooks so far: {}\n",
                if hooks.is_empty() { "none".to_owned() } else { text::some_of(hooks, 60) }
            );
            let rows: Vec<_> = failure.screen.lines().filter(|row| !row.is_empty()).collect();
            if !rows.is_empty() {
                detail += &format!("last screen:\n{}", text::indent(&rows.join("\n"), "│ "));
            }
            (message, detail)
        }
        Finding::Unstable { changes, diff } => {
            (UNSTABLE, changes.iter().map(|change| changes::line(change) + "\n").collect::<String>() + diff)
        }
        Finding::NoCheckpoint => (NO_CHECKPOINT, String::new()),
        Finding::Missing | Finding::Stale | Finding::Drift { .. } => return None,
    };
    detail.extend(case.kept.iter().map(|path| format!("trace: {}\n", path.display())));
    Some(Item { line: format!("{}: {message}", name(case)), detail })
}

/// What was run or checked, and against what.
pub fn headline(report: &Report) -> String {
    let list = |versions: BTreeSet<_>| text::some_of(versions.iter().map(ToString::to_string), 6);
    let mut line = match report.releases.first().zip(report.releases.last()) {
        Some((from, to)) => {
            format!("Claude Code {} ({})", ranges::span(from, to), text::count(report.releases.len(), "release"))
        }
        None => format!("Claude Code {}", list(report.cases.iter().map(|case| &case.claude).collect())),
    };
    let older: BTreeSet<_> = report
        .cases
        .iter()
        .filter_map(|case| case.baseline.as_ref().filter(|baseline| **baseline != case.claude))
        .collect();
    if !older.is_empty() {
        line += &format!(" against the recordings of {}", list(older));
    }
    line
}
