//! The declaration that would make two runs agree, when only values tell them apart.

use super::{leaves, names::MIN_ID};
use hookstate::recording::Recording;
use regex_lite::Regex;
use serde_json::Value;
use std::sync::LazyLock;

/// A placeholder, a word with what joins it to others (`12:30`, `a-b.txt`), or any other character.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?s)<[\w-]+>|\w+(?:[:.-]\w+)*|.").expect("a constant"));
/// Tokens before a value that its pattern holds.
const CONTEXT: usize = 4;
/// A difference here is another order of hooks, which no placeholder may hide.
const IDENTITY: &[&str] = &["hook_event_name", "tool_name", "tool_use_id", "agent_id", "session_id", "prompt_id"];

/// Empty when a placeholder would not help.
pub fn advice(first: &Recording, second: &Recording) -> String {
    let (ours, theirs) = (flatten(first), flatten(second));
    if !ours.iter().map(|(path, _)| path).eq(theirs.iter().map(|(path, _)| path)) {
        return String::new();
    }
    let (mut places, mut ids) = (Vec::new(), Vec::new());
    for ((path, one), (_, other)) in ours.iter().zip(&theirs).filter(|(ours, theirs)| ours != theirs) {
        let patterns = match (one, other) {
            _ if IDENTITY.iter().any(|field| leaves::ends_in(path, field)) => return String::new(),
            (Value::String(one), Value::String(other)) => patterns(one, other, &mut ids),
            (Value::Number(_), Value::Number(_)) => vec![None],
            _ => return String::new(),
        };
        for pattern in patterns {
            let pattern = pattern.map(|pattern| format!(", pattern = '{pattern}'")).unwrap_or_default();
            let place = format!("{{ field = {}{pattern} }}", Value::from(path.as_str()));
            if !places.contains(&place) {
                places.push(place);
            }
        }
    }
    if places.is_empty() {
        return String::new();
    }
    let used = first.to_string();
    let mut names = (1..).map(|number| if number == 1 { "random".to_owned() } else { format!("random{number}") });
    let name = names.find(|name| !used.contains(&format!("<{name}-"))).unwrap_or_default();
    format!(
        "If that value is random, add this line to the scenario, above any [table]:\nplaceholders.{name} = [{}]\n",
        places.join(", ")
    )
}

fn flatten(recording: &Recording) -> Vec<(String, Value)> {
    let mut all = Vec::new();
    for hook in recording.lines.clone().iter_mut().filter_map(leaves::payload) {
        leaves::visit(hook, &mut |path, leaf| all.push((path.to_owned(), leaf.take())));
    }
    all
}

/// One for each word that differs, or `None` for the whole text. `ids` are those that an earlier pattern finds everywhere.
fn patterns<'a>(one: &'a str, other: &'a str, ids: &mut Vec<&'a str>) -> Vec<Option<String>> {
    let tokens = |text| TOKEN.find_iter(text).map(|token| token.as_str()).collect::<Vec<_>>();
    let (ours, theirs) = (tokens(one), tokens(other));
    let is_word = |token: &str| token.starts_with(|c: char| c.is_ascii_alphanumeric() || c == '_');
    let differing: Vec<_> = (0..ours.len()).filter(|&at| theirs.get(at) != Some(&ours[at])).collect();
    if ours.len() != theirs.len() || differing.iter().any(|&at| !is_word(ours[at]) || !is_word(theirs[at])) {
        return vec![None];
    }
    let literal = |at: usize| match ours[at] {
        token if token != theirs[at] => r"\S+".to_owned(),
        "'" => r"\x27".to_owned(),
        "\n" => r"\n".to_owned(),
        token => match token.chars().next().filter(|c| c.is_control()) {
            Some(control) => format!(r"\x{:02x}", u32::from(control)),
            None => regex_lite::escape(token),
        },
    };
    let mut patterns = Vec::new();
    for at in differing {
        let digits = [ours[at], theirs[at]].concat().bytes().all(|byte| byte.is_ascii_digit());
        if ids.contains(&ours[at]) {
            continue;
        }
        // A number may be shorter next time.
        if !digits && ours[at].len() >= MIN_ID && ours[at].len() == theirs[at].len() {
            ids.push(ours[at]);
        }
        let start = if at <= CONTEXT { "^" } else { "" };
        let before: String = (at.saturating_sub(CONTEXT)..at).map(literal).collect();
        let end = if at + 1 == ours.len() { "$" } else { "" };
        patterns.push(Some(format!("{start}{before}({}){end}", if digits { r"\d+" } else { r"[\w:.-]+" })));
    }
    patterns
}
