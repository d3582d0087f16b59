//! Why a subject missed at a checkpoint.

use crate::claude::events;
use hookstate::recording::Line;
use hookstate::{Envelope, Point, Reducer, State, Twin};
use serde::{Deserialize, Serialize};
use serde_json::Value;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Class {
    /// A hook came, and no twin excuses the miss.
    Bug,
    /// The same, but a timer's Notification would put it right.
    Late,
    /// No hook came.
    Blind,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Diagnosis {
    pub class: Class,
    pub step: usize,
    pub truth: State,
    pub shown: String,
    /// The last hooks, with what each was about.
    pub last_hooks: Vec<String>,
    /// The event that should have decided the state, and those after it.
    pub cause: Vec<String>,
    /// Those of `cause` that no handler takes.
    pub unsubscribed: Vec<String>,
    /// The reason, when the tracker file accepts this miss.
    pub accepted: Option<String>,
    /// The reference reducer gets it right from them, and they never mean what was shown.
    #[serde(default)]
    pub hooks_were_enough: bool,
    /// Only some orders of a race have it, so a live run may not.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub in_a_race: bool,
    /// The subject is held to the true state, whatever hooks came.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub beyond_hooks: bool,
    /// A marked point where the same hooks do mean what was shown.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub exception: Option<Twin>,
}

/// The reference reducer's state after each hook.
pub fn reference<'a>(hooks: impl IntoIterator<Item = &'a Value>) -> Vec<State> {
    let mut reducer = Reducer::default();
    hooks.into_iter().map(|hook| reducer.apply(hook)).collect()
}

impl Diagnosis {
    /// `before` is the lines up to the point, in the order that the subject got them. `word` may mean any of `meant`.
    pub fn new(point: &Point, before: &[&Line], word: &str, meant: &[State], takes: impl Fn(&Value) -> bool) -> Self {
        let hooks: Vec<_> = before.iter().filter_map(|line| line.hook()).collect();
        let states = reference(hooks.iter().copied());
        let deciding = if point.blind { &[] } else { &hooks[deciding_hook(before, &states)..] };
        let exception = point.twins.iter().copied().find(|twin| !point.blind && meant.contains(&twin.state)).cloned();
        let last_hooks: Vec<_> = before.iter().rev().filter_map(|line| events::label_of(line)).take(4).collect();
        let truth = point.checkpoint.state;
        Diagnosis {
            class: if point.blind { Class::Blind } else { Class::Bug },
            step: point.checkpoint.step,
            truth,
            shown: word.to_owned(),
            last_hooks: last_hooks.into_iter().rev().collect(),
            cause: names(deciding.iter().copied()),
            unsubscribed: names(deciding.iter().copied().filter(|hook| !takes(hook))),
            accepted: None,
            hooks_were_enough: !point.blind && exception.is_none() && states.last() == Some(&truth),
            in_a_race: false,
            beyond_hooks: false,
            exception,
        }
    }

    /// For a subject that sees more than hooks.
    pub fn whatever_the_hooks(mut self) -> Self {
        (self.class, self.hooks_were_enough, self.exception) = (Class::Bug, false, None);
        self.unsubscribed.clear();
        Diagnosis { beyond_hooks: true, ..self }
    }

    pub fn fails(&self) -> bool {
        self.class != Class::Blind && self.accepted.is_none()
    }

    /// Still wrong in the same way as at the checkpoint before, so for the same reason.
    pub fn follow(&mut self, previous: &Diagnosis) {
        let seen = [self.class, previous.class].iter().all(|class| *class != Class::Blind);
        if seen && (previous.truth, &previous.shown) == (self.truth, &self.shown) {
            (self.cause, self.unsubscribed) = (previous.cause.clone(), previous.unsubscribed.clone());
        }
    }
}

/// Each event once, in order.
fn names<'a>(hooks: impl Iterator<Item = &'a Value>) -> Vec<String> {
    let mut seen = std::collections::HashSet::new();
    hooks.map(|hook| Envelope::new(hook).event()).filter(|name| seen.insert(*name)).map(str::to_owned).collect()
}

/// Where the reference reducer last changed its state since the previous
/// checkpoint with hooks, or else the first hook since then.
fn deciding_hook(before: &[&Line], states: &[State]) -> usize {
    let backwards = before.iter().rev().skip_while(|line| line.hook().is_none());
    let stretch = backwards.take_while(|line| !matches!(line, Line::Checkpoint(_))).filter_map(|line| line.hook());
    let first = states.len() - stretch.count();
    (first..states.len()).rfind(|&hook| hook > 0 && states[hook] != states[hook - 1]).unwrap_or(first)
}
