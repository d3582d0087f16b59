use crate::{base::limits, input::bad};
use anyhow::{Context, Result};
use hookstate::Reducer;
use serde_json::Value;
use std::io::{self, BufRead, Read, Write};

/// The reference reducer as a filter: one hook envelope a line in, one state a line out
#[derive(clap::Args)]
#[command(after_help = "Examples:
  jq -c 'select(.hook).hook' recordings/2.1.358/plain-turn.jsonl | probe reduce
  probe check --reducer 'probe reduce'")]
pub struct Reduce {}

impl Reduce {
    pub fn execute(self) -> Result<()> {
        let (mut reducer, mut input, mut line) = (Reducer::default(), io::stdin().lock(), Vec::new());
        for number in 1_u64.. {
            let refuse = |cause: String| bad(format!("standard input, line {number}: {cause}"));
            line.clear();
            let read = input.by_ref().take(limits::HOOK_PAYLOAD.bytes as u64 + 1).read_until(b'\n', &mut line)?;
            limits::HOOK_PAYLOAD.check(read).map_err(|error| refuse(error.to_string()))?;
            let (text, _) = encoding_rs::UTF_8.decode_with_bom_removal(&line);
            if read == 0 {
                break;
            } else if text.trim().is_empty() {
                continue;
            }
            let envelope = serde_json::from_str(text.trim_end()).map(Value::Object);
            let envelope = envelope
                .map_err(|error| refuse(format!("not a JSON object: {}", error.to_string().replace("line 1 ", ""))))?;
            // Standard output is flushed at each line, so a caller can wait for each answer.
            match writeln!(io::stdout(), "{}", reducer.apply(&envelope)) {
                Err(error) if error.kind() == io::ErrorKind::BrokenPipe => break,
                written => written.context("cannot write the output")?,
            }
        }
        Ok(())
    }
}
