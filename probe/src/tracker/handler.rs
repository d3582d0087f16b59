//! The handlers of a hooks block.

use crate::base::text;
use crate::claude::{dispatch, dispatch::Dispatch, matcher};
use hookstate::Envelope;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::{collections::BTreeMap, path::Path};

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
    r#async: bool,
    #[serde(default, rename = "asyncRewake")]
    rewakes: bool,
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
    for entries in lists(block.values_mut()) {
        entries.retain(|entry| !["prompt", "agent", "mcp_tool"].iter().any(|kind| entry["type"] == *kind));
    }
}

/// Puts `probe turn` before each command. At `SessionEnd` there is no time to wait.
pub fn make_take_turns(block: &mut BTreeMap<String, Value>, probe: &Path) {
    let events = block.iter_mut().filter(|(event, _)| *event != "SessionEnd").map(|(_, groups)| groups);
    for entry in lists(events).flatten() {
        let Ok(Kind::Command { command, args }) = Kind::deserialize(&*entry) else { continue };
        entry["command"] = match args {
            Some(args) => {
                entry["args"] = json!([vec!["turn".to_owned(), command], args].concat());
                json!(probe)
            }
            None => json!(format!("{} turn || exit 0\n{command}", text::quote(probe))),
        };
    }
}

/// The list of handlers of each group.
fn lists<'a>(events: impl Iterator<Item = &'a mut Value>) -> impl Iterator<Item = &'a mut Vec<Value>> {
    events.filter_map(Value::as_array_mut).flatten().filter_map(|group| group.get_mut("hooks")?.as_array_mut())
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

impl Entry {
    pub fn is_async(&self) -> bool {
        (self.r#async || self.rewakes) && matches!(self.kind, Kind::Command { .. })
    }

    /// Claude runs only the last of those that are.
    pub fn is_same_as(&self, other: &Entry) -> bool {
        (&self.kind, &self.r#if) == (&other.kind, &other.r#if)
    }
}

impl Handler {
    /// `None` when only Claude can decide.
    pub fn takes(&self, hook: &Value, release: &Dispatch) -> Option<bool> {
        let is_post = matches!(self.entry.kind, Kind::Http { .. });
        if self.event != Envelope::new(hook).event() || (is_post && !dispatch::posts(&self.event)) {
            return Some(false);
        }
        let rule = self.entry.r#if.as_ref().map_or(Some(true), |rule| matcher::rule_holds(rule, hook));
        match (matcher::matches(&self.matcher, hook, release), rule) {
            (Some(false), _) | (_, Some(false)) => Some(false),
            (matches, holds) => matches.and(holds),
        }
    }

    /// What decides whether it fires.
    pub fn condition(&self) -> String {
        match &self.entry.r#if {
            Some(rule) => format!("{} with if `{rule}`", self.event),
            None => format!("{} with matcher `{}`", self.event, self.matcher),
        }
    }
}
