//! The search for a session that fires the same hooks as another, and ends in another state.

use super::{plan::Plan, session::Session, situation::Situation};
use hookstate::State;
use std::collections::{BTreeMap, BTreeSet};
use std::iter::zip;

/// How often a plan is run when a race, which is Claude's own to decide, has gone the other way.
const RACES: usize = 5;
/// That many runs more for each further course that the race is seen to take, up to this many courses.
const COURSES: usize = 3;

pub enum Trial {
    Twin,
    /// How the plan went.
    Other(Session),
}

/// Goes from `session` to others with the same hooks: by leaving out moves that fired none, and by varying what else
/// hooks do not show. Returns whether `attempt`, which gets a name and a plan, found a twin.
pub fn find_twin<E>(
    session: &Session,
    shown: &[State],
    attempt: impl FnMut(&str, &Plan) -> Result<Trial, E>,
) -> Result<bool, E> {
    let mut search = Search { shown, attempt, tried: BTreeSet::from([session.plan.clone()]) };
    match search.around(session) {
        Ok(()) => Ok(false),
        Err(End::Twin) => Ok(true),
        Err(End::Error(error)) => Err(error),
    }
}

struct Search<'a, F> {
    shown: &'a [State],
    attempt: F,
    tried: BTreeSet<Plan>,
}

/// Why a search stops before it has tried everything.
enum End<E> {
    Twin,
    Error(E),
}

impl<E, F: FnMut(&str, &Plan) -> Result<Trial, E>> Search<'_, F> {
    /// A twin may differ in two ways, beside the silent moves that it leaves out.
    fn around(&mut self, session: &Session) -> Result<(), End<E>> {
        let plainest = self.plainest(session.clone())?;
        let mut alike = BTreeMap::new();
        // The plainest may lack the very move that a lookalike varies.
        for from in [&plainest, session] {
            for (how, plan) in from.lookalikes() {
                if let Some(other) = self.run(how, &plan, from)? {
                    alike.entry(how).or_insert(other);
                }
            }
        }
        for (first, from) in &alike {
            for (second, plan) in from.lookalikes().filter(|(second, _)| second != first) {
                self.run(&format!("{first} and {second}"), &plan, from)?;
            }
        }
        Ok(())
    }

    /// A move can be needed only for the sake of an earlier one, as a dialog that holds back a queue is. So it goes
    /// over them again whenever one has gone.
    fn plainest(&mut self, mut session: Session) -> Result<Session, End<E>> {
        loop {
            let from = session.clone();
            let mut plan = from.plan.clone();
            for index in (from.first_that_matters()..plan.moves.len()).rev().filter(|index| from.is_silent(*index)) {
                let mut without = plan.clone();
                without.moves.remove(index);
                let hoisted = from.with_prompt_queued_before(index, &without);
                for next in [without].into_iter().chain(hoisted) {
                    if let Some(other) = self.run(&format!("without move {}", index + 1), &next, &from)? {
                        (plan, session) = (next, other);
                        break;
                    }
                }
            }
            if session.plan.moves.len() == from.plan.moves.len() {
                return Ok(session);
            }
        }
    }

    /// The session of a new plan, if it has the hooks of the one that the plan comes `from`.
    fn run(&mut self, how: &str, plan: &Plan, from: &Session) -> Result<Option<Session>, End<E>> {
        if !self.tried.insert(plan.clone()) {
            return Ok(None);
        }
        let (mut courses, mut runs) = (BTreeSet::new(), 0);
        loop {
            let Trial::Other(other) = (self.attempt)(how, plan).map_err(End::Error)? else { return Err(End::Twin) };
            courses.insert(Vec::from_iter(sorted(other.hooks()).into_iter().cloned()));
            runs += 1;
            if runs >= RACES * courses.len().min(COURSES) || !other.lost_a_race_to(from, plan, self.shown) {
                return Ok(Some(other).filter(|other| other.was_driven() && other.has_the_hooks_of(from)));
            }
        }
    }
}

fn sorted<'a>(hooks: impl IntoIterator<Item = &'a String>) -> Vec<&'a String> {
    let mut hooks = Vec::from_iter(hooks);
    hooks.sort();
    hooks
}

impl Session {
    fn was_driven(&self) -> bool {
        self.situations.len() > self.plan.moves.len()
    }

    /// They race only within one move. Work ends with no hook, but a later one's list shows it.
    fn has_the_hooks_of(&self, other: &Session) -> bool {
        let listed = |session: &Session| session.situations.iter().map(|now| now.tasks_listed).sum::<usize>();
        let mut theirs = other.hooks();
        let in_step = |now: &Situation| sorted(&now.hooks) == sorted(theirs.by_ref().take(now.hooks.len()));
        self.situations.iter().all(in_step) && theirs.next().is_none() && listed(self) == listed(other)
    }

    /// Of all that goes before a fresh start, only the conversation's length lasts, and only `/compact` shows it.
    fn first_that_matters(&self) -> usize {
        if self.ends_at_compact() { 0 } else { self.last_fresh_start() }
    }

    /// Either it is a twin but for the order of its hooks, or it left the original's course before `plan` does. Another
    /// set-up can do that by itself, so then only a move whose hooks raced counts.
    fn lost_a_race_to(&self, original: &Session, plan: &Plan, shown: &[State]) -> bool {
        let ends_as_shown = self.situations.last().is_some_and(|end| shown.contains(&end.state));
        let alike = zip(&plan.moves, &original.plan.moves).take_while(|(a, b)| a == b).count();
        let strays = |step: &usize| {
            let [theirs, own] = [original, self].map(|session| session.clone().up_to(*step));
            theirs.plan.moves != own.plan.moves || !own.has_the_hooks_of(&theirs)
        };
        let (start, theirs) = (&plan.start, &original.plan.start);
        let by_chance =
            |step: usize| start == theirs || (start.headless == theirs.headless && original.situations[step].raced);
        (ends_as_shown && self.has_the_hooks_of(original)) || (0..=alike).find(strays).is_some_and(by_chance)
    }

    /// `plan` leaves the dialog at `index` unanswered, so its next prompt has to be typed before that opens.
    fn with_prompt_queued_before(&self, index: usize, plan: &Plan) -> Option<Plan> {
        self.situations[index].dialog.as_ref()?;
        let prompt = (index..plan.moves.len()).find(|later| plan.moves[*later].is_prompt())?;
        let place = self.situations[..index].iter().rposition(|now| now.dialog.is_none())?;
        let mut plan = plan.clone();
        plan.moves[place..=prompt].rotate_right(1);
        Some(plan)
    }
}
