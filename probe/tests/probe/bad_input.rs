use crate::support::{NEWEST, Outcome, PROBE, Project, scenario};

/// With no npm and an empty cache, anything that started would end in exit 3.
fn refused(project: &Project, arguments: &[&str]) -> String {
    let outcome =
        Outcome::of(project.command(PROBE).args(arguments).env("PATH", "").env("PROBE_CACHE", project.path("cache")))
            .exits(2);
    assert!(!project.path("cache").exists());
    outcome.text()
}

#[test]
fn a_bad_scenario_is_refused_with_its_line_and_cause() {
    let scenarios = [
        "",
        "steps = [{ wait = 'idle' }",
        "steps = [\n  { promt = 'hi' },\n]",
        "steps = [{ wait = 'bloked' }]",
        "steps = [{ wait = 'idle', expect = ['PostToolUseFailur'] }]",
        "steps = [{ wait = 'idle', until = { scren = 'a' } }]",
        "steps = [{ keys = ['escape'] }]",
        "steps = [{ quiet = '2' }]",
        "steps = [{ prompt = 'a', wait = 'idle' }]",
        "steps = [{ prompt = 'a', expect = ['Stop'] }]",
        "steps = [{ prompt = 'a', repeat = 99999999999 }]",
        "steps = [{ prompt = 'a' }, { wait = 'active' }]",
        "steps = [{ prompt = 'a' }, { choose = 'Yes' }]",
        "steps = [{ prompt = 'a' }, { wait = 'idle', versions = '<2.1.200' }, { signal = 'KILL' }]",
        "steps = [{ release = true }]",
        "versions = '2.1.237'\nsteps = [{ wait = 'idle' }]",
        "replies = [{ text = 'a', deny = 'b' }]\nsteps = [{ wait = 'idle' }]",
        "replies = [{ error = 200 }]\nsteps = [{ wait = 'idle' }]",
        "[claude]\nmode = 'auto'\nsteps = [{ wait = 'idle' }]",
        "steps = [{ wait = 'idle' }]\n[claude]\nmode = 'acceptedits'",
        "steps = [{ wait = 'idle' }]\n[files]\n'../out.txt' = 'a'",
        "steps = [{ wait = 'idle' }]\n[files]\n'/etc/out.txt' = 'a'",
    ];
    let project = Project::new();
    let messages =
        scenarios.map(|text| refused(project.write("bad.toml", text), &["run", "bad.toml", "--claude", NEWEST]));
    insta::assert_snapshot!(messages.join("\n"));
}

#[test]
fn bad_files_and_arguments_name_their_cause() {
    let project = Project::new();
    let says = |arguments: &[&str], cause: &str| {
        let message = refused(&project, arguments);
        assert!(message.contains(cause), "no {cause:?} in {message}");
    };
    let (good, plain) = ("steps = [{ wait = 'idle' }]", scenario("plain-turn"));
    project.write("a/same.toml", good).write("b/same.toml", good);
    says(&["run", "a/same.toml", "b/same.toml"], "share the name `same`");
    says(&["run", "none/*.toml"], "none/*.toml matches no file");
    says(&["run", "missing.toml"], "cannot read missing.toml");
    says(&["run", "a/same.toml", "--claude", "2.1"], "not a version");
    says(&["run", "a/same.toml", "--shard", "3/2"], "i from 1 to n");
    says(&["run", "/dev/zero"], "past the limit of 1 MiB");
    project.write("latin.toml", b"steps = []\n# caf\xe9\n");
    says(&["run", "latin.toml"], "latin.toml:2: this is not UTF-8");
    project.write("deep.toml", format!("steps = {}", "[".repeat(100_000)));
    says(&["run", "deep.toml"], "recurs");
    says(&["check", "--recordings", "nowhere"], "no recording in nowhere");
    says(&["check", "--scenario", "plain-tune"], "did you mean `plain-turn`");
    says(&["diff", "2.1.259", "2.1.1"], "no recording of 2.1.1");
    says(&["bisect", &plain, "--from", "2.1.150", "--to", "2.1.140"], "must be older");

    project.recording(NEWEST, "plain-turn", |text| text[..text.len() - 9].to_owned());
    says(&["run", &plain], "plain-turn.jsonl:10: the recording is truncated");
    project.recording(NEWEST, "plain-turn", |text| text.replace("\"format\":1", "\"format\":7"));
    says(&["check"], "plain-turn.jsonl:1: format 7 is newer");
    project.write("probe.toml", "sandbx = 'strict'");
    says(&["run", &plain], "did you mean `sandbox`");
}

#[test]
fn a_bad_tracker_file_is_refused_with_its_line_and_cause() {
    let project = Project::new();
    let handler = |handler: &str| format!(r#"{{"hooks": {{"Stop": [{{"hooks": [{handler}]}}]}}}}"#);
    project.write("good.json", handler(r#"{"type": "command", "command": "true"}"#));
    project.write("far.json", handler(r#"{"type": "http", "url": "https://tracker.invalid/"}"#));
    project.write("empty.json", "{}").write("broken.json", "{\n\"hooks\": }");
    let trackers = [
        "hooks = 'good.json'\nplugin = '.'\nstate.file = 'a'",
        "hooks = 'missing.json'\nstate.file = 'a'",
        "hooks = 'empty.json'\nstate.file = 'a'",
        "hooks = 'broken.json'\nstate.file = 'a'",
        "hooks = 'far.json'\nstate.file = 'a'",
        "hooks = 'good.json'\n[state]\nfields = ['a']",
        "hooks = 'good.json'\n[state]\nfile = 'a'\nsetup = 'true'",
        "hooks = 'good.json'\nprograms = ['no-such-program']\nstate.file = 'a'",
        "hooks = 'good.json'\nstate.file = 'a'\nmap.busy = 'activ'",
        "hooks = 'good.json'\nstate.file = 'a'\nlinks.'~/../x' = '.'",
        "hooks = 'good.json'\nstate.file = 'a'\naccept = [{ why = 'all' }]",
    ];
    let messages =
        trackers.map(|text| refused(project.write("tracker.toml", text), &["check", "--tracker", "tracker.toml"]));
    insta::assert_snapshot!(messages.join("\n").replace(project.path("").to_str().unwrap(), ""));
}
