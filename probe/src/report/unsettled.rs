//! What replay has left to a live run.

use super::section::{Item, Section, Tone};
use crate::base::text::{self, count};
use crate::verdict::{Case, Report};
use std::collections::{BTreeMap, BTreeSet};

pub const NEEDS: &str = "needs a live run";

/// A line for each reason.
pub fn why(case: &Case) -> String {
    let doubts: BTreeSet<_> = case.judgement.unsettled.iter().flat_map(|open| &open.rests_on).collect();
    doubts.iter().map(ToString::to_string).collect::<Vec<_>>().join("\n")
}

pub fn section(report: &Report, verbose: bool) -> Section {
    let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for case in report.cases.iter().filter(|case| !case.judgement.unsettled.is_empty()) {
        groups.entry(why(case)).or_default().push(case);
    }
    let item = |(why, cases): (String, Vec<&Case>)| {
        let names: BTreeSet<_> = cases.iter().map(|case| &case.scenario).collect();
        let printed = cases.iter().find_map(|case| case.judgement.printed.as_deref()).unwrap_or_default();
        let detail = format!("{}\n{printed}", text::some_of(names, if verbose { usize::MAX } else { 8 }));
        let (first, further) = why.split_once('\n').unwrap_or((&why, ""));
        Item {
            line: format!("{}: {first}", count(cases.len(), "recording")),
            detail: text::indent(further, "and ") + &detail,
        }
    };
    Section::new(format!("Not judged: it {NEEDS}; add --confirm"), Tone::Doubt, groups.into_iter().map(item))
}

pub fn untried(report: &Report) -> Section {
    let judged = report.cases.iter().filter(|case| case.judgement.unsettled.is_empty());
    let doubts: BTreeSet<_> = judged.flat_map(|case| &case.judgement.doubts).collect();
    let silences = report.cases.iter().all(|case| case.runs.is_empty());
    let silences = silences.then(|| "the passing of time: --confirm runs the long silences".to_owned());
    let doubts = doubts.iter().map(|doubt| format!("{doubt}: where it passed, only `probe run --tracker` is proof"));
    Section::new(
        "Not tried in replay",
        Tone::Note,
        silences.into_iter().chain(doubts).filter(|_| report.replayed).map(Item::line),
    )
}
