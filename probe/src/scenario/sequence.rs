//! Refuses orders of steps whose outcome timing would decide, or that check nothing.

use super::{Action, Checkpoint, Goal, Reply, Step, StepKind};
use crate::input::Source;
use anyhow::Result;
use hookstate::State;

pub fn check(replies: &[Reply], steps: &[Step], source: &Source) -> Result<()> {
    let mut holds: Vec<_> = Reply::all(replies).into_iter().filter_map(|reply| reply.hold.as_ref()).collect();
    let mut previous: Option<&StepKind> = None;
    for step in steps {
        let refuse = |cause: &str| Err(source.error(step.span.clone(), cause));
        match (&step.kind, previous) {
            (
                StepKind::Action(Action::Choose(_) | Action::Select(_) | Action::Keys(_) | Action::Signal(_)),
                Some(StepKind::Action(Action::Prompt(_) | Action::Release(_))),
            ) => {
                return refuse(
                    "this step would race with the `prompt` or `release` before it; put a `wait` between them",
                );
            }
            (StepKind::Action(Action::Release(hold)), _) => match holds.iter().position(|held| *held == hold) {
                Some(index) => drop(holds.remove(index)),
                None if hold.0.is_empty() => return refuse("there is no reply with `hold = true` left to release"),
                // A name may belong to a `probe gate`, which only shows at run time.
                None => {}
            },
            (StepKind::Action(Action::Restart(_)), previous) if !previous.is_some_and(may_have_ended) => {
                return refuse("`restart` needs Claude to be gone; put `{ wait = \"ended\" }` before it");
            }
            (StepKind::Checkpoint(Checkpoint { goal: Goal::State(State::Active), until, .. }), _)
                if until.is_empty() && holds.is_empty() =>
            {
                return refuse(
                    "`wait = \"active\"` needs something to hold Claude there: a reply with `hold = true`, or `until`",
                );
            }
            _ => {}
        }
        previous = Some(&step.kind);
    }
    if steps.iter().all(|step| matches!(step.kind, StepKind::Action(_))) {
        let cause = "this scenario reaches no checkpoint, so it could never fail; end it with a `wait` or `quiet` step";
        return Err(source.error(steps.last().map_or(0..0, |step| step.span.clone()), cause));
    }
    Ok(())
}

fn may_have_ended(step: &StepKind) -> bool {
    matches!(
        step,
        StepKind::Checkpoint(Checkpoint { goal: Goal::State(State::Ended) | Goal::Quiet(_), .. })
            | StepKind::Action(Action::Write(_))
    )
}
