use hookstate::State::{self, Active, Blocked, Idle};
use hookstate::recording::{Action, Checkpoint, Header, Line, Recording};
use hookstate::{Judge, Outcome, Point, Reducer, corpus};
use serde_json::{Value, json};
use std::{collections::BTreeMap, sync::LazyLock};

static CORPUS: LazyLock<Judge> = LazyLock::new(|| {
    let mut judge = Judge::default();
    corpus::recordings().for_each(|recording| judge.learn(&recording));
    judge
});

/// What the reducer shows at each checkpoint of the corpus.
fn for_each_word(mut visit: impl FnMut(&Recording, &Point, &[State])) {
    for recording in corpus::recordings() {
        let (points, mut reducer, mut shown) = (CORPUS.points(&recording), Reducer::default(), None);
        for line in &recording.lines {
            match line {
                Line::Hook(hook) => shown = Some(reducer.apply(hook)),
                Line::Checkpoint(checkpoint) => visit(&recording, points.of(checkpoint), shown.as_slice()),
                Line::Action(_) => {}
            }
        }
    }
}

#[test]
fn the_reducer_s_score_is_pinned() {
    let mut counts = BTreeMap::<_, usize>::new();
    for_each_word(|_, point, shown| *counts.entry(point.outcome(shown)).or_default() += 1);
    let spots = corpus::recordings().flat_map(|recording| recording.blind_spots()).filter(|blind| *blind).count();
    let pinned = [(Outcome::Right, 2997), (Outcome::Blind, 219), (Outcome::Ambiguous, 50)];
    assert_eq!((counts, spots), (pinned.into(), 254));
}

#[test]
fn each_ambiguous_mark_has_a_twin_for_each_state_that_it_allows() {
    let (mut marks, mut without) = (0, Vec::new());
    for recording in corpus::recordings() {
        let points = CORPUS.points(&recording);
        for checkpoint in recording.checkpoints() {
            for state in checkpoint.ambiguous.iter().flat_map(|mark| &mark.allow) {
                marks += 1;
                if points.of(checkpoint).twin(&[*state]).is_none() {
                    without.push(format!(
                        "{}:{} on {}",
                        recording.header.scenario, checkpoint.step, recording.header.claude
                    ));
                }
            }
        }
    }
    assert!(marks > 0);
    assert_eq!(without, [""; 0]);
}

/// Unmarked, such a point would excuse a tracker at its twin, the everyday case.
#[test]
fn each_point_at_which_only_a_twin_excuses_the_reducer_is_marked() {
    let mut unmarked = Vec::new();
    for_each_word(|recording, point, shown| {
        if point.outcome(shown) == Outcome::Ambiguous && point.checkpoint.ambiguous.is_none() {
            let (header, step) = (&recording.header, point.checkpoint.step);
            unmarked.push(format!("{}:{step} on {} shows {shown:?}", header.scenario, header.claude));
        }
    });
    assert_eq!(unmarked, [""; 0]);
}

#[test]
fn no_point_turns_blind_or_seen_when_the_checkpoints_before_actions_are_taken_out() {
    for recording in corpus::recordings() {
        let blind = |recording: &Recording| -> BTreeMap<_, _> {
            recording.checkpoints().map(|checkpoint| checkpoint.step).zip(recording.blind_spots()).collect()
        };
        for (index, pair) in recording.lines.windows(2).enumerate() {
            if let [Line::Checkpoint(checkpoint), Line::Action(Action { envelope: None, .. })] = pair
                && checkpoint.rested.is_empty()
            {
                let (mut fewer, mut expected) = (recording.clone(), blind(&recording));
                fewer.lines.remove(index);
                expected.remove(&checkpoint.step);
                assert_eq!(blind(&fewer), expected, "{} on {}", recording.header.scenario, recording.header.claude);
            }
        }
    }
}

