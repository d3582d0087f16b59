use hookstate::recording::{Checkpoint, Recording};
use hookstate::{Reducer, State, corpus};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};
use std::sync::LazyLock;

static TEXTS: LazyLock<Vec<String>> =
    LazyLock::new(|| corpus::recordings().map(|recording| recording.to_string()).collect());
static HOOKS: LazyLock<Vec<Value>> = LazyLock::new(|| {
    corpus::recordings().flat_map(|recording| recording.hooks().cloned().collect::<Vec<_>>()).collect()
});

const FIELDS: &[&str] = &[
    "agent_id",
    "tool_use_id",
    "tool_name",
    "tool_input",
    "tool_response",
    "background_tasks",
    "prompt",
    "prompt_id",
    "mcp_server_name",
    "source",
    "hook_event_name",
];

fn any_json() -> impl Strategy<Value = Value> {
    let leaf = prop_oneof![
        Just(Value::Null),
        any::<bool>().prop_map(Value::from),
        any::<i64>().prop_map(Value::from),
        ".{0,8}".prop_map(Value::from)
    ];
    leaf.prop_recursive(3, 12, 3, |inner| {
        let object = prop::collection::vec((select(FIELDS), inner.clone()), 0..3).prop_map(Value::from_iter);
        prop_oneof![prop::collection::vec(inner, 0..3).prop_map(Value::from), object]
    })
}

/// Real hooks in any order, real hooks with a field spoiled, and plain junk.
fn any_hooks() -> impl Strategy<Value = Vec<Value>> {
    let real = || any::<Index>().prop_map(|index| index.get(&HOOKS).clone());
    let spoiled = (real(), select(FIELDS), any_json()).prop_map(|(mut hook, field, junk)| {
        hook[field] = junk;
        hook
    });
    prop::collection::vec(prop_oneof![4 => real(), 2 => spoiled, 1 => any_json()], 0..30)
}

fn reduced(hooks: &[Value]) -> Reducer {
    let mut reducer = Reducer::default();
    hooks.iter().for_each(|hook| _ = reducer.apply(hook));
    reducer
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn after_anything_a_new_turn_runs_true(hooks in any_hooks()) {
        let mut reducer = reduced(&hooks);
        let first = if reducer.state() == State::Ended { "SessionStart" } else { "Notification" };
        reducer.apply(&json!({"hook_event_name": first}));
        // Background work rightly outlasts a prompt, so a Stop must first say that there is none. Its result can
        // wait behind one more turn.
        let stop = json!({"hook_event_name": "Stop", "background_tasks": [], "prompt_id": "any"});
        (0..2).for_each(|_| _ = reducer.apply(&stop));
        let states = ["UserPromptSubmit", "PermissionRequest", "Stop", "SessionEnd"].map(|event| reducer.apply(&json!({"hook_event_name": event})));
        prop_assert_eq!(states, [State::Active, State::Blocked, State::Idle, State::Ended]);
    }

    #[test]
    fn unknown_events_and_fields_change_nothing(hooks in any_hooks(), junk in any_json()) {
        let noisy = hooks.iter().cloned().flat_map(|mut hook| {
            hook.as_object_mut().map(|fields| fields.insert("from_the_future".to_owned(), junk.clone()));
            [hook, json!({"hook_event_name": "FromTheFuture", "agent_id": junk, "tool_input": junk})]
        });
        prop_assert_eq!(reduced(&noisy.collect::<Vec<_>>()), reduced(&hooks));
    }

    #[test]
    fn a_subagent_that_has_started_never_changes_the_top_level(before in any_hooks(), hooks in any_hooks()) {
        let mut reducer = reduced(&before);
        let top = |reducer: &Reducer| (reducer.activity(), reducer.blocked_on(), reducer.failure());
        let expected = top(&reducer);
        for mut hook in hooks.into_iter().filter(|hook| hook.is_object() && hook["hook_event_name"] != "SubagentStart") {
            (hook["agent_id"], hook["agent_type"]) = ("helper".into(), "Explore".into());
            reducer.apply(&hook);
            prop_assert_eq!(top(&reducer), expected);
        }
    }

    #[test]
    fn a_saved_reducer_is_the_same_reducer(hooks in any_hooks()) {
        let reducer = reduced(&hooks);
        prop_assert_eq!(serde_json::from_value::<Reducer>(json!(reducer)).unwrap(), reducer);
    }

    #[test]
    fn a_recording_cut_anywhere_is_refused(which: Index, cut: Index) {
        let text = which.get(&TEXTS).trim_end();
        if let Some(start) = text.get(..cut.index(text.len())) {
            prop_assert!(start.parse::<Recording>().is_err());
        }
    }

    #[test]
    fn a_damaged_recording_is_refused_or_usable(which: Index, swaps: [(Index, Index); 3], place: Index, junk in "[ -~]{0,3}") {
        let mut lines: Vec<_> = which.get(&TEXTS).lines().collect();
        let count = lines.len();
        swaps.iter().for_each(|(a, b)| lines.swap(1 + a.index(count - 1), 1 + b.index(count - 1)));
        let mut text = lines.join("\n");
        let place = (0..=place.index(text.len())).rfind(|&at| text.is_char_boundary(at)).unwrap();
        text.insert_str(place, &junk);
        match text.parse::<Recording>() {
            Ok(recording) => {
                prop_assert_eq!(recording.lines.len(), count - 1, "no line is dropped in silence");
                prop_assert_eq!(&recording.to_string().parse::<Recording>().unwrap(), &recording);
                for miss in recording.check(Reducer::apply) {
                    let missed = |at: &Checkpoint| (at.step, at.state) == (miss.step, miss.truth) && !at.accepts(miss.shown);
                    prop_assert!(recording.checkpoints().any(missed), "{}", miss);
                }
            }
            Err(error) => prop_assert!((1..=count).contains(&error.line)),
        }
    }
}
