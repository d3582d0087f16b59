use hookstate::State::{self, Active, Blocked, Idle};
use hookstate::recording::{Ambiguous, Checkpoint, Header, Line, Recording};
use serde_json::json;
use std::fs;

fn real() -> String {
    fs::read_to_string("recordings/2.1.259/approved-tool-fails.jsonl").unwrap()
}

fn refusal(text: &str) -> String {
    text.parse::<Recording>().unwrap_err().to_string()
}

#[test]
fn a_bad_recording_is_refused_with_its_line_and_cause() {
    let text = real();
    assert_eq!(refusal(""), "line 1: the recording is empty");
    assert_eq!(
        refusal(&text.replace("\"format\":1", "\"format\":2")),
        "line 1: format 2 is newer than this release reads (1); upgrade it"
    );
    assert_eq!(
        refusal(&text.replace("\"format\":1", "\"format\":0")),
        "line 1: the first line must be a header with \"format\": 1"
    );
    assert_eq!(refusal(&text[..text.len() - 5]), "line 15: the recording is truncated in the middle of this line");
    assert_eq!(
        refusal(&text.lines().take(9).collect::<Vec<_>>().join("\n")),
        "line 9: the recording is truncated: it has 1 of its 3 checkpoints"
    );
    assert_eq!(refusal(&(text.clone() + "{}")), "line 16: expected a line with \"hook\", \"state\" or \"action\"");
    assert!(refusal(&(text + &"[".repeat(1000))).starts_with("line 16: not JSON: recursion limit"));
}

fn recording(script: &[Option<State>]) -> Recording {
    let line = |(step, state): (usize, &Option<State>)| {
        state.map_or(Line::Hook(json!({})), |state| Line::Checkpoint(Checkpoint::new(state, step)))
    };
    Recording::new(Header::default(), script.iter().enumerate().map(line).collect()).unwrap()
}

#[test]
fn blind_spots_are_where_no_hook_separates_two_states() {
    let hook = None;
    let script = [Some(Blocked), hook, Some(Blocked), Some(Blocked), Some(Idle), Some(Blocked), hook, Some(Active)];
    assert_eq!(recording(&script).blind_spots(), [true, false, false, true, true, false]);
    let missed: Vec<_> = recording(&script).check(|(): &mut (), _| State::Ended).iter().map(|miss| miss.step).collect();
    assert_eq!(missed, [2, 3, 7]);
}

#[test]
fn an_ambiguous_mark_accepts_only_what_it_lists() {
    let mut checkpoint = Checkpoint::new(Active, 1);
    checkpoint.ambiguous = Some(Ambiguous { allow: vec![Idle], why: String::new() });
    assert_eq!(State::ALL.map(|state| checkpoint.accepts(state)), [true, true, false, false]);
}
