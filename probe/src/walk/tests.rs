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

/// Each move fires a hook of its own name, unless it is one of the `silent`.
fn hooked(plan: &Plan, silent: &[Move]) -> Session {
    let mut session = session_of(plan);
    for (now, made) in session.situations[1..].iter_mut().zip(&plan.moves) {
        now.hooks.extend((!silent.contains(made)).then(|| format!("{made:?}")));
    }
    session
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
    fn a_twin_is_found_whichever_silent_moves_must_go_and_whichever_must_stay(
        silent in subsequence(gates(10), 1..8),
        needed in subsequence(gates(10), 0..5),
    ) {
        let plan = Plan { start: Start::default(), moves: gates(10) };
        let found = find_twin::<()>(&hooked(&plan, &silent), &[State::Idle], |_, tried| {
            let mut session = hooked(tried, &silent);
            if silent.iter().any(|it| needed.contains(it) && !tried.moves.contains(it)) {
                session.situations[0].hooks.push("Another".to_owned());
            } else if tried.moves.iter().all(|it| !silent.contains(it) || needed.contains(it)) {
                return Ok(Trial::Twin);
            }
            Ok(Trial::Other(session))
        });
        prop_assert_eq!(found, Ok(silent.iter().any(|it| !needed.contains(it))));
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
fn shrinking_stops_short_of_a_miss_that_a_twin_excuses() {
    let mut best = session_of(&Plan { start: Start::default(), moves: gates(8) });
    shrink(&mut best, &mut Table { shows: |_: &Plan| Ok(true), excused: |plan| plan.moves.len() < 3 }).unwrap();
    assert_eq!(best.plan.moves.len(), 3);
}

#[test]
fn a_twin_may_take_its_queue_back_and_runs_again_when_it_loses_a_race() {
    let moves = [Deed::Prompt, Deed::Escape].map(Move::User).to_vec();
    let session = hooked(&Plan { start: Start::default(), moves }, &[]);
    let mut runs = Vec::new();
    let found = find_twin::<()>(&session, &[State::Active], |_, plan| {
        runs.push(plan.moves.clone());
        let mut raced = session.clone();
        raced.situations.reverse();
        Ok(Trial::Other(raced))
    });
    assert_eq!(found, Ok(false));
    assert_eq!(runs, vec![[Deed::Prompt, Deed::TakeBack, Deed::Escape].map(Move::User); 5]);
}

#[test]
fn a_move_that_had_to_stay_for_an_earlier_one_s_sake_goes_after_it() {
    let [queued, in_its_way] = [Deed::Compact, Deed::Exit].map(Move::User);
    let silent = [queued.clone(), in_its_way.clone()];
    let plan = Plan { start: Start::default(), moves: [&silent[..], &gates(1)].concat() };
    let found = find_twin::<()>(&hooked(&plan, &silent), &[State::Idle], |_, tried| {
        let mut session = hooked(tried, &silent);
        match [&queued, &in_its_way].map(|it| tried.moves.contains(it)) {
            [false, false] => return Ok(Trial::Twin),
            [true, false] => session.situations[0].hooks.push("PreCompact".to_owned()),
            _ => {}
        }
        Ok(Trial::Other(session))
    });
    assert_eq!(found, Ok(true));
}

#[test]
fn a_move_stays_that_fires_no_hook_but_changes_a_later_one_s_list() {
    let [queued, ends_a_shell] = [Move::User(Deed::Shell), Move::Finish("shell-1".to_owned())];
    let silent = [queued.clone(), ends_a_shell.clone()];
    let plan = Plan { start: Start::default(), moves: [&silent[..], &gates(1)].concat() };
    let found = find_twin::<()>(&hooked(&plan, &silent), &[State::Idle], |_, tried| {
        let mut session = hooked(tried, &silent);
        session.situations[0].tasks_listed = usize::from(!tried.moves.contains(&ends_a_shell));
        let same_but_idle = tried.moves.contains(&ends_a_shell) && !tried.moves.contains(&queued);
        Ok(if same_but_idle { Trial::Twin } else { Trial::Other(session) })
    });
    assert_eq!(found, Ok(true));
}

#[test]
fn a_slow_hook_is_tried_on_each_call_whose_dialog_may_have_fired_none() {
    let mut session = hooked(&Plan { start: Start::default(), moves: gates(2) }, &[]);
    let hooks = |labels: &str| labels.split(' ').map(str::to_owned).collect();
    session.situations[1].hooks = hooks("PreToolUse(Agent)");
    session.situations[2].hooks = hooks(
        "sub:PreToolUse(Agent) sub:PreToolUse(Read) sub:PostToolUse(Read) PreToolUse(Bash) PermissionRequest(Bash)",
    );
    session.situations[2].state = State::Blocked;
    let mut slowed = Vec::new();
    let found = find_twin::<()>(&session, &[State::Active], |_, plan| {
        slowed.extend(plan.start.own_hook.clone());
        Ok(Trial::Other(session.clone()))
    });
    let [read, agent] = [("Read", 1), ("Agent", 2)].map(|(tool, number)| OwnHook::HoldsCall(tool.into(), number));
    assert_eq!((found, slowed), (Ok(false), vec![read, agent, OwnHook::HoldsCalls(2)]));
}

#[test]
fn a_prompt_is_refused_only_where_a_command_follows_its_hook_at_once() {
    let tried = |labels: &str| {
        let mut session = hooked(&Plan { start: Start::default(), moves: gates(2) }, &[]);
        session.situations[1].hooks = vec!["UserPromptSubmit".to_owned()];
        session.situations[2].hooks = labels.split(' ').map(str::to_owned).collect();
        let mut hooks = Vec::new();
        let found = find_twin::<()>(&session, &[State::Idle], |_, plan| {
            hooks.extend(plan.start.own_hook.clone());
            Ok(Trial::Other(session.clone()))
        });
        assert_eq!(found, Ok(false));
        hooks
    };
    assert_eq!(tried("UserPromptSubmit SessionEnd(clear) SessionStart(clear)"), [OwnHook::RefusesPrompt(2)]);
    assert_eq!(tried("UserPromptSubmit PreCompact(manual)"), [OwnHook::RefusesPrompt(2)]);
    assert_eq!(tried("SessionEnd(clear) SessionStart(clear) UserPromptSubmit"), []);
}

#[test]
fn a_silent_move_before_a_fresh_start_matters_only_to_compaction() {
    let silent = [Move::Reply(MAIN.into(), Answer::StreamDrops)];
    let found = |last: &str| {
        let mut session = hooked(&Plan { start: Start::default(), moves: [&silent[..], &gates(2)].concat() }, &silent);
        session.situations[2].state = State::Idle;
        session.situations[3].hooks = vec![last.to_owned()];
        find_twin::<()>(&session, &[State::Idle], |_, plan| {
            Ok(if plan.moves == gates(2) { Trial::Twin } else { Trial::Other(session.clone()) })
        })
    };
    assert_eq!([found("PreCompact(manual)"), found("Stop")], [Ok(true), Ok(false)]);
}

#[test]
fn after_an_agent_has_worked_only_a_stop_makes_a_fresh_start() {
    let fresh_start = |hooks: [&str; 2]| {
        let mut session = hooked(&Plan { start: Start::default(), moves: gates(3) }, &[]);
        [session.situations[1].hooks, session.situations[2].hooks] = hooks.map(|hook| vec![hook.to_owned()]);
        session.situations[2].state = State::Idle;
        session.last_fresh_start()
    };
    let ends = [["SubagentStart", "Stop"], ["SubagentStart", "SessionStart(clear)"], ["Stop", "SessionStart(clear)"]];
    assert_eq!(ends.map(fresh_start), [2, 0, 2]);
}

#[test]
fn the_search_for_a_twin_goes_on_after_a_run_that_could_not_be_driven_to_its_end() {
    let plan = Plan { start: Start::default(), moves: gates(3) };
    let found = find_twin::<()>(&hooked(&plan, &plan.moves), &[State::Idle], |_, tried| {
        let mut session = hooked(if tried.moves.len() == 2 { tried } else { &plan }, &plan.moves);
        if tried.moves.len() == 2 {
            session.situations.pop();
        } else {
            session.situations[0].hooks.push("Another".to_owned());
        }
        Ok(Trial::Other(session))
    });
    assert_eq!(found, Ok(false));
}

#[test]
fn the_twin_of_any_headless_session_may_be_in_a_terminal() {
    let plan = Plan { start: Start { headless: true, ..Start::default() }, moves: gates(2) };
    let found = find_twin::<()>(&hooked(&plan, &[]), &[State::Idle], |_, tried| {
        Ok(if !tried.start.headless && tried.moves == plan.moves {
            Trial::Twin
        } else {
            Trial::Other(hooked(tried, &[]))
        })
    });
    assert_eq!(found, Ok(true));
}

#[test]
fn a_terminal_refuses_with_feedback_where_a_host_said_no_or_closed_the_input() {
    for refusal in [Move::choose("No"), Move::User(Deed::CloseInput)] {
        let start = Start { headless: true, ..Start::default() };
        let mut session = hooked(&Plan { start, moves: [gates(1), vec![refusal]].concat() }, &[]);
        let asked = &mut session.situations[1];
        (asked.state, asked.dialog) =
            (State::Blocked, Some(Question { kind: "permission".into(), choices: Vec::new() }));
        let mut plans = session.lookalikes().map(|(_, plan)| plan);
        assert!(plans.any(|plan| !plan.start.headless && plan.moves[1] == Move::User(Deed::Feedback)));
    }
}

#[test]
fn a_hook_refuses_in_a_terminal_the_plan_that_a_host_refused() {
    let start = Start { headless: true, ..Start::default() };
    let mut session = hooked(&Plan { start, moves: [gates(1), vec![Move::choose("No")]].concat() }, &[]);
    session.situations[1].dialog = Some(Question { kind: "plan".into(), choices: Vec::new() });
    session.situations[1].hooks.push("PermissionRequest(ExitPlanMode)".into());
    let start = Start { own_hook: Some(OwnHook::RefusesRequests(1, 1)), ..Start::default() };
    assert!(session.lookalikes().any(|(_, plan)| plan.start == start && plan.moves == gates(1)));
}

#[test]
fn a_twin_may_approve_where_another_answer_fired_no_hook() {
    let [yes, no] = ["Yes", "No"].map(|label| Choice { label: label.to_owned(), typed: false });
    let answering = |choice: &Choice| vec![Move::User(Deed::Prompt), Move::Choose(choice.clone())];
    let found = |silent: &[Move]| {
        let mut session = hooked(&Plan { start: Start::default(), moves: answering(&no) }, silent);
        let choices = vec![yes.clone(), no.clone()];
        session.situations[1].dialog = Some(Question { kind: "permission".into(), choices });
        find_twin::<()>(&session, &[State::Blocked], |_, plan| {
            Ok(if plan.moves == answering(&yes) { Trial::Twin } else { Trial::Other(hooked(plan, &[])) })
        })
    };
    assert_eq!([found(&[Move::Choose(no.clone())]), found(&[])], [Ok(true), Ok(false)]);
}

#[test]
fn a_twin_may_refuse_the_dialog_that_an_agent_left_behind_when_it_was_sent_to_the_background() {
    let twins = |first: Deed| {
        let moves = [vec![Move::User(first)], gates(2)].concat();
        let mut session = hooked(&Plan { start: Start::default(), moves }, &[]);
        session.situations[2..].iter_mut().for_each(|now| now.state = State::Blocked);
        Vec::from_iter(session.lookalikes().map(|(_, plan)| plan.moves))
    };
    let [asks, later] = [0, 1].map(|index| gates(2).remove(index));
    let sent = Deed::SendToBackground;
    assert_eq!(twins(sent), [[Move::User(sent), asks, Move::choose("No"), later]]);
    assert!(twins(Deed::StopAgents).is_empty());
}

#[test]
fn a_prompt_may_have_waited_for_a_silent_answer_while_a_later_dialog_stayed_open() {
    let [main, agent] = [0, 1].map(|index| gates(2).remove(index));
    let (escape, yes, skill) = (Move::User(Deed::Escape), Move::choose("Yes"), Move::User(Deed::Skill));
    let moves = vec![main.clone(), escape.clone(), agent.clone(), yes.clone(), skill.clone()];
    let mut session = hooked(&Plan { start: Start::default(), moves }, &[escape.clone(), yes]);
    session.situations[0].requests.push(Request { thread: MAIN.into(), tools: BTreeSet::new() });
    for step in [1, 3] {
        session.situations[step].dialog = Some(Question { kind: "permission".into(), choices: Vec::new() });
    }
    let twin = session.lookalikes().find(|(how, _)| *how == "with its prompt behind a dialog");
    assert_eq!(twin.map(|(_, plan)| plan.moves), Some(vec![skill, main, agent, escape]));
}

#[test]
fn a_command_that_was_queued_in_silence_may_be_typed_after_the_move_that_let_it_go() {
    let (compact, escape) = (Move::User(Deed::Compact), Move::User(Deed::Escape));
    let twin = |silent: &[Move]| {
        let moves = [vec![compact.clone()], gates(1), vec![escape.clone()]].concat();
        let mut session = hooked(&Plan { start: Start::default(), moves }, silent);
        session.situations[0].state = State::Active;
        session.lookalikes().find(|(how, _)| *how == "with its prompt typed last").map(|(_, plan)| plan.moves)
    };
    assert_eq!(twin(std::slice::from_ref(&compact)), Some([gates(1), vec![escape.clone(), compact.clone()]].concat()));
    assert_eq!([twin(&[]), twin(&[compact.clone(), escape.clone()])], [None, None]);
}

#[test]
fn a_hook_may_give_the_last_answer_while_a_dialog_that_closed_in_silence_stays_open() {
    let (escape, yes) = (Move::User(Deed::Escape), Move::Choose(Choice { label: "Yes".to_owned(), typed: false }));
    let moves = [gates(3), vec![escape.clone(), yes]].concat();
    let mut session = hooked(&Plan { start: Start::default(), moves }, &[escape]);
    (1..=3).for_each(|step| session.situations[step].hooks.push("sub:PermissionRequest(Read)".into()));
    for now in &mut session.situations[2..=4] {
        (now.state, now.dialog) = (State::Blocked, Some(Question { kind: "permission".into(), choices: Vec::new() }));
    }
    for mode in [None, Some("acceptEdits".to_owned())] {
        mode.iter().for_each(|mode| session.situations[5].mode.clone_from(mode));
        let plans = session.lookalikes().filter(|(how, _)| *how == "with an answer by a hook");
        let answering = |number| Plan {
            start: Start {
                own_hook: Some(OwnHook::AnswersRequest { number, allows: true, mode: mode.clone() }),
                ..Start::default()
            },
            moves: [gates(3), vec![Move::Finish("hook".to_owned())]].concat(),
        };
        assert_eq!(plans.map(|(_, plan)| plan).collect::<Vec<_>>(), [answering(3), answering(2)]);
    }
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

#[test]
fn a_hook_may_refuse_what_a_closed_input_did_and_leave_the_first_or_the_last_request_open() {
    let moves = [gates(1), vec![Move::User(Deed::CloseInput)], gates(3)].concat();
    let mut session = hooked(&Plan { start: Start::default(), moves }, &[]);
    [1, 3, 4, 5].into_iter().for_each(|step| session.situations[step].hooks.push("PermissionRequest(Read)".into()));
    for (first, last) in [(2, 3), (2, 4), (3, 4), (4, 4)] {
        let found = find_twin::<()>(&session, &[State::Blocked], |_, plan| {
            let open = !plan.moves.contains(&Move::User(Deed::CloseInput));
            let refusing = plan.start.own_hook == Some(OwnHook::RefusesRequests(first, last));
            Ok(if open && refusing { Trial::Twin } else { Trial::Other(session.clone()) })
        });
        assert_eq!(found, Ok(true));
    }
}

#[test]
fn a_host_cancels_the_questions_that_came_after_the_input_was_closed() {
    let moves = [vec![Move::User(Deed::CloseInput)], gates(2)].concat();
    let mut session = hooked(&Plan { start: Start::default(), moves }, &[]);
    session.situations[2].hooks.extend(["Elicitation".into(), "ElicitationResult(cancel)".into()]);
    let (_, plan) = session.lookalikes().find(|(how, _)| *how == "with its input open").unwrap();
    assert_eq!(plan.moves[1..3], [gates(1).remove(0), Move::choose("Cancel")]);
    assert_eq!(plan.moves.last(), gates(2).last());
}

#[test]
fn a_host_may_cancel_a_server_s_question_alone_where_a_closed_input_ended_a_tool_s_too() {
    let moves = [gates(2), vec![Move::User(Deed::CloseInput)]].concat();
    let mut session = hooked(&Plan { start: Start::default(), moves }, &[]);
    let plans = |session: &Session| -> Vec<_> {
        let plans = session.lookalikes().filter(|(how, _)| *how == "with only its servers answered");
        plans.map(|(_, plan)| plan.moves).collect()
    };
    session.situations[1].hooks.push("PermissionRequest(Read)".into());
    session.situations[2].hooks.push("Elicitation".into());
    assert!(plans(&session).is_empty());
    session.situations[3].hooks.push("ElicitationResult(cancel)".into());
    let round = vec![Move::choose("Cancel"), Move::User(Deed::PutOff)];
    assert_eq!(plans(&session), [[gates(2), round.clone(), round].concat()]);
}

#[test]
fn a_twin_runs_again_when_it_strays_before_the_move_that_it_leaves_out() {
    let plan = Plan { start: Start::default(), moves: gates(3) };
    let (silent, mut runs) = (&plan.moves[2..], 0);
    let found = find_twin::<()>(&hooked(&plan, silent), &[State::Idle], |_, tried| {
        runs += 1;
        Ok(if runs < 3 { Trial::Other(hooked(tried, &plan.moves[1..])) } else { Trial::Twin })
    });
    assert_eq!(found, Ok(true));
}

#[test]
fn a_twin_that_takes_its_queue_back_leaves_out_a_queued_command() {
    let [shell, prompt, back, escape] = [Deed::Shell, Deed::Prompt, Deed::TakeBack, Deed::Escape].map(Move::User);
    let plan = Plan { start: Start::default(), moves: vec![shell, prompt.clone(), escape.clone()] };
    let twin = [prompt, back, escape];
    let found = find_twin::<()>(&hooked(&plan, &plan.moves[..1]), &[State::Idle], |_, tried| {
        Ok(if tried.moves == twin { Trial::Twin } else { Trial::Other(hooked(tried, &plan.moves)) })
    });
    assert_eq!(found, Ok(true));
}

#[test]
fn a_command_may_hold_the_queue_back_in_place_of_the_exit_dialog() {
    let moves = |deed| [vec![Move::User(deed)], gates(1)].concat();
    let mut session = hooked(&Plan { start: Start::default(), moves: moves(Deed::Exit) }, &[]);
    session.situations[1].dialog = Some(Question { kind: "exit".into(), choices: Vec::new() });
    let found = find_twin::<()>(&session, &[State::Active], |_, plan| {
        Ok(if plan.moves == moves(Deed::Shell) { Trial::Twin } else { Trial::Other(hooked(plan, &[])) })
    });
    assert_eq!(found, Ok(true));
}

#[test]
fn that_command_may_be_queued_at_any_place_even_in_an_earlier_turn() {
    let moves = [gates(3), vec![Move::User(Deed::Exit)]].concat();
    let mut session = hooked(&Plan { start: Start::default(), moves }, &[]);
    let request = Request { thread: MAIN.into(), tools: BTreeSet::new() };
    session.situations.iter_mut().for_each(|now| now.requests.push(request.clone()));
    session.situations[1].hooks.push("Stop".into());
    session.situations[4].dialog = Some(Question { kind: "exit".into(), choices: Vec::new() });
    let places = session.lookalikes().map(|(_, plan)| plan.moves.iter().position(|it| *it == Move::User(Deed::Shell)));
    assert_eq!(places.collect::<Vec<_>>(), [3, 2, 1, 0].map(Some));
}

#[test]
fn a_shell_may_end_while_a_hook_holds_up_the_last_batch() {
    let [ends, hook] = ["shell-1", "hook"].map(|gate| vec![Move::Finish(gate.to_owned())]);
    let [first, second, third] = [0, 1, 2].map(|index| vec![gates(3).remove(index)]);
    let moves = [&first[..], &second, &ends, &third].concat();
    let mut session = hooked(&Plan { start: Start::default(), moves }, &ends);
    session.situations[1].hooks = vec!["sub:PostToolBatch".into(), "PostToolBatch".into()];
    let start = Start { own_hook: Some(OwnHook::HoldsBatch(2)), ..Start::default() };
    let twin = Plan { start, moves: [first, ends, hook, second, third].concat() };
    assert_eq!(session.lookalikes().map(|(_, plan)| plan).collect::<Vec<_>>(), [twin]);
}

#[test]
fn a_host_may_leave_open_the_dialog_that_a_terminal_closed_in_silence() {
    let [yes, accept] = ["Yes", "Accept"].map(Move::choose);
    let moves = vec![Move::User(Deed::Feedback), yes.clone(), accept.clone()];
    let mut session = hooked(&Plan { start: Start::default(), moves }, &[yes]);
    let dialog = Some(Question { kind: "permission".into(), choices: Vec::new() });
    session.situations[..3].iter_mut().for_each(|now| now.dialog = dialog.clone());
    let start = Start { headless: true, ..Start::default() };
    let twin = Plan { start, moves: vec![Move::choose("No"), Move::User(Deed::PutOff), accept] };
    assert_eq!(session.lookalikes().find(|(_, plan)| plan.start.headless), Some(("with a host", twin)));
}

#[test]
fn a_command_may_come_before_the_end_of_a_session_that_is_later_compacted() {
    let moves = [Deed::Exit, Deed::Resume, Deed::Compact].map(Move::User).to_vec();
    let mut situations = [State::Idle, State::Ended, State::Idle, State::Idle].map(resting).to_vec();
    let twins = |situations: &[Situation]| {
        let plan = Plan { start: Start::default(), moves: moves.clone() };
        Vec::from_iter(Session { plan, situations: situations.to_vec() }.lookalikes().map(|(_, plan)| plan.moves))
    };
    assert!(twins(&situations).is_empty());
    situations[3].hooks = vec!["PreCompact(manual)".to_owned()];
    assert_eq!(twins(&situations), [[&[Move::User(Deed::Shell), Move::Finish("command".into())], &moves[..]].concat()]);
}

#[test]
fn a_plain_error_may_stand_for_the_broken_streams_before_a_compaction() {
    let [drops, fails, error] =
        [Answer::StreamDrops, Answer::StreamFails, Answer::Error(529)].map(|answer| Move::Reply(MAIN.into(), answer));
    let plan = Plan { start: Start::default(), moves: vec![drops.clone(), fails] };
    let mut session = hooked(&plan, &[drops]);
    session.situations[2].hooks = vec!["StopFailure".to_owned(), "PreCompact(manual)".to_owned()];
    let plans: Vec<_> = session.lookalikes().map(|(_, plan)| plan.moves).collect();
    assert_eq!(plans, [[error]]);
}

#[test]
fn a_twin_that_takes_its_queue_back_keeps_a_command_that_has_run() {
    let [shell, prompt, back, escape] = [Deed::Shell, Deed::Prompt, Deed::TakeBack, Deed::Escape].map(Move::User);
    let mut session =
        hooked(&Plan { start: Start::default(), moves: vec![shell.clone(), prompt.clone(), escape.clone()] }, &[]);
    session.situations[1].gates = vec!["command".to_owned()];
    let plans: Vec<_> = session.lookalikes().map(|(_, plan)| plan.moves).collect();
    assert_eq!(plans, [[shell, prompt, back, escape]]);
}

#[test]
fn a_twin_may_take_its_queue_back_before_the_first_of_two_commands_leaves_it() {
    let [compact, clear, prompt, back] = [Deed::Compact, Deed::Clear, Deed::Prompt, Deed::TakeBack].map(Move::User);
    let commands = vec![compact, clear];
    let queue = [commands.clone(), vec![prompt]].concat();
    let session = hooked(&Plan { start: Start::default(), moves: [queue.clone(), gates(2)].concat() }, &commands);
    let twin = [queue, vec![back], commands, gates(1)].concat();
    assert!(session.lookalikes().any(|(_, plan)| plan.moves.starts_with(&twin)));
}

#[test]
fn a_twin_that_takes_its_queue_back_may_queue_again_only_what_had_not_left_it() {
    let [skill, clear, prompt, take_back] = [Deed::Skill, Deed::Clear, Deed::Prompt, Deed::TakeBack].map(Move::User);
    let made = [vec![skill.clone()], gates(1), vec![clear.clone(), prompt]].concat();
    let moves = [&made[..], &[Move::User(Deed::Escape)]].concat();
    let session = hooked(&Plan { start: Start::default(), moves }, &[skill, clear.clone()]);
    let twin = [made, vec![take_back, clear, Move::User(Deed::Escape)]].concat();
    assert!(session.lookalikes().any(|(_, plan)| plan.moves == twin));
}

#[test]
fn a_plan_runs_once_if_its_hooks_are_in_another_order_across_moves() {
    let plan = Plan { start: Start { headless: true, ..Start::default() }, moves: gates(2) };
    let (mut session, mut runs) = (hooked(&plan, &[]), 0);
    (session.situations[1].hooks, session.situations[2].hooks) = (vec!["First".into()], vec!["Second".into()]);
    let found = find_twin::<()>(&session, &[State::Active], |_, _| {
        let mut other = session.clone();
        other.situations.swap(1, 2);
        runs += 1;
        Ok(Trial::Other(other))
    });
    assert_eq!((found, runs), (Ok(false), 1));
}

#[test]
fn a_twin_may_leave_out_a_move_and_differ_in_two_more_ways() {
    let [queued, exit, shell] = [Deed::Skill, Deed::Exit, Deed::Shell].map(Move::User);
    let run = |plan: &Plan| {
        let mut session = hooked(plan, &[queued.clone(), exit.clone(), shell.clone()]);
        session.situations[1].dialog = Some(Question { kind: "exit".into(), choices: Vec::new() });
        session
    };
    let start = Start { headless: true, ..Start::default() };
    let session = run(&Plan { start, moves: [vec![queued.clone(), exit.clone()], gates(1)].concat() });
    let twin = Plan { start: Start::default(), moves: [vec![shell.clone()], gates(1)].concat() };
    let found = find_twin::<()>(&session, &[State::Idle], |_, plan| {
        let mut other = run(plan);
        if !plan.moves.contains(&exit) && !plan.moves.contains(&shell) {
            other.situations[0].hooks.push("Another".to_owned());
        }
        Ok(if *plan == twin { Trial::Twin } else { Trial::Other(other) })
    });
    assert_eq!(found, Ok(true));
}

#[test]
fn the_search_does_not_go_on_from_a_session_whose_hooks_are_in_another_order() {
    let silent = [Move::User(Deed::Shell), Move::User(Deed::Linger)];
    let session = hooked(&Plan { start: Start::default(), moves: [&silent[..], &gates(2)].concat() }, &silent);
    let found = find_twin::<()>(&session, &[State::Idle], |_, plan| {
        let mut other = hooked(plan, &silent);
        other.situations.reverse();
        Ok(if plan.moves == gates(2) { Trial::Twin } else { Trial::Other(other) })
    });
    assert_eq!(found, Ok(false));
}

#[test]
fn a_plan_with_another_set_up_runs_again_only_where_hooks_raced_and_more_often_for_each_course() {
    let runs = |raced: bool, courses: usize| {
        let (mut session, mut runs) = (hooked(&Plan { start: Start::default(), moves: gates(1) }, &[]), 0);
        let end = &mut session.situations[1];
        (end.state, end.raced, end.hooks) = (State::Blocked, raced, vec!["PreToolUse(Bash)".to_owned()]);
        let found = find_twin::<()>(&session, &[State::Active], |_, plan| {
            let mut other = hooked(plan, &[]);
            runs += 1;
            other.situations[1].hooks = vec![format!("Course{}", runs % courses)];
            Ok(Trial::Other(other))
        });
        assert_eq!(found, Ok(false));
        runs
    };
    assert_eq!([runs(false, 2), runs(true, 1), runs(true, 2), runs(true, 9)], [1, 5, 10, 15]);
}
