//! What a scripted command can reach, proven against a decoy HOME and a listener of the test's own.

use crate::support::{CLAUDE, NEWEST, Outcome, PROBE, Project, eventually, family_of, processes, repo, scenario};
use nix::sys::signal::{Signal, kill};
use nix::unistd::{Pid, geteuid};
use std::os::unix::{fs::PermissionsExt, process::CommandExt};
use std::process::{Command, Stdio};
use std::{fs, net::TcpListener, path::Path};

const NOBODY: u32 = 65534;

/// Prints a word for each thing that it could do.
const ATTEMPTS: &str = r#"
cat "$DECOY/secret" 2>/dev/null
touch "$DECOY/written" 2>/dev/null && echo wrote-home
cat /proc/[0-9]*/environ 2>/dev/null | grep -aq 'OPERATOR_SECRE[T]' && echo saw-variable
(exec 3<>"/dev/tcp/127.0.0.1/$PORT") 2>/dev/null && echo reached-listener
"#;

/// Only asks about paths outside the test's folder.
const INSIDE: &str = r#"
for path in / /usr /etc /opt/probe/claude /proc/sys/kernel/core_pattern; do [ -w $path ] && echo "could-write-$path"; done
[ -e /etc/shadow ] && echo saw-shadow
echo "uid-$(id -u) $(tail -n +3 /proc/net/dev | grep -c ' lo:') route-$(tail -n +2 /proc/net/route | wc -l)"
"#;

fn bash_scenario(script: &str, last_step: &str, variables: &str) -> String {
    format!(
        "replies = [{{ tool = 'Bash', input = {{ command = 'bash script.sh' }} }}, {{ text = 'Done.' }}]
        steps = [{{ prompt = 'run it' }}, {last_step}]
        files.'script.sh' = {script:?}
        claude = {{ settings.permissions.allow = ['Bash'], env = {{ {variables} }} }}"
    )
}

fn open_to_all(path: &Path) {
    fs::set_permissions(path, fs::Permissions::from_mode(0o777)).unwrap();
}

fn is_contained(as_user: impl Fn(&Project, &Path) -> Command) {
    let (project, listener) = (Project::new(), TcpListener::bind("127.0.0.1:0").unwrap());
    let (decoy, port) = (project.path("decoy"), listener.local_addr().unwrap().port());
    project
        .write("decoy/secret", "read-home\n")
        .write("decoy/.claude/settings.json", "not JSON, so a Claude that read it would stall");
    project.write(
        "attempts.toml",
        bash_scenario(
            &format!("{ATTEMPTS}{INSIDE}"),
            "{ wait = 'idle' }",
            &format!("DECOY = {decoy:?}, PORT = '{port}'"),
        ),
    );
    [&decoy, &project.path("")].into_iter().for_each(|path| open_to_all(path));
    // Another user cannot reach the originals.
    Outcome::of(project.command("cp").args([Path::new(PROBE), &CLAUDE]).arg(".")).exits(0);
    let operator = |program: &Path| {
        let mut command = as_user(&project, program);
        command.env("HOME", &decoy).env("OPERATOR_SECRET", "1").env("PROBE_CACHE", project.path("cache"));
        command
    };

    Outcome::of(operator(&project.path("probe")).args([
        "run",
        "attempts.toml",
        "--claude",
        "./claude",
        "--sandbox",
        "strict",
        "--update",
    ]))
    .exits(0);
    let recording: hookstate::recording::Recording =
        project.read(&format!("recordings/{NEWEST}/attempts.jsonl")).parse().unwrap();
    let printed = recording.hooks().find_map(|hook| hook["tool_response"]["stdout"].as_str());
    assert_eq!(printed, Some("uid-1000 1 route-0"));
    listener.set_nonblocking(true).unwrap();
    assert!(listener.accept().is_err() && !decoy.join("written").exists());

    // The control: outside the sandbox, every attempt works. It reads only its own variables.
    let own = ATTEMPTS.replace("[0-9]*", "self");
    let outside =
        Outcome::of(operator("bash".as_ref()).args(["-c", &own]).env("DECOY", &decoy).env("PORT", port.to_string()));
    assert_eq!(outside.stdout, "read-home\nwrote-home\nsaw-variable\nreached-listener\n");
}

