use super::values::{Hold, HoldEntry, Length, Versions, exactly_one, only_with};
use crate::input::{At, Source};
use anyhow::Result;
use regex_lite::Regex;
use schemars::JsonSchema;
use semver::Version;
use serde::Deserialize;
use serde_json::{Map, Value};
use std::{collections::BTreeMap, ops::Range, time::Duration};

#[derive(Clone, Debug)]
pub struct Reply {
    pub span: Range<usize>,
    pub versions: Option<Versions>,
    pub answer: Answer,
    pub hold: Option<Hold>,
    pub stream: Option<Stream>,
    pub pace: Option<Duration>,
    pub capture: BTreeMap<String, Pattern>,
}

#[derive(Clone, Debug)]
pub enum Answer {
    Text(String),
    Calls(Vec<Call>),
    Error { status: u16, message: Option<String>, headers: BTreeMap<String, String>, retry: bool },
}

#[derive(Clone, Debug)]
pub struct Call {
    /// Fixed by the call's place in the file, so it is the same in every run.
    pub id: String,
    pub span: Range<usize>,
    pub tool: String,
    pub input: Value,
    pub ruling: Ruling,
    /// The script of the subagent that this call starts.
    pub replies: Vec<Reply>,
}

/// What the auto-mode classifier says of a call.
#[derive(Clone, Debug, PartialEq)]
pub enum Ruling {
    Allow,
    Deny(String),
    Down,
    Verbatim(String),
}

/// What happens halfway through the stream.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Stream {
    /// It stops until a `release` step.
    Stall,
    /// The connection closes.
    Drop,
    /// An `error` event ends it.
    Error,
}

/// A regular expression. Its first group, or else the whole match, is the value.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
pub struct Pattern(#[schemars(with = "String")] pub Regex);

impl TryFrom<String> for Pattern {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        Regex::new(&text).map(Pattern).map_err(|error| format!("`{text}` is not a regular expression: {error}"))
    }
}

/// One answer of the model.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "Reply")]
pub struct ReplyEntry {
    /// Text, which ends the turn.
    text: Option<String>,
    /// One call of this tool.
    tool: Option<String>,
    /// With `tool`: the call's input.
    input: Option<Map<String, Value>>,
    /// With `tool`: the auto-mode classifier refuses the call, for this reason.
    deny: Option<String>,
    /// With `tool`: "down" for an outage, or any other text to send as the ruling.
    classifier: Option<String>,
    /// With `tool`: the replies of the subagent that the call starts.
    replies: Option<Vec<At<ReplyEntry>>>,
    /// Several calls in one message.
    tools: Option<Vec<At<CallEntry>>>,
    /// An API error with this HTTP status.
    error: Option<u16>,
    /// With `error`: its message.
    message: Option<String>,
    /// With `error`: further response headers.
    headers: Option<BTreeMap<String, String>>,
    /// With `error`: Claude may try again, and the next reply answers that.
    retry: Option<bool>,
    /// Holds the reply until a `release` step.
    hold: Option<HoldEntry>,
    stream: Option<Stream>,
    /// A pause before each event of the stream.
    pace: Option<Length>,
    /// Values to take from the request, for `{{name}}` here and in later replies.
    capture: Option<BTreeMap<String, Pattern>>,
    versions: Option<Versions>,
}

/// One of several calls in a message. Its keys are those of a single call.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "Call")]
struct CallEntry {
    tool: String,
    input: Option<Map<String, Value>>,
    deny: Option<String>,
    classifier: Option<String>,
    replies: Option<Vec<At<ReplyEntry>>>,
}

pub fn check(entries: Vec<At<ReplyEntry>>, source: &Source, calls: &mut usize) -> Result<Vec<Reply>> {
    entries.into_iter().map(|entry| check_reply(entry.span(), entry.into_inner(), source, calls)).collect()
}

