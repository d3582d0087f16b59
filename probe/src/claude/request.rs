//! Who is asking the model, told by the request's shape.

use super::classifier::Dialect;
use crate::base::json;
use crate::scenario::{Asker, Content};
use serde_json::Value;

/// Side calls known by words of their last message, and a harmless answer. Most borrow the main thread's tools.
/// Where there is no answer, it would decide what happens, so the scenario must give it.
const BY_QUESTION: &[(&str, Asker, Option<&str>)] = &[
    ("task is to create a detailed summary of", Asker::Compaction, Some("<summary>The conversation so far.</summary>")),
    ("[SUGGESTION MODE", Asker::Suggestion, Some("none")),
    ("Describe your most recent action", Asker::Other, Some("Working")),
    ("The user stepped away", Asker::Other, Some("A recap.")),
    ("This is a side question from the user", Asker::Btw, None),
    ("Web page content:\n---", Asker::Fetch, None),
];

/// How the system prompts of `prompt` and `agent` hooks begin.
const HOOK_ROLES: &[&str] = &["You are evaluating a", "You are verifying a stop condition"];
/// How an agent's system prompt begins, for releases that send no id for a forked skill or a workflow.
const AGENT_ROLES: &[&str] = &["You are an agent for Claude Code", "You are a subagent"];
const SKILL_OPENING: &str = "Base directory for this skill:";
/// The tool through which an `agent` hook gives its verdict.
const VERDICT_TOOL: &str = "StructuredOutput";

/// In the line above the names of the tools whose schemas are left to `ToolSearch`.
const DEFERRED: &str = "deferred tools are now available";

/// Words in a tool result that mean Claude never accepted the call.
const MALFORMED: &[&str] = &["InputValidationError", "No such tool available"];

#[derive(Clone, Copy)]
pub enum Shape {
    /// A turn of a main thread or of an agent.
    Turn,
    Classifier(Dialect),
    Side {
        asker: Asker,
        canned: Option<&'static str>,
    },
}

/// What a request's headers say of its sender.
#[derive(Clone, Default)]
pub struct Sender {
    pub session: String,
    pub agent: Option<String>,
    pub headless: bool,
}

impl Sender {
    pub fn read(header: impl Fn(&str) -> Option<String>) -> Self {
        Sender {
            session: header("x-claude-code-session-id").unwrap_or_default(),
            agent: header("x-claude-code-agent-id"),
            headless: header("user-agent").is_some_and(|client| client.contains(" sdk-")),
        }
    }
}

/// A Messages request.
pub struct Messages {
    pub sender: Sender,
    pub body: Value,
}

impl Messages {
    pub fn shape(&self) -> Shape {
        let tools = self.tools();
        if HOOK_ROLES.iter().any(|words| self.has_role(words)) {
            return Shape::Side { asker: Asker::Hook, canned: None };
        }
        if matches!(tools, [only] if only["name"] == "web_search") {
            return Shape::Side { asker: Asker::Search, canned: None };
        }
        let asked = texts(self.last_message()).join("\n");
        let toolless = tools.is_empty();
        if toolless && let Some(dialect) = Dialect::asked_for(&asked).or_else(|| Dialect::asked_for(&self.system())) {
            return Shape::Classifier(dialect);
        }
        match BY_QUESTION.iter().find(|(words, ..)| asked.contains(words)) {
            Some(&(_, asker, canned)) => Shape::Side { asker, canned },
            None if toolless => Shape::Side { asker: Asker::Other, canned: Some("none") },
            None if self.is_aside() => Shape::Side { asker: Asker::Other, canned: None },
            None => Shape::Turn,
        }
    }

    /// Claude marks a conversation for the cache at its end, and short of that when the last message will not stay.
    fn is_aside(&self) -> bool {
        let marked =
            |message: &Value| json::items(&message["content"]).iter().any(|block| block["cache_control"].is_object());
        let messages = json::items(&self.body["messages"]);
        let (mark, last) =
            (messages.iter().rposition(marked), messages.iter().rposition(|message| message["role"] == "user"));
        let has_results =
            json::items(&self.last_message()["content"]).iter().any(|block| block["type"] == "tool_result");
        mark.is_some() && mark < last && !has_results && self.agent().is_none()
    }

