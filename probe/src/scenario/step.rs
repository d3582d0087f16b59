use super::condition::{Clause, Condition};
use super::key::Key;
use super::values::{Hold, HoldEntry, InnerPath, Length, OneOrMany, StateWord, Versions, exactly_one, only_with};
use crate::base::limits;
use crate::input::{At, Source};
use anyhow::Result;
use hookstate::{State, recording::Ambiguous};
use nix::sys::signal::Signal;
use schemars::JsonSchema;
use semver::Version;
use serde::Deserialize;
use std::{collections::BTreeMap, ops::Range, time::Duration};

#[derive(Clone, Debug)]
pub struct Step {
    /// Counted from 1 over the whole file, so it is the same on every version.
    pub number: usize,
    pub span: Range<usize>,
    pub versions: Option<Versions>,
    pub timeout: Option<Duration>,
    pub kind: StepKind,
}

#[derive(Clone, Debug)]
pub enum StepKind {
    Action(Action),
    Checkpoint(Checkpoint),
}

/// Written out only when its step is played, so that memory follows the file's size.
#[derive(Clone, Debug)]
pub struct Repeated(String, usize);

impl Repeated {
    pub fn text(&self) -> String {
        self.0.repeat(self.1)
    }

    fn is_blank(&self) -> bool {
        self.0.trim().is_empty() || self.1 == 0
    }
}

#[derive(Clone, Debug)]
pub enum Action {
    Prompt(Repeated),
    Type(Repeated),
    Paste(Repeated),
    Choose(String),
    Select(String),
    Keys(Vec<Key>),
    Signal(Signal),
    Release(Hold),
    Restart(Vec<String>),
    Write(BTreeMap<InnerPath, String>),
}

#[derive(Clone, Copy, Debug)]
pub enum Goal {
    State(State),
    Quiet(Duration),
}

#[derive(Clone, Debug)]
pub struct Checkpoint {
    pub goal: Goal,
    pub until: Vec<Clause>,
    pub expect: Vec<Clause>,
    pub forbid: Vec<Clause>,
    pub measure: Vec<Clause>,
    pub concurrent: bool,
    pub ambiguous: Option<Ambiguous>,
}

impl Checkpoint {
    /// With no conditions.
    pub fn at(goal: Goal) -> Self {
        let (until, expect, forbid, measure) = Default::default();
        Checkpoint { goal, until, expect, forbid, measure, concurrent: false, ambiguous: None }
    }

    /// Whether it records the Notifications that come from a timer.
    pub fn wants_timers(&self) -> bool {
        matches!(self.goal, Goal::Quiet(_))
            || self.until.iter().any(|clause| clause.condition.event() == Some("Notification"))
    }
}

/// One action, or one checkpoint (`wait` or `quiet`).
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "Step")]
pub struct StepEntry {
    /// Waits for the input box, enters this text and submits it.
    prompt: Option<String>,
    /// Types this text where the cursor is, without submitting it.
    r#type: Option<String>,
    /// Pastes this text, whatever is on the screen.
    paste: Option<String>,
    /// With `prompt`, `type` or `paste`: repeats the text this many times.
    repeat: Option<usize>,
    /// Picks a dialog's option by its label or the start of it.
    choose: Option<String>,
    /// Moves a dialog's cursor to this label, without confirming.
    select: Option<String>,
    /// Sends these keys, whatever is on the screen.
    keys: Option<Vec<Key>>,
    /// Signals the Claude process.
    signal: Option<SignalName>,
    /// Lets a held reply or a `probe gate` go.
    release: Option<HoldEntry>,
    /// Starts Claude again in the same HOME, with these further arguments.
    restart: Option<Vec<String>>,
    /// Writes these files in the work folder.
    write: Option<BTreeMap<InnerPath, String>>,
    /// A checkpoint, once this state has settled.
    wait: Option<StateWord>,
    /// A checkpoint, after touching nothing for this long.
    quiet: Option<Length>,
    /// With `wait` or `quiet`: further conditions to wait for.
    until: Option<OneOrMany<Clause>>,
    /// Conditions that must hold at the checkpoint.
    expect: Option<OneOrMany<Clause>>,
    /// Conditions that must not hold at the checkpoint.
    forbid: Option<OneOrMany<Clause>>,
    /// Conditions whose outcome is recorded, whichever it is.
    measure: Option<OneOrMany<Clause>>,
    /// Declares the hooks since the previous checkpoint a race.
    concurrent: Option<bool>,
    ambiguous: Option<AmbiguousEntry>,
    /// How long the step may take.
    timeout: Option<Length>,
    versions: Option<Versions>,
}

/// States that a reducer may show here, because hooks cannot decide.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "Ambiguous")]
struct AmbiguousEntry {
    allow: Vec<StateWord>,
    why: String,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "UPPERCASE")]
