//! The handlers of a hooks block.

use crate::claude::matcher;
use hookstate::Envelope;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::collections::BTreeMap;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Handler {
    event: String,
    matcher: String,
    pub entry: Entry,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Entry {
    #[serde(flatten)]
    pub kind: Kind,
    #[serde(default)]
    pub r#async: bool,
    /// In seconds.
    pub timeout: Option<f64>,
    r#if: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "lowercase", rename_all_fields = "camelCase")]
pub enum Kind {
    Command {
        command: String,
        /// With these, the command is a program and no shell runs.
        args: Option<Vec<String>>,
    },
    Http {
        url: String,
        #[serde(default)]
        headers: BTreeMap<String, String>,
        #[serde(default)]
        allowed_env_vars: Vec<String>,
    },
}

#[derive(Deserialize)]
struct Group {
    matcher: Option<String>,
    hooks: Vec<Entry>,
}

/// Drops the handlers that need a model or an MCP server. They keep no state, and would derail a live run's script.
pub fn keep_deliverable(block: &mut BTreeMap<String, Value>) {
    let groups = block.values_mut().filter_map(Value::as_array_mut).flatten();
    for entries in groups.filter_map(|group| group.get_mut("hooks")?.as_array_mut()) {
        entries.retain(|entry| !["prompt", "agent", "mcp_tool"].iter().any(|kind| entry["type"] == *kind));
    }
}

pub fn parse(block: &BTreeMap<String, Value>) -> Result<Vec<Handler>, String> {
    let mut handlers = Vec::new();
    for (event, groups) in block {
        for group in Vec::<Group>::deserialize(groups).map_err(|error| format!("its hooks for {event}: {error}"))? {
            let matcher = group.matcher.unwrap_or_default();
            handlers.extend(group.hooks.into_iter().map(|entry| Handler {
                event: event.clone(),
                matcher: matcher.clone(),
                entry,
            }));
        }
    }
    for handler in &handlers {
        if let Kind::Http { url, .. } = &handler.entry.kind
            && !is_loopback(url)
        {
            return Err(format!(
                "its {} hook posts to {url}; only http:// on loopback can be reached from the sandbox",
                handler.event
            ));
        }
    }
    if handlers.is_empty() { Err("its hooks block has no command or HTTP handler".to_owned()) } else { Ok(handlers) }
}

fn is_loopback(url: &str) -> bool {
    let local = |uri: ureq::http::Uri| {
        uri.scheme_str() == Some("http") && matches!(uri.host(), Some("localhost" | "127.0.0.1" | "[::1]"))
    };
    url.parse().is_ok_and(local)
}

impl Handler {
    pub fn takes(&self, hook: &Value) -> bool {
        self.event == Envelope::new(hook).event()
            && matcher::matches(&self.matcher, hook)
            && self.entry.r#if.as_ref().is_none_or(|rule| matcher::rule_holds(rule, hook))
    }
}
