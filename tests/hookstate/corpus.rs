use hookstate::recording::{Line, Recording};
use hookstate::{Reducer, State, corpus};
use std::fs;

#[test]
fn the_reducer_matches_every_recording() {
    assert!(corpus::recordings().count() >= 200);
    let misses: Vec<_> = corpus::check(Reducer::apply).iter().map(ToString::to_string).collect();
    assert_eq!(misses, [""; 0]);
}

#[test]
fn every_recording_is_written_back_byte_for_byte() {
    for recording in corpus::recordings() {
        let path = format!("recordings/{}/{}.jsonl", recording.header.claude, recording.header.scenario);
        assert_eq!(recording.to_string(), fs::read_to_string(path).unwrap());
    }
}

fn ignoring(events: &[&str]) -> Vec<hookstate::Miss> {
    corpus::check(|reducer: &mut Reducer, hook| {
        if events.iter().any(|event| hook["hook_event_name"] == *event) { reducer.state() } else { reducer.apply(hook) }
    })
}

#[test]
fn a_reducer_deaf_to_failures_and_denials_sticks_on_blocked() {
    let misses = ignoring(&["PostToolUseFailure", "PermissionDenied", "PostToolBatch"]);
    for scenario in ["approved-tool-fails", "auto-third-denial-left-alone"] {
        let miss = misses.iter().find(|miss| miss.scenario == scenario).unwrap();
        assert_eq!((miss.shown, miss.truth), (State::Blocked, State::Active));
    }
    let first = misses.iter().find(|miss| miss.scenario == "approved-tool-fails").unwrap().to_string();
    assert_eq!(
        first,
        "approved-tool-fails on 2.1.159, step 4: shows blocked while Claude is active, after PostToolUseFailure, PostToolBatch"
    );
}

#[test]
fn the_listed_events_are_all_that_the_reducer_needs() {
    for recording in corpus::recordings() {
        let (mut all, mut listed) = (Reducer::default(), Reducer::default());
        for hook in recording.hooks() {
            all.apply(hook);
            let unsafe_to_register = ["WorktreeCreate", "WorktreeRemove"];
            if Reducer::EVENTS.iter().chain(&unsafe_to_register).any(|event| hook["hook_event_name"] == *event) {
                listed.apply(hook);
            }
            assert_eq!(all, listed);
        }
    }
}

/// Each hook with the state after it, and each true state in brackets.
fn state_trace(recording: &Recording) -> String {
    let mut reducer = Reducer::default();
    let step = |line: &Line| match line {
        Line::Hook(hook) => Some(format!("{}:{}", hook["hook_event_name"].as_str()?, reducer.apply(hook))),
        Line::Checkpoint(checkpoint) => Some(format!("[{}]", checkpoint.state)),
        Line::Action(_) => None,
    };
    format!(
        "{}\n  {}\n",
        recording.header.scenario,
        recording.lines.iter().filter_map(step).collect::<Vec<_>>().join(" ")
    )
}

#[test]
fn state_traces() {
    insta::glob!("../../recordings", "*.*.*", |version| {
        let of_version = corpus::recordings().filter(|recording| version.ends_with(&recording.header.claude));
        insta::assert_snapshot!(of_version.map(|recording| state_trace(&recording)).collect::<String>());
    });
}
