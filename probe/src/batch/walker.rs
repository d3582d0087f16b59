//! One session of a search, run and judged.

use super::{plan::Planned, runner::Runner, runs::Runs, share::Share};
use crate::verdict::{Case, Cause, Finding, Grade, Judgement, Status};
use crate::walk::{Candidate, Guide, Plan, Style, Trial, find_twin, in_the_order_of};
use crate::{base::parallel, batch::build::Build, input::Source, scenario::Scenario, subject::Examiner};
use anyhow::Result;
use semver::Version;
use std::borrow::Cow;

#[derive(Clone, Copy)]
pub struct Walker<'a> {
    pub runner: &'a Runner<'a>,
    pub build: &'a Build,
    pub examiner: &'a Examiner,
}

pub struct Walked {
    pub guide: Guide,
    pub runs: Runs,
}

impl Walked {
    /// A walk has no script for Claude to leave, so whatever stops one is probe's own fault.
    pub fn case(&self, name: &str, claude: &Version, judgement: Judgement) -> Case {
        let mut findings = self.runs.findings();
        for finding in &mut findings {
            if let Finding::Failure { failure, .. } = finding {
                failure.fault.finding = false;
            }
        }
        let runs = self.runs.usage.clone();
        Case { findings, judgement, runs, ..Case::new(name, claude, Status::Passed) }.decide(Grade::Value)
    }

    pub fn scenario(&self) -> String {
        self.guide.session.scenario("A session of probe explore, as far as it went", Style::Exact)
    }
}

pub(super) fn parse(name: &str, text: String) -> Result<Scenario> {
    Scenario::parse(Source { path: format!("{name}.toml").into(), text })
}

impl Walker<'_> {
    pub fn walk(&self, name: &str, mut guide: Guide) -> Result<Walked> {
        let scenario = parse(name, guide.session.blank())?;
        let mut runs = Runs::default();
        runs.add(self.runner.walk(Planned { scenario: &scenario, build: self.build }, &mut guide)?);
        Ok(Walked { guide, runs })
    }

    pub fn follow(&self, name: &str, plan: &Plan) -> Result<Walked> {
        self.walk(name, Guide::following(plan))
    }

    /// Runs a scenario as `probe run` does.
    pub fn run(&self, name: &str, text: String) -> Result<Judgement> {
        let mut runs = Runs::default();
        runs.add(self.runner.once(Planned { scenario: &parse(name, text)?, build: self.build })?);
        self.examine(&self.examiner.judge, &runs)
    }

    /// The step of such a miss, before any twin is run.
    pub fn may_show(&self, walked: &Walked, cause: &Cause) -> Result<Option<usize>> {
        let misses = self.examine(&self.examiner.judge, &walked.runs)?.misses;
        Ok(misses.iter().find(|miss| miss.fails() && Cause::of(miss) == *cause).map(|miss| miss.step))
    }

    fn examine(&self, judge: &hookstate::Judge, runs: &Runs) -> Result<Judgement> {
        let examined = runs.agreed().map(|recording| self.examiner.examine_with(judge, recording, &runs.words));
        Ok(examined.transpose()?.unwrap_or_default())
    }

    /// Nobody has recorded a twin for a new session, so it searches for one.
    pub fn judge(&self, name: &str, Walked { guide, runs }: &Walked, share: &Share) -> Result<Judgement> {
        let (mut judge, mut without_twin) = (Cow::Borrowed(&self.examiner.judge), Vec::new());
        loop {
            let judgement = self.examine(&judge, runs)?;
            // A subject that is wrong once may stay so, and each further miss would cost runs for nothing.
            let miss = judgement.first_misses().find(|miss| !without_twin.contains(&miss.step));
            let Some((miss, recording)) = miss.zip(runs.agreed()) else {
                return Ok(judgement);
            };
            self.examiner.check_words([&judgement])?;
            let shown = self.examiner.meaning(&miss.shown);
            let mut weigh = |twin: Walked| {
                if let Some(twin) = twin.runs.agreed() {
                    judge.to_mut().learn(in_the_order_of(recording, twin).as_ref().unwrap_or(twin));
                }
                let (points, mut here) = (judge.points(recording), recording.checkpoints());
                let excused = here.any(|it| it.step == miss.step && points.of(it).twin(&shown).is_some());
                if excused { Trial::Twin } else { Trial::Other(twin.guide.session) }
            };
            let attempt = |candidates: &[Candidate]| -> Result<Vec<Trial>> {
                let (jobs, follow) =
                    (share.jobs(), |it: &Candidate| self.follow(&format!("{name} {}", it.how), &it.plan));
                Ok(parallel::map(jobs, candidates.iter().take(jobs), follow)?.into_iter().map(&mut weigh).collect())
            };
            if !self.examiner.goes_by_hooks() || !find_twin(&guide.session.clone().up_to(miss.step), &shown, attempt)? {
                without_twin.push(miss.step);
            }
        }
    }
}
