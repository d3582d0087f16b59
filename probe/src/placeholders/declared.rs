//! A scenario's own placeholders. They see the text as the built-in ones left it, which is what a recording shows.

use super::leaves;
use super::names::{MIN_ID, Names};
use crate::scenario::{Kind, Place};
use regex_lite::Regex;
use serde_json::Value;
use std::{ops::Range, sync::LazyLock};

static PLACED: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"<[\w-]+-\d+>").expect("a constant"));

pub fn replace<'a>(hooks: &mut [&mut Value], declared: &'a [(Kind, Place)], names: &mut Names<'a>) {
    for (Kind(kind), place) in declared {
        let mut change = |path: &str, leaf: &mut Value| match leaf {
            _ if place.field.as_ref().is_some_and(|field| !leaves::ends_in(path, field)) => {}
            Value::Number(_) if place.pattern.is_none() => *leaf = 0.into(),
            Value::String(text) => *text = replace_in(text, place, kind, names),
            _ => {}
        };
        hooks.iter_mut().for_each(|hook| leaves::visit(hook, &mut change));
    }
    for hook in hooks.iter_mut().filter(|_| !declared.is_empty()) {
        **hook = crate::base::json::map_text(hook, &mut |text| names.replace_known(text));
    }
}

fn replace_in<'a>(text: &str, place: &Place, kind: &'a str, names: &mut Names<'a>) -> String {
    let (mut replaced, mut end) = (String::new(), 0);
    for span in spans(text, place).into_iter().filter(|span| !span.is_empty()) {
        let id = &text[span.clone()];
        if id.len() >= MIN_ID {
            names.learn(id, kind);
        }
        replaced.extend([&text[end..span.start], names.name(id, kind)]);
        end = span.end;
    }
    replaced + &text[end..]
}

/// A pattern never takes a part of another placeholder, such as its number.
fn spans(text: &str, place: &Place) -> Vec<Range<usize>> {
    let Some(pattern) = &place.pattern else { return std::iter::once(0..text.len()).collect() };
    let placed: Vec<_> = PLACED.find_iter(text).map(|found| found.range()).collect();
    let splits = |at: usize| {
        let next = placed.partition_point(|other| other.end <= at);
        placed.get(next).is_some_and(|other| other.start < at)
    };
    let found = pattern.0.captures_iter(text).filter_map(|groups| Some(groups.get(1).or(groups.get(0))?.range()));
    found.filter(|span| !splits(span.start) && !splits(span.end)).collect()
}
