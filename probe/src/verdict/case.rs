//! The verdict on one scenario on one version.

use super::change::{Change, Grade};
use super::{diagnosis::Diagnosis, drift, judgement::Judgement};
use crate::store::version_of;
use crate::trace::{Failure, Usage};
use hookstate::{State, recording::Recording};
use semver::Version;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use std::{path::PathBuf, time::Duration};

#[derive(Serialize, Deserialize)]
pub struct Case {
    pub scenario: String,
    pub claude: Version,
    pub status: Status,
    /// That of its most serious change or miss.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub grade: Option<Grade>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub skipped: Option<Skip>,
    /// The scenario's, for the viewer.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub description: String,
    /// In the check of a range: all the releases that behave as `claude` does.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub releases: Vec<Version>,
    /// The releases for which it rests on an inference, and not on a run.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub inferred: Vec<Version>,
    pub file: Option<PathBuf>,
    /// The version whose recording it was compared with.
    pub baseline: Option<Version>,
    pub findings: Vec<Finding>,
    pub judgement: Judgement,
    pub runs: Vec<Usage>,
    /// How long a tracker that has `within` took to show each new state.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub delays: Vec<(State, Duration)>,
    /// The trace of a run that failed.
    pub kept: Option<PathBuf>,
    /// The viewer's own data, carried so that a merged report can show it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub timeline: Option<Box<RawValue>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    Failed,
    CouldNotTell,
    Written,
    Passed,
    Skipped,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Skip {
    /// The scenario's range of versions.
    OnlyOn(String),
    NoScreen,
    NothingOlder,
    NotInHistory,
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Finding {
    Failure {
        failure: Failure,
        hooks: Vec<String>,
    },
    Missing,
    Stale,
    /// The recording has no checkpoint, so no subject can be wrong in it.
    NoCheckpoint,
    Drift {
        changes: Vec<Change>,
        diff: String,
    },
    /// Two runs of the same script disagreed.
    Unstable {
        changes: Vec<Change>,
        diff: String,
    },
}

impl Status {
    pub fn word(self) -> &'static str {
        match self {
            Status::Failed => "failed",
            Status::CouldNotTell => "could not tell",
            Status::Written => "written",
            Status::Passed => "passed",
            Status::Skipped => "skipped",
        }
    }
}

/// Which drift is reported, and which fails.
pub struct Gate {
    pub fail_on: Grade,
    /// Each is `field` or `Event.field`.
    pub ignore: Vec<String>,
}

impl Gate {
    pub fn changes(&self, old: &Recording, new: &Recording) -> Vec<Change> {
        let mut changes = drift::changes(old, new);
        changes.retain(|change| change.field.is_none() || !self.ignore.iter().any(|field| change.concerns(field)));
        changes
    }

    /// `None` when nothing differs.
    pub fn compare(&self, baseline: &Recording, now: &Recording) -> Option<Finding> {
        if baseline.header.digest != now.header.digest {
            return Some(Finding::Stale);
        }
        let changes = self.changes(baseline, now);
        (!changes.is_empty()).then(|| Finding::Drift { changes, diff: drift::diff(baseline, now) })
    }
}

impl Finding {
    fn grade(&self) -> Option<Grade> {
        match self {
            Finding::Failure { failure, .. } if failure.fault.finding => Some(Grade::State),
            Finding::Drift { changes, .. } => changes.iter().map(Change::grade).min(),
            _ => None,
        }
    }

    pub fn status(&self, gate: Grade) -> Status {
        match self {
            Finding::Failure { failure, .. } if !failure.fault.finding => Status::CouldNotTell,
            Finding::Unstable { .. } | Finding::NoCheckpoint => Status::CouldNotTell,
            Finding::Drift { changes, .. } if changes.iter().all(|change| change.grade() > gate) => Status::Passed,
            _ => Status::Failed,
        }
    }
}

impl Case {
    pub fn new(scenario: &str, claude: &Version, status: Status) -> Self {
        let (scenario, claude) = (scenario.to_owned(), claude.clone());
        let (findings, judgement, runs) = Default::default();
        Case {
            scenario,
            claude,
            status,
            grade: None,
            skipped: None,
            description: String::new(),
            releases: Vec::new(),
            inferred: Vec::new(),
            file: None,
            baseline: None,
            findings,
            judgement,
            runs,
            delays: Vec::new(),
            kept: None,
            timeline: None,
        }
    }

    pub fn skipped(scenario: &str, claude: &Version, why: Skip) -> Self {
        Case { skipped: Some(why), ..Case::new(scenario, claude, Status::Skipped) }
    }

    pub fn of_recording(recording: &Recording, judgement: Judgement) -> Self {
        let findings = judgement.words.is_empty().then_some(Finding::NoCheckpoint).into_iter().collect();
        Case { judgement, findings, ..Case::new(&recording.header.scenario, &version_of(recording), Status::Passed) }
    }

    /// Whether it has drifted, and has a miss that would not count against the subject.
    pub fn may_have_losses(&self) -> bool {
        self.judgement.excused().next().is_some() && self.has_drifted()
    }

    pub fn has_drifted(&self) -> bool {
        self.findings.iter().any(|finding| matches!(finding, Finding::Drift { .. }))
    }

    /// The most serious is the least. A missing or stale recording hides all else, so it has no grade to be mild by.
    pub fn seriousness(&self) -> (Status, bool, Option<Grade>) {
        (self.status, self.grade.is_none() && self.status != Status::Failed, self.grade)
    }

    /// Adds to its drift the checkpoints that were right in `earlier`, a judgement of `baseline`.
    pub fn add_losses(&mut self, earlier: &Judgement, baseline: &Recording) {
        for finding in &mut self.findings {
            // Nothing milder can take a hook away, so the loss would be one of twins or of older recordings' detail.
            if let Finding::Drift { changes, .. } = finding
                && changes.iter().any(|change| change.grade() <= Grade::FieldRemoved)
            {
                changes.splice(..0, self.judgement.losses_since(earlier, baseline));
            }
        }
    }

    pub(super) fn order(&self, other: &Case) -> std::cmp::Ordering {
        (&self.claude, &self.scenario).cmp(&(&other.claude, &other.scenario))
    }

    /// Sets the status from the findings and misses. Drift milder than `gate` passes.
    pub fn decide(mut self, gate: Grade) -> Self {
        let missed = self.judgement.misses.iter().any(Diagnosis::fails).then_some(Status::Failed);
        let unsettled = self.judgement.unsettled.first().map(|_| Status::CouldNotTell);
        let found = self.findings.iter().map(|finding| finding.status(gate));
        self.status = found.chain(missed).chain(unsettled).min().unwrap_or(Status::Passed);
        self.grade = self.findings.iter().filter_map(Finding::grade).chain(missed.map(|_| Grade::Reducer)).min();
        self
    }
}
