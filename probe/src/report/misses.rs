//! Misses grouped by cause, and the places where hooks are not enough.

use super::ranges;
use super::section::{Detail, Item, Section, Tone};
use crate::base::{text, text::count};
use crate::verdict::{Case, Class, Diagnosis, Report, Spot};
use std::collections::{BTreeMap, BTreeSet};

fn all(report: &Report) -> impl Iterator<Item = (&Case, &Diagnosis)> {
    report.cases.iter().flat_map(|case| case.judgement.misses.iter().map(move |miss| (case, miss)))
}

fn shows(word: &str) -> String {
    format!("shows {}", if word.is_empty() { "nothing".to_owned() } else { text::brief(word, 40) })
}

pub fn excuse(spot: &Spot) -> String {
    let shown = spot.shown.as_ref().map(|word| format!("{} while Claude is {}", shows(word), spot.truth));
    let twin = spot.twin.as_ref().map(|twin| format!("its twin {twin} has the same hooks and is {}", twin.state));
    let why = Some(spot.note.clone()).filter(|why| !why.is_empty());
    [shown, why, twin].into_iter().flatten().collect::<Vec<_>>().join("; ")
}

pub fn cause(miss: &Diagnosis) -> String {
    let wrong = format!("{} while Claude is {}", shows(&miss.shown), miss.truth);
    let fate = |event: &String| {
        format!("{event} ({})", if miss.unsubscribed.contains(event) { "not subscribed" } else { "ignored or misread" })
    };
    match miss.cause.as_slice() {
        [] => format!("{wrong}, and no hook came"),
        [first, ..] if miss.beyond_hooks => format!("{wrong}, after {first}"),
        events => format!("{wrong}, after {}", text::some_of(events.iter().map(fate), 6)),
    }
}

fn groups<'a>(report: &Report, misses: impl Iterator<Item = (&'a Case, &'a Diagnosis)>, shown: usize) -> Vec<Item> {
    let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for (case, miss) in misses {
        groups.entry((miss.truth, &miss.shown, miss.cause.first())).or_default().push((case, miss));
    }
    let mut groups: Vec<_> = groups.into_values().collect();
    groups.sort_by_key(|group| std::cmp::Reverse(group.len()));
    let item = |group: Vec<(&Case, &Diagnosis)>| {
        let mut places: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for (case, miss) in &group {
            let race = if miss.in_a_race { ", in some orders of a race" } else { "" };
            places.entry((&case.scenario, miss.step, &miss.last_hooks, race)).or_default().push(*case);
        }
        let place = |((scenario, step, hooks, race), cases): (&(_, _, &Vec<String>, _), &Vec<&Case>)| {
            format!(
                "{scenario} step {step} on {}{race}: last hooks {}\n",
                ranges::of(report, cases.iter().copied()),
                if hooks.is_empty() { "none".to_owned() } else { hooks.join(", ") }
            )
        };
        let simplest =
            group.iter().map(|(_, miss)| *miss).min_by_key(|miss| miss.cause.len()).expect("a group has a member");
        let exception = group.iter().find_map(|(_, miss)| miss.exception.as_ref());
        let exception = exception
            .map(|twin| format!("such hooks do mean {} in {twin}, which is marked as the exception\n", twin.state));
        Item {
            line: format!("{}: {}", count(group.len(), "miss"), cause(simplest)),
            detail: places.iter().take(shown).map(place).chain(exception).collect(),
        }
    };
    groups.into_iter().map(item).collect()
}

pub fn failing(report: &Report, in_full: bool) -> Vec<Section> {
    let of = |wanted: fn(&Diagnosis) -> bool| {
        groups(
            report,
            all(report).filter(|(_, miss)| miss.fails() && wanted(miss)),
            if in_full { usize::MAX } else { 1 },
        )
    };
    let subject = &report.subject;
    vec![
        Section::new(
            format!("Bugs in {subject}: hooks were enough"),
            Tone::Bad,
            of(|miss| miss.class == Class::Bug && miss.hooks_were_enough),
        ),
        Section::new(
            format!("Wrong in {subject}: a hook came, and no recorded twin excuses the miss"),
            Tone::Bad,
            of(|miss| miss.class == Class::Bug && !miss.hooks_were_enough && !miss.beyond_hooks),
        ),
        Section::new(
            format!("Wrong in {subject}, which is held to every checkpoint"),
            Tone::Bad,
            of(|miss| miss.beyond_hooks),
        ),
        Section::new(
            "Merely late: a later Notification puts it right",
            Tone::Bad,
            of(|miss| miss.class == Class::Late),
        ),
    ]
}

