use super::plan::Planned;
use crate::trace::{Event, Failure, Fault, Kept, Trace, Usage};
use crate::verdict::{Finding, behaviour::Behaviour, drift};
use crate::{claude::events, trace};
use anyhow::{Context, Result, anyhow};
use hookstate::{Envelope, State, recording::Recording};
use serde_json::Value;

#[derive(Default)]
pub struct Run {
    trace: Trace,
    usage: Usage,
    /// Only for a run that finished its script.
    recording: Option<Recording>,
    failures: Vec<Failure>,
}

impl Run {
    pub fn of(trace: Trace, usage: Usage, Planned { scenario, build }: Planned) -> Run {
        let mut failures: Vec<_> = trace.failures().cloned().collect();
        let made = trace::distil(&trace, scenario, &build.facts.version).transpose();
        let recording = made.unwrap_or_else(|error| {
            failures.push(Failure { fault: Fault::unsure(error.cause), line: None, screen: String::new() });
            None
        });
        Run { trace, usage, recording, failures }
    }

    /// Whether such a hook came before a checkpoint that the recording has without it.
    pub fn has_unrecorded(&self, is_such: impl Fn(&Value) -> bool) -> bool {
        let mut unrecorded = 0;
        self.trace.iter().any(|event| {
            match event {
                Event::Hook { payload, kept: Kept::No, .. } if is_such(payload) => unrecorded += 1,
                Event::Hook { payload, kept: Kept::Carried, .. } if is_such(payload) => unrecorded -= 1,
                _ => {}
            }
            unrecorded > 0 && matches!(event, Event::Checkpoint(_))
        })
    }

    /// The tracker's, where Claude ended after such a `SessionEnd`. It waits only briefly for those handlers.
    pub fn words_after_an_end(&self, is_such: impl Fn(&Value) -> bool) -> impl Iterator<Item = &str> {
        let is_an_end = move |hook: &Value| Envelope::new(hook).event() == "SessionEnd" && is_such(hook);
        let after = self
            .trace
            .iter()
            .skip_while(move |event| !matches!(event, Event::Hook { payload, .. } if is_an_end(payload)));
        after.filter_map(|event| match event {
            Event::Checkpoint(snapshot) if snapshot.checkpoint.state == State::Ended => snapshot.tracker.as_deref(),
            _ => None,
        })
    }

    /// An installed tracker's, at each checkpoint.
    pub fn words(&self) -> impl Iterator<Item = &String> {
        self.trace.snapshots().filter_map(|snapshot| snapshot.tracker.as_ref())
    }

    fn hook_labels(&self) -> Vec<String> {
        let label = |event: &Event| match event {
            Event::Hook { payload, kept: Kept::Yes | Kept::No, .. } => Some(events::label(payload)),
            Event::OtherHook { payload, .. } => Some(format!("other:{}", events::label(payload))),
            _ => None,
        };
        self.trace.iter().filter_map(label).collect()
    }

    fn agrees_with(&self, other: &Run) -> bool {
        self.messages() == other.messages()
            && match (&self.recording, &other.recording) {
                (Some(this), Some(other)) => drift::same_lines(this, other),
                (this, other) => this.is_none() && other.is_none(),
            }
    }

    fn messages(&self) -> Vec<&str> {
        self.failures.iter().map(|failure| failure.fault.message.as_str()).collect()
    }
}

/// The runs of one scenario on one build. It keeps two at most, however many there are.
#[derive(Default)]
pub struct Runs {
    first: Run,
    /// One that disagrees with the first.
    other: Option<Run>,
    pub usage: Vec<Usage>,
    /// What an installed tracker showed at the checkpoints, for each run in which that differed.
    pub words: Vec<Vec<String>>,
}

impl Runs {
    pub fn add(&mut self, run: Run) {
        self.usage.push(run.usage);
        let words: Vec<_> = run.words().cloned().collect();
        if !words.is_empty() && !self.words.contains(&words) {
            self.words.push(words);
        }
        if self.usage.len() == 1 {
            self.first = run;
        } else if self.other.is_none() && !run.agrees_with(&self.first) {
            self.other = Some(run);
        }
    }

    /// The recording, if every run finished and gave the same one.
    pub fn agreed(&self) -> Option<&Recording> {
        self.first.recording.as_ref().filter(|_| self.other.is_none())
    }

    /// How Claude left the script, if it did so in every run and in the same way.
    pub fn departure(&self) -> Option<&Failure> {
        self.first.failures.iter().rfind(|failure| failure.fault.finding).filter(|_| self.other.is_none())
    }

    /// What the runs agree on. A failed `expect` is part of what a release does, so it does not matter here.
    pub fn behaviour(&self) -> Result<Behaviour> {
        match (self.agreed(), self.shown().failures().last().map(|failure| &failure.fault)) {
            (Some(recording), _) => Ok(Behaviour::Recorded(recording.clone())),
            (None, Some(fault)) if !fault.finding => Err(anyhow!(fault.message.clone())),
            _ => Ok(Behaviour::LeftScript(self.departure().context("two runs of it disagree")?.fault.message.clone())),
        }
    }

    fn telling(&self) -> &Run {
        self.other.as_ref().filter(|_| self.first.failures.is_empty()).unwrap_or(&self.first)
    }

    pub fn shown(&self) -> &Trace {
        &self.telling().trace
    }

    pub fn findings(&self) -> Vec<Finding> {
        let run = self.telling();
        let failures = run.failures.iter().cloned().map(|mut failure| {
            // A departure that does not repeat may be the machine's doing.
            failure.fault.finding &= self.other.is_none();
            Finding::Failure { failure, hooks: run.hook_labels() }
        });
        let unstable =
            self.other.as_ref().map(|other| match self.first.recording.as_ref().zip(other.recording.as_ref()) {
                Some((first, second)) => Finding::Unstable {
                    changes: drift::changes(first, second),
                    diff: drift::diff(first, second) + &crate::placeholders::advice(first, second),
                },
                None => Finding::Unstable { changes: Vec::new(), diff: String::new() },
            });
        failures.chain(unstable).collect()
    }
}
