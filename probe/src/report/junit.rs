//! One suite per version. A finding is a failure, and "could not tell" is an error.

use super::{notes, summary};
use crate::base::text;
use crate::verdict::{Case, Finding, Report, Score, Status};
use anyhow::Result;
use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};

pub fn render(report: &Report) -> Result<String> {
    let mut junit = quick_junit::Report::new("probe");
    for cases in report.cases.chunk_by(|a, b| a.claude == b.claude) {
        let mut suite = TestSuite::new(format!("Claude Code {}", cases[0].claude));
        suite.add_properties(report.sandbox.map(|sandbox| quick_junit::Property::new("sandbox", sandbox.to_string())));
        let Score { checkpoints, right, wrong, blind, ambiguous } = Score::of(cases.iter().map(|case| &case.judgement));
        let score = [
            ("checkpoints", checkpoints),
            ("right", right),
            ("wrong", wrong),
            ("blind", blind),
            ("ambiguous", ambiguous),
        ];
        suite.add_properties(
            score.map(|(name, number)| quick_junit::Property::new(format!("score.{name}"), number.to_string())),
        );
        let mut cases: Vec<_> = cases.iter().collect();
        cases.sort_by_key(|case| case.seriousness());
        suite.add_test_cases(cases.into_iter().map(test_case));
        junit.add_test_suite(suite);
    }
    Ok(text::printable(&junit.to_string()?))
}

fn test_case(case: &Case) -> TestCase {
    let mut status = match case.status {
        Status::Failed => TestCaseStatus::non_success(NonSuccessKind::Failure),
        Status::CouldNotTell => TestCaseStatus::non_success(NonSuccessKind::Error),
        Status::Skipped => TestCaseStatus::skipped(),
        Status::Passed | Status::Written => TestCaseStatus::success(),
    };
    case.grade.into_iter().for_each(|grade| _ = status.set_type(grade.word()));
    let explained = explain(case);
    if let Some(first) = explained.lines().next() {
        status.set_message(first).set_description(&explained);
    }
    let mut test = TestCase::new(&case.scenario, status);
    test.set_classname(case.claude.to_string()).set_time(case.runs.iter().map(|usage| usage.wall).sum());
    test
}

fn explain(case: &Case) -> String {
    let details = case.findings.iter().filter_map(|finding| match finding {
        Finding::Drift { diff, .. } => Some(diff.clone()),
        _ => summary::trouble(case, finding).map(|item| item.detail),
    });
    notes::of(case).into_iter().map(|note| note.text + "\n").chain(details).collect()
}
