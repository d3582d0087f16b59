//! A report as sections of lines, most serious first. Every format prints these.

use super::{changes, misses};
use crate::base::{text, text::count};
use crate::verdict::{Case, Finding, Report, Status, drift::Grade};
use serde::Serialize;
use std::collections::BTreeSet;

/// More diffs than this bury the summary.
const DIFFS_SHOWN: usize = 8;
const UNSTABLE: &str = "unstable: two runs of it disagree";

#[derive(Clone, Copy, PartialEq)]
pub enum Tone {
    Bad,
    Doubt,
    Note,
}

pub struct Section {
    pub title: String,
    pub tone: Tone,
    pub items: Vec<Item>,
}

pub struct Item {
    pub line: String,
    /// Preformatted.
    pub detail: String,
}

#[derive(Clone, Copy, Default)]
pub struct Detail {
    /// Cut nothing short.
    pub verbose: bool,
    pub blind_spots: bool,
}

impl Item {
    pub fn line(line: String) -> Self {
        Item { line, detail: String::new() }
    }
}

impl Section {
    pub fn new(title: impl Into<String>, tone: Tone, items: impl IntoIterator<Item = Item>) -> Self {
        Section { title: title.into(), tone, items: items.into_iter().collect() }
    }
}

pub fn sections(report: &Report, detail: Detail) -> Vec<Section> {
    let findings = || report.cases.iter().flat_map(|case| case.findings.iter().map(move |finding| (case, finding)));
    let drifted: Vec<_> = findings()
        .filter_map(
            |(case, finding)| {
                if let Finding::Drift { changes, diff } = finding { Some((case, changes, diff)) } else { None }
            },
        )
        .collect();
    let named = |title: &str, wanted: fn(&Finding) -> bool| {
        let names: Vec<_> = findings().filter(|(_, finding)| wanted(finding)).map(|(case, _)| name(case)).collect();
        Section::new(
            title,
            Tone::Bad,
            (!names.is_empty()).then(|| Item::line(text::some_of(names, if detail.verbose { usize::MAX } else { 8 }))),
        )
    };
    let troubles =
        |finding_wanted: bool| findings().filter_map(move |(case, finding)| trouble(case, finding, finding_wanted));
    let diffs: Vec<_> = drifted
        .iter()
        .filter(|(_, changes, diff)| !diff.is_empty() && changes.iter().any(|change| change.grade <= Grade::Hooks))
        .collect();
    let diffs = diffs.iter().filter(|(case, ..)| {
        detail.verbose
            || diffs.len() <= DIFFS_SHOWN
                && (drifted.len() <= DIFFS_SHOWN || case.baseline.as_ref() == Some(&case.claude))
    });

    let mut sections = misses::failing(report, detail.verbose || drifted.is_empty());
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
        Section::new("Claude left the script", Tone::Bad, troubles(true)),
        Section::new("Could not tell (this is not drift)", Tone::Doubt, troubles(false)),
        Section::new(
            "Diffs (- recorded, + now)",
            Tone::Note,
            diffs.map(|(case, _, diff)| Item { line: name(case), detail: (*diff).clone() }),
        ),
    ]);
    sections.extend(misses::tolerated(report, detail.blind_spots));
    sections.retain(|section| !section.items.is_empty());
    sections
}

pub fn name(case: &Case) -> String {
    format!("{} on {}", case.scenario, case.claude)
}

/// One thing to say about one case.
#[derive(Serialize)]
pub struct Note {
    pub serious: bool,
    pub text: String,
}

/// Most serious first.
pub fn notes(case: &Case) -> Vec<Note> {
    let serious = |text: &str| Note { serious: true, text: text.to_owned() };
    let missed = case
        .judgement
        .misses
        .iter()
        .map(|miss| Note { serious: miss.fails(), text: format!("step {}: {}", miss.step, misses::cause(miss)) });
    let found = case.findings.iter().flat_map(|finding| match finding {
        Finding::Missing => vec![serious("there is no recording")],
        Finding::Stale => vec![serious("the recording is stale")],
        Finding::Failure { failure, .. } => vec![serious(&failure.fault.message)],
        Finding::Unstable { .. } => vec![serious(UNSTABLE)],
        Finding::Drift { changes, .. } => changes
            .iter()
            .map(|change| Note { serious: change.grade <= Grade::FieldRemoved, text: changes::line(change) })
            .collect(),
    });
    let (failing, tolerated): (Vec<_>, Vec<_>) = missed.partition(|note| note.serious);
    failing.into_iter().chain(found).chain(tolerated).collect()
}

/// A failure or an unstable run, in full.
pub fn trouble(case: &Case, finding: &Finding, finding_wanted: bool) -> Option<Item> {
    let (message, mut detail) = match finding {
        Finding::Failure { failure, hooks } if failure.fault.finding == finding_wanted => {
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
        Finding::Unstable { changes, diff } if !finding_wanted => {
            (UNSTABLE, changes.iter().map(|change| changes::line(change) + "\n").collect::<String>() + diff)
        }
        _ => return None,
    };
    detail.extend(case.kept.iter().map(|path| format!("trace: {}\n", path.display())));
    Some(Item { line: format!("{}: {message}", name(case)), detail })
}

/// What was run or checked, and against what.
pub fn headline(report: &Report) -> String {
    let list = |versions: BTreeSet<_>| text::some_of(versions.iter().map(ToString::to_string), 6);
    let mut line = format!("Claude Code {}", list(report.cases.iter().map(|case| &case.claude).collect()));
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

/// The counts by status, and the subject's score.
pub fn tally(report: &Report) -> Vec<String> {
    let of = |status| report.cases.iter().filter(|case| case.status == status).count();
    let rare = [Status::Written, Status::CouldNotTell, Status::Skipped].into_iter().filter(|status| of(*status) > 0);
    let counts = [Status::Passed, Status::Failed]
        .into_iter()
        .chain(rare)
        .map(|status| format!("{} {}", of(status), status.word()));
    let judgements = || report.cases.iter().map(|case| &case.judgement);
    let blind: usize = judgements().map(|judgement| judgement.blind_spots.len()).sum();
    let decidable = judgements().map(|judgement| judgement.words.len()).sum::<usize>() - blind;
    let wrong = judgements()
        .flat_map(|judgement| &judgement.misses)
        .filter(|miss| miss.class != crate::verdict::Class::Blind)
        .count();
    let score = (decidable > 0).then(|| {
        let (right, subject) = (decidable - wrong, &report.subject);
        format!(
            "Score: {subject} is right at {right} of {} ({}%), leaving out {}",
            count(decidable, "checkpoint"),
            right * 100 / decidable,
            count(blind, "blind spot")
        )
    });
    let light = report
        .sandbox
        .filter(|sandbox| *sandbox == crate::sandbox::Strength::Light)
        .map(|sandbox| format!("Sandbox: {sandbox}"));
    light.into_iter().chain(score).chain([counts.collect::<Vec<_>>().join(", ")]).collect()
}
