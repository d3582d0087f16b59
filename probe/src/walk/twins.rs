//! The search for a session that fires the same hooks as another, and ends in another state.

use super::{plan::Plan, session::Session, situation::Situation};
use hookstate::State;
use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::iter::{repeat_n, zip};

/// How often a plan is run when a race, which is Claude's own to decide, has gone the other way.
const RACES: usize = 5;
/// That many runs more for each further course that the race is seen to take, up to this many courses.
const COURSES: usize = 3;

pub enum Trial {
    Twin,
    /// How the plan went.
    Other(Session),
}

/// A plan that may be a twin.
#[derive(Clone)]
pub struct Candidate<'a> {
    /// How it differs.
    pub how: String,
    pub plan: Plan,
    from: &'a Session,
}

/// Goes from `session` to others with the same hooks: by leaving out moves that fired none, and by varying what else
/// hooks do not show. Returns whether `attempt` found a twin. That runs the first of its candidates and, beside it, as
/// many of the next as it has room for. They are the ones that the search expects to need.
pub fn find_twin<E>(
    session: &Session,
    shown: &[State],
    attempt: impl FnMut(&[Candidate]) -> Result<Vec<Trial>, E>,
) -> Result<bool, E> {
    let mut search = Search { shown, attempt, tried: BTreeSet::from([session.plan.clone()]), early: BTreeMap::new() };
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
    /// Runs that were made before their turn.
    early: BTreeMap<Plan, VecDeque<Session>>,
}

/// Why a search stops before it has tried everything.
enum End<E> {
    Twin,
    Error(E),
}

impl<E, F: FnMut(&[Candidate]) -> Result<Vec<Trial>, E>> Search<'_, F> {
    /// A twin may differ in two ways, beside the silent moves that it leaves out.
    fn around(&mut self, session: &Session) -> Result<(), End<E>> {
        let plainest = self.plainest(session.clone())?;
        // The plainest may lack the very move that a lookalike varies.
        let singles = [&plainest, session]
            .into_iter()
            .flat_map(|from| from.lookalikes().map(move |(how, plan)| Candidate { how: how.to_owned(), plan, from }));
        let alike = self.run_all(&Vec::from_iter(singles))?;
        let pairs = alike.iter().flat_map(|(first, from)| {
            let others = from.lookalikes().filter(move |(second, _)| second != first);
            others.map(move |(second, plan)| Candidate { how: format!("{first} and {second}"), plan, from })
        });
        self.run_all(&Vec::from_iter(pairs)).map(drop)
    }

    /// A move can be needed only for the sake of an earlier one, as a dialog that holds back a queue is. So it goes
    /// over them again whenever one has gone.
    fn plainest(&mut self, mut session: Session) -> Result<Session, End<E>> {
        loop {
            let from = session.clone();
            let mut left = from.without_a_silent_move(&from.plan, from.plan.moves.len());
            while let Some((index, first)) = left.pop_front() {
                if let Some(other) = self.run(&first, left.iter().map(|(_, next)| next))? {
                    (left, session) = (from.without_a_silent_move(&first.plan, index), other);
                }
            }
            if session.plan.moves.len() == from.plan.moves.len() {
                return Ok(session);
            }
        }
    }

    /// For each way to differ, the first session that keeps the hooks.
    fn run_all(&mut self, candidates: &[Candidate]) -> Result<BTreeMap<String, Session>, End<E>> {
        let mut alike = BTreeMap::new();
        for (place, candidate) in candidates.iter().enumerate() {
            if let Some(other) = self.run(candidate, candidates[place + 1..].iter())? {
                alike.entry(candidate.how.clone()).or_insert(other);
            }
        }
        Ok(alike)
    }

    /// The session of a new plan, if it has the hooks of the one that the plan comes from.
    fn run<'a>(
        &mut self,
        candidate: &'a Candidate<'a>,
        next: impl Iterator<Item = &'a Candidate<'a>> + Clone,
    ) -> Result<Option<Session>, End<E>> {
        let Candidate { plan, from, .. } = candidate;
        if !self.tried.insert(plan.clone()) {
            return Ok(None);
        }
        let (mut courses, mut runs, mut allowed) = (BTreeSet::new(), 0, 1);
        loop {
            let Some(other) = self.early.get_mut(plan).and_then(VecDeque::pop_front) else {
                self.run_early(repeat_n(candidate, allowed - runs), next.clone())?;
                continue;
            };
            courses.insert(Vec::from_iter(sorted(other.hooks()).into_iter().cloned()));
            (runs, allowed) = (runs + 1, RACES * courses.len().min(COURSES));
            if runs >= allowed || !other.lost_a_race_to(from, plan, self.shown) {
                return Ok(Some(other).filter(|other| other.was_driven() && other.has_the_hooks_of(from)));
            }
        }
    }

    fn run_early<'a>(
        &mut self,
        due: impl Iterator<Item = &'a Candidate<'a>>,
        next: impl Iterator<Item = &'a Candidate<'a>>,
    ) -> Result<(), End<E>> {
        let mut known = BTreeSet::from_iter(self.tried.iter().chain(self.early.keys()));
        let candidates = Vec::from_iter(due.chain(next.filter(|it| known.insert(&it.plan))).cloned());
        for (trial, Candidate { plan, .. }) in zip((self.attempt)(&candidates).map_err(End::Error)?, candidates) {
            let Trial::Other(other) = trial else { return Err(End::Twin) };
            self.early.entry(plan).or_default().push_back(other);
        }
        Ok(())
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

    /// `plan` is this session's as far as the move at `end`. Each lacks one move before that, the latest first, and
    /// comes with its index.
    fn without_a_silent_move(&self, plan: &Plan, end: usize) -> VecDeque<(usize, Candidate<'_>)> {
        let without = |index: usize| {
            let mut without = plan.clone();
            without.moves.remove(index);
            let hoisted = self.with_prompt_queued_before(index, &without);
            let candidate =
                move |plan| (index, Candidate { how: format!("without move {}", index + 1), plan, from: self });
            [without].into_iter().chain(hoisted).map(candidate)
        };
        (self.first_that_matters()..end).rev().filter(|index| self.is_silent(*index)).flat_map(without).collect()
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
