//! Replaces what varies between runs with placeholders of the same JSON type.
//! Two values that were equal stay equal, and two ids that differed still differ.

use crate::{base::json, claude::volatile};
use hookstate::recording::Line;
use regex_lite::{Captures, Regex};
use serde_json::Value;
use std::collections::HashMap;
use std::sync::LazyLock;

/// A shorter value in an id field is a word, and would match inside other text.
const MIN_ID: usize = 8;

type Patterns = LazyLock<Vec<(Regex, &'static str)>>;

static IDS: Patterns = LazyLock::new(|| compile(volatile::ID_PATTERNS));
static TEXTS: Patterns = LazyLock::new(|| compile(volatile::TEXT_PATTERNS));

fn compile(patterns: &[(&str, &'static str)]) -> Vec<(Regex, &'static str)> {
    patterns.iter().map(|(pattern, with)| (Regex::new(pattern).expect("a test compiles these"), *with)).collect()
}

/// Numbers ids by kind, in the order of their first use.
#[derive(Default)]
struct Names {
    kinds: HashMap<String, &'static str>,
    lengths: Vec<usize>,
    given: HashMap<String, String>,
    counts: HashMap<&'static str, usize>,
}

impl Names {
    fn learn(&mut self, value: &Value) {
        for (field, inner) in value.as_object().into_iter().flatten() {
            let kind = volatile::ID_FIELDS.iter().find(|(name, _)| name == field);
            if let Some(((_, kind), id)) =
                kind.zip(inner.as_str().filter(|id| id.len() >= MIN_ID && !id.starts_with('<')))
            {
                self.kinds.entry(id.to_owned()).or_insert(kind);
                if !self.lengths.contains(&id.len()) {
                    self.lengths.push(id.len());
                }
            }
            self.learn(inner);
        }
        json::items(value).iter().for_each(|item| self.learn(item));
    }

    fn name(&mut self, id: &str, kind: &'static str) -> &str {
        self.given.entry(id.to_owned()).or_insert_with(|| {
            let count = self.counts.entry(kind).or_default();
            *count += 1;
            format!("<{kind}-{count}>")
        })
    }

    /// One pass however many ids there are, since they come in few lengths.
    fn replace_known(&mut self, mut text: &str) -> String {
        let mut replaced = String::with_capacity(text.len());
        while let Some(first) = text.chars().next() {
            let known = self.lengths.iter().find_map(|&length| Some((length, *self.kinds.get(text.get(..length)?)?)));
            let length = known.map_or(first.len_utf8(), |(length, _)| length);
            replaced += known.map_or(&text[..length], |(_, kind)| self.name(&text[..length], kind));
            text = &text[length..];
        }
        replaced
    }

    fn replace(&mut self, text: &str) -> String {
        let mut text = self.replace_known(text);
        for (pattern, kind) in IDS.iter() {
            text = pattern
                .replace_all(&text, |found: &Captures| found[0].replace(&found[1], self.name(&found[1], kind)))
                .into_owned();
        }
        TEXTS.iter().fold(text, |text, (pattern, with)| pattern.replace_all(&text, *with).into_owned())
    }
}

pub fn normalise(lines: &mut [Line], root: &str) {
    let mut hooks: Vec<_> = lines
        .iter_mut()
        .filter_map(|line| match line {
            Line::Hook(hook) => Some(hook),
            Line::Action(action) => action.envelope.as_mut(),
            Line::Checkpoint(_) => None,
        })
        .collect();
    let mut names = Names::default();
    hooks.iter().for_each(|hook| names.learn(hook));
    let paths = [
        (format!("{root}/work"), "<work>"),
        (format!("{root}/home"), "<home>"),
        (format!("{root}/tmp"), "<tmp>"),
        (root.to_owned(), "<sandbox>"),
        (volatile::slug(&format!("{root}/work")), "<work-slug>"),
    ];
    // Payloads repeat their long strings, such as the transcript's path.
    let mut done: HashMap<String, String> = HashMap::new();
    for hook in &mut hooks {
        **hook = json::map_text(hook, &mut |text| {
            let fresh =
                || names.replace(&paths.iter().fold(text.to_owned(), |text, (path, name)| text.replace(path, name)));
            done.entry(text.to_owned()).or_insert_with(fresh).clone()
        });
        zero_timings(hook);
    }
}

fn zero_timings(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(zero_timings),
        // A call's input is the script's own.
        Value::Object(fields) => {
            fields.iter_mut().filter(|(field, _)| *field != "tool_input").for_each(|(field, inner)| {
                if inner.is_number() && volatile::is_timing(field) { *inner = 0.into() } else { zero_timings(inner) }
            })
        }
        _ => {}
    }
}
