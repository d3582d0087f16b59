//! What a failed run leaves for its reader.

use crate::terminal::{COLUMNS, ROWS};
use crate::trace::{Event, Trace};
use serde_json::json;

/// JSON Lines, one timed event each.
pub fn trace(trace: &Trace) -> String {
    trace.events.iter().map(|timed| serde_json::to_string(timed).expect("plain data") + "\n").collect()
}

/// Asciicast version 2, with a marker at each checkpoint.
pub fn cast(trace: &Trace) -> String {
    let events = trace.events.iter().filter_map(|timed| {
        let seconds = timed.ms as f64 / 1000.0;
        match &timed.event {
            Event::Output(output) => Some(json!([seconds, "o", output])),
            Event::Checkpoint(snapshot) => Some(json!([seconds, "m", snapshot.checkpoint.state])),
            _ => None,
        }
    });
    std::iter::once(json!({"version": 2, "width": COLUMNS, "height": ROWS}))
        .chain(events)
        .map(|line| format!("{line}\n"))
        .collect()
}