    fn has_role(&self, words: &str) -> bool {
        json::texts(&self.body["system"]).iter().any(|part| part.starts_with(words))
    }

    fn last_message(&self) -> &Value {
        json::items(&self.body["messages"]).iter().rfind(|message| message["role"] == "user").unwrap_or(&Value::Null)
    }

    /// The agent that asks. Some releases leave an agent's header on for the
    /// turn that its result starts, and no agent hears of its own end.
    pub fn agent(&self) -> Option<&str> {
        self.sender.agent.as_deref().filter(|id| !self.conversation().contains(&format!("<task-id>{id}</task-id>")))
    }

    pub fn is_teammate(&self, name: &str) -> bool {
        self.sender.agent.as_ref().and_then(|id| id.split_once('@')).is_some_and(|(own, _)| own == name)
    }

    pub fn has_agent_role(&self) -> bool {
        AGENT_ROLES.iter().any(|words| self.has_role(words))
    }

    pub fn is_forked_skill(&self) -> bool {
        (self.agent().is_some() || self.has_agent_role())
            && texts(&self.body["messages"][0]).iter().any(|text| text.starts_with(SKILL_OPENING))
    }

    /// What the last message says, without the reminders that Claude adds and moves about.
    pub fn question(&self) -> String {
        let message = self.last_message();
        let own = texts(message)
            .into_iter()
            .filter(|text| !text.starts_with("<system-reminder>") || text.contains("<task-id>"));
        let results = json::items(&message["content"]).iter().filter_map(|block| block["tool_use_id"].as_str());
        results.chain(own).map(str::trim).collect::<Vec<_>>().join("\n")
    }

    pub fn tools(&self) -> &[Value] {
        json::items(&self.body["tools"])
    }

    pub fn streaming(&self) -> bool {
        self.body["stream"] == true
    }

    pub fn model(&self) -> &str {
        self.body["model"].as_str().unwrap_or_default()
    }

    /// Whether the conversation opens with this prompt, as a subagent's does with its task.
    pub fn opens_with(&self, prompt: &str) -> bool {
        texts(&self.body["messages"][0]).iter().any(|text| text.trim() == prompt.trim())
    }

    pub fn conversation(&self) -> String {
        json::texts(&self.body["messages"]).join("\n")
    }

    pub fn system(&self) -> String {
        json::texts(&self.body["system"]).join("\n")
    }

    /// What a server-side classifier is told, on releases that have one.
    pub fn safeguards(&self) -> Option<&Value> {
        self.body.get("safeguards").filter(|safeguards| !json::items(safeguards).is_empty())
    }

    /// Each failed call's id, and what Claude says of it.
    pub fn failed_calls(&self) -> impl Iterator<Item = (&str, String)> {
        let blocks = json::items(&self.body["messages"]).iter().flat_map(|message| json::items(&message["content"]));
        let failed = blocks.filter(|block| block["is_error"] == true);
        failed.filter_map(|block| Some((block["tool_use_id"].as_str()?, json::texts(&block["content"]).join(" "))))
    }
}

/// The tools that a request's `text` only names, one a line. Claude takes a call to them all the same.
pub fn deferred_tools(text: &str) -> Vec<&str> {
    let lists = text.split(DEFERRED).skip(1).map(|rest| rest.lines().skip(1).take_while(|line| !line.is_empty()));
    lists.flatten().filter_map(|line| line.split(':').next()).collect()
}

pub fn is_malformed(result: &str) -> bool {
    result.contains("<tool_use_error>") && MALFORMED.iter().any(|words| result.contains(words))
}

/// Whether a reply has the form of a hook's verdict, `{"ok": …}`.
pub fn is_verdict(content: &Content) -> bool {
    let said = content.text.as_deref().and_then(|text| serde_json::from_str::<Value>(text).ok());
    let called = content.calls.iter().filter(|call| call.tool == VERDICT_TOOL).map(|call| &call.input);
    said.iter().chain(called).any(|verdict| verdict["ok"].is_boolean())
}

fn texts(message: &Value) -> Vec<&str> {
    let blocks = json::items(&message["content"]).iter().filter_map(|block| block["text"].as_str());
    message["content"].as_str().into_iter().chain(blocks).collect()
}
