//! From a trace to a recording.

use super::events::{Event, Kept, Trace};
use crate::{placeholders, scenario::Scenario};
use hookstate::State;
use hookstate::recording::{self, Action, Header, Line, Recording};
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
        placeholders::normalise(&mut recording.lines, root, scenario);
        recording
    }))
}

#[derive(Default)]
struct Rests {
    at_line: Option<State>,
    since_line: Vec<State>,
}

impl Rests {
    /// The states between the last line's and the next one's. How long Claude
    /// stayed in those two depends on the machine, so they are left out.
    fn before(&mut self, next: Option<State>) -> Vec<State> {
        let Rests { at_line, since_line: mut between } =
            std::mem::replace(self, Rests { at_line: next, since_line: Vec::new() });
        between.dedup();
        between.pop_if(|state| Some(*state) == next);
        between.into_iter().skip_while(|state| Some(*state) == at_line).collect()
    }
}

/// Hooks stand in the order in which Claude started them, which their pids
/// give. Claude does not wait for every hook, and two that it starts together
/// reach us in either order.
fn insert(lines: &mut Vec<(Option<i32>, Line)>, pid: i32, hook: Line) {
    let overtook =
        |(other, _): &&(Option<i32>, Line)| other.is_some_and(|other| (1..PID_REACH).contains(&(other - pid)));
    let place = lines.len() - lines.iter().rev().take_while(overtook).count();
    lines.insert(place, (Some(pid), hook));
}

fn lines(trace: &Trace) -> Vec<Line> {
    let mut lines: Vec<(Option<i32>, Line)> = Vec::new();
    let mut rests = Rests::default();
    for event in trace.iter() {
        match event {
            Event::Rested(state) => rests.since_line.push(*state),
            Event::Action(action) => {
                let mut action = action.clone();
                let met = rests.since_line.last().copied();
                action.rested = rests.before(met).into_iter().chain(met).collect();
                lines.push((None, Line::Action(action)));
            }
            Event::Checkpoint(snapshot) => {
                let mut checkpoint = snapshot.checkpoint.clone();
                checkpoint.rested = rests.before(Some(checkpoint.state));
                lines.push((None, Line::Checkpoint(checkpoint)));
            }
            Event::Hook { pid, payload, kept: Kept::Yes | Kept::Carried } => {
                rests = Rests::default();
                insert(&mut lines, *pid, Line::Hook(payload.clone()));
            }
            Event::OtherHook { pid, payload } => {
                insert(&mut lines, *pid, Line::Action(Action::other_session(payload.clone())))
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
