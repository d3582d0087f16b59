//! From the sessions that show one cause to one short scenario that a run confirms.

use super::share::Share;
use super::walker::{Walked, Walker, parse};
use crate::verdict::{Cause, Found};
use crate::walk::{self, Laboratory, Plan, Session, Style};
use crate::{base::parallel, scenario::StepKind};
use anyhow::Result;
use std::path::PathBuf;

/// A miss that this many sessions do not show again is down to timing.
const ATTEMPTS: usize = 3;

#[derive(Clone)]
pub struct Suspect {
    pub cause: Cause,
    /// By name, each up to its miss.
    pub sessions: Vec<(String, Session)>,
    /// The scenario that showed it again.
    pub confirmed: Option<String>,
    /// It is being pursued, or has been.
    pub taken: bool,
}

struct Pursuit<'a> {
    walker: Walker<'a>,
    cause: &'a Cause,
    share: &'a Share<'a>,
}

impl Laboratory for Pursuit<'_> {
    type Run = Walked;
    type Error = anyhow::Error;

    fn follow(&mut self, plans: &[Plan]) -> Result<Vec<Option<(usize, Walked)>>> {
        let Pursuit { walker, cause, share } = *self;
        parallel::map(share.jobs(), plans, |plan| {
            let walked = walker.follow(&cause.name(), plan)?;
            Ok(walker.may_show(&walked, cause)?.map(|step| (step, walked)))
        })
    }

    fn confirm(&mut self, walked: Walked) -> Result<Option<Session>> {
        let judgement = self.walker.judge(&self.cause.name(), &walked, self.share)?;
        let miss = judgement.first_misses().find(|miss| Cause::of(miss) == *self.cause);
        Ok(miss.map(|miss| walked.guide.session.up_to(miss.step)))
    }
}

impl Suspect {
    pub fn add(&mut self, name: String, session: Session) {
        self.sessions.push((name, session));
        self.sessions.sort_by_key(|(name, session)| (session.plan.moves.len(), name.clone()));
    }

    /// What it has shrunk stays shrunk when it is interrupted.
    pub fn pursue(&mut self, walker: Walker, share: &Share) -> Result<()> {
        let (cause, name) = (&self.cause, self.cause.name());
        for (_, session) in self.sessions.iter_mut().take(ATTEMPTS) {
            walk::shrink(session, &mut Pursuit { walker, cause, share })?;
            let mut texts =
                [Style::Plain, Style::Exact].map(|style| session.scenario(&cause.to_string(), style)).to_vec();
            texts.dedup();
            for text in texts {
                if cause.shows_in(&walker.run(&name, text.clone())?) {
                    self.confirmed = Some(text);
                    return Ok(());
                }
            }
        }
        Ok(())
    }

    /// The confirmed scenario, or else the best so far.
    pub fn scenario(&self) -> String {
        self.confirmed.clone().unwrap_or_else(|| self.sessions[0].1.scenario(&self.cause.to_string(), Style::Exact))
    }

    pub fn found(&self, file: PathBuf) -> Result<Found> {
        let steps = parse(&self.cause.name(), self.scenario())?.steps;
        Ok(Found {
            cause: self.cause.clone(),
            file,
            actions: steps.iter().filter(|step| matches!(step.kind, StepKind::Action(_))).count(),
            sessions: self.sessions.iter().map(|(name, _)| name.clone()).collect(),
            confirmed: self.confirmed.is_some(),
        })
    }
}
