use super::{Realiser, advice, normalise, unmarked};
use crate::{input::Source, scenario, scenario::Scenario};
use hookstate::recording::{Header, Line, Recording};
use proptest::prelude::*;
use serde_json::{Value, json};

fn with(lines: &str) -> Scenario {
    Scenario::parse(Source { path: "a.toml".into(), text: format!("steps = [{{ wait = 'idle' }}]\n{lines}") }).unwrap()
}

fn normalised_in(scenario: &Scenario, hooks: &[Value], root: &str) -> Vec<Line> {
    let mut lines: Vec<_> = hooks.iter().cloned().map(Line::Hook).collect();
    normalise(&mut lines, root, scenario);
    lines
}

fn normalised(hooks: &[Value], root: &str) -> Vec<Line> {
    normalised_in(&with(""), hooks, root)
}

/// What two runs record with these lines in their scenario, and what the second is told.
fn advised(lines: &str, runs: &[Value; 2]) -> (bool, String) {
    let [first, second] = runs
        .clone()
        .map(|hook| Recording::new(Header::default(), normalised_in(&with(lines), &[hook], "/sandbox")).unwrap());
    (first.lines == second.lines, advice(&first, &second).lines().last().unwrap_or_default().to_owned())
}

#[test]
fn a_name_that_the_script_chose_stays_whatever_its_form() {
    let hook =
        |name: &str| json!({"cwd": format!("/x/.claude/worktrees/{name}"), "branch": format!("worktree-{name}")});
    let hooks = [hook("my-own-tree"), hook("zazzy-hatching-moonbeam")];
    let expected = [hook("my-own-tree"), hook("<worktree-1>")].map(Line::Hook);
    assert_eq!(normalised_in(&with("files.a = 'my-own-tree'"), &hooks, "/r"), expected);
}

#[test]
fn a_declared_placeholder_spares_other_fields_and_other_placeholders() {
    let scenario =
        with(r"placeholders = { job = 'job (\w+)', n = [{ field = 'out', pattern = '\d+' }, { field = 'a.pid' }] }");
    let hook = json!({"agent_id": "a1b2c3d4e5", "out": "a1b2c3d4e5 has 12", "stdout": "12 qwertyuiop", "a": [{"pid": 7}],
        "pid": 7, "said": "job qwertyuiop"});
    let expected = json!({"agent_id": "<agent-1>", "out": "<agent-1> has <n-1>", "stdout": "12 <job-1>", "a": [{"pid": 0}],
        "pid": 7, "said": "job <job-1>"});
    assert_eq!(normalised_in(&scenario, &[hook], "/r"), [Line::Hook(expected)]);
}

#[test]
fn the_advised_line_makes_two_runs_agree_and_a_third() {
    let run = |[id, number, words]: [&str; 3]| {
        json!({"hook_event_name": "PostToolUse", "again": format!("({id})"), "pid": number.parse::<u32>().unwrap(), "words": words,
            "tool_response": {"stdout": format!("it's\t/sandbox/work/{id} {number} {number}x\nfine")}})
    };
    let runs = [["k3j2h1g0f", "17", "a b"], ["0a9s8d7f6", "4", "c"], ["zz11yy22x", "12345", "d e f"]].map(run);
    let (agree, line) = advised("", &[runs[0].clone(), runs[1].clone()]);
    assert!(!agree && line.starts_with("placeholders.random = [{ field = "), "{line}");
    assert_eq!(advised(&line, &[runs[0].clone(), runs[2].clone()]), (true, String::new()), "{line}");
    let mut changed = runs[1].clone();
    changed["tool_response"]["stdout"] =
        changed["tool_response"]["stdout"].as_str().unwrap().replace("fine", "bad").into();
    let (agree, next) = advised(&line, &[runs[0].clone(), changed]);
    assert!(!agree && next.starts_with("placeholders.random2 "), "the rest of the text still counts: {next}");
}

