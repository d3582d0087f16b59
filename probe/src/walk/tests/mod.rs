mod twins;

use super::calls::Call;
use super::dice::Dice;
use super::moves::{Answer, Deed, Move};
use super::plan::{OwnHook, Start};
use super::*;
use crate::scenario::Piece;
use hookstate::State;
use proptest::prelude::*;
use proptest::{collection::vec, option, sample::select, sample::subsequence};
use std::collections::BTreeSet;

fn resting(state: State) -> Situation {
    Situation {
        state,
        dialog: None,
        input: Some(String::new()),
        gates: Vec::new(),
        requests: Vec::new(),
        asked: Vec::new(),
        hooks: Vec::new(),
        tasks_listed: 0,
        raced: false,
        mode: "default".to_owned(),
    }
}

/// Any mix, whether or not Claude could be in it: a walk has no model of Claude.
fn situation() -> impl Strategy<Value = Situation> {
    let names = |all: &[&str]| subsequence(all.iter().map(ToString::to_string).collect::<Vec<_>>(), 0..=all.len());
    let tools = subsequence(Tool::WEIGHTED.map(|(_, tool)| tool).to_vec(), 0..Tool::WEIGHTED.len());
    let dialog = option::of(vec(("Yes|No|\\PC{1,8}x", any::<bool>()), 1..4));
    let states = select(vec![State::Idle, State::Active, State::Blocked, State::Ended]);
    let held = (names(&["shell-1", "tool-2"]), names(&["agent-1", COMPACTION, MAIN]));
    let seen = (option::of("task 1|"), names(&["Stop", "PreToolUse(Bash)"]), select(vec!["default", "auto", "plan"]));
    (states, dialog, held, tools, seen).prop_map(|(state, dialog, (gates, asked), tools, (input, hooks, mode))| {
        let choice = |(label, typed)| Choice { label, typed };
        let question =
            |all: Vec<_>| Question { kind: "permission".into(), choices: all.into_iter().map(choice).collect() };
        let request = |thread: &String| Request { thread: thread.clone(), tools: tools.iter().copied().collect() };
        let requests = asked.iter().map(request).collect();
        Situation {
            state,
            dialog: dialog.map(question),
            input,
            gates,
            requests,
            asked,
            hooks,
            tasks_listed: 0,
            raced: false,
            mode: mode.into(),
        }
    })
}

fn walk(mut guide: Guide, situations: &[Situation]) -> (Session, Vec<String>) {
    let pieces = situations.iter().map_while(|now| guide.next(now.clone())).collect();
    (guide.session, pieces)
}

fn session_of(plan: &Plan) -> Session {
    Session { plan: plan.clone(), situations: vec![resting(State::Active); plan.moves.len() + 1] }
}

fn gates(count: usize) -> Vec<Move> {
    (0..count).map(|number| Move::Finish(format!("tool-{number}"))).collect()
}

/// `shows` says whether a plan has the miss, and `excused` whether it has a twin.
struct Table<F> {
    shows: F,
    excused: fn(&Plan) -> bool,
}

fn table<F: FnMut(&Plan) -> Result<bool, ()>>(shows: F) -> Table<F> {
    Table { shows, excused: |_| false }
}

impl<F: FnMut(&Plan) -> Result<bool, ()>> Laboratory for Table<F> {
    type Run = Plan;
    type Error = ();

    fn follow(&mut self, plans: &[Plan]) -> Result<Vec<Option<(usize, Plan)>>, ()> {
        plans.iter().map(|plan| Ok((self.shows)(plan)?.then(|| (plan.moves.len(), plan.clone())))).collect()
    }