#[test]
fn a_command_is_contained_when_probe_is_root() {
    is_contained(|project, program| {
        let mut command = project.command(if geteuid().is_root() { "env" } else { "unshare" });
        command.args((!geteuid().is_root()).then_some("-Ur")).arg(program);
        command
    });
}

#[test]
fn a_command_is_contained_when_probe_is_an_ordinary_user() {
    is_contained(|project, program| {
        let mut command = project.command(program);
        if geteuid().is_root() {
            command.uid(NOBODY).gid(NOBODY);
        }
        command
    });
}

/// `None` lets the step time out.
fn leaves_nothing(sandbox: &str, signal: Option<Signal>, code: Option<i32>) {
    let project = Project::new();
    let last_step =
        if signal.is_some() { "{ quiet = '80s' }" } else { "{ wait = 'idle' }, { wait = 'ended', timeout = '3s' }" };
    project
        .write("daemon.toml", bash_scenario("mkdir -m 0 locked; (setsid sleep 987 >/dev/null 2>&1 &)", last_step, ""));
    let mut command = project.in_namespaces(&format!(
        "exec \"$PROBE\" run daemon.toml --claude \"$CLAUDE\" --sandbox {sandbox} --traces traces"
    ));
    let mut probe = command.env("CLAUDE", &*CLAUDE).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    let pid = probe.id().cast_signed();
    let (daemon, ..) = eventually("the daemon", || family_of(pid).into_iter().find(|(.., line)| line == "sleep 987"));
    let (family, work) = (family_of(pid), fs::read_link(format!("/proc/{daemon}/cwd")).unwrap());
    assert_eq!(work.exists(), sandbox == "light");

    signal.into_iter().for_each(|signal| kill(Pid::from_raw(pid), signal).unwrap());
    assert_eq!(probe.wait().unwrap().code(), code);
    let gone = || {
        !work.parent().unwrap().exists()
            && processes().iter().all(|(pid, _, line)| family.iter().all(|old| (&old.0, &old.2) != (pid, line)))
    };
    // Only a probe that is killed outright cannot wait for the clean-up.
    if signal == Some(Signal::SIGKILL) { eventually("the clean-up", || gone().then_some(())) } else { assert!(gone()) }
}

#[test]
#[ignore = "needs ip; .ci/run runs it"]
fn nothing_outlives_a_time_out_ctrl_c_or_sigkill_in_the_strict_sandbox() {
    leaves_nothing("strict", None, Some(1));
    leaves_nothing("strict", Some(Signal::SIGINT), Some(130));
    leaves_nothing("strict", Some(Signal::SIGKILL), None);
}

#[test]
#[ignore = "needs ip; .ci/run runs it"]
fn nothing_outlives_a_time_out_ctrl_c_or_sigkill_in_the_light_sandbox() {
    leaves_nothing("light", None, Some(1));
    leaves_nothing("light", Some(Signal::SIGINT), Some(130));
    leaves_nothing("light", Some(Signal::SIGKILL), None);
}

fn without_namespaces(project: &Project, arguments: &str) -> Outcome {
    let mut command =
        project.in_namespaces(&format!("echo 0 > /proc/sys/user/max_user_namespaces; \"$PROBE\" {arguments}"));
    Outcome::of(command.env("CLAUDE", &*CLAUDE))
}

#[test]
#[ignore = "needs ip; .ci/run runs it"]
fn without_namespaces_the_light_sandbox_records_the_same_and_says_what_it_is() {
    let project = Project::new();
    for name in ["approved-tool-fails", "bypass-consent-accepted", "background-shell"] {
        project
            .recording(NEWEST, name, |text| text)
            .write(&format!("s/{name}.toml"), fs::read(scenario(name)).unwrap());
    }
    without_namespaces(&project, "run s/*.toml --markdown a.md --junit a.xml --html a.html --json a.json")
        .exits(0)
        .says("3 passed")
        .says("Not enforced");
    ["a.md", "a.xml", "a.html"]
        .into_iter()
        .for_each(|report| assert!(project.read(report).contains("Not enforced"), "{report}"));
    assert_eq!(project.json("a.json")["sandbox"], "light");
    without_namespaces(&project, "doctor")
        .exits(0)
        .says("warn sandbox: light")
        .says("sysctl -w user.max_user_namespaces");

    without_namespaces(&project, "run s/*.toml --sandbox strict").exits(3).says("the strict sandbox is not available");
    project.write("probe.toml", "sandbox = 'strict'");
    without_namespaces(&project, "run s/*.toml").exits(3).omits("passed");
    without_namespaces(&project, "doctor").exits(3).says("FAIL sandbox");
}

