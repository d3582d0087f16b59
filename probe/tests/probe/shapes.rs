//! Trackers that rest on more than the order of hooks.

use crate::support::{NEWEST, Outcome, Project};
use crate::tracked::{STATE, check, confirm, on, plain_hooks, runs, with_hooks};
use serde_json::json;

const NEEDS: &str = "needs a live run: ";

fn alone(tracker: &str) -> Project {
    let project = Project::new();
    project.write("tracker.toml", tracker);
    project
}

#[test]
fn one_that_reads_the_transcript_is_accused_only_by_a_live_run() {
    let mut hooks = plain_hooks();
    hooks["SessionStart"] = runs(r#"grep -o '"transcript_path":"[^"]*' | cut -c20- > ~/path; echo idle > ~/state"#);
    let reading = |words: &str| {
        let command = format!(r#"grep -qs "{words}" "$(cat ~/path)" && echo idle || cat ~/state"#);
        with_hooks(&format!("hooks = 'hooks.json'\nstate.command = '{command}'"), hooks.clone())
    };
    let (right, wrong) = (reading("Request interrupted"), reading("No such words"));
    check(&right, "escape-during-stream").exits(3).says(NEEDS).says("it reads the transcript").omits("Bugs in");
    check(&right, "plain-turn").exits(0).says("Not tried in replay").says("it reads the transcript");
    confirm(&right, "escape-during-stream,plain-turn").exits(0);
    let cases = right.json("live.json")["cases"].clone();
    assert_eq!([0, 1].map(|case| cases[case]["runs"].as_array().unwrap().len()), [1, 0]);
    confirm(&wrong, "escape-during-stream").exits(1).says("shows active while Claude is idle");
}

#[test]
fn one_that_breaks_on_the_session_registry_of_a_replay_needs_a_live_run() {
    let command = r#"grep -q status ~/.claude/sessions/*.json || { echo no status >&2; exit 4; }; cat ~/state"#;
    let project = with_hooks(&format!("hooks = 'hooks.json'\nstate.command = '{command}'"), plain_hooks());
    check(&project, "plain-turn").exits(3).says("it reads the session registry").says("stderr │ no status");
    confirm(&project, "plain-turn").exits(0);
}

#[test]
fn one_that_publishes_late_passes_within_its_time() {
    let tracker = "hooks = 'hooks.json'\nstate.file = '~/shown'\n\
        setup = '(while :; do sleep 1; cp ~/state ~/new && mv ~/new ~/shown; done) >/dev/null 2>&1 &'\n";
    check(&with_hooks(tracker, plain_hooks()), "plain-turn").exits(3).says("set `within`");
    let patient = with_hooks(&format!("{tracker}within = '20s'"), plain_hooks());
    check(&patient, "plain-turn").exits(0);
    patient
        .run(&["plain-turn", "--tracker", "tracker.toml"])
        .exits(0)
        .says("Time to show a state, median (worst): idle");
}

#[test]
fn a_miss_behind_async_handlers_that_race_needs_a_live_run_and_another_does_not() {
    let sets = |word: &str| on(json!({"type": "command", "async": true, "command": format!("echo {word} > ~/state")}));
    let project = with_hooks(STATE, json!({"UserPromptSubmit": sets("active"), "PreToolUse": sets("active")}));
    check(&project, "approved-tool-fails").exits(3).says("its async handlers can end in any order");
    check(&project, "plain-turn").exits(1);
}

#[test]
fn confirm_runs_async_handlers_in_the_order_of_their_events_and_says_so() {
    let later = |command: &str| on(json!({"type": "command", "async": true, "command": command}));
    let hooks = json!({
        "UserPromptSubmit": later("sleep 1; echo active > ~/state"),
        "PreToolUse": on(json!({"type": "command", "command": "sh", "args": ["-c", "grep -c Bash > ~/read"]})),
        "PermissionRequest": later("echo blocked > ~/state"),
        "PostToolUse": later("test \"$(cat ~/read)\" = 1 && grep -q tool_response && echo active > ~/state"),
    });
    let project = with_hooks(STATE, hooks);
    confirm(&project, "approved-tool-succeeds").exits(1).says("only `probe run --tracker` is proof");
    let case = &project.json("live.json")["cases"][0];
    assert_eq!(case["runs"].as_array().unwrap().len(), 1);
    assert_eq!(case["judgement"]["words"], json!(["blocked", "active", "active"]));
}

#[test]
fn confirm_tries_a_race_of_agents_both_ways_whichever_handler_is_slower() {
    for (failure, prompt) in [("sleep 0.5;", ""), ("", "sleep 0.5;")] {
        let mut hooks = plain_hooks();
        hooks["Stop"] = runs(r#"grep -q '"background_tasks":\[\]' && echo idle > ~/state; true"#);
        hooks["StopFailure"] = runs(&format!("{failure} echo idle > ~/state"));
        hooks["UserPromptSubmit"] = runs(&format!("{prompt} echo active > ~/state"));
        let reads = "state.command = 'cat ~/.claude/sessions/*.json >/dev/null; cat ~/state'";
        let project = with_hooks(&format!("hooks = 'hooks.json'\n{reads}"), hooks);
        confirm(&project, "background-subagent-fails").exits(1).says("step 6").says("in some orders of a race");
        assert_eq!(project.json("live.json")["score"]["wrong"], 1);
    }
}

#[test]
fn confirm_withholds_a_notification_that_only_a_slow_run_has() {
    // Reading a state takes it past the dialog's timer, in a scenario that never waits for that.
    let slow = "state.command = 'cat ~/.claude/sessions/*.json >/dev/null; [ -d ~/d ] || { mkdir ~/d; sleep 8; }; cat ~/state'";
    let mut hooks = plain_hooks();
    let notified = "echo ended > ~/state";
    hooks["Notification"] = json!([{"hooks": [
        {"type": "command", "command": notified},
        {"type": "command", "command": "sh", "args": ["-c", notified]},
    ]}]);
    let project = with_hooks(&format!("hooks = 'hooks.json'\ntimeout = '60s'\n{slow}"), hooks);
    confirm(&project, "write-approved").exits(1);
    assert_eq!(project.json("live.json")["cases"][0]["judgement"]["words"], json!(["active", "active", "idle"]));
    assert!(project.read(&format!("traces/{NEWEST}/write-approved.trace.jsonl")).contains(r#""kept":"no""#));
}

#[test]
fn confirm_holds_an_early_notification_for_the_step_that_waits_for_it() {
    let mut hooks = plain_hooks();
    hooks["StopFailure"] = runs("sleep 3; echo idle > ~/state");
    hooks["Notification"] = runs("echo blocked > ~/state");
    let reads = "state.command = 'cat ~/.claude/sessions/*.json >/dev/null; cat ~/state'";
    let project = with_hooks(&format!("hooks = 'hooks.json'\n{reads}"), hooks);
    confirm(&project, "idle-after-api-error").exits(1);
    assert_eq!(project.json("live.json")["cases"][0]["judgement"]["words"], json!(["idle", "blocked"]));
    assert!(project.read(&format!("traces/{NEWEST}/idle-after-api-error.trace.jsonl")).contains(r#""kept":"carried""#));
}

#[test]
#[ignore = "needs ip; .ci/run runs it"]
fn a_word_that_replay_did_not_foresee_does_not_stand_from_a_run_beside_others() {
    std::sync::LazyLock::force(&crate::support::CLAUDE);
    let once = r#"grep -qs startedAt ~/.claude/sessions/*.json && mkdir "$ONCE" && echo ended || cat ~/state"#;
    let tracker = format!("hooks = 'hooks.json'\nenv.ONCE = '{{{{dir}}}}/once'\nstate.command = '{once}'");
    let mut hooks = plain_hooks();
    hooks["Stop"] = runs("true");
    let project = with_hooks(&tracker, hooks);
    let flags = format!("--claude {NEWEST} --sandbox light --tracker tracker.toml --confirm -j 2");
    let command = format!("\"$PROBE\" check --scenario plain-turn,write-approved {flags}");
    Outcome::of(&mut project.in_namespaces(&command)).exits(1).says("shows active while").omits("shows ended");
    assert!(project.path("once").is_dir());
}

#[test]
#[cfg(target_os = "linux")]
fn waiting_for_a_cpu_does_not_cost_a_replayed_handler_its_time() {
    let crowd = "for _ in $(seq $((2 * $(nproc)))); do timeout 3 sh -c 'while :; do :; done' & done";
    let work = "nice -n 19 sh -c 'i=0; while [ $i -lt 50000 ]; do i=$((i + 1)); done; echo ended > ~/state'";
    let mut hooks = plain_hooks();
    hooks["SessionEnd"] = runs(&format!("{crowd}; {work}"));
    check(&with_hooks(STATE, hooks), "exit").exits(0);
}

#[test]
#[ignore = "needs ip; .ci/run runs it"]
fn a_run_whose_last_handler_was_cut_off_beside_others_is_made_again() {
    std::sync::LazyLock::force(&crate::support::CLAUDE);
    let mut hooks = plain_hooks();
    hooks["SessionEnd"] = runs("echo >> \"$ENDS\"; [ $(wc -l < \"$ENDS\") -gt 2 ] || sleep 9; echo ended > ~/state");
    let project = with_hooks(&format!("{STATE}env.ENDS = '{{{{dir}}}}/ends'"), hooks);
    let flags = format!("--claude {NEWEST} --sandbox light --tracker tracker.toml --repeat 2 -j 2");
    Outcome::of(&mut project.in_namespaces(&format!("\"$PROBE\" run exit {flags}"))).exits(0);
    assert_eq!(project.read("ends").lines().count(), 4);
}

#[test]
fn a_hook_may_wait_while_its_dialog_is_open() {
    let mut hooks = plain_hooks();
    hooks["PermissionRequest"] =
        on(json!({"type": "command", "timeout": 86400, "command": "echo blocked > ~/state; sleep 300"}));
    hooks["PostToolUse"] = runs("echo active > ~/state");
    let project = with_hooks(STATE, hooks);
    check(&project, "approved-tool-succeeds").exits(0);
    project.run(&["approved-tool-succeeds", "--tracker", "tracker.toml"]).exits(0);
    // Its state rests on the registry and is wrong at the end, so it takes turns in a live run.
    let reads = "state.command = 'cat ~/.claude/sessions/*.json >/dev/null; sed s/idle/active/ ~/state'";
    project.write("tracker.toml", format!("hooks = 'hooks.json'\n{reads}"));
    confirm(&project, "approved-tool-succeeds").exits(1);
    assert_eq!(project.json("live.json")["cases"][0]["judgement"]["words"], json!(["blocked", "active", "active"]));
}

#[test]
fn one_with_no_hooks_is_judged_live_and_held_to_blind_spots_as_it_chooses() {
    let tracker = r#"state.command = "grep -ho '\"status\":\"[a-z]*' ~/.claude/sessions/*.json | cut -c11-"
        map = { busy = "active", waiting = "blocked" }"#;
    let project = alone(tracker);
    check(&project, "plain-turn").exits(3).says("it has no hooks");
    confirm(&project, "approved-long-tool").exits(0).says("0 wrong, 0 blind");
    confirm(&project, "sigkill-while-active").exits(1).says("held to every checkpoint").omits("not subscribed");
    confirm(&alone(&format!("blind_spots_count = false\n{tracker}")), "sigkill-while-active").exits(0).says("1 blind");
}

#[test]
#[ignore = "needs tmux; .ci/run runs it"]
fn one_that_reads_the_screen_gets_it_as_files_and_as_a_tmux_pane() {
    let project = alone("screen = 'tmux'\nprograms = ['tmux', './read.sh']\nstate.command = 'read.sh'");
    let script = r#"set -e
        [ "$(tmux display -p '#{pane_width} #{pane_height}')" = "$PROBE_COLUMNS $PROBE_ROWS" ] || exit 4
        grep -q '^\[[0-9.]*,"o",' "$PROBE_CAST" && grep -q . "$PROBE_TITLE" || exit 5
        word() { case $(cat) in *'want to proceed'*) echo blocked;; *'esc to interrupt'*) echo active;; *) echo idle;; esac; }
        [ "$(tmux capture-pane -p | word)" = "$(word < "$PROBE_SCREEN")" ] || exit 6
        word < "$PROBE_SCREEN""#;
    project.script("read.sh", script);
    check(&project, "plain-turn").exits(3).says("it reads the screen");
    confirm(&project, "approved-tool-fails,headless-plain-turn").exits(0).says("1 passed, 0 failed, 1 skipped");
}

#[test]
fn an_installer_writes_the_hooks_inside_the_sandbox() {
    let project = alone("programs = ['./install']\ninstall = 'install'\nstate.file = '~/state'");
    project.script(
        "install",
        &format!(
            "mkdir ~/.claude; sed \"s#~#$HOME#g\" > ~/.claude/settings.json <<'E'\n{}\nE",
            json!({"hooks": plain_hooks()})
        ),
    );
    check(&project, "api-error-401").exits(1).says("StopFailure (not subscribed)");
    project.run(&["plain-turn", "--tracker", "tracker.toml"]).exits(0);
    project.script("install", "true");
    check(&project, "plain-turn").exits(3).says("has left no hooks");
}

#[test]
fn a_state_that_cannot_be_read_ends_at_the_time_out() {
    check(&with_hooks(STATE, json!({"SessionStart": runs("mkfifo ~/state")})), "plain-turn").exits(3).says("timed out");
}

#[test]
fn a_miss_that_only_some_orders_of_a_race_have_is_named_as_such() {
    let hooks =
        json!({"PreToolUse": runs("echo active > ~/state"), "PermissionRequest": runs("echo blocked > ~/state")});
    let project = with_hooks(STATE, hooks);
    check(&project, "two-dialogs-reversed").exits(1).says("step 2 on 2.1.358, in some orders of a race");
    check(&project, "approved-tool-fails").exits(1).omits("race");
}

#[test]
fn one_that_is_given_the_time_to_wait_for_a_notification_is_judged_live() {
    let mut hooks = plain_hooks();
    (hooks["Notification"], hooks["PostToolUse"]) = (runs("echo blocked > ~/state"), runs("echo active > ~/state"));
    let name = "write-approved";
    check(&with_hooks(STATE, hooks.clone()), name).exits(1).says("Merely late");
    let patient = with_hooks(&format!("{STATE}within = '8s'"), hooks);
    check(&patient, name).exits(3).says("may come `within` its time");
    confirm(&patient, name).exits(0);
}

#[test]
#[ignore = "needs ip; .ci/run runs it"]
fn a_run_that_a_timer_overtook_beside_others_is_made_again() {
    std::sync::LazyLock::force(&crate::support::CLAUDE);
    // Only the Notification of step 3 puts it right, so that always comes before step 2 is over.
    let hooks = json!({
        "SessionStart": runs("echo >> \"$STARTS\""),
        "UserPromptSubmit": runs("echo active > ~/state"),
        "Notification": runs("echo idle > ~/state"),
    });
    let project = with_hooks(&format!("{STATE}within = '50s'\nenv.STARTS = '{{{{dir}}}}/starts'"), hooks);
    let starts = |jobs| {
        let flags = format!("--claude {NEWEST} --sandbox light --tracker tracker.toml --repeat 2 -j {jobs}");
        let script = format!("rm -f starts; \"$PROBE\" run idle-notification {flags}");
        Outcome::of(&mut project.in_namespaces(&script)).exits(0);
        project.read("starts").lines().count()
    };
    assert_eq!([1, 2].map(starts), [2, 4]);
}

#[test]
fn work_in_the_background_is_seen_where_a_tracker_sets_tmux() {
    let project = with_hooks(&format!("{STATE}env.TMUX = '/nowhere,0,0'"), plain_hooks());
    let run = ["background-subagent-cleared", "--tracker", "tracker.toml"];
    project.run(&run).exits(1).says("shows idle while Claude is active").omits("ould not tell");
}