    fn confirm(&mut self, plan: Plan) -> Result<Option<Session>, ()> {
        Ok((!(self.excused)(&plan)).then(|| session_of(&plan)))
    }
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn a_drawn_move_is_possible_where_it_is_made_and_reads_as_steps(seed: u64, all in vec(situation(), 1..20)) {
        let (session, pieces) = walk(Guide::drawing(seed, 1, Memory::default()), &all);
        let Plan { start, moves } = &session.plan;
        prop_assert!(moves.len() >= all.len().min(8));
        for (index, (made, piece)) in moves.iter().zip(pieces).enumerate() {
            prop_assert!(made.is_possible(&all[index], start.headless, &moves[..index]), "{made:?}");
            let parsed = Piece::parse(piece.clone(), &mut 0);
            prop_assert!(parsed.as_ref().is_ok_and(|piece| !piece.steps.is_empty()), "{piece}\n{:?}", parsed.err());
        }
    }

    #[test]
    fn a_seed_gives_its_session_again_and_so_does_its_plan(seed: u64, all in vec(situation(), 1..20)) {
        let drawn = || walk(Guide::drawing(seed, 1, Memory::default()), &all);
        let (session, pieces) = drawn();
        prop_assert_eq!(&drawn().1, &pieces);
        prop_assert_eq!(walk(Guide::following(&session.plan), &all).1, pieces);
    }

    #[test]
    fn a_plan_is_followed_only_as_far_as_it_is_possible(seed: u64, then in vec(situation(), 20), now in vec(situation(), 20)) {
        let plan = walk(Guide::drawing(seed, 1, Memory::default()), &then).0.plan;
        let made = walk(Guide::following(&plan), &now).0.plan.moves;
        let mut planned = plan.moves.iter();
        for (index, next) in made.iter().enumerate() {
            prop_assert!(next.is_possible(&now[index], plan.start.headless, &made[..index]));
            prop_assert!(planned.any(|it| it == next));
        }
    }

    #[test]
    fn shrinking_leaves_what_the_miss_needs_and_tries_no_plan_twice(mut needed in subsequence(gates(15), 0..6), headless: bool) {
        let moves = gates(16);
        needed.extend(moves.last().cloned());
        let mut best = session_of(&Plan { start: Start { mode: Some("auto".into()), headless: true, foreground: true, own_hook: None }, moves });
        let mut tried = BTreeSet::new();
        let shows = |plan: &Plan| needed.iter().all(|it| plan.moves.contains(it)) && (plan.start.headless || !headless);
        let attempt = |plan: &Plan| tried.insert(plan.clone()).then(|| shows(plan)).ok_or(());
        prop_assert_eq!(shrink(&mut best, &mut table(attempt)), Ok(()));
        prop_assert_eq!(best.plan, Plan { start: Start { headless, ..Start::default() }, moves: needed });
    }

    #[test]
    fn shrinking_that_is_stopped_keeps_a_session_that_shows_the_miss(needed in subsequence(gates(12), 1..6), mut runs in 0..40) {
        let mut best = session_of(&Plan { start: Start::default(), moves: gates(12) });
        let shows = |plan: &Plan| needed.iter().all(|it| plan.moves.contains(it));
        let stopped = shrink(&mut best, &mut table(|plan| {
            runs -= 1;
            if runs < 0 { Err(()) } else { Ok(shows(plan)) }
        }));
        prop_assert_eq!(stopped.is_err(), runs < 0);
        prop_assert!(shows(&best.plan));
    }

    #[test]
    fn the_order_of_a_move_s_hooks_changes_no_later_move(seed: u64, mut all in vec(situation(), 1..20), hooks in vec(vec("[A-D]", 0..4), 20)) {
        all.iter_mut().zip(hooks).for_each(|(now, hooks)| now.hooks = hooks);
        let lane = |raced: bool| {
            let (mut memory, mut all) = (Memory::default(), all.clone());
            Vec::from_iter((1..5).map(|number| {
                all.iter_mut().filter(|_| raced).for_each(|now| now.hooks.reverse());
                let mut guide = Guide::drawing(seed, number, memory.clone());
                let moves = Vec::from_iter(all.iter().map_while(|now| guide.next(now.clone())));
                memory = guide.memory;
                moves
            }))
        };
        prop_assert_eq!(lane(false), lane(true));
    }

