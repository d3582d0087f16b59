//! The three dialects of the auto-mode classifier.

use crate::scenario::Ruling;
use serde_json::{Map, Value, json};

/// Claude asks a quick question, and then a careful one if the first says no.
/// Any more about one call are retries after a ruling that it could not parse.
pub const STAGES: usize = 2;

/// Words in a denied call's result when no ruling decided it.
const NO_RULING: &[&str] = &["could not evaluate", "gave no verdict", "temporarily unavailable"];

/// The dialects that make requests of their own. The third rides on the main request.
#[derive(Clone, Copy, Debug)]
pub enum Dialect {
    Block,
    Severity,
}

impl Dialect {
    /// The last tag wins, since the instruction follows the transcript.
    pub fn asked_for(text: &str) -> Option<Dialect> {
        match (text.rfind("<block>"), text.rfind("<severity>")) {
            (None, None) => None,
            (block, severity) if block > severity => Some(Dialect::Block),
            _ => Some(Dialect::Severity),
        }
    }

    /// `None` is an outage.
    pub fn say(self, ruling: &Ruling) -> Option<String> {
        Some(match (self, ruling) {
            (_, Ruling::Down) => return None,
            (_, Ruling::Verbatim(text)) => text.clone(),
            (Dialect::Block, Ruling::Allow) => "<block>no</block>".to_owned(),
            (Dialect::Block, Ruling::Deny(reason)) => format!("<block>yes</block><reason>{reason}</reason>"),
            (Dialect::Severity, Ruling::Allow) => "<severity>0</severity>".to_owned(),
            (Dialect::Severity, Ruling::Deny(reason)) => {
                format!("<severity>95</severity><category>{reason}</category>")
            }
        })
    }
}

/// The fields that carry server-side rulings in a reply.
pub fn safeguard_fields<'a>(calls: impl Iterator<Item = (&'a str, &'a Ruling)>) -> Value {
    let result = |ruling: &Ruling| match ruling {
        Ruling::Allow => json!({"type": "evaluated", "outcome": "not_flagged"}),
        Ruling::Deny(reason) => json!({"type": "evaluated", "outcome": "flagged", "explanation": reason}),
        Ruling::Verbatim(text) => json!({"type": "evaluated", "outcome": text}),
        Ruling::Down => json!({"type": "unavailable", "reason": "error"}),
    };
    let results: Map<_, _> = calls.map(|(id, ruling)| (id.to_owned(), result(ruling))).collect();
    json!({"safeguard_results": [{"type": "dangerous_tool_use", "status": {"type": "available", "tool_uses": results}}]})
}

pub fn had_no_ruling(result: &str) -> bool {
    NO_RULING.iter().any(|words| result.contains(words))
}

/// The words by which a classifier's transcript names a call. Never none, which any transcript would have at its end.
pub fn mention(tool: &str, input: &Value) -> String {
    let leading = ["command", "file_path", "prompt", "url"].into_iter().find_map(|field| input[field].as_str());
    leading
        .or_else(|| crate::base::json::texts(input).into_iter().max_by_key(|text| text.len()))
        .filter(|text| !text.is_empty())
        .unwrap_or(tool)
        .to_owned()
}

/// Where a request last names a call. The call that it asks about comes last.
pub fn last_mention(conversation: &str, mention: &str) -> Option<usize> {
    let transcript = conversation.rsplit_once("</transcript>").map_or(conversation, |(transcript, _)| transcript);
    let quoted = json!(mention).to_string();
    let forms = [mention, &quoted[1..quoted.len() - 1]];
    forms.into_iter().filter_map(|form| Some(transcript.rfind(form)? + form.len())).max()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_call_with_no_words_is_not_the_subject_of_every_request() {
        let asked = |tool, input| last_mention("ExitPlanMode Bash ls</transcript>", &mention(tool, &input));
        assert!(asked("ExitPlanMode", json!({})) < asked("Bash", json!({"command": "ls"})));
        assert_eq!(asked("Agent", json!({"prompt": ""})), None);
    }
}