fn check_reply(span: Range<usize>, entry: ReplyEntry, source: &Source, calls: &mut usize) -> Result<Reply> {
    let refuse = |cause: String| source.error(span.clone(), cause);
    check_companions(&entry).map_err(refuse)?;
    let ReplyEntry { input, deny, classifier, replies, message, .. } = entry;
    let single = entry
        .tool
        .map(|tool| check_call(span.clone(), CallEntry { tool, input, deny, classifier, replies }, source, calls));
    let several = entry
        .tools
        .map(|tools| tools.into_iter().map(|call| check_call(call.span(), call.into_inner(), source, calls)).collect());
    let (headers, retry) = (entry.headers.unwrap_or_default(), entry.retry.unwrap_or(false));
    let keys = [
        ("text", entry.text.map(Answer::Text)),
        ("tool", single.transpose()?.map(|call| Answer::Calls(vec![call]))),
        ("tools", Option::<Result<_>>::transpose(several)?.map(Answer::Calls)),
        ("error", entry.error.map(|status| Answer::Error { status, message, headers, retry })),
    ];
    let stalled = (entry.stream == Some(Stream::Stall)).then(Hold::default);
    Ok(Reply {
        answer: exactly_one("a reply", keys).map_err(refuse)?,
        hold: entry.hold.and_then(HoldEntry::into_hold).or(stalled),
        stream: entry.stream,
        pace: entry.pace.map(|length| length.0),
        capture: entry.capture.unwrap_or_default(),
        versions: entry.versions,
        span,
    })
}

fn check_companions(entry: &ReplyEntry) -> Result<(), String> {
    if entry.tool.is_none() {
        let (input, deny) = (("input", entry.input.is_some()), ("deny", entry.deny.is_some()));
        only_with(
            "`tool`",
            &[input, deny, ("classifier", entry.classifier.is_some()), ("replies", entry.replies.is_some())],
        )?;
    }
    if entry.tools.as_ref().is_some_and(Vec::is_empty) {
        return Err("`tools` needs at least one call".to_owned());
    }
    if entry
        .headers
        .iter()
        .flatten()
        .any(|(name, value)| name.contains(char::is_control) || value.contains(char::is_control))
    {
        return Err("a header may not hold a line break or another control character".to_owned());
    }
    match entry.error {
        None => only_with(
            "`error`",
            &[
                ("message", entry.message.is_some()),
                ("headers", entry.headers.is_some()),
                ("retry", entry.retry.is_some()),
            ],
        ),
        Some(400..=599) => only_with(
            "`text`, `tool` or `tools`",
            &[("stream", entry.stream.is_some()), ("pace", entry.pace.is_some())],
        ),
        Some(status) => Err(format!("{status} is not an HTTP error status (400 to 599)")),
    }
}

fn check_call(span: Range<usize>, entry: CallEntry, source: &Source, calls: &mut usize) -> Result<Call> {
    let input = Value::Object(entry.input.unwrap_or_default());
    if entry.replies.is_some() && !input["prompt"].is_string() {
        return Err(source.error(span, "a call with `replies` starts a subagent, so its input needs a `prompt`"));
    }
    let ruling = match (entry.deny, entry.classifier) {
        (Some(_), Some(_)) => return Err(source.error(span, "a call has both `deny` and `classifier`; keep one")),
        (Some(reason), None) => Ruling::Deny(reason),
        (None, Some(text)) if text == "down" => Ruling::Down,
        (None, Some(text)) => Ruling::Verbatim(text),
        (None, None) => Ruling::Allow,
    };
    *calls += 1;
    let id = format!("toolu_{calls:02}");
    Ok(Call {
        id,
        span,
        tool: entry.tool,
        input,
        ruling,
        replies: check(entry.replies.unwrap_or_default(), source, calls)?,
    })
}

pub fn keep(replies: &mut Vec<Reply>, version: &Version) {
    replies.retain(|reply| Versions::admit(&reply.versions, version));
    for reply in replies {
        if let Answer::Calls(calls) = &mut reply.answer {
            calls.iter_mut().for_each(|call| keep(&mut call.replies, version));
        }
    }
}

impl Reply {
    /// These replies and those of their subagents.
    pub fn all(replies: &[Reply]) -> Vec<&Reply> {
        let mut all = Vec::new();
        for reply in replies {
            all.push(reply);
            if let Answer::Calls(calls) = &reply.answer {
                all.extend(calls.iter().flat_map(|call| Reply::all(&call.replies)));
            }
        }
        all
    }
}