#[test]
fn no_line_is_advised_for_another_order_of_hooks() {
    let runs = ["toolu_01", "toolu_02"].map(|id| json!({"hook_event_name": "PreToolUse", "tool_use_id": id}));
    assert_eq!(advised("", &runs), (false, String::new()));
}

#[test]
fn placeholders_keep_type_and_identity_and_spare_the_script_s_input() {
    let hook = json!({"agent_id": "a1b2c3d4e5", "duration_ms": 17, "new": {"note": "/r/work/x by a1b2c3d4e5, not a9b8c7d6e5"},
        "tool_input": {"wait_ms": 5}, "tool_response": {"agentId": "a9b8c7d6e5"}});
    let expected = json!({"agent_id": "<agent-1>", "duration_ms": 0, "new": {"note": "<work>/x by <agent-1>, not <agent-2>"},
        "tool_input": {"wait_ms": 5}, "tool_response": {"agentId": "<agent-2>"}});
    assert_eq!(normalised(&[hook], "/r"), [Line::Hook(expected)]);
}

#[test]
fn every_real_recording_survives_being_made_real_and_normalised_again() {
    let realiser = Realiser::new("/tmp/probe-abcdef");
    let scenarios = scenario::built_in().unwrap();
    for recording in hookstate::corpus::recordings() {
        let scenario = scenarios.iter().find(|scenario| scenario.name == recording.header.scenario).unwrap();
        let real: Vec<_> = recording.hooks().map(|hook| realiser.hook(hook)).collect();
        let hooks: Vec<_> = recording.hooks().cloned().map(Line::Hook).collect();
        assert_eq!(normalised_in(scenario, &real, "/tmp/probe-abcdef"), hooks, "{}", recording.header.scenario);
    }
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn runs_that_differ_only_in_what_varies_record_the_same(
        uses in prop::collection::vec((0..3usize, 0..3usize, "\\PC{0,12}"), 1..8),
        runs in prop::array::uniform2((any::<u32>(), "[A-Za-z0-9]{6}", any::<u16>())),
    ) {
        let [first, second] = runs.map(|(seed, folder, duration)| {
            let root = format!("/tmp/probe-{folder}");
            let hook = |(session, agent, noise): &(usize, usize, String)| {
                let (session, agent) = (format!("{seed:08x}-0000-4000-8000-{session:012}"), format!("a{seed:015x}{agent}"));
                json!({"session_id": session, "agent_id": agent, "duration_ms": duration, "text": [format!("{noise} {root}/home/{session}/{agent} {noise}")]})
            };
            normalised(&uses.iter().map(hook).collect::<Vec<_>>(), &root)
        });
        prop_assert_eq!(&first, &second);
        let hooks: Vec<_> = first.iter().filter_map(Line::hook).cloned().collect();
        for (hook, used) in hooks.iter().zip(&uses) {
            prop_assert_eq!(hook["agent_id"] == hooks[0]["agent_id"], used.1 == uses[0].1);
        }
        let real: Vec<_> = hooks.iter().map(|hook| Realiser::new("/tmp/probe-other").hook(hook)).collect();
        prop_assert_eq!(normalised(&real, "/tmp/probe-other"), first);
    }

    #[test]
    fn text_that_looks_like_a_placeholder_survives_replay(prompt in r"(<\\{0,2}(time|work|session-1|b)>|[<>\\ ]|/r/work){1,8}") {
        let hook = json!({"prompt": prompt, "cwd": "/r/work"});
        let lines = normalised(std::slice::from_ref(&hook), "/r");
        let recorded = lines[0].hook().unwrap();
        prop_assert_eq!(Realiser::new("/r").hook(recorded), hook);
        let older = json!({"prompt": prompt.replace("/r/work", "<work>"), "cwd": "<work>"});
        prop_assert_eq!(unmarked(recorded), unmarked(&older));
    }
}
