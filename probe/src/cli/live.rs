//! Runs scenarios against their recordings, and shows the progress.

use super::console::{self, Progress};
use super::{host::Host, traces::Traces};
use crate::batch::{Comparison, Planned, Runner};
use crate::report::{terminal, viewer::Timeline};
use crate::scenario::{FrontEnd, Scenario};
use crate::verdict::{Case, Skip, Status};
use crate::{subject::Examiner, terminal::Mirror};
use anyhow::Result;
use std::sync::Mutex;

pub struct Live<'a> {
    pub host: &'a Host,
    pub examiner: &'a Examiner,
    pub runner: &'a Runner<'a>,
    pub comparison: Comparison<'a>,
    pub traces: &'a Traces,
    pub timelines: bool,
    pub mirror: Option<&'a Mutex<Mirror>>,
}

impl Live<'_> {
    pub fn run(&self, planned: Vec<Planned>, skipped: Vec<Planned>) -> Result<Vec<Case>> {
        let has_a_screen = |plan: &Planned| FrontEnd::of(&plan.scenario.setup, &[]) == FrontEnd::Terminal;
        let (planned, unfit): (Vec<_>, Vec<_>) =
            planned.into_iter().partition(|plan| !self.examiner.needs_a_terminal() || has_a_screen(plan));
        let skip = |Planned { scenario, build }: Planned| {
            let range = scenario.versions.as_ref().filter(|range| !range.admits(&build.facts.version));
            let why = range.map_or(Skip::NoScreen, |range| Skip::OnlyOn(range.to_string()));
            self.describe(Case::skipped(&scenario.name, &build.facts.version, why), scenario)
        };
        let mut cases: Vec<_> = skipped.into_iter().chain(unfit).map(skip).collect();
        let progress =
            self.mirror.map_or_else(|| Progress::counting(planned.len() + cases.len()), |_| Progress::plain());
        cases.iter().for_each(|case| progress.step(terminal::case_line(case)));
        cases.extend(self.runner.run(&planned, |plan, mut runs| {
            let mut case = self.describe(self.comparison.conclude(plan, &mut runs)?, plan.scenario);
            let trace = runs.shown();
            case.timeline = self.timelines.then(|| Timeline::of_trace(trace, Some(plan.scenario)));
            if case.status <= Status::CouldNotTell {
                case.kept = self.traces.keep(self.host, &case, trace, None);
            }
            self.mirror.iter().for_each(|mirror| console::draw(&mirror.lock().expect("one run at a time").finish()));
            progress.step(terminal::case_line(&case));
            Ok(case)
        })?);
        drop(progress);
        if cases.iter().any(|case| case.kept.is_some()) {
            let traces = self.traces.folder(self.host);
            console::note(&format!("Traces and asciicasts of the runs that failed are in {}", traces.display()));
        }
        Ok(cases)
    }

    fn describe(&self, case: Case, scenario: &Scenario) -> Case {
        if self.timelines { Case { description: scenario.description.clone(), ..case } } else { case }
    }
}