    #[test]
    fn dice_pick_only_what_has_weight(seed: u64, weights in vec(0..3usize, 0..6)) {
        let picked = Dice::new(seed, 1).pick(weights.iter().map(|weight| (*weight, *weight)));
        prop_assert_eq!(picked.is_some(), weights.iter().any(|weight| *weight > 0));
        prop_assert_ne!(picked, Some(0));
    }
}

#[test]
fn shrinking_tries_no_long_plan_where_a_prompt_and_the_last_moves_will_do() {
    let plan = |moves: &[Move]| Plan { start: Start::default(), moves: [&[Move::User(Deed::Prompt)], moves].concat() };
    let (all, mut longest) = (gates(15), 0);
    let (mut best, needed) = (session_of(&plan(&all)), plan(&all[13..]));
    let attempt = |tried: &Plan| {
        longest = longest.max(tried.moves.len());
        Ok(needed.moves.iter().all(|it| tried.moves.contains(it)))
    };
    shrink(&mut best, &mut table(attempt)).unwrap();
    assert_eq!((best.plan, longest), (needed, 5));
}

#[test]
fn shrinking_takes_calls_out_of_a_batch() {
    let reply = |tools: &[Tool]| {
        Move::Reply(MAIN.into(), Answer::Calls(tools.iter().map(|&tool| Call { tool, number: 1 }).collect()))
    };
    let moves = vec![reply(&[Tool::Read, Tool::Elicit, Tool::Write])];
    let mut best = session_of(&Plan { start: Start::default(), moves });
    let shows = |plan: &Plan| plan.moves[0].calls().iter().any(|call| call.tool == Tool::Elicit);
    shrink(&mut best, &mut table(|plan| Ok(shows(plan)))).unwrap();
    assert_eq!(best.plan.moves, [reply(&[Tool::Elicit])]);
}

#[test]
fn shrinking_does_not_run_again_a_session_that_ended_before_its_plan() {
    struct EndsEarly(Vec<Plan>);
    impl Laboratory for EndsEarly {
        type Run = Plan;
        type Error = ();

        fn follow(&mut self, plans: &[Plan]) -> Result<Vec<Option<(usize, Plan)>>, ()> {
            let short = Plan { start: Start::default(), moves: gates(2) };
            Ok(plans.iter().map(|plan| plan.moves.starts_with(&short.moves).then(|| (2, short.clone()))).collect())
        }

        fn confirm(&mut self, plan: Plan) -> Result<Option<Session>, ()> {
            self.0.push(plan.clone());
            Ok(Some(session_of(&plan)))
        }
    }
    let (mut best, mut confirmed) =
        (session_of(&Plan { start: Start::default(), moves: gates(4) }), EndsEarly(Vec::new()));
    shrink(&mut best, &mut confirmed).unwrap();
    assert_eq!(confirmed.0, [best.plan]);
}

#[test]
fn shrinking_stops_short_of_a_miss_that_a_twin_excuses() {
    let mut best = session_of(&Plan { start: Start::default(), moves: gates(8) });
    shrink(&mut best, &mut Table { shows: |_: &Plan| Ok(true), excused: |plan| plan.moves.len() < 3 }).unwrap();
    assert_eq!(best.plan.moves.len(), 3);
}

#[test]
fn a_move_that_reached_nothing_new_is_drawn_less() {
    let (idle, prompt) = (resting(State::Idle), Move::User(Deed::Prompt));
    let plan = Plan { start: Start::default(), moves: vec![prompt.clone()] };
    let session = Session { plan, situations: vec![idle.clone(), resting(State::Active)] };
    let mut memory = Memory::default();
    let favours = [(); 3].map(|()| {
        let favour = memory.favour(&idle, &prompt);
        memory.learn(&session);
        favour
    });
    assert!(favours[0] > favours[1] && favours[1] > favours[2], "{favours:?}");
}
