use super::{Realiser, normalise};
use hookstate::recording::Line;
use proptest::prelude::*;
use serde_json::{Value, json};

fn normalised(hooks: &[Value], root: &str) -> Vec<Line> {
    let mut lines: Vec<_> = hooks.iter().cloned().map(Line::Hook).collect();
    normalise(&mut lines, root);
    lines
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
    for recording in hookstate::corpus::recordings() {
        let real: Vec<_> = recording.hooks().map(|hook| realiser.hook(hook)).collect();
        let hooks: Vec<_> = recording.hooks().cloned().map(Line::Hook).collect();
        assert_eq!(normalised(&real, "/tmp/probe-abcdef"), hooks, "{}", recording.header.scenario);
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
        prop_assert_eq!(normalised(&hooks, "/tmp/probe-other"), first);
    }
}
