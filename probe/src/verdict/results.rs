//! All the cases of one command, which every report format is made from.

use super::{Case, Judge, Status};
use crate::{base::text, input::bad, sandbox::Strength};
use anyhow::{Context, Result, bail};
use serde::{Deserialize, Serialize};
use std::{collections::BTreeSet, str::FromStr};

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
    pub cases: Vec<Case>,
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

    pub fn new(judge: &Judge, sandbox: Option<Strength>, mut cases: Vec<Case>) -> Result<Self> {
        cases.sort_by(Case::order);
        let judged = || cases.iter().filter(|case| !case.judgement.words.is_empty());
        // Hooks hide their errors, so silence from a tracker means a wrong set-up, and is no verdict.
        let with_hooks = || judged().filter(|case| case.judgement.words.len() > case.judgement.blind_spots.len());
        if with_hooks().next().is_some() && judged().all(|case| case.judgement.words.iter().all(String::is_empty)) {
            let printed = judged()
                .find_map(|case| case.judgement.printed.as_deref())
                .unwrap_or("No hook was seen to print anything.");
            let tried = text::count(judged().count(), "recording");
            bail!(
                "{} never wrote a state in {tried}. Check `state`, and what its hooks need in `env`, `setup` and `paths`.\n{printed}",
                judge.subject.name()
            );
        }
        let applies =
            |entry: &&crate::tracker::Accepted| judged().any(|case| entry.covers(&case.scenario, &case.claude));
        let accepted = judge.subject.accepted().iter().filter(applies).map(|entry| entry.why.clone()).collect();
        let memory = crate::platform::peak_memory();
        Ok(Report {
            format: Report::FORMAT,
            subject: judge.subject.name(),
            sandbox,
            shard: None,
            accepted,
            memory,
            cases,
        })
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
            merged.sandbox = merged.sandbox.into_iter().chain(report.sandbox).min();
            merged.accepted.extend(report.accepted);
            merged.cases.extend(report.cases);
        }
        merged.cases.sort_by(Case::order);
        if let Some([twice, _]) = merged.cases.windows(2).find(|pair| pair[0].order(&pair[1]).is_eq()) {
            return Err(bad(format!("{} on {} is in two of the reports", twice.scenario, twice.claude)));
        }
        Ok(Report { shard: None, ..merged })
    }

    /// A finding outranks "could not tell".
    pub fn status(&self) -> Status {
        self.cases.iter().map(|case| case.status).min().unwrap_or(Status::Passed)
    }
}
