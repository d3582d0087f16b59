//! From a trace to a recording or a timeline, and where recordings are kept.

mod normalise;
mod store;
#[cfg(test)]
mod tests;
mod timeline;

pub use store::{Store, version_of};
pub use timeline::Timeline;

use crate::scenario::Scenario;
use crate::trace::{Event, Kept, Trace};
use hookstate::recording::{self, Header, Line, Recording};
use semver::Version;

/// Far more processes than start between two hooks, and far fewer than a wrap of the pid counter.
const PID_REACH: i32 = 2000;

/// `None` for a run that did not finish its script.
pub fn from_trace(
    trace: &Trace,
    scenario: &Scenario,
    version: &Version,
) -> Option<Result<Recording, recording::Error>> {
    let (Event::Started { root, events }, Event::Finished) = (trace.iter().next()?, trace.iter().last()?) else {
        return None;
    };
    let mut header = Header::default();
    (header.scenario, header.digest) = (scenario.name.clone(), scenario.digest.clone());
    (header.claude, header.events) = (version.to_string(), events.clone());
    Some(Recording::new(header, lines(trace)).map(|mut recording| {
        normalise::normalise(&mut recording.lines, root);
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