fn hook(event: &str, mut fields: Value) -> Line {
    fields["hook_event_name"] = event.into();
    Line::Hook(fields)
}

fn plain(event: &str) -> Line {
    hook(event, json!({}))
}

fn call(event: &str, id: &str) -> Line {
    hook(
        event,
        json!({"tool_name": "Read", "tool_input": id, "tool_use_id": (event != "PermissionRequest").then_some(id)}),
    )
}

fn ending(state: State, version: &str, lines: &[Line]) -> Recording {
    let mut header = Header::default();
    header.claude = version.to_owned();
    let last = Line::Checkpoint(Checkpoint::new(state, 1));
    Recording::new(header, [&[plain("SessionStart")], lines, &[last]].concat()).unwrap()
}

fn outcome(recording: &Recording, shown: State, known: &Recording) -> Outcome {
    let mut judge = Judge::default();
    judge.learn(known);
    judge.points(recording).of(recording.checkpoints().last().unwrap()).outcome(&[shown])
}

#[test]
fn a_rest_in_another_state_makes_a_point_blind_with_no_checkpoint_there() {
    let blind = |met: &[State], passed: &[State]| {
        let (mut action, mut checkpoint) = (Action::new("prompt", "!ls"), Checkpoint::new(Active, 1));
        (action.rested, checkpoint.rested) = (met.to_vec(), passed.to_vec());
        Recording::new(Header::default(), vec![plain("Stop"), Line::Action(action), Line::Checkpoint(checkpoint)])
            .unwrap()
            .blind_spots()[0]
    };
    assert!(!blind(&[Active], &[]));
    assert!(blind(&[Idle], &[]) && blind(&[Idle, Active], &[]) && blind(&[Active], &[Blocked]));
    assert!(blind(&[], &[]), "a recording that does not say accuses nobody");
}

#[test]
fn an_exit_with_no_session_end_is_blind_whatever_hooks_came_before_it() {
    let blind = |lines: &[Line]| ending(State::Ended, "1", lines).blind_spots().pop().unwrap();
    let (end, other) = (plain("SessionEnd"), plain("Notification"));
    assert!(blind(&[plain("ElicitationResult"), other.clone()]));
    assert!(blind(&[hook("SessionEnd", json!({"reason": "clear"})), plain("SessionStart")]));
    assert!(!blind(&[end.clone(), other.clone()]));
    assert!(!blind(&[end, Line::Checkpoint(Checkpoint::new(State::Ended, 0)), other]));
}

#[test]
fn ids_free_text_and_finished_turns_do_not_tell_twins_apart() {
    let turn = |id: &str| [hook("UserPromptSubmit", json!({"prompt": id})), call("PreToolUse", id)];
    let known = ending(Active, "1", &turn("a"));
    let earlier = [&turn("b")[..], &[call("PostToolUse", "b"), plain("Stop")], &turn("c")].concat();
    assert_eq!(outcome(&ending(Blocked, "1", &earlier), Active, &known), Outcome::Ambiguous);
    assert_eq!(outcome(&ending(Blocked, "1", &earlier), Idle, &known), Outcome::Wrong, "the twin has another state");
    assert_eq!(outcome(&ending(Blocked, "2", &earlier), Active, &known), Outcome::Wrong, "another version");
}

#[test]
fn an_expansion_is_part_of_the_turn_that_follows_it() {
    let finished = ending(Idle, "1", &["UserPromptExpansion", "UserPromptSubmit", "Stop"].map(plain));
    assert_eq!(outcome(&ending(Active, "1", &[plain("UserPromptExpansion")]), Idle, &finished), Outcome::Wrong);
}

