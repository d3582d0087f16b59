//! All that was measured of one scenario, and its file.

use crate::scenario::Scenario;
use crate::store::version_of;
use crate::verdict::{Grade, drift};
use anyhow::{Context, Result};
use hookstate::recording::Recording;
use semver::Version;
use serde::{Deserialize, Serialize};
use std::{collections::BTreeMap, fmt, sync::Arc};

#[derive(Clone)]
pub enum Outcome {
    /// Its header names no release and no events, since it stands for several.
    Recorded(Arc<Recording>),
    Undriven(String),
}

impl Outcome {
    pub fn of(recording: &Recording) -> Outcome {
        let mut shared = recording.clone();
        (shared.header.claude, shared.header.events) = Default::default();
        Outcome::Recorded(shared.into())
    }

    pub fn recording(&self) -> Option<&Arc<Recording>> {
        if let Outcome::Recorded(recording) = self { Some(recording) } else { None }
    }

    fn equals(&self, other: &Outcome) -> bool {
        match (self, other) {
            (Outcome::Recorded(this), Outcome::Recorded(other)) => drift::same_lines(this, other),
            (Outcome::Undriven(this), Outcome::Undriven(other)) => this == other,
            _ => false,
        }
    }

    /// The same in state, hooks and fields.
    pub fn is_like(&self, other: &Outcome) -> bool {
        match (self.recording(), other.recording()) {
            (Some(this), Some(other)) => {
                Arc::ptr_eq(this, other) || drift::changes(this, other).iter().all(|it| it.grade() == Grade::Value)
            }
            (this, other) => this.is_none() && other.is_none(),
        }
    }
}

pub struct Row {
    pub scenario: Scenario,
    /// Each once.
    pub outcomes: Vec<Outcome>,
    pub(super) measured: BTreeMap<Version, usize>,
}

/// The first line of a block, before its recording.
#[derive(Serialize, Deserialize)]
struct Head {
    digest: String,
    on: Vec<Version>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    undriven: Option<String>,
}

impl Row {
    /// What another script made is left out, so a changed scenario starts again from its reference recordings.
    pub fn parse(scenario: Scenario, text: &str, references: impl IntoIterator<Item = Recording>) -> Result<Row> {
        let mut row = Row { scenario, outcomes: Vec::new(), measured: BTreeMap::new() };
        for (number, block) in (1..).zip(text.replace("\r\n", "\n").split_terminator("\n\n")) {
            row.read_block(block).with_context(|| format!("block {number}"))?;
        }
        for reference in references {
            if reference.header.digest == row.scenario.digest {
                row.add(version_of(&reference), Outcome::of(&reference));
            }
        }
        Ok(row)
    }

    fn read_block(&mut self, block: &str) -> Result<()> {
        let (head, body) = block.split_once('\n').unwrap_or((block, ""));
        let Head { digest, on, undriven } = serde_json::from_str(head)?;
        if digest == self.scenario.digest {
            self.measured.extend(on.into_iter().map(|version| (version, self.outcomes.len())));
            self.outcomes.push(match undriven {
                Some(why) => Outcome::Undriven(why),
                None => Outcome::Recorded(Arc::new(body.parse()?)),
            });
        }
        Ok(())
    }

    pub fn confirms(&self, recording: &Recording) -> bool {
        self.outcomes.iter().filter_map(Outcome::recording).any(|known| drift::same_lines(known, recording))
    }

    pub fn add(&mut self, version: Version, outcome: Outcome) {
        // The likeliest to be equal comes first, since a comparison is dear.
        let near = self.measured.range(..=&version).next_back().map(|(_, number)| *number);
        let known = near.into_iter().chain(0..self.outcomes.len()).find(|it| self.outcomes[*it].equals(&outcome));
        let number = known.unwrap_or_else(|| {
            self.outcomes.push(outcome);
            self.outcomes.len() - 1
        });
        self.measured.insert(version, number);
    }
}

impl fmt::Display for Row {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut blocks: BTreeMap<usize, Vec<Version>> = BTreeMap::new();
        self.measured.iter().for_each(|(version, number)| blocks.entry(*number).or_default().push(version.clone()));
        let mut blocks: Vec<_> = blocks.into_iter().map(|(number, on)| (on, number)).collect();
        blocks.sort();
        blocks.into_iter().try_for_each(|(on, number)| {
            let (undriven, body) = match &self.outcomes[number] {
                Outcome::Recorded(recording) => (None, recording.to_string()),
                Outcome::Undriven(why) => (Some(why.clone()), String::new()),
            };
            let head = serde_json::to_string(&Head { digest: self.scenario.digest.clone(), on, undriven });
            writeln!(f, "{}\n{body}", head.map_err(|_| fmt::Error)?)
        })
    }
}
