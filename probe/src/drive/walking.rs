//! Plays a walk. Its moves are steps and replies like any scenario's, which are written as it goes.

use super::world::World;
use crate::base::json;
use crate::claude::request::{Messages, deferred_tools};
use crate::claude::{Dialog, events};
use crate::scenario::{Checkpoint, Goal, Piece, StepKind};
use crate::trace::Fault;
use crate::walk::{Choice, Guide, Question, Request, Situation, Tool};
use hookstate::{Envelope, State};
use std::collections::BTreeSet;

impl World<'_> {
    pub fn walk(&mut self, guide: &mut Guide) -> Result<(), Fault> {
        self.model.leave_open();
        self.finish_launch()?;
        // A script is borrowed for the whole run, and a worker does one run.
        let keep = |piece: Piece| &*Box::leak(Box::new(piece));
        let (mut piece, mut calls) = (keep(Piece::default()), 0);
        for moves in 0.. {
            piece.replies.iter().try_for_each(|reply| self.model.supply(reply))?;
            let mut reached = None;
            for step in &piece.steps {
                reached = match &step.kind {
                    StepKind::Action(action) => self.act(action).map(|()| None)?,
                    StepKind::Checkpoint(checkpoint) => self.arrive(checkpoint).map(|()| Some(checkpoint))?,
                };
            }
            if reached.is_none() {
                self.come_to_rest()?;
            }
            let now = self.situation()?;
            self.take_stock(reached.unwrap_or(&Checkpoint::at(Goal::State(now.state))), moves)?;
            let Some(text) = guide.next(now) else { break };
            piece = keep(Piece::parse(text, &mut calls)?);
        }
        Ok(())
    }

    /// With no state to wait for, a calm must last, since a timer may be about to end it. A request shows that
    /// Claude has gone as far as it can. Work with nothing held will end by itself.
    fn come_to_rest(&mut self) -> Result<(), Fault> {
        self.wait("Claude to come to rest", super::wait::Awaiting::Timer, |world| match world.sight.state() {
            Err(_) => false,
            Ok(State::Ended) => world.calm.settled(),
            Ok(State::Active) if world.held().next().is_none() => world.has_stalled(),
            Ok(State::Active) if !world.model.asked().is_empty() => world.calm.settled(),
            Ok(_) => world.calm.lasts(),
        })
    }

    fn situation(&self) -> Result<Situation, Fault> {
        let request = |(thread, request): (&str, &Messages)| {
            let text = request.system() + &request.conversation();
            Request { thread: thread.to_owned(), tools: Tool::offered(request.tools(), &deferred_tools(&text), &text) }
        };
        let mut requests: Vec<_> = self.model.unanswered().map(request).collect();
        requests.sort_by(|a, b| a.thread.cmp(&b.thread));
        let held: BTreeSet<_> = self.held().map(|hold| hold.0.clone()).collect();
        let hooks = || self.hooks.stretch.iter().map(Envelope::new);
        let agents: BTreeSet<_> = hooks().map(Envelope::agent).collect();
        let calls: BTreeSet<_> = hooks().filter_map(|hook| hook.text("tool_use_id")).collect();
        Ok(Situation {
            state: self.sight.state().map_err(Fault::unsure)?,
            dialog: self.sight.dialog().map(question).transpose()?,
            input: self.sight.input().filter(|_| self.sight.takes_text).map(str::to_owned),
            gates: held.into_iter().filter(|name| requests.iter().all(|request| request.thread != *name)).collect(),
            requests,
            asked: self.model.asked().to_vec(),
            hooks: self.hooks.stretch.iter().map(events::label).collect(),
            tasks_listed: self.hooks.stretch.iter().flat_map(|hook| json::items(&hook["background_tasks"])).count(),
            raced: agents.len() > 1 || calls.len() > 1,
            mode: self.hooks.mode.clone(),
        })
    }
}

fn question(dialog: &Dialog) -> Result<Question, Fault> {
    let kind = dialog.kind.clone().ok_or_else(|| Fault::unsure(super::truth::UNKNOWN_DIALOG))?;
    let choices = dialog.labels().map(|label| Choice { typed: Dialog::is_text_field(&label), label });
    Ok(Question { kind, choices: choices.collect() })
}