pub fn tolerated(report: &Report, Detail { verbose, blind_spots }: Detail) -> Vec<Section> {
    let mut accepted: BTreeMap<_, usize> = BTreeMap::new();
    all(report).filter_map(|(_, miss)| miss.accepted.as_ref()).for_each(|why| *accepted.entry(why).or_default() += 1);
    // One shard sees only some of the misses, and so does a search.
    let whole = report.part().is_none() && report.explored.is_none();
    let unused = report.accepted.iter().filter(|why| !accepted.contains_key(why) && whole);
    let mut sections = vec![
        Section::new(
            "Accepted, but no longer missed: remove these from the tracker file",
            Tone::Doubt,
            unused.cloned().map(Item::line),
        ),
        Section::new(
            "Accepted misses",
            Tone::Note,
            accepted.iter().map(|(why, times)| Item::line(format!("{}: {why}", count(*times, "miss")))),
        ),
        Section::new("States that the tracker's map cannot tell apart", Tone::Doubt, indistinct(report)),
    ];
    // They say nothing of a subject that does not go by hooks.
    let blind_spots = blind_spots && !all(report).any(|(_, miss)| miss.beyond_hooks);
    if blind_spots {
        // A range has too many releases for a section each.
        let together = report.cases.chunk_by(|a, b| a.claude == b.claude || !report.releases.is_empty());
        sections.extend(together.map(|cases| blind(report, cases)));
    }
    sections
        .push(ambiguous(report, |spot| blind_spots || spot.note.is_empty() && (verbose || report.explored.is_none())));
    sections
}

fn indistinct(report: &Report) -> impl Iterator<Item = Item> {
    report.indistinct.iter().map(|entry| {
        let states = entry.states.iter().map(|state| state.as_str()).collect::<Vec<_>>().join(" or ");
        Item::line(format!("{states}: it {} at {}", shows(&entry.word), count(entry.checkpoints, "checkpoint")))
    })
}

fn blind(report: &Report, cases: &[Case]) -> Section {
    let mut groups: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
    for case in cases {
        let is_settled = |spot: &&Spot| case.judgement.unsettled.iter().all(|open| open.step != spot.step);
        for spot in case.judgement.blind_spots.iter().filter(is_settled) {
            let miss = case.judgement.misses.iter().find(|miss| miss.step == spot.step);
            let shown = miss.map(|miss| shows(&miss.shown));
            let action = spot.note.split(' ').next().unwrap_or_default();
            groups.entry((spot.truth, action, shown)).or_default().insert(format!("{}:{}", case.scenario, spot.step));
        }
    }
    let item = |((truth, action, shown), places): ((_, _, Option<String>), BTreeSet<String>)| {
        let shown = shown.as_deref().unwrap_or("right all the same");
        Item::line(format!("{truth} after `{action}` ({shown}): {}", text::some_of(places, usize::MAX)))
    };
    let some = if report.releases.is_empty() { "" } else { "some of " };
    Section::new(
        format!(
            "Blind spots on {some}{}: no hook comes, so nobody can fix these with hooks",
            ranges::of(report, cases)
        ),
        Tone::Note,
        groups.into_iter().map(item),
    )
}

fn ambiguous(report: &Report, wanted: impl Fn(&Spot) -> bool) -> Section {
    let mut marks: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for case in &report.cases {
        for spot in case.judgement.ambiguous.iter().filter(|spot| wanted(spot)) {
            marks.entry((&case.scenario, spot.step, excuse(spot))).or_default().push(case);
        }
    }
    let items = marks.into_iter().map(|((scenario, step, why), cases)| {
        Item::line(format!("{scenario}:{step} on {}: {why}", ranges::of(report, cases)))
    });
    Section::new("Ambiguous: a hook came, but cannot decide the state", Tone::Note, items)
}
