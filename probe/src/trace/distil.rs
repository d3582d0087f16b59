//! From a trace to a recording.

use super::events::{Event, Kept, Trace};
use crate::{placeholders, scenario::Scenario};
use hookstate::recording::{self, Header, Line, Recording};
use semver::Version;

/// Far more processes than start between two hooks, and far fewer than a wrap of the pid counter.
const PID_REACH: i32 = 2000;

/// `None` for a run that did not finish its script.
pub fn distil(trace: &Trace, scenario: &Scenario, version: &Version) -> Option<Result<Recording, recording::Error>> {
    let (Event::Started { root, events }, Event::Finished) = (trace.iter().next()?, trace.iter().last()?) else {
        return None;
    };
    let mut header = Header::default();
    (header.scenario, header.digest) = (scenario.name.clone(), scenario.digest.clone());
    (header.claude, header.events) = (version.to_string(), events.clone());
    Some(Recording::new(header, lines(trace)).map(|mut recording| {
        placeholders::normalise(&mut recording.lines, root);
        recording
    }))
}

/// Hooks stand in the order in which Claude started them, which their pids
/// give. Claude does not wait for every hook, and two that it starts together
/// reach us in either order.
fn lines(trace: &Trace) -> Vec<Line> {
    let mut lines: Vec<(Option<i32>, Line)> = Vec::new();
    for event in trace.iter() {
        match event {
            Event::Action(action) => lines.push((None, Line::Action(action.clone()))),
            Event::Checkpoint(snapshot) => lines.push((None, Line::Checkpoint(snapshot.checkpoint.clone()))),
            Event::Hook { pid, payload, kept: Kept::Yes | Kept::Carried } => {
                let overtook = |(other, _): &&(Option<i32>, Line)| {
                    other.is_some_and(|other| (1..PID_REACH).contains(&(other - pid)))
                };
                let place = lines.len() - lines.iter().rev().take_while(overtook).count();
                lines.insert(place, (Some(*pid), Line::Hook(payload.clone())));
            }
            _ => {}
        }
    }
    lines.into_iter().map(|(_, line)| line).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::trace::Timed;
    use hookstate::recording::Action;
    use serde_json::json;

    #[test]
    fn hooks_stand_as_they_were_started_but_never_cross_an_action() {
        let hook = |pid, kept| Event::Hook { pid, payload: json!(pid), kept };
        let events = [
            hook(9, Kept::Yes),
            Event::Action(Action::new("keys", "")),
            hook(8, Kept::Yes),
            hook(6, Kept::No),
            hook(7, Kept::Yes),
            hook(30_000, Kept::Yes),
            hook(3, Kept::Yes),
        ];
        let lines = lines(&Trace { events: events.map(|event| Timed { ms: 0, event }).into() });
        let pids: Vec<_> =
            lines.iter().map(|line| if let Line::Hook(pid) = line { pid.as_i64() } else { None }).collect();
        assert_eq!(pids, [Some(9), None, Some(7), Some(8), Some(30_000), Some(3)]);
    }
}
