//! Fills the history, one visit to a release at a time. Each cell is saved as soon as it is known.

use super::{build::Build, plan::Planned, plan::overlapping, runner::Runner};
use crate::history::{Cell, History, Outcome, Pass, Row};
use crate::verdict::behaviour::Behaviour;
use crate::{base::interrupt, base::parallel, base::text, install::Lease, scenario::Scenario};
use anyhow::Result;
use semver::Version;
use std::collections::{BTreeMap, BTreeSet};
use std::hash::{BuildHasher, RandomState};
use std::sync::{Mutex, MutexGuard};

/// So that one release runs while the next is fetched.
const RELEASES_AT_ONCE: usize = 2;

/// By the place of a release, the numbers of the rows to run on it.
type Visits = BTreeMap<usize, Vec<usize>>;

pub struct Collected {
    pub history: History,
    pub rows: Vec<Row>,
    /// Releases that this machine could not get. That says nothing of them, so it is not saved.
    pub unfetched: BTreeSet<Version>,
}

pub struct Collector<'a> {
    pub runner: &'a Runner<'a>,
    pub fetch: &'a (dyn Fn(&Version) -> Result<Lease> + Sync),
    pub takes_release: &'a (dyn Fn(&Version) -> bool + Sync),
    pub takes_scenario: &'a (dyn Fn(&str) -> bool + Sync),
    pub tell: &'a (dyn Fn(&str) + Sync),
    pub collected: Mutex<Collected>,
}

