//! `probe export`: recordings in the shape that other people's tests want.

use crate::terminal::{COLUMNS, ROWS};
use crate::trace::{Event, Trace};
use crate::{base::json, placeholders::Realiser};
use hookstate::recording::{Line, Recording};
use serde_json::{Value, json};
use std::{collections::BTreeSet, ptr};

/// As long as a real sandbox's name, so that a screen's rows keep their length.
const SANDBOX: &str = "probe-000000";

/// With the `run` that made the recording, each checkpoint has its screen.
pub fn render(recording: &Recording, inferred: bool, run: Option<&Trace>) -> String {
    let realiser = Realiser::new(&run.map_or("/sandbox".to_owned(), |_| format!("/tmp/{SANDBOX}")));
    let real = run.into_iter().flat_map(Trace::iter).find_map(|event| match event {
        Event::Started { root, .. } => root.rsplit('/').next(),
        _ => None,
    });
    let stable = |text: &str| text.replace(real.unwrap_or(SANDBOX), SANDBOX);
    let (mut snapshots, mut checkpoints) = (run.into_iter().flat_map(Trace::snapshots), Vec::<Value>::new());
    let whole: Vec<_> = recording.orders().filter(|order| order.len() == recording.lines.len()).collect();
    let (mut blind, mut start) = (recording.blind_spots().into_iter(), 0);
    for (end, line) in recording.lines.iter().enumerate() {
        let Line::Checkpoint(checkpoint) = line else { continue };
        let hooks: Vec<_> = recording.lines[start..end].iter().filter_map(Line::hook).collect();
        let place = |line: &&Line| hooks.iter().position(|hook| line.hook().is_some_and(|it| ptr::eq(it, *hook)));
        let orders = whole.iter().map(|order| order[start..end].iter().filter_map(place).collect::<Vec<_>>());
        let orders: BTreeSet<_> = orders.filter(|order| order.len() == hooks.len()).collect();
        let accepted: Vec<_> = hookstate::State::ALL.into_iter().filter(|state| checkpoint.accepts(*state)).collect();
        let hooks: Vec<_> = hooks.into_iter().map(|hook| realiser.hook(hook)).collect();
        let mut entry = json!({"step": checkpoint.step, "hooks": hooks, "orders": orders, "state": checkpoint.state,
            "accepted": accepted, "blind": blind.next(), "concurrent": checkpoint.concurrent});
        if let Some(snapshot) = snapshots.next() {
            let (screen, title) = (stable(&snapshot.screen), stable(&snapshot.title));
            json::merge(&mut entry, json!({"screen": screen, "title": title, "columns": COLUMNS, "rows": ROWS}));
        }
        checkpoints.push(entry);
        start = end + 1;
    }
    let header = &recording.header;
    format!(
        "{:#}\n",
        json!({"format": 1, "scenario": header.scenario, "claude": header.claude, "inferred": inferred, "checkpoints": checkpoints})
    )
}
