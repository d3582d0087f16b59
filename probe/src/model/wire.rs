//! Answers as the Messages API writes them.

use crate::base::json;
use crate::scenario::{Hold, StopReason, Stream, Usage};
use serde_json::{Value, json};
use std::{collections::BTreeMap, time::Duration};

/// The connection closes after a response's last piece.
pub enum Piece {
    Bytes(String),
    Pause(Duration),
    Hold(Hold),
    /// Waits until Claude has read what came before. A break that arrives with
    /// the headers looks like a failure to connect.
    Read,
}

pub struct Message<'a> {
    pub number: usize,
    pub model: &'a str,
    /// Content blocks: thinking, text or tool calls.
    pub content: Vec<Value>,
    pub stop_reason: Option<StopReason>,
    pub usage: Usage,
    /// Further fields for the message's end.
    pub extra: Value,
}

/// How a stream deviates from the usual.
#[derive(Default)]
pub struct Delivery {
    pub stream: Option<Stream>,
    pub pace: Option<Duration>,
    pub hold: Option<Hold>,
}

pub fn text(text: &str) -> Value {
    json!({"type": "text", "text": text})
}

pub fn thinking(thought: &str) -> Value {
    json!({"type": "thinking", "thinking": thought, "signature": "c2NyaXB0ZWQ="})
}

pub fn whole(status: u16, headers: &BTreeMap<String, String>, body: &str) -> Piece {
    let headers: String = headers.iter().map(|(name, value)| format!("{name}: {value}\r\n")).collect();
    let head =
        format!("HTTP/1.1 {status} Scripted\r\nconnection: close\r\ncontent-type: application/json\r\n{headers}");
    Piece::Bytes(format!("{head}content-length: {}\r\n\r\n{body}", body.len()))
}

fn error_body(status: u16, message: Option<&str>) -> Value {
    let (kind, usual) = match status {
        401 => ("authentication_error", "Invalid credentials"),
        402 => ("billing_error", "Payment required"),
        403 => ("permission_error", "Forbidden"),
        404 => ("not_found_error", "Not found"),
        413 => ("request_too_large", "Too large"),
        429 => ("rate_limit_error", "Rate limited"),
        504 => ("timeout_error", "Request timed out"),
        529 => ("overloaded_error", "Overloaded"),
        500.. => ("api_error", "Internal server error"),
        _ => ("invalid_request_error", "Bad request"),
    };
    json!({"type": "error", "error": {"type": kind, "message": message.unwrap_or(usual)}})
}

pub fn error(status: u16, message: Option<&str>, headers: &BTreeMap<String, String>, retry: bool) -> Piece {
    let mut headers = headers.clone();
    headers.entry("x-should-retry".to_owned()).or_insert(retry.to_string());
    whole(status, &headers, &error_body(status, message).to_string())
}

fn chunk(event: &Value) -> Piece {
    let data = format!("event: {}\ndata: {event}\n\n", json::plain(&event["type"]));
    Piece::Bytes(format!("{:x}\r\n{data}\r\n", data.len()))
}

impl Message<'_> {
    fn shell(&self) -> Value {
        json!({"id": format!("msg_{:03}", self.number), "type": "message", "role": "assistant", "model": self.model,
            "content": [], "stop_reason": null, "stop_sequence": null, "usage": self.usage})
    }

    fn ending(&self) -> Value {
        let calls = self.content.iter().any(|block| block["type"] == "tool_use");
        let mut ending = self.extra.clone();
        ending["stop_reason"] =
            json!(self.stop_reason.unwrap_or(if calls { StopReason::ToolUse } else { StopReason::EndTurn }));
        ending
    }

    pub fn deliver(&self, streaming: bool, Delivery { stream, pace, hold }: Delivery) -> Vec<Piece> {
        let hold = hold.map(Piece::Hold);
        if !streaming {
            let mut message = self.shell();
            json::merge(&mut message, self.ending());
            message["content"] = self.content.clone().into();
            let answer = match stream {
                Some(Stream::Drop) => None,
                Some(Stream::Error) => Some(error(529, None, &BTreeMap::new(), false)),
                Some(Stream::Stall) | None => Some(whole(200, &BTreeMap::new(), &message.to_string())),
            };
            return hold.into_iter().chain(answer).collect();
        }
        let head = "HTTP/1.1 200 OK\r\nconnection: close\r\ncontent-type: text/event-stream\r\ntransfer-encoding: chunked\r\n\r\n";
        let (head, end) = (Piece::Bytes(head.to_owned()), Piece::Bytes("0\r\n\r\n".to_owned()));
        let events = self.events();
        let paced = |events: &[Value]| {
            events.iter().flat_map(|event| pace.map(Piece::Pause).into_iter().chain([chunk(event)])).collect::<Vec<_>>()
        };
        // The break comes inside the first block, after the first half of its text.
        let (first, rest) = events.split_at(if self.content.is_empty() { 1 } else { 3 });
        let (first, rest) = (paced(first), paced(rest));
        let (before, after) = match stream {
            None => (hold, rest.into_iter().chain([end]).collect()),
            Some(Stream::Stall) => (None, hold.into_iter().chain(rest).chain([end]).collect()),
            Some(Stream::Drop) => (hold, vec![Piece::Read]),
            Some(Stream::Error) => (hold, vec![Piece::Read, chunk(&error_body(529, None)), end]),
        };
        before.into_iter().chain([head]).chain(first).chain(after).collect()
    }

    fn events(&self) -> Vec<Value> {
        let mut events = vec![json!({"type": "message_start", "message": self.shell()})];
        for (index, block) in self.content.iter().enumerate() {
            let mut start = block.clone();
            let (kind, field, content) = match block["type"].as_str() {
                Some("text") => ("text_delta", "text", json::plain(&std::mem::replace(&mut start["text"], json!("")))),
                Some("thinking") => {
                    start = json!({"type": "thinking", "thinking": "", "signature": ""});
                    ("thinking_delta", "thinking", json::plain(&block["thinking"]))
                }
                _ => {
                    ("input_json_delta", "partial_json", std::mem::replace(&mut start["input"], json!({})).to_string())
                }
            };
            let delta = |delta: Value| json!({"type": "content_block_delta", "index": index, "delta": delta});
            let middle = content.char_indices().nth(content.chars().count() / 2).map_or(0, |(offset, _)| offset);
            events.push(json!({"type": "content_block_start", "index": index, "content_block": start}));
            events
                .extend([&content[..middle], &content[middle..]].map(|half| delta(json!({"type": kind, field: half}))));
            events.extend(
                block.get("signature").map(|text| delta(json!({"type": "signature_delta", "signature": text}))),
            );
            events.push(json!({"type": "content_block_stop", "index": index}));
        }
        events.push(json!({"type": "message_delta", "delta": self.ending(), "usage": self.usage}));
        events.push(json!({"type": "message_stop"}));
        events
    }
}
