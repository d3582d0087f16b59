//! Turns a recording's placeholders back into ids and paths of the usual form.
//! Text that only looks like one is kept apart by a backslash: `<\time>`.

use crate::{base::json, claude::volatile};
use regex_lite::{Captures, Regex};
use serde_json::Value;
use std::sync::LazyLock;

static PLACEHOLDER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"<(\\*)([a-z-]+?)(?:-(\d{1,9}))?>").expect("a constant"));

pub struct Realiser {
    root: String,
}

impl Realiser {
    pub fn new(root: &str) -> Self {
        Realiser { root: root.to_owned() }
    }

    pub fn hook(&self, hook: &Value) -> Value {
        json::map_text(hook, &mut |text| {
            rewrite(text, &self.root, |found, value| found.strip_prefix(r"<\").map_or(value, |rest| format!("<{rest}")))
        })
    }
}

pub(super) fn escape(text: &str) -> String {
    rewrite(text, "", |found, _| found.replacen('<', r"<\", 1))
}

/// For comparing with a recording from before such text was marked.
pub fn unmarked(hook: &Value) -> Value {
    json::map_text(hook, &mut |text| rewrite(text, "", |found, _| found.replace('\\', "")))
}

/// Changes each placeholder, marked or not. `change` gets its text and the value that it stands for.
fn rewrite(text: &str, root: &str, change: impl Fn(&str, String) -> String) -> String {
    if !text.contains('<') {
        return text.to_owned();
    }
    let each = |found: &Captures| match value(&found[2], found.get(3).map(|number| number.as_str()), root) {
        Some(value) => change(&found[0], value),
        None => found[0].to_owned(),
    };
    PLACEHOLDER.replace_all(text, each).into_owned()
}

fn value(kind: &str, number: Option<&str>, root: &str) -> Option<String> {
    Some(match (kind, number) {
        ("work" | "home" | "tmp", None) => format!("{root}/{kind}"),
        ("sandbox", None) => root.to_owned(),
        ("work-slug", None) => volatile::slug(&format!("{root}/work")),
        ("time", None) => "2026-01-01T00:00:00.000Z".to_owned(),
        ("uid" | "port", None) => "1000".to_owned(),
        (_, None) => return None,
        (_, Some(number)) => {
            let (_, before, digits, after) = volatile::SAMPLES.iter().find(|(known, ..)| *known == kind)?;
            format!("{before}{number:0>digits$}{after}")
        }
    })
}