impl Collector<'_> {
    fn state(&self) -> MutexGuard<'_, Collected> {
        self.collected.lock().expect("no panic while it is held")
    }

    pub fn complete(&self, pass: Pass) -> Result<()> {
        loop {
            let visits = {
                let state = self.state();
                let wanted = pass.wanted(&state.history.lines(&state.rows)).into_iter().enumerate();
                let cells = wanted.flat_map(|(row, places)| places.into_iter().map(move |place| (row, place)));
                let mut visits = Visits::new();
                for (place, release) in state.history.releases.iter().enumerate() {
                    if release.is_unseen() && self.may_visit(&state, place) {
                        visits.entry(place).or_default();
                    }
                }
                cells
                    .filter(|cell| self.takes(&state, *cell))
                    .for_each(|(row, at)| visits.entry(at).or_default().push(row));
                visits
            };
            if visits.is_empty() {
                return Ok(());
            }
            self.visit_all(visits)?;
        }
    }

    /// A cell that could not be driven keeps its reason until a run replaces it, so it never turns into an inference.
    pub fn try_again(&self) -> Result<()> {
        let mut visits = Visits::new();
        {
            let state = self.state();
            for (row, line) in state.history.lines(&state.rows).iter().enumerate() {
                let undriven = |place: &usize| matches!(line.outcome(*place), Some(Outcome::Undriven(_)));
                let places = (0..line.cells.len()).filter(undriven).filter(|place| self.takes(&state, (row, *place)));
                places.for_each(|place| visits.entry(place).or_default().push(row));
            }
        }
        self.visit_all(visits)
    }

    /// Measures inferred cells, drawn at random. Returns each one's name, and whether it was as inferred.
    pub fn audit(&self, cells: usize) -> Result<Vec<(String, bool)>> {
        let (mut drawn, mut visits) = (Vec::new(), Visits::new());
        {
            let state = self.state();
            for (row, line) in state.history.lines(&state.rows).iter().enumerate() {
                let inferred = (0..line.cells.len()).filter(|place| matches!(line.cells[*place], Cell::Inferred(_)));
                let inferred = inferred.filter(|place| self.takes(&state, (row, *place)));
                drawn.extend(inferred.filter_map(|place| Some((row, place, line.outcome(place)?.clone()))));
            }
        }
        let dice = RandomState::new();
        drawn.sort_by_cached_key(|(row, place, _)| dice.hash_one((row, place)));
        drawn.truncate(cells);
        drawn.iter().for_each(|(row, place, _)| visits.entry(*place).or_default().push(*row));
        self.visit_all(visits)?;
        let state = self.state();
        let compare = |(row, place, inferred): (usize, usize, Outcome)| {
            let line = state.rows[row].along(&state.history.releases);
            let found = line.outcome(place).filter(|_| matches!(line.cells[place], Cell::Measured(_)))?;
            Some((format!("{} on {}", line.row.scenario.name, line.releases[place].claude), inferred.is_like(found)))
        };
        Ok(drawn.into_iter().filter_map(compare).collect())
    }

    fn may_visit(&self, state: &Collected, place: usize) -> bool {
        let version = &state.history.releases[place].claude;
        (self.takes_release)(version) && !state.unfetched.contains(version)
    }

    fn takes(&self, state: &Collected, (row, place): (usize, usize)) -> bool {
        self.may_visit(state, place) && (self.takes_scenario)(&state.rows[row].scenario.name)
    }

    fn visit_all(&self, visits: Visits) -> Result<()> {
        let jobs = self.runner.jobs.div_ceil(RELEASES_AT_ONCE.min(visits.len()).max(1));
        let (runner, at_once) = (Runner { jobs, ..*self.runner }, RELEASES_AT_ONCE.min(self.runner.jobs));
        parallel::map(at_once, visits, |(place, rows)| self.visit(&runner, place, &rows)).map(drop)
    }

    fn visit(&self, runner: &Runner, place: usize, rows: &[usize]) -> Result<()> {
        let version = self.state().history.releases[place].claude.clone();
        let Some(build) = self.build(place, &version)? else { return Ok(()) };
        let scenarios: Vec<Scenario> = rows.iter().map(|row| self.state().rows[*row].scenario.clone()).collect();
        let planned = overlapping(scenarios.iter().map(|scenario| Planned { scenario, build: &build }).collect());
        let confirmed = runner.run(&planned, |plan, mut runs| {
            let row = self.state().rows.iter().position(|row| row.scenario.name == plan.scenario.name);
            let row = row.expect("it was planned from a row");
            let is_known = runs.agreed().is_some_and(|recording| self.state().rows[row].confirms(recording));
            if !is_known {
                runs.add(runner.once(plan)?);
            }
            // A run that Ctrl-C cut short says nothing of the release.
            interrupt::check()?;
            let outcome = match runs.behaviour() {
                Ok(Behaviour::Recorded(recording)) => Outcome::of(&recording),
                Ok(Behaviour::LeftScript(how)) => {
                    Outcome::Undriven(reason(&format!("Claude leaves the script: {how}")))
                }
                Err(error) => Outcome::Undriven(reason(&format!("{error:#}"))),
            };
            if let Outcome::Undriven(why) = &outcome {
                (self.tell)(&format!("{} on {version} could not be driven: {why}", plan.scenario.name));
            }
            let state = &mut *self.state();
            state.rows[row].add(version.clone(), outcome);
            state.history.save_row(&state.rows[row]).map(|()| is_known)
        })?;
        let known = confirmed.iter().filter(|known| **known).count();
        (self.tell)(&format!("{version}: {}, {known} as on another release", text::count(rows.len(), "scenario")));
        Ok(())
    }

    fn build(&self, place: usize, version: &Version) -> Result<Option<Build>> {
        let built = (self.fetch)(version).map(|lease| Build::from_cache(lease, version, self.runner.workers));
        interrupt::check()?;
        let mut state = self.state();
        let release = &mut state.history.releases[place];
        let failure = match built {
            Ok(Ok(build)) => {
                release.events = Some(build.facts.events.clone());
                return state.history.save_releases().map(|()| Some(build));
            }
            Ok(Err(error)) => {
                release.undriven = Some(reason(&format!("{error:#}")));
                state.history.save_releases()?;
                error
            }
            Err(error) => {
                state.unfetched.insert(version.clone());
                error
            }
        };
        (self.tell)(&format!("{version}: {failure:#}"));
        Ok(None)
    }
}

/// The rest is a screen or a request, which belongs in a trace.
fn reason(message: &str) -> String {
    text::brief(message.lines().next().unwrap_or_default(), 200)
}
