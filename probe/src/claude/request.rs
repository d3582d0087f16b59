//! Who is asking the model, told by the request's shape.

use super::classifier::Dialect;
use crate::base::json;
use serde_json::Value;

pub const AGENT_HEADER: &str = "x-claude-code-agent-id";

/// Side calls that borrow the main thread's tools: words of their last message, and a harmless answer.
const BORROWERS: &[(&str, &str)] = &[
    ("create a detailed summary of", "<summary>The conversation so far.</summary>"),
    ("[SUGGESTION MODE", "none"),
    ("Describe your most recent action", "Working"),
];

/// Words in a tool result that mean Claude never accepted the call.
const MALFORMED: &[&str] = &["InputValidationError", "No such tool available"];

pub enum Shape {
    /// A turn of the main thread or of a subagent.
    Turn,
    Classifier(Dialect),
    Side {
        answer: &'static str,
    },
}

/// The body of a Messages request.
pub struct Messages(pub Value);

impl Messages {
    pub fn shape(&self) -> Shape {
        let messages = json::items(&self.0["messages"]);
        let asked =
            messages.iter().rfind(|message| message["role"] == "user").map(texts).unwrap_or_default().join("\n");
        if json::items(&self.0["tools"]).is_empty() {
            let system = json::texts(&self.0["system"]).join("\n");
            if let Some(dialect) = Dialect::asked_for(&asked).or_else(|| Dialect::asked_for(&system)) {
                return Shape::Classifier(dialect);
            }
        }
        match BORROWERS.iter().find(|(words, _)| asked.contains(words)) {
            Some((_, answer)) => Shape::Side { answer },
            None if json::items(&self.0["tools"]).is_empty() => Shape::Side { answer: "none" },
            None => Shape::Turn,
        }
    }

    pub fn streaming(&self) -> bool {
        self.0["stream"] == true
    }

    pub fn model(&self) -> &str {
        self.0["model"].as_str().unwrap_or_default()
    }

    pub fn opening(&self) -> Option<&str> {
        texts(&self.0["messages"][0]).pop()
    }

    /// Whether the conversation opens with this prompt, as a subagent's does with its task.
    pub fn opens_with(&self, prompt: &str) -> bool {
        texts(&self.0["messages"][0]).iter().any(|text| text.trim() == prompt.trim())
    }

    pub fn conversation(&self) -> String {
        json::texts(&self.0["messages"]).join("\n")
    }

    pub fn system(&self) -> String {
        json::texts(&self.0["system"]).join("\n")
    }

    /// What a server-side classifier is told, on releases that have one.
    pub fn safeguards(&self) -> Option<&Value> {
        self.0.get("safeguards").filter(|safeguards| !json::items(safeguards).is_empty())
    }

    /// Each failed call's id, and what Claude says of it.
    pub fn failed_calls(&self) -> impl Iterator<Item = (&str, String)> {
        let blocks = json::items(&self.0["messages"]).iter().flat_map(|message| json::items(&message["content"]));
        let failed = blocks.filter(|block| block["is_error"] == true);
        failed.filter_map(|block| Some((block["tool_use_id"].as_str()?, json::texts(&block["content"]).join(" "))))
    }
}

pub fn is_malformed(result: &str) -> bool {
    result.contains("<tool_use_error>") && MALFORMED.iter().any(|words| result.contains(words))
}

fn texts(message: &Value) -> Vec<&str> {
    let blocks = json::items(&message["content"]).iter().filter_map(|block| block["text"].as_str());
    message["content"].as_str().into_iter().chain(blocks).collect()
}
