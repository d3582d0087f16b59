//! A message of the stream in a line or two, for people.

use crate::base::{json, text};
use serde_json::Value;

/// Enough of a tool's input or result to tell it by.
const BRIEF: usize = 160;

/// Traces get published, so this leaves out what Claude says of its tools, agents and commands.
pub fn shown(message: &Value) -> String {
    let field = |name: &str| message[name].as_str().unwrap_or_default();
    let about = match (field("type"), field("subtype")) {
        ("system", "session_state_changed") => return format!("state: {}", field("state")),
        ("assistant" | "user", _) => content(&message["message"]["content"]),
        ("result", subtype) => format!("{subtype} {}", field("result")),
        ("control_request", _) => words(&message["request"], &["subtype", "tool_name", "input", "message"]),
        ("control_response", _) => {
            let response = &message["response"];
            words(response, &["subtype", "error"]) + " " + &words(&response["response"], &["behavior", "action"])
        }
        _ => words(message, &["subtype", "hook_name", "tool_name", "status"]),
    };
    let agent = if message["parent_tool_use_id"].is_string() { "sub:" } else { "" };
    format!("{agent}{}: {about}", field("type")).trim_end_matches([':', ' ']).to_owned()
}

fn words(holder: &Value, fields: &[&str]) -> String {
    let given = fields.iter().filter_map(|name| holder.get(name)).map(|value| text::brief(&json::plain(value), BRIEF));
    given.collect::<Vec<_>>().join(" ")
}

fn content(content: &Value) -> String {
    let block = |block: &Value| match block["text"].as_str() {
        Some(text) => text.to_owned(),
        None => words(block, &["type", "name", "input", "content"]),
    };
    let blocks = json::items(content).iter().map(block);
    content.as_str().map(str::to_owned).into_iter().chain(blocks).collect::<Vec<_>>().join("\n")
}