#[test]
fn keywords_calls_and_work_left_running_do() {
    let differ = |known: &[Line], other: &[Line]| {
        assert_eq!(outcome(&ending(Blocked, "1", known), Idle, &ending(Idle, "1", known)), Outcome::Ambiguous);
        assert_eq!(outcome(&ending(Blocked, "1", other), Idle, &ending(Idle, "1", known)), Outcome::Wrong);
    };
    let notified = |kind| [hook("Notification", json!({"notification_type": kind}))];
    differ(&notified("idle_prompt"), &notified("permission_prompt"));
    let ends = |id| {
        [call("PreToolUse", "a"), call("PreToolUse", "b"), call("PermissionRequest", "a"), call("PostToolUse", id)]
    };
    differ(&ends("a"), &ends("b"));
    let launched = hook("PostToolUse", json!({"tool_response": {"status": "async_launched", "agentId": "x"}}));
    let interrupted = [plain("UserPromptSubmit"), plain("Interrupt")];
    differ(&interrupted, &[plain("UserPromptSubmit"), launched.clone(), plain("Interrupt")]);
    differ(&interrupted, &[&[plain("UserPromptSubmit"), launched, plain("Interrupt")], &interrupted[..]].concat());
}

#[test]
fn only_a_second_start_tells_one_agent_from_another() {
    let launch = |id| hook("PostToolUse", json!({"tool_response": {"status": "async_launched", "agentId": id}}));
    let starting = |state, agents: &[&str]| {
        let starts = agents.iter().map(|id| hook("SubagentStart", json!({"agent_id": id})));
        ending(state, "1", &Vec::from_iter(["x", "y"].map(launch).into_iter().chain(starts)))
    };
    let judged = |own, known| outcome(&starting(Blocked, own), Active, &starting(Active, known));
    assert_eq!(judged(&["x", "y"], &["y", "x"]), Outcome::Ambiguous);
    assert_eq!(judged(&["x", "y", "x"], &["x", "y", "y"]), Outcome::Wrong);
}

#[test]
fn a_turn_counts_while_an_agent_s_result_waits() {
    let stop = || hook("Stop", json!({"background_tasks": []}));
    let stopped = hook("SubagentStop", json!({"agent_id": "x", "agent_type": "general-purpose"}));
    let turn = [plain("UserPromptSubmit"), stop()];
    let first = [plain("UserPromptSubmit"), stopped, stop()];
    let after = |taken: &[Line]| {
        outcome(&ending(Active, "1", &[&first[..], taken, &turn].concat()), Idle, &ending(Idle, "1", &turn))
    };
    let result = hook("UserPromptSubmit", json!({"prompt": "<task-notification>"}));
    assert_eq!([after(&[]), after(&[result, stop()])], [Outcome::Wrong, Outcome::Ambiguous]);
}

#[test]
fn a_blind_or_a_marked_point_excuses_nobody_else() {
    let deaf_to_stop = corpus::check(|reducer: &mut Reducer, hook| match hook["hook_event_name"].as_str() {
        Some("Stop" | "PermissionRequest") => reducer.state(),
        _ => reducer.apply(hook),
    });
    // slow-stop-hook is active after the same hooks as the first, and approved-long-tool after those of the second.
    for (scenario, truth) in [("plain-turn", Idle), ("approved-tool-succeeds", Blocked)] {
        let missed =
            deaf_to_stop.iter().filter(|miss| (&*miss.scenario, miss.truth, miss.shown) == (scenario, truth, Active));
        assert_eq!(missed.count(), 4, "{scenario}");
    }
}

#[test]
fn twins_count_on_another_version_only_once_they_are_lent() {
    let mut judge = Judge::default();
    corpus::recordings().for_each(|recording| judge.learn(&recording));
    let mut moved = corpus::recordings().find(|it| it.header.scenario == "slow-stop-hook").unwrap();
    let lender = std::mem::replace(&mut moved.header.claude, "9.0.0".to_owned());
    let has_a_twin = |judge: &Judge| !judge.points(&moved).of(moved.checkpoints().next().unwrap()).twins.is_empty();
    assert!(!has_a_twin(&judge));
    judge.lend(&lender, "9.0.0");
    assert!(has_a_twin(&judge));
}
