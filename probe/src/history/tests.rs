//! The rows here hold real recordings, at made-up places.

use super::cell::SPACING;
use super::{Basis, Cell, History, Index, Outcome, Pass, Release, Row, plan::CORE};
use crate::scenario::{self, Scenario};
use crate::verdict::Kind;
use hookstate::recording::Recording;
use proptest::prelude::*;
use semver::Version;
use std::sync::LazyLock;

const NAME: &str = "permission-escaped";
static SCRIPT: LazyLock<Scenario> = LazyLock::new(|| scenario::built_in_named(NAME).unwrap());
/// Oldest first, and no two are alike.
static KINDS: LazyLock<[Outcome; 3]> =
    LazyLock::new(|| ["2.1.159", "2.1.259", "2.1.358"].map(|it| outcome(it, "", "")));

fn outcome(version: &str, old: &str, new: &str) -> Outcome {
    let (.., text) = hookstate::corpus::texts().find(|(of, name, _)| (*of, *name) == (version, NAME)).unwrap();
    Outcome::of(&text.replace(old, new).parse::<Recording>().unwrap())
}

fn version(place: usize) -> Version {
    Version::new(9, 0, place as u64)
}

fn releases(count: usize) -> Vec<Release> {
    (0..count).map(|place| Release { events: Some(Vec::new()), ..Release::new(version(place)) }).collect()
}

fn row(cells: &[(usize, &Outcome)]) -> Row {
    let mut row = Row::parse(SCRIPT.clone(), "", []).unwrap();
    cells.iter().for_each(|(place, outcome)| row.add(version(*place), (*outcome).clone()));
    row
}

#[test]
fn a_cell_is_inferred_only_between_near_neighbours_that_are_alike() {
    let (reworded, stuck) = (outcome("2.1.159", "touch", "mkdir"), Outcome::Undriven("why".to_owned()));
    let bases = |old: &Outcome, new: &Outcome, apart: usize| {
        let (row, releases) = (row(&[(1, old), (1 + apart, new)]), releases(apart + 3));
        let line = row.along(&releases);
        line.stretches().iter().map(|stretch| stretch.basis).collect::<Vec<_>>()
    };
    let around = |between| [Basis::NotCollected, Basis::Measured, between, Basis::Measured, Basis::NotCollected];
    assert_eq!(row(&[(0, &KINDS[0]), (1, &reworded)]).outcomes.len(), 2);
    assert_eq!(bases(&KINDS[0], &reworded, SPACING), around(Basis::Inferred));
    assert_eq!(bases(&KINDS[0], &KINDS[0], SPACING + 1), around(Basis::NotCollected));
    assert_eq!(bases(&KINDS[0], &KINDS[1], 2), around(Basis::NotCollected));
    assert_eq!(bases(&stuck, &stuck, 2)[1..4], [Basis::Undriven, Basis::NotCollected, Basis::Undriven]);
}

#[test]
fn an_inferred_cell_says_so_and_a_gap_falls_back_on_the_nearest_older_recording() {
    let (row, releases) = (row(&[(0, &KINDS[0]), (2, &KINDS[0]), (5, &KINDS[1])]), releases(6));
    let line = row.along(&releases);
    assert_eq!([0, 1, 3].map(|it| line.past(&version(it)).map(|past| past.inferred)), [Some(false), Some(true), None]);
    assert_eq!([1, 4, 70].map(|it| line.baseline(&version(it)).unwrap().claude), [1, 2, 5].map(version));
}

#[test]
fn a_file_holds_each_recording_once_and_another_script_s_are_dropped() {
    let stuck = Outcome::Undriven("a \"reason\"\n\non two lines".to_owned());
    let text = row(&[(0, &KINDS[0]), (1, &stuck), (2, &KINDS[1]), (3, &KINDS[0])]).to_string();
    assert_eq!(text.matches("\"format\"").count(), 2);
    assert_eq!(Row::parse(SCRIPT.clone(), &text.replace('\n', "\r\n"), []).unwrap().to_string(), text);
    let changed = Scenario { digest: "another".to_owned(), ..SCRIPT.clone() };
    assert_eq!(Row::parse(changed, &text, []).unwrap().to_string(), "");
    let cut = Row::parse(SCRIPT.clone(), &text[..text.len() - 20], []).err().unwrap();
    assert!(format!("{cut:#}").contains("block 3: line"), "{cut:#}");
}

#[test]
fn a_change_is_dated_by_the_scenario_that_has_it_between_the_closest_releases() {
    let rows = [row(&[(0, &KINDS[0]), (9, &KINDS[1])]), row(&[(4, &KINDS[0]), (5, &KINDS[1])])];
    let releases = releases(10);
    let dates = |rows: &[Row]| {
        let index = Index::of(&releases, &rows.iter().map(|row| row.along(&releases)).collect::<Vec<_>>());
        let added = index.changes.into_iter().filter(|it| it.change.kind == Kind::FieldAdded);
        added.filter(|it| it.change.concerns("PreToolUse.prompt_id")).map(|it| (it.since, it.exact)).collect::<Vec<_>>()
    };
    assert_eq!(dates(&rows[..1]), [(version(9), false)]);
    assert_eq!(dates(&rows), [(version(5), true)]);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, ..crate::seeded() })]

    #[test]
    fn the_passes_end_with_every_cell_right_and_measure_each_once(count in 1..70usize, first in 0..70usize, more in 0..70usize) {
        let truth = |place: usize| &KINDS[usize::from(place >= first) + usize::from(place >= first + more)];
        let (mut row, releases, mut runs) = (row(&[]), releases(count), 0);
        for pass in [Pass::Core, Pass::Samples, Pass::Narrowing] {
            while let places @ [_, ..] = &pass.wanted(&[row.along(&releases)])[0][..] {
                runs += places.len();
                places.iter().for_each(|place| row.add(version(*place), truth(*place).clone()));
            }
        }
        let line = row.along(&releases);
        prop_assert!((0..count).all(|place| line.outcome(place).is_some_and(|found| found.is_like(truth(place)))));
        prop_assert_eq!(runs, line.cells.iter().filter(|cell| matches!(cell, Cell::Measured(_))).count());
        prop_assert!(runs <= count / SPACING + 2 + 2 * 4);
    }
}

#[test]
fn the_built_in_index_is_current() {
    let history = History::built_in().unwrap();
    let rows = history.rows(scenario::built_in().unwrap()).unwrap();
    assert!(CORE.into_iter().all(scenario::is_built_in));
    let is_current = Index::of(&history.releases, &history.lines(&rows)) == history.index().unwrap();
    assert!(is_current, "run: cargo run -- collect probe/history --offline");
}
