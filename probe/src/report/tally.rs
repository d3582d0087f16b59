//! The lines that end a report.

use crate::base::text::{count, some_of};
use crate::sandbox::Strength;
use crate::verdict::{Class, Diagnosis, Grade, Report, Score, Status};
use hookstate::State;
use std::collections::BTreeMap;

pub fn score(subject: &str, score: Score, misses: &[&Diagnosis]) -> String {
    let Score { checkpoints, right, wrong, blind, ambiguous } = score;
    let late = misses.iter().filter(|miss| miss.class == Class::Late).count();
    let accepted = misses.iter().filter(|miss| miss.accepted.is_some()).count();
    let named = [(late, "late"), (accepted, "accepted")].into_iter().filter(|(number, _)| *number > 0);
    let named = named.map(|(number, name)| format!("{number} {name}")).collect::<Vec<_>>().join(", ");
    format!(
        "Score: {subject} is right at {right} of {} ({}%): {wrong} wrong{}, {blind} blind, {ambiguous} ambiguous",
        count(checkpoints, "checkpoint"),
        right * 100 / checkpoints.max(1),
        if named.is_empty() { named } else { format!(" ({named})") },
    )
}

/// Of the states that it did show.
fn delays(report: &Report) -> Option<String> {
    let of = |state: State| {
        let all = report.cases.iter().flat_map(|case| &case.delays);
        let mut times: Vec<_> = all.filter(|(shown, _)| *shown == state).map(|(_, time)| time.as_secs_f64()).collect();
        times.sort_by(f64::total_cmp);
        Some(format!("{state} {:.1} s ({:.1} s)", times.get(times.len() / 2)?, times.last()?))
    };
    let states: Vec<_> = State::ALL.into_iter().filter_map(of).collect();
    (!states.is_empty()).then(|| format!("Time to show a state, median (worst): {}", states.join(", ")))
}

/// Failures are counted apart by their worst grade, so that a new model's name does not bury a lost hook.
fn counts(report: &Report) -> String {
    let (mut counted, graded) = (BTreeMap::<_, BTreeMap<_, usize>>::new(), report.is_graded());
    for case in &report.cases {
        *counted.entry(case.status).or_default().entry(case.grade.filter(|_| graded)).or_default() += 1;
    }
    let part = |status: Status| {
        let grades = counted.get(&status).into_iter().flatten();
        let (all, word): (usize, _) = (grades.clone().map(|(_, number)| number).sum(), status.word());
        let failed = |(grade, number): (&Option<Grade>, _)| match grade {
            Some(grade) => format!("{number} {word} ({})", grade.word()),
            None => format!("{number} {word}"),
        };
        let drifted = grades.clone().filter_map(|(grade, number)| Some(format!("{number} {}", (*grade)?.word())));
        match (status, some_of(drifted, usize::MAX)) {
            (Status::Failed, _) if all > 0 => Some(some_of(grades.map(failed), usize::MAX)),
            (Status::Passed, drifted) if !drifted.is_empty() => Some(format!("{all} {word} (with drift: {drifted})")),
            _ => (all > 0 || matches!(status, Status::Passed | Status::Failed)).then(|| format!("{all} {word}")),
        }
    };
    let statuses = [Status::Passed, Status::Failed, Status::Written, Status::CouldNotTell, Status::Skipped];
    some_of(statuses.into_iter().filter_map(part), usize::MAX)
}

/// The subject's score, and last the counts by status.
pub fn lines(report: &Report) -> Vec<String> {
    let misses: Vec<_> = report.cases.iter().flat_map(|case| &case.judgement.misses).collect();
    let unsettled: usize = report.cases.iter().map(|case| case.judgement.unsettled.len()).sum();
    let lines = [
        report.sandbox.filter(|sandbox| *sandbox == Strength::Light).map(|sandbox| format!("Sandbox: {sandbox}")),
        report.explored.as_ref().map(|explored| super::explored::tally(explored, report.cases.len())),
        delays(report),
        (unsettled > 0).then(|| format!("Left out of the score, for a live run: {}", count(unsettled, "checkpoint"))),
        (report.score.checkpoints > 0).then(|| score(&report.subject, report.score, &misses)),
        report.checked_nothing().then(|| "Nothing was checked: every scenario was skipped".to_owned()),
        Some(counts(report)),
    ];
    lines.into_iter().flatten().collect()
}
