//! Reads any payload that Claude can write. The reducer needs only a few short fields of it.

use crate::base::limits;
use serde_json::{Value, value::RawValue};
use std::collections::BTreeMap;
use std::io::{self, Read};

/// A field up to this long is parsed as it is.
const WHOLE: usize = 1 << 18;
/// What is kept of any other: the tags that open a prompt, and enough to tell two inputs apart.
const KEPT: usize = 4096;
/// As deep as `tool_response.status`.
const DEPTH: usize = 2;

pub enum Payload {
    Read(Value),
    /// Not JSON, or past the limit, but with this session's id in it.
    Lost(String),
}

pub fn read(mut input: impl Read) -> io::Result<Payload> {
    let mut bytes = Vec::new();
    input.by_ref().take(limits::OBSERVED.bytes as u64).read_to_end(&mut bytes)?;
    io::copy(&mut input, &mut io::sink())?;
    let text = String::from_utf8_lossy(&bytes);
    let session = || {
        let id = regex_lite::Regex::new(r#""session_id"\s*:\s*"([^"\\]+)""#).expect("a constant");
        Some(Payload::Lost(id.captures(&text)?[1].to_owned()))
    };
    let read = Some(lenient(&text, DEPTH)).filter(Value::is_object).map(Payload::Read);
    read.or_else(session).ok_or_else(|| io::Error::other("the envelope has no session"))
}

/// What is too long, too deep or holds half a surrogate pair becomes the opening of its own text.
fn lenient(json: &str, depth: usize) -> Value {
    let whole = Some(json).filter(|json| json.len() <= WHOLE).and_then(|json| serde_json::from_str(json).ok());
    let by_field = || {
        let depth = depth.checked_sub(1)?;
        let fields: BTreeMap<String, &RawValue> = serde_json::from_str(json).ok()?;
        Some(fields.into_iter().map(|(name, field)| (name, lenient(field.get(), depth))).collect())
    };
    whole
        .or_else(by_field)
        .unwrap_or_else(|| json.trim_start_matches('"').chars().take(KEPT).collect::<String>().into())
}