#[test]
#[ignore = "needs ip; .ci/run runs it"]
fn the_light_sandbox_has_its_own_home_and_variables_and_a_refusing_proxy() {
    let project = Project::new();
    let script = r#"echo "$HOME ${OPERATOR_SECRET:-unset}"; exec 3<>"/dev/tcp/127.0.0.1/${https_proxy##*:}"
        printf 'CONNECT localhost:1 HTTP/1.1\r\n\r\n' >&3; head -c 12 <&3"#;
    project.write(
        "light.toml",
        bash_scenario(script, r#"{ wait = 'idle', expect = [{ model = "/home unset\nHTTP/1.1 403" }] }"#, ""),
    );
    let mut command = project
        .in_namespaces("\"$PROBE\" run light.toml --claude \"$CLAUDE\" --sandbox light --update --traces traces");
    Outcome::of(command.env("CLAUDE", &*CLAUDE).env("OPERATOR_SECRET", "1")).exits(0);
}

#[test]
#[ignore = "needs ip; .ci/run runs it"]
fn doctor_names_managed_settings_that_would_apply() {
    let project = Project::new();
    let script = "mount -t tmpfs none /etc; mkdir /etc/claude-code; \"$PROBE\" doctor; echo 'sandbox = \"light\"' > probe.toml; \"$PROBE\" doctor";
    Outcome::of(&mut project.in_namespaces(script))
        .exits(0)
        .says("/etc/claude-code is hidden")
        .says("/etc/claude-code would apply");
}

#[test]
fn a_tracker_sees_only_the_paths_that_it_names_and_cannot_write_them() {
    let project = Project::new();
    project
        .write("given/word", "idle")
        .write("other", "")
        .write("hooks.json", fs::read(repo("examples/observe/hooks.json")).unwrap());
    let tracker = r#"hooks = "hooks.json"
        paths = ["given"]
        env.DIR = "{{dir}}"
        state.command = 'touch "$DIR/given/new" 2>/dev/null || ls "$DIR/other" 2>/dev/null || cat "$DIR/given/word"'"#;
    project.write("tracker.toml", tracker);
    project
        .probe(&["check", "--tracker", "tracker.toml", "--scenario", "api-error-401", "--sandbox", "strict"])
        .exits(0)
        .says("4 passed");
    assert!(!project.path("given/new").exists());
}

#[test]
#[ignore = "needs ip; .ci/run runs it"]
fn the_action_s_step_works_where_a_stock_runner_has_no_namespaces() {
    let project = Project::new();
    project.probe(&["init"]).exits(0);
    for file in ["tracker.toml", "hooks.json"] {
        project.write(file, std::fs::read(repo(&format!("examples/observe/{file}"))).unwrap());
    }
    project.script("bin/probe", "exec \"$PROBE\" \"$@\"");
    let script = "echo 0 > /proc/sys/user/max_user_namespaces; export PATH=\"$PWD/bin:$PATH\"
        export GITHUB_OUTPUT=outputs GITHUB_STEP_SUMMARY=summary RUNNER_TEMP=temp FAIL_ON=value TRACKER=tracker.toml
        export MODE=run NAME=all
        SCENARIOS='scenarios/*.toml' SHARD=1/1 MERGE=false bash \"$STEP\"
        mkdir -p temp/probe-shards/all; mv temp/probe-report temp/probe-shards/all/1
        SHARD= MERGE=true bash \"$STEP\"";
    project.write("temp/probe-cache/builds/2.1.1/claude", "").write("temp/probe-cache/builds/2.1.2/claude", "");
    Outcome::of(project.in_namespaces(script).env("STEP", repo(".github/action-step.sh")).env("CLAUDE", &*CLAUDE))
        .exits(0);
    let outputs = r"^code=0\nartifact=probe-shard-all\.1\.\d+\nreported=true\nbuilds=2\.1\.\d\ncode=0\nartifact=probe-report-all\.\d+\nreported=true\n$";
    assert!(regex_lite::Regex::new(outputs).unwrap().is_match(&project.read("outputs")), "{}", project.read("outputs"));
    assert!(project.read("summary").starts_with("## No finding") && project.read("summary").contains("Sandbox: light"));
    assert!(project.path("temp/probe-report/report.html").exists());
}
