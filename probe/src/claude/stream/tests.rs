use super::{Session, shown};
use hookstate::State;
use serde_json::{Value, json};

fn says(state: &str) -> Value {
    json!({"type": "system", "subtype": "session_state_changed", "state": state})
}

fn asks(id: &str, tool: &str, input: Value) -> Value {
    let request = json!({"subtype": "can_use_tool", "tool_name": tool, "input": input});
    json!({"type": "control_request", "request_id": id, "request": request})
}

fn answer_to(request: &Value, subtype: &str) -> Value {
    json!({"type": "control_response", "response": {"subtype": subtype, "request_id": request["request_id"]}})
}

fn choose(session: &mut Session, label: &str) -> Option<Value> {
    let dialog = session.dialog().unwrap();
    session.move_cursor(dialog.find(label).unwrap().cast_signed() - dialog.cursor.unwrap().cast_signed());
    session.pick().map(|message| message["response"].clone())
}

#[test]
fn no_state_from_before_the_host_s_message_passes_for_the_one_after_it() {
    let mut session = Session::default();
    let initialize = session.initialize();
    assert!(session.state().is_err());
    session.hear(&answer_to(&initialize, "success"));
    assert_eq!(session.state(), Ok(State::Idle));
    session.prompt("go");
    assert!(session.state().is_err());
    session.hear(&says("running"));
    session.prompt("and then");
    assert_eq!(session.state(), Ok(State::Active));
    let interrupt = session.interrupt();
    assert!(session.state().is_err());
    session.hear(&answer_to(&interrupt, "error"));
    assert!(session.state().unwrap_err().contains("refused the host's `interrupt`"));
}

#[test]
fn it_is_blocked_until_every_question_is_answered_or_taken_back() {
    let mut session = Session::default();
    [says("requires_action"), asks("a", "Read", json!({})), asks("b", "Read", json!({}))]
        .iter()
        .for_each(|message| session.hear(message));
    let denial = choose(&mut session, "No").unwrap();
    assert_eq!((&denial["request_id"], &denial["response"]["behavior"]), (&json!("a"), &json!("deny")));
    assert_eq!(session.state(), Ok(State::Blocked));
    session.hear(&json!({"type": "control_cancel_request", "request_id": "b"}));
    assert!(session.state().unwrap_err().contains("no question open"));
    session.hear(&says("running"));
    assert_eq!(session.state(), Ok(State::Active));
}

#[test]
fn a_word_that_comes_behind_its_question_does_not_outlast_the_answer() {
    let mut session = Session::default();
    [says("running"), asks("a", "Read", json!({})), says("requires_action")].iter().for_each(|it| session.hear(it));
    assert_eq!(session.state(), Ok(State::Blocked));
    choose(&mut session, "Yes").unwrap();
    assert_eq!(session.state(), Ok(State::Active));
}

#[test]
fn a_background_agent_keeps_it_active_and_a_background_shell_does_not() {
    let mut session = Session::default();
    session.hear(&says("idle"));
    for (kind, state) in [("local_agent", State::Active), ("local_bash", State::Idle)] {
        session.hear(&json!({"type": "system", "subtype": "background_tasks_changed", "tasks": [{"task_type": kind}]}));
        assert_eq!(session.state(), Ok(state));
    }
}

#[test]
fn running_for_a_shell_alone_is_idle_once_the_turn_is_over_and_nothing_waits() {
    let task =
        |subtype: &str, kind: &str| json!({"type": "system", "subtype": subtype, "task_id": kind, "task_type": kind});
    let (start, result) = (json!({"type": "system", "subtype": "init"}), json!({"type": "result"}));
    let mut session = Session::default();
    session.hear(&says("running"));
    for (message, state) in [
        (&result, State::Active),
        (&task("task_started", "local_bash"), State::Active),
        (&result, State::Idle),
        (&task("task_started", "local_agent"), State::Active),
        (&result, State::Active),
        (&task("task_notification", "local_agent"), State::Active),
        (&result, State::Active),
        (&start, State::Active),
        (&result, State::Idle),
    ] {
        session.hear(message);
        assert_eq!(session.state(), Ok(state), "{message}");
    }
    session.prompt("go on");
    assert_eq!(session.state(), Ok(State::Active));
    [start, result].iter().for_each(|message| session.hear(message));
    assert_eq!(session.state(), Ok(State::Idle));
    session.close();
    assert_eq!(session.state(), Ok(State::Active));
}

#[test]
fn a_request_of_an_unknown_kind_has_no_state_and_no_answer() {
    let mut session = Session::default();
    session.hear(&json!({"type": "control_request", "request_id": "a", "request": {"subtype": "novel"}}));
    assert!(session.state().unwrap_err().contains("\"novel\""));
    assert_eq!(session.pick(), None);
}

#[test]
fn a_question_in_parts_is_answered_once_it_is_submitted() {
    let part = |question: &str, many: bool| json!({"question": question, "multiSelect": many, "options": [{"label": "A"}, {"label": "B"}, {"label": "C"}]});
    let mut session = Session::default();
    session.hear(&asks("a", "AskUserQuestion", json!({"questions": [part("One?", false), part("Many?", true)]})));
    for label in ["B", "A", "B", "C", "B", "Submit"] {
        assert_eq!(choose(&mut session, label), None);
    }
    let answer = choose(&mut session, "Submit answers").unwrap();
    assert_eq!(answer["response"]["updatedInput"]["answers"], json!({"One?": "B", "Many?": "A, C"}));
}

#[test]
fn the_transcript_leaves_out_claude_s_own_descriptions() {
    let response = json!({"subtype": "success", "response": {"commands": [{"description": "Claude's words"}]}});
    assert_eq!(shown(&json!({"type": "control_response", "response": response})), "control_response: success");
    assert_eq!(shown(&json!({"type": "system", "subtype": "init", "tools": ["Bash"]})), "system: init");
}
