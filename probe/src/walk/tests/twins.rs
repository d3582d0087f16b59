use super::*;

/// Each move fires a hook of its own name, unless it is one of the `silent`.
fn hooked(plan: &Plan, silent: &[Move]) -> Session {
    let mut session = session_of(plan);
    for (now, made) in session.situations[1..].iter_mut().zip(&plan.moves) {
        now.hooks.extend((!silent.contains(made)).then(|| format!("{made:?}")));
    }
    session
}

/// Whether a search with `room` for that many runs at once finds a twin, and the plans of each of its rounds.
fn side_by_side(
    room: usize,
    session: &Session,
    shown: &[State],
    mut attempt: impl FnMut(&Plan) -> Result<Trial, ()>,
) -> (Result<bool, ()>, Vec<Vec<Plan>>) {
    let mut rounds = Vec::new();
    let found = find_twin(session, shown, |candidates| {
        let plans = Vec::from_iter(candidates.iter().take(room).map(|it| it.plan.clone()));
        rounds.push(plans.clone());
        plans.iter().map(&mut attempt).collect()
    });
    (found, rounds)
}

fn one_by_one(session: &Session, shown: &[State], attempt: impl FnMut(&Plan) -> Result<Trial, ()>) -> Result<bool, ()> {
    side_by_side(1, session, shown, attempt).0
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn a_twin_is_found_whichever_silent_moves_must_go_and_whichever_must_stay(
        silent in subsequence(gates(10), 1..8),
        needed in subsequence(gates(10), 0..5),
    ) {
        let plan = Plan { start: Start::default(), moves: gates(10) };
        let found = one_by_one(&hooked(&plan, &silent), &[State::Idle], |tried| {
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
    fn more_room_leaves_out_no_run_and_takes_no_more_rounds(
        silent in subsequence(gates(10), 1..8),
        needed in subsequence(gates(10), 0..5),
        racing in subsequence(gates(10), 0..3),
        headless: bool,
        room in 2..12usize,
    ) {
        let session = hooked(&Plan { start: Start { headless, ..Start::default() }, moves: gates(10) }, &silent);
        let attempt = |tried: &Plan| {
            let (mut other, lacks) = (hooked(tried, &silent), |it| !tried.moves.contains(it));
            for (moves, step) in [(&racing, 0), (&needed, tried.moves.len())] {
                other.situations[step].hooks.extend(moves.iter().any(lacks).then(|| "Another".to_owned()));
            }
            Ok(Trial::Other(other))
        };
        let [narrow, wide] = [1, room].map(|room| side_by_side(room, &session, &[State::Idle], attempt).1);
        let runs = |rounds: &[Vec<Plan>], plan| rounds.iter().flatten().filter(|it| *it == plan).count();
        prop_assert!(narrow.iter().flatten().all(|plan| runs(&wide, plan) >= runs(&narrow, plan)));
        prop_assert!(wide.len() <= narrow.len());
    }
}

#[test]
fn the_next_plans_run_side_by_side_and_so_do_the_further_runs_of_one_that_lost_a_race() {
    let (plan, silent) = (Plan { start: Start::default(), moves: gates(7) }, gates(6));
    let (found, rounds) = side_by_side(10, &hooked(&plan, &silent), &[State::Idle], |tried| {
        let mut other = hooked(tried, &silent);
        let step = if tried.moves.contains(&silent[2]) { tried.moves.len() } else { 0 };
        other.situations[step].hooks.push("Another".to_owned());
        Ok(Trial::Other(other))
    });
    assert_eq!((found, Vec::from_iter(rounds.iter().map(Vec::len))), (Ok(false), vec![6, 4]));
}

#[test]
fn a_twin_counts_that_ran_before_its_turn() {
    let (plan, silent) = (Plan { start: Start::default(), moves: gates(4) }, gates(3));
    let (found, rounds) = side_by_side(3, &hooked(&plan, &silent), &[State::Idle], |tried| {
        Ok(if tried.moves.contains(&silent[0]) { Trial::Other(hooked(tried, &[])) } else { Trial::Twin })
    });
    assert_eq!((found, rounds.len()), (Ok(true), 1));
}

#[test]
fn a_twin_may_take_its_queue_back_and_runs_again_when_it_loses_a_race() {
    let moves = [Deed::Prompt, Deed::Escape].map(Move::User).to_vec();
    let session = hooked(&Plan { start: Start::default(), moves }, &[]);
    let mut runs = Vec::new();
    let found = one_by_one(&session, &[State::Active], |plan| {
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
    let found = one_by_one(&hooked(&plan, &silent), &[State::Idle], |tried| {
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
    let found = one_by_one(&hooked(&plan, &silent), &[State::Idle], |tried| {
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
    let found = one_by_one(&session, &[State::Active], |plan| {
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
        let found = one_by_one(&session, &[State::Idle], |plan| {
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
        one_by_one(&session, &[State::Idle], |plan| {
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
    let found = one_by_one(&hooked(&plan, &plan.moves), &[State::Idle], |tried| {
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
    let found = one_by_one(&hooked(&plan, &[]), &[State::Idle], |tried| {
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
        one_by_one(&session, &[State::Blocked], |plan| {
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
fn a_hook_may_refuse_what_a_closed_input_did_and_leave_the_first_or_the_last_request_open() {
    let moves = [gates(1), vec![Move::User(Deed::CloseInput)], gates(3)].concat();
    let mut session = hooked(&Plan { start: Start::default(), moves }, &[]);
    [1, 3, 4, 5].into_iter().for_each(|step| session.situations[step].hooks.push("PermissionRequest(Read)".into()));
    for (first, last) in [(2, 3), (2, 4), (3, 4), (4, 4)] {
        let found = one_by_one(&session, &[State::Blocked], |plan| {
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
    let found = one_by_one(&hooked(&plan, silent), &[State::Idle], |tried| {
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
    let found = one_by_one(&hooked(&plan, &plan.moves[..1]), &[State::Idle], |tried| {
        Ok(if tried.moves == twin { Trial::Twin } else { Trial::Other(hooked(tried, &plan.moves)) })
    });
    assert_eq!(found, Ok(true));
}

#[test]
fn a_command_may_hold_the_queue_back_in_place_of_the_exit_dialog() {
    let moves = |deed| [vec![Move::User(deed)], gates(1)].concat();
    let mut session = hooked(&Plan { start: Start::default(), moves: moves(Deed::Exit) }, &[]);
    session.situations[1].dialog = Some(Question { kind: "exit".into(), choices: Vec::new() });
    let found = one_by_one(&session, &[State::Active], |plan| {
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
fn a_host_answers_in_its_own_words_where_a_terminal_s_answer_let_the_work_go_on() {
    let escape = Move::User(Deed::Escape);
    for (kind, made, hook, answer) in [
        ("permission", &escape, "sub:PostToolBatch", Move::choose("No")),
        ("elicitation", &escape, "ElicitationResult", Move::choose("Cancel")),
        ("permission", &escape, "Interrupt", escape.clone()),
        ("permission", &Move::choose("Yes, allow all edits"), "PostToolUse", Move::choose("Yes, and don't ask")),
    ] {
        let silent = Move::choose("No");
        let mut session =
            hooked(&Plan { start: Start::default(), moves: vec![silent.clone(), made.clone()] }, &[silent]);
        let dialog = Some(Question { kind: kind.into(), choices: Vec::new() });
        session.situations[..2].iter_mut().for_each(|now| now.dialog = dialog.clone());
        session.situations[2].hooks = vec![hook.to_owned()];
        let twin = session.lookalikes().find(|(_, plan)| plan.start.headless).unwrap().1;
        assert_eq!(twin.moves, [Move::User(Deed::PutOff), answer]);
    }
}

#[test]
fn a_hook_may_end_the_turn_that_escape_ended_beside_an_agent() {
    let [escape, yes] = [Move::User(Deed::Escape), Move::choose("Yes")];
    let moves = [gates(1), vec![escape.clone(), yes.clone()]].concat();
    let mut session = hooked(&Plan { start: Start::default(), moves }, &[escape, yes.clone()]);
    session.situations[2].dialog = Some(Question { kind: "permission".into(), choices: Vec::new() });
    let mut halted = |threads: &[&str], hooks: &str| {
        let request = |thread: &&str| Request { thread: (*thread).into(), tools: BTreeSet::new() };
        (session.situations[1].requests, session.situations[1].gates) = (threads.iter().map(request).collect(), vec![]);
        session.situations[1].hooks = hooks.split(' ').map(str::to_owned).collect();
        let (_, plan) = session.lookalikes().find(|(how, _)| *how == "with its turn halted")?;
        assert_eq!(plan.moves, [gates(1), vec![yes.clone()]].concat());
        plan.start.own_hook
    };
    let batches = "UserPromptSubmit sub:PostToolBatch PostToolBatch sub:PostToolBatch";
    assert_eq!(halted(&[MAIN, "agent-1"], batches), Some(OwnHook::HaltsAtBatch(2)));
    assert_eq!(halted(&[MAIN, "agent-1"], "PostToolBatch UserPromptSubmit"), Some(OwnHook::RefusesPrompt(1)));
    assert_eq!(halted(&[MAIN], batches), None);
}

#[test]
fn a_host_may_leave_open_all_the_dialogs_that_one_escape_closed() {
    let [escape, put_off, accept] = [Move::User(Deed::Escape), Move::User(Deed::PutOff), Move::choose("Accept")];
    let moves = [gates(1), vec![escape.clone(), accept.clone()]].concat();
    let mut session = hooked(&Plan { start: Start::default(), moves }, &[escape]);
    let dialog = Some(Question { kind: "permission".into(), choices: Vec::new() });
    session.situations[1..3].iter_mut().for_each(|now| (now.state, now.dialog) = (State::Blocked, dialog.clone()));
    session.situations[1].hooks = vec!["PermissionRequest(Read)".to_owned(); 2];
    let twin = [gates(1), vec![put_off.clone(), put_off, accept]].concat();
    assert!(session.lookalikes().any(|(_, plan)| plan.start.headless && plan.moves == twin));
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
fn a_call_may_end_before_the_signal_only_if_that_made_it_fail() {
    let moves = [Deed::HangUp, Deed::Resume, Deed::Compact].map(Move::User).to_vec();
    let twin = [gates(1), moves.clone()].concat();
    let mut session = hooked(&Plan { start: Start::default(), moves }, &[]);
    (session.situations[0].gates, session.situations[1].state) = (vec!["tool-0".into()], State::Ended);
    session.situations[3].hooks = vec!["PreCompact(manual)".into()];
    assert!(session.lookalikes().all(|(_, plan)| plan.moves != twin));
    session.situations[1].hooks.push("PostToolUseFailure(mcp__probe__ask)".into());
    assert!(session.lookalikes().any(|(_, plan)| plan.moves == twin));
}

#[test]
fn escape_may_come_before_an_exit_that_cut_a_turn_short() {
    let moves = [Deed::Exit, Deed::Resume, Deed::Compact].map(Move::User).to_vec();
    let twin = [[Deed::Escape, Deed::Wipe].map(Move::User).to_vec(), moves.clone()].concat();
    let mut session = hooked(&Plan { start: Start::default(), moves }, &[]);
    assert!(session.lookalikes().all(|(_, plan)| plan.moves != twin));
    session.situations[3].hooks = vec!["PreCompact(manual)".into()];
    assert!(session.lookalikes().any(|(_, plan)| plan.moves == twin));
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
    let found = one_by_one(&session, &[State::Active], |_| {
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
    let found = one_by_one(&session, &[State::Idle], |plan| {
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
    let found = one_by_one(&session, &[State::Idle], |plan| {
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
        let found = one_by_one(&session, &[State::Active], |plan| {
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