enum SignalName {
    Kill,
    Term,
    Hup,
    Int,
    Quit,
}

impl From<SignalName> for Signal {
    fn from(name: SignalName) -> Signal {
        match name {
            SignalName::Kill => Signal::SIGKILL,
            SignalName::Term => Signal::SIGTERM,
            SignalName::Hup => Signal::SIGHUP,
            SignalName::Int => Signal::SIGINT,
            SignalName::Quit => Signal::SIGQUIT,
        }
    }
}

impl StepEntry {
    fn kind(self) -> Result<StepKind, String> {
        enum Lead {
            Act(Action),
            Reach(Goal),
        }
        let text = self.prompt.as_ref().or(self.r#type.as_ref()).or(self.paste.as_ref());
        only_with("`prompt`, `type` or `paste`", &[("repeat", self.repeat.is_some() && text.is_none())])?;
        let times = self.repeat.unwrap_or(1);
        limits::SCRIPTED_TEXT
            .check(text.map_or(0, String::len).saturating_mul(times))
            .map_err(|error| error.to_string())?;
        let repeated = |text: Option<String>| text.map(|text| Repeated(text, times));
        let release =
            self.release.map(|entry| entry.into_hold().ok_or("`release = false` does nothing; remove the step"));
        let act = |action: Option<Action>| action.map(Lead::Act);
        let keys = [
            ("prompt", act(repeated(self.prompt).map(Action::Prompt))),
            ("type", act(repeated(self.r#type).map(Action::Type))),
            ("paste", act(repeated(self.paste).map(Action::Paste))),
            ("choose", act(self.choose.map(Action::Choose))),
            ("select", act(self.select.map(Action::Select))),
            ("keys", act(self.keys.map(Action::Keys))),
            ("signal", act(self.signal.map(|name| Action::Signal(name.into())))),
            ("release", act(release.transpose()?.map(Action::Release))),
            ("restart", act(self.restart.map(Action::Restart))),
            ("write", act(self.write.map(Action::Write))),
            ("wait", self.wait.map(|state| Lead::Reach(Goal::State(state.0)))),
            ("quiet", self.quiet.map(|length| Lead::Reach(Goal::Quiet(length.0)))),
        ];
        let list = |clauses: Option<OneOrMany<Clause>>| clauses.map(OneOrMany::into_vec).unwrap_or_default();
        let empty = || Err("this step's text is empty".to_owned());
        match exactly_one("a step", keys)? {
            Lead::Act(Action::Prompt(text)) if text.is_blank() => empty(),
            Lead::Act(Action::Choose(text) | Action::Select(text)) if text.trim().is_empty() => empty(),
            Lead::Act(action) => {
                let of_checkpoints = [
                    ("until", self.until.is_some()),
                    ("expect", self.expect.is_some()),
                    ("forbid", self.forbid.is_some()),
                    ("measure", self.measure.is_some()),
                    ("concurrent", self.concurrent.is_some()),
                    ("ambiguous", self.ambiguous.is_some()),
                ];
                only_with("`wait` or `quiet`", &of_checkpoints).map(|()| StepKind::Action(action))
            }
            Lead::Reach(goal) => Ok(StepKind::Checkpoint(Checkpoint {
                goal,
                until: list(self.until),
                expect: list(self.expect),
                forbid: list(self.forbid),
                measure: list(self.measure),
                concurrent: self.concurrent.unwrap_or(false),
                ambiguous: self
                    .ambiguous
                    .map(|mark| Ambiguous { allow: mark.allow.iter().map(|word| word.0).collect(), why: mark.why }),
            })),
        }
    }
}

pub fn check(number: usize, entry: At<StepEntry>, source: &Source) -> Result<Step> {
    let (span, versions, timeout) = (entry.span(), entry.versions.clone(), entry.timeout.map(|length| length.0));
    let kind = entry.into_inner().kind().map_err(|cause| source.error(span.clone(), cause))?;
    Ok(Step { number, span, versions, timeout, kind })
}

pub fn keep(steps: &mut Vec<Step>, version: &Version) {
    steps.retain(|step| Versions::admit(&step.versions, version));
    for step in steps {
        if let StepKind::Checkpoint(Checkpoint { until, expect, forbid, measure, .. }) = &mut step.kind {
            for clauses in [until, expect, forbid, measure] {
                clauses.retain(|clause| Versions::admit(&clause.versions, version));
            }
        }
    }
}

impl Step {
    pub fn conditions(&self) -> Vec<&Condition> {
        match &self.kind {
            StepKind::Action(_) => Vec::new(),
            StepKind::Checkpoint(Checkpoint { until, expect, forbid, measure, .. }) => {
                [until, expect, forbid, measure].into_iter().flatten().map(|clause| &clause.condition).collect()
            }
        }
    }
}
