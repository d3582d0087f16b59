//! All the cases of one command, which every report format is made from.

use super::case::{Case, Status};
use super::{change::Grade, explored::Explored, score::Score};
use crate::{input::bad, sandbox::Strength};
use anyhow::{Context, Result, bail};
use hookstate::State;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use std::str::FromStr;

#[derive(Serialize, Deserialize)]
pub struct Report {
    pub format: u32,
    /// The reducer or tracker that was judged.
    pub subject: String,
    /// `None` when nothing ran.
    pub sandbox: Option<Strength>,
    pub shard: Option<Shard>,
    /// The tracker file's accepted misses that apply here, by their reasons.
    pub accepted: BTreeSet<String>,
    /// The main process's peak resident bytes.
    pub memory: u64,
    #[serde(default)]
    pub score: Score,
    /// How many cases have each as their worst.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub grades: BTreeMap<Grade, usize>,
    /// In the check of a range: every release in it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub releases: Vec<semver::Version>,
    #[serde(default)]
    pub indistinct: Vec<Indistinct>,
    /// Whether a tracker was judged in replay, in some case.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub replayed: bool,
    /// Recordings that no scenario at hand makes.
    #[serde(default)]
    pub orphans: BTreeSet<String>,
    /// Only for a search, whose cases are its sessions.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub explored: Option<Explored>,
    pub cases: Vec<Case>,
}

/// A word that a tracker's map lets mean several states.
#[derive(Serialize, Deserialize)]
pub struct Indistinct {
    pub word: String,
    pub states: Vec<State>,
    /// Those at which the tracker showed it.
    pub checkpoints: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Shard {
    pub index: usize,
    pub of: usize,
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let shard = text
            .split_once('/')
            .and_then(|(index, of)| Some(Shard { index: index.parse().ok()?, of: of.parse().ok()? }));
        shard.filter(|shard| (1..=shard.of).contains(&shard.index)).ok_or("write it as i/n, with i from 1 to n")
    }
}

impl Report {
    pub const FORMAT: u32 = 1;
    pub const REFERENCE: &str = "the reference reducer";

    pub fn new(subject: String, cases: Vec<Case>) -> Self {
        let (accepted, score, grades, releases, indistinct, replayed, orphans, explored) = Default::default();
        let (format, sandbox, shard, memory) = (Report::FORMAT, None, None, 0);
        Report {
            format,
            subject,
            sandbox,
            shard,
            accepted,
            memory,
            score,
            grades,
            releases,
            indistinct,
            replayed,
            orphans,
            explored,
            cases,
        }
    }

    /// Brings the order and the counts up to date with the cases.
    pub fn counted(mut self) -> Self {
        self.cases.sort_by(Case::order);
        self.score = Score::of(self.cases.iter().map(|case| &case.judgement));
        self.grades.clear();
        self.cases.iter().filter_map(|case| case.grade).for_each(|grade| *self.grades.entry(grade).or_default() += 1);
        for entry in &mut self.indistinct {
            let words = self.cases.iter().flat_map(|case| &case.judgement.words);
            entry.checkpoints = words.filter(|word| crate::base::text::fits(&entry.word, word)).count();
        }
        self
    }

    /// A shard that is missing may have held a finding, so it is an error.
    pub fn merge(mut reports: Vec<Report>) -> Result<Report> {
        let shards: Vec<_> = reports.iter().filter_map(|report| report.shard).collect();
        let whole = shards.iter().flat_map(|shard| (1..=shard.of).map(|index| Shard { index, of: shard.of }));
        if let Some(Shard { index, of }) = whole.into_iter().find(|shard| !shards.contains(shard)) {
            bail!("could not tell: the report of shard {index}/{of} is missing");
        }
        let mut merged = reports.pop().context("there is no report to merge")?;
        for report in reports {
            if report.subject != merged.subject {
                return Err(bad(format!("one report is of {}, and another of {}", report.subject, merged.subject)));
            }
            match (&mut merged.explored, report.explored) {
                (Some(all), Some(more)) => all.merge(more),
                (None, None) => {}
                _ => return Err(bad("one report is of `probe explore`, and another is not")),
            }
            merged.sandbox = merged.sandbox.into_iter().chain(report.sandbox).min();
            merged.accepted.extend(report.accepted);
            merged.orphans.extend(report.orphans);
            merged.cases.extend(report.cases);
        }
        let merged = merged.counted();
        if let Some([twice, _]) = merged.cases.windows(2).find(|pair| pair[0].order(&pair[1]).is_eq()) {
            return Err(bad(format!("{} on {} is in two of the reports", twice.scenario, twice.claude)));
        }
        Ok(Report { shard: None, ..merged })
    }

    /// The shard, when this is only a part of a run.
    pub fn part(&self) -> Option<Shard> {
        self.shard.filter(|shard| shard.of > 1)
    }

    /// A shard may, since the others hold the rest.
    pub fn checked_nothing(&self) -> bool {
        self.part().is_none() && self.cases.iter().all(|case| case.status == Status::Skipped)
    }

    /// Without drift, a grade says no more than the status.
    pub fn is_graded(&self) -> bool {
        self.cases.iter().any(Case::has_drifted)
    }

    /// A finding outranks "could not tell".
    pub fn status(&self) -> Status {
        let unchecked = self.checked_nothing().then_some(Status::CouldNotTell);
        self.cases.iter().map(|case| case.status).chain(unchecked).min().unwrap_or(Status::Passed)
    }
}
