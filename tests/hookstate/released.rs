//! A program written against commit 3a40447, which uses all of its API. It is never updated.

use hookstate::recording::{Action, Ambiguous, Checkpoint, Error, FORMAT, Header, Line, Recording};
use hookstate::{Activity, ApiFailure, BlockedOn, Miss, Reducer, State, corpus};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Value, json};
use std::fmt::{Debug, Display};
use std::{collections::BTreeMap, hash::Hash, panic::UnwindSafe};

fn plain<T: Clone + Debug + PartialEq + Send + Sync + Unpin + UnwindSafe + 'static>() {}
fn saved<T: Serialize + DeserializeOwned>() {}
fn word<T: Copy + Eq>() {}
fn made<T: Default>() {}
fn shown<T: Display>() {}
fn compared<T: Eq>() {}
fn key<T: Ord + Hash>() {}
fn error<T: std::error::Error>() {}

macro_rules! each {
    ($bound:ident: $($name:ty),*) => { $($bound::<$name>();)* };
}

#[test]
fn the_reducer_s_api_is_as_released() {
    each!(plain: State, Activity, ApiFailure, BlockedOn, Reducer, Miss, Recording, Header, Line, Action, Checkpoint, Ambiguous, Error);
    each!(saved: State, Activity, ApiFailure, BlockedOn, Reducer, Header, Action, Checkpoint, Ambiguous);
    each!(word: State, Activity, ApiFailure, BlockedOn);
    each!(made: Activity, Reducer, Header, Action);
    each!(shown: State, Miss, Recording, Line, Error);
    each!(compared: Reducer, Miss, Error);
    each!(key: State);
    each!(error: Error);

    let mut reducer = Reducer::default();
    let (events, all): (&'static [&'static str], [State; 4]) = (Reducer::EVENTS, State::ALL);
    assert!(events.contains(&"StopFailure"));
    assert_eq!(all.map(State::as_str), ["idle", "active", "blocked", "ended"]);
    let state: State = reducer.apply(&json!({"hook_event_name": "StopFailure", "error": "authentication_failed"}));
    // With no wildcard, so that a new variant does not compile.
    let numbers = [
        match state {
            State::Idle => 0,
            State::Active | State::Blocked | State::Ended => 1,
        },
        match reducer.activity() {
            Activity::Idle => 0,
            Activity::Active | Activity::Ended => 1,
        },
        match reducer.blocked_on() {
            BlockedOn::None => 0,
            BlockedOn::Human => 1,
        },
        match reducer.failure() {
            Some(ApiFailure::ProviderAuth) => 0,
            Some(ApiFailure::Other) | None => 1,
        },
    ];
    assert_eq!((numbers, reducer.state()), ([0; 4], State::Idle));
}

#[test]
fn the_recordings_api_is_as_released() {
    let mut header = Header::default();
    (header.scenario, header.digest, header.claude) = ("s".to_owned(), String::new(), "2.1.358".to_owned());
    header.events = vec!["Stop".to_owned()];
    let mut checkpoint = Checkpoint::new(State::Idle, 2_usize);
    (checkpoint.dialog, checkpoint.signal, checkpoint.quiet) = (None::<String>, None::<String>, None::<String>);
    (checkpoint.exit, checkpoint.concurrent, checkpoint.measured) =
        (None::<i32>, false, BTreeMap::<String, bool>::new());
    checkpoint.ambiguous = Some(Ambiguous { allow: vec![State::Active], why: String::new() });
    assert!(checkpoint.accepts(State::Active) && checkpoint.state == State::Idle && checkpoint.step == 2);
    let lines = vec![
        Line::Action(Action::new("prompt", "hi")),
        Line::Hook(json!({"hook_event_name": "Stop"})),
        Line::Checkpoint(checkpoint),
    ];
    let recording: Recording = Recording::new(header.clone(), lines).unwrap();
    let text = |line: &Line| match line {
        Line::Action(Action { action, detail, .. }) => format!("{action} {detail}"),
        Line::Hook(_) | Line::Checkpoint(_) => line.hook().map(Value::to_string).unwrap_or_default(),
    };
    assert_eq!(recording.lines.iter().map(text).next().unwrap(), "prompt hi");
    assert_eq!((&recording.header, recording.hooks().count(), recording.checkpoints().count()), (&header, 1, 1));
    assert_eq!((recording.orders().collect::<Vec<Vec<&Line>>>().len(), recording.blind_spots()), (1, vec![false]));
    assert_eq!(recording.to_string().parse(), Ok(recording.clone()));
    let Error { line, cause, .. } = "".parse::<Recording>().unwrap_err();
    assert_eq!((line, cause.is_empty(), FORMAT), (1_usize, false, 1_u64));

    let misses: Vec<Miss> = recording.check(|(): &mut (), _: &Value| State::Ended);
    let Miss { scenario, claude, step, truth, shown, after, .. } = misses[0].clone();
    assert_eq!((&*scenario, &*claude, step, truth, shown), ("s", "2.1.358", 2, State::Idle, State::Ended));
    assert_eq!(after, ["Stop".to_owned()]);
}

#[test]
fn the_corpus_s_api_is_as_released() {
    let (version, name, text): (&'static str, &'static str, &'static str) = corpus::texts().next().unwrap();
    let first: Recording = corpus::recordings().next().unwrap();
    assert_eq!((version, name, text), (&*first.header.claude, &*first.header.scenario, &*first.to_string()));
    assert!(
        corpus::scenarios()
            .any(|(name, text): (&'static str, &'static str)| name == "plain-turn" && text.contains("steps"))
    );
    assert!(!corpus::check(|(): &mut (), _| State::Idle).is_empty());
}
