//! Replaces what varies between runs with placeholders of the same JSON type.
//! Two values that were equal stay equal, and two ids that differed still differ.

use super::names::{MIN_ID, Names};
use super::{declared, leaves, realise};
use crate::{base::json, claude::volatile, scenario::Scenario};
use hookstate::recording::Line;
use regex_lite::{Captures, Regex};
use serde_json::Value;
use std::collections::HashMap;
use std::sync::LazyLock;

type Patterns = LazyLock<Vec<(Regex, &'static str)>>;

static IDS: Patterns = LazyLock::new(|| compile(volatile::ID_PATTERNS.iter().copied()));
static FORMS: Patterns = LazyLock::new(|| compile(volatile::ID_FORMS.iter().map(|&(_, form, kind)| (form, kind))));
static TEXTS: Patterns = LazyLock::new(|| compile(volatile::TEXT_PATTERNS.iter().copied()));

fn compile(patterns: impl Iterator<Item = (&'static str, &'static str)>) -> Vec<(Regex, &'static str)> {
    patterns.map(|(pattern, with)| (Regex::new(pattern).expect("a test compiles these"), with)).collect()
}

pub fn normalise(lines: &mut [Line], root: &str, scenario: &Scenario) {
    let mut hooks: Vec<_> = lines.iter_mut().filter_map(leaves::payload).collect();
    let mut names = Names::default();
    for hook in &mut hooks {
        leaves::visit(hook, &mut |path, leaf| learn(&mut names, path, leaf, &scenario.source.text));
    }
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
            let fresh = || {
                let placed = paths.iter().fold(realise::escape(text), |text, (path, name)| text.replace(path, name));
                replace(&mut names, &placed)
            };
            done.entry(text.to_owned()).or_insert_with(fresh).clone()
        });
        leaves::visit(hook, &mut zero_timing);
    }
    declared::replace(&mut hooks, &scenario.placeholders, &mut names);
}

fn learn(names: &mut Names, path: &str, leaf: &Value, script: &str) {
    let Some(text) = leaf.as_str() else { return };
    if let Some((_, kind)) = volatile::ID_FIELDS.iter().find(|(field, _)| leaves::ends_in(path, field))
        && text.len() >= MIN_ID
    {
        return names.learn(text, kind);
    }
    for ((fields, ..), (form, kind)) in volatile::ID_FORMS.iter().zip(FORMS.iter()) {
        if fields.iter().any(|field| leaves::ends_in(path, field)) {
            let found = form.captures_iter(text).filter_map(|groups| groups.get(1));
            // A name that the script chose may have the form of a random one.
            found.filter(|id| !script.contains(id.as_str())).for_each(|id| names.learn(id.as_str(), kind));
        }
    }
}

fn replace(names: &mut Names, text: &str) -> String {
    let mut text = names.replace_known(text);
    for (pattern, kind) in IDS.iter() {
        text = pattern
            .replace_all(&text, |found: &Captures| found[0].replace(&found[1], names.name(&found[1], kind)))
            .into_owned();
    }
    TEXTS.iter().fold(text, |text, (pattern, with)| pattern.replace_all(&text, *with).into_owned())
}

fn zero_timing(path: &str, leaf: &mut Value) {
    // A call's input is the script's own.
    let scripted = path.split('.').any(|field| field == "tool_input");
    if leaf.is_number() && !scripted && path.rsplit('.').next().is_some_and(volatile::is_timing) {
        *leaf = 0.into();
    }
}
