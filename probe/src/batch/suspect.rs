//! From the sessions that show one cause to one short scenario that a run confirms.

use super::walker::{Walker, parse};
use crate::scenario::StepKind;
use crate::verdict::{Cause, Found, Judgement};
use crate::walk::{self, Session, Style};
use anyhow::Result;
use std::path::PathBuf;

/// A miss that this many sessions do not show again is down to timing.
const ATTEMPTS: usize = 3;

pub struct Suspect {
    pub cause: Cause,
    /// By name, each up to its miss.
    pub sessions: Vec<(String, Session)>,
    /// The scenario that showed it again.
    pub confirmed: Option<String>,
}

impl Suspect {
    pub fn add(&mut self, name: String, session: Session) {
        self.sessions.push((name, session));
        self.sessions.sort_by_key(|(name, session)| (session.plan.moves.len(), name.clone()));
    }

    /// What it has shrunk stays shrunk when it is interrupted.
    pub fn pursue(&mut self, walker: Walker) -> Result<()> {
        let (cause, name) = (&self.cause, self.cause.name());
        let step_of =
            |judgement: &Judgement| Cause::first(judgement).filter(|(_, it)| it == cause).map(|(step, _)| step);
        for (_, session) in self.sessions.iter_mut().take(ATTEMPTS) {
            walk::shrink(session, |plan| -> Result<_> {
                let walked = walker.follow(&name, plan)?;
                // Looking for a twin costs runs, so it comes last.
                if !walker.may_show(&walked, cause)? {
                    return Ok(None);
                }
                Ok(step_of(&walker.judge(&name, &walked)?).map(|step| walked.guide.session.up_to(step)))
            })?;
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
