use super::values::{Hold, HoldEntry, Length, Versions, exactly_one, only_with};
use crate::input::{At, Source};
use anyhow::Result;
use regex_lite::Regex;
use schemars::JsonSchema;
use semver::Version;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use std::{collections::BTreeMap, ops::Range, time::Duration};

#[derive(Clone, Debug)]
pub struct Reply {
    pub span: Range<usize>,
    pub versions: Option<Versions>,
    /// `None` for the thread whose script this is.
    pub asker: Option<Asker>,
    /// Words that the asker's request must hold.
    pub when: Option<String>,
    pub answer: Answer,
    pub hold: Option<Hold>,
    pub stream: Option<Stream>,
    pub pace: Option<Duration>,
    pub capture: BTreeMap<String, Pattern>,
}

#[derive(Clone, Debug)]
pub enum Answer {
    Message(Content),
    Error { status: u16, message: Option<String>, headers: BTreeMap<String, String>, retry: bool },
}

#[derive(Clone, Debug, Default)]
pub struct Content {
    pub thinking: Option<String>,
    pub text: Option<String>,
    pub calls: Vec<Call>,
    pub stop_reason: Option<StopReason>,
    pub usage: Usage,
}

/// Who asks the model, besides the main thread and what its calls start.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Asker {
    /// A hook of type `prompt` or `agent`.
    Hook,
    /// An agent that no call starts, such as a slash command's forked skill.
    Agent,
    /// A side question.
    Btw,
    /// The request that WebSearch makes.
    Search,
    /// The request that WebFetch makes about a page.
    Fetch,
    Compaction,
    /// A guess at the next prompt.
    Suggestion,
    /// Any other call on the side, such as for the session's title.
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum StopReason {
    EndTurn,
    ToolUse,
    MaxTokens,
    StopSequence,
    PauseTurn,
    Refusal,
    ModelContextWindowExceeded,
}

/// The tokens that a reply reports. Claude takes their sum for the size of the conversation.
#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Usage {
    pub input_tokens: u32,
    pub output_tokens: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cache_read_input_tokens: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cache_creation_input_tokens: Option<u32>,
}

impl Default for Usage {
    fn default() -> Self {
        Usage { input_tokens: 100, output_tokens: 10, cache_read_input_tokens: None, cache_creation_input_tokens: None }
    }
}

#[derive(Clone, Debug)]
pub struct Call {
    /// Fixed by the call's place in the file, so it is the same in every run.
    pub id: String,
    pub span: Range<usize>,
    pub tool: String,
    pub input: Value,
    pub ruling: Ruling,
    /// The script of the agent or the session that this call starts.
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
    /// Who gets this reply, if not the thread whose script it is in.
    #[serde(rename = "for")]
    asker: Option<Asker>,
    /// With `for`: only a request that holds these words gets it.
    when: Option<String>,
    /// A thinking block, which comes first.
    thinking: Option<String>,
    /// Text. With no call beside it, it ends the turn.
    text: Option<String>,
    /// A message with no content at all.
    empty: Option<bool>,
    /// By default `tool_use` with a call, and `end_turn` without.
    stop_reason: Option<StopReason>,
    usage: Option<Usage>,
    /// One call of this tool.
    tool: Option<String>,
    /// With `tool`: the call's input.
    input: Option<Map<String, Value>>,
    /// With `tool`: the auto-mode classifier refuses the call, for this reason.
    deny: Option<String>,
    /// With `tool`: "down" for an outage, or any other text to send as the ruling.
    classifier: Option<String>,
    /// With `tool`: the replies of the agent, or the nested `claude`, that the call starts.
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
    check_kind(&entry).and_then(|()| check_companions(&entry)).map_err(|cause| source.error(span.clone(), cause))?;
    let ReplyEntry { input, deny, classifier, replies, message, .. } = entry;
    let single = entry
        .tool
        .map(|tool| check_call(span.clone(), CallEntry { tool, input, deny, classifier, replies }, source, calls));
    let several = entry
        .tools
        .map(|tools| tools.into_iter().map(|call| check_call(call.span(), call.into_inner(), source, calls)).collect());
    let calls = match single {
        Some(call) => vec![call?],
        None => Option::<Result<_>>::transpose(several)?.unwrap_or_default(),
    };
    let (headers, retry) = (entry.headers.unwrap_or_default(), entry.retry.unwrap_or(false));
    let ReplyEntry { thinking, text, stop_reason, usage, .. } = entry;
    let stalled = (entry.stream == Some(Stream::Stall)).then(Hold::default);
    Ok(Reply {
        asker: entry.asker,
        when: entry.when,
        answer: match entry.error {
            Some(status) => Answer::Error { status, message, headers, retry },
            None => Answer::Message(Content { thinking, text, calls, stop_reason, usage: usage.unwrap_or_default() }),
        },
        hold: entry.hold.and_then(HoldEntry::into_hold).or(stalled),
        stream: entry.stream,
        pace: entry.pace.map(|length| length.0),
        capture: entry.capture.unwrap_or_default(),
        versions: entry.versions,
        span,
    })
}

/// Text and thinking may stand beside calls, and a stop reason needs no content.
fn check_kind(entry: &ReplyEntry) -> Result<(), String> {
    let (empty, error) = (entry.empty == Some(true), entry.error.is_some());
    let (tool, tools) = (entry.tool.is_some(), entry.tools.is_some());
    let (text, thinking) = (entry.text.is_some(), entry.thinking.is_some());
    let bare = entry.stop_reason.is_some() && !(text || thinking || tool || tools || error);
    let keys = [
        ("text", text && !tool && !tools),
        ("tool", tool),
        ("tools", tools),
        ("thinking", thinking && !text && !tool && !tools),
        ("empty", empty || bare),
        ("error", error),
    ];
    exactly_one("a reply", keys.map(|(key, given)| (key, given.then_some(()))))
}

fn check_companions(entry: &ReplyEntry) -> Result<(), String> {
    only_with("`for`", &[("when", entry.when.is_some() && entry.asker.is_none())])?;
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
            "a message, and not with `error`",
            &[
                ("stream", entry.stream.is_some()),
                ("pace", entry.pace.is_some()),
                ("stop_reason", entry.stop_reason.is_some()),
                ("usage", entry.usage.is_some()),
            ],
        ),
        Some(status) => Err(format!("{status} is not an HTTP error status (400 to 599)")),
    }
}

fn check_call(span: Range<usize>, entry: CallEntry, source: &Source, calls: &mut usize) -> Result<Call> {
    let input = Value::Object(entry.input.unwrap_or_default());
    let starts =
        input["prompt"].is_string() || input["command"].is_string() || matches!(&*entry.tool, "Skill" | "Workflow");
    if entry.replies.is_some() && !starts {
        let cause = "a call with `replies` starts an agent or a session, so its input needs a `prompt` or a `command`";
        return Err(source.error(span, cause));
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
        if let Answer::Message(content) = &mut reply.answer {
            content.calls.iter_mut().for_each(|call| keep(&mut call.replies, version));
        }
    }
}

impl Reply {
    /// These replies and those of their subagents.
    pub fn all(replies: &[Reply]) -> Vec<&Reply> {
        let mut all = Vec::new();
        for reply in replies {
            all.push(reply);
            all.extend(
                reply
                    .content()
                    .into_iter()
                    .flat_map(|content| &content.calls)
                    .flat_map(|call| Reply::all(&call.replies)),
            );
        }
        all
    }

    pub fn content(&self) -> Option<&Content> {
        if let Answer::Message(content) = &self.answer { Some(content) } else { None }
    }
}
