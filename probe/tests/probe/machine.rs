//! A broken machine is exit 3, and never a finding.

use crate::support::{CLAUDE, NEWEST, Outcome, PROBE, Project, eventually, family_of};
use nix::sys::signal::{Signal, kill};
use nix::unistd::{Pid, geteuid};
use std::os::unix::{fs::PermissionsExt, process::CommandExt};
use std::{fs, process::Stdio};

#[test]
fn a_truncated_build_is_fetched_again_with_or_without_its_checksum() {
    let project = Project::new();
    let folder = project.path("cache/builds").join(NEWEST);
    let install = |path: &str| {
        Outcome::of(
            project
                .command(PROBE)
                .args(["install", NEWEST])
                .env("PROBE_CACHE", project.path("cache"))
                .env("PATH", path),
        )
    };
    let truncate =
        || fs::File::options().write(true).open(folder.join("claude")).unwrap().set_len(200_000_000).unwrap();
    fs::create_dir_all(&folder).unwrap();
    fs::copy(&*CLAUDE, folder.join("claude")).unwrap();
    install("").exits(0);
    for _ in ["as 3a40447 cached it", "with a checksum"] {
        truncate();
        install("").exits(3).says("is damaged: cannot run `npm`");
        install(&std::env::var("PATH").unwrap()).exits(0).says("the cached build is damaged");
        assert_eq!(fs::metadata(folder.join("claude")).unwrap().len(), fs::metadata(&*CLAUDE).unwrap().len());
    }
}

#[test]
fn a_limit_on_resources_is_exit_3_with_no_panic_and_no_lighter_sandbox() {
    let project = Project::new();
    // Root is not held to a limit on processes, and another user cannot reach the originals.
    Outcome::of(project.command("cp").arg(PROBE).arg(&*CLAUDE).arg(".")).exits(0);
    fs::set_permissions(project.path(""), fs::Permissions::from_mode(0o777)).unwrap();
    let limits = ["-u 1", "-u 2", "-u 3", "-u 5", "-u 12", "-u 30", "-n 6", "-n 10", "-n 16", "-n 40", "-v 1000000"];
    for limit in limits {
        let mut command = project.command("bash");
        let script = format!("ulimit {limit}; exec ./probe run plain-turn --claude ./claude --traces traces");
        command.args(["-c", &script]).env("PROBE_CACHE", project.path("cache"));
        if geteuid().is_root() {
            command.uid(65533).gid(65533);
        }
        Outcome::of(&mut command).exits(3).omits("panicked").omits("light").omits("left the script");
    }
}

#[test]
fn a_kill_from_outside_could_not_tell() {
    for signal in [Signal::SIGKILL, Signal::SIGTERM] {
        let project = Project::new();
        let text = "replies = [{ tool = 'Bash', input = { command = 'sleep 987' } }]
            steps = [{ prompt = 'hi' }, { wait = 'idle' }]
            claude.settings.permissions.allow = ['Bash']";
        let mut command = project.write("long.toml", text).command(PROBE);
        command.args(["run", "long.toml", "--sandbox", "strict", "--traces", "traces", "--claude"]).arg(&*CLAUDE);
        let probe = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let find =
            |wanted: fn(&str) -> bool| family_of(probe.id().cast_signed()).into_iter().find(|(.., line)| wanted(line));
        eventually("the tool", || find(|line| line == "sleep 987"));
        let (claude, ..) = find(|line| line.split(' ').next().unwrap().ends_with("claude")).unwrap();
        kill(Pid::from_raw(claude), signal).unwrap();
        let output = probe.wait_with_output().unwrap();
        let printed = String::from_utf8_lossy(&output.stdout);
        assert!(
            output.status.code() == Some(3) && printed.contains(&format!("{signal} that no step sent")),
            "{printed}"
        );
    }
}

#[test]
#[ignore = "needs ip; .ci/run runs it"]
fn a_departure_from_the_script_is_a_finding_only_when_it_repeats() {
    let project = Project::new();
    project.write("twice.toml", "steps = [{ wait = 'idle', expect = 'Stop' }]");
    project.run(&["twice.toml", "--json", "r.json"]).exits(1);
    assert_eq!(project.json("r.json")["cases"][0]["runs"].as_array().unwrap().len(), 2);

    // In the light sandbox a hook can leave a mark for the next run.
    let text = format!(
        "steps = [{{ wait = 'idle', forbid = {{ file = 'first' }} }}]
        claude.env.MARK = {:?}
        claude.settings.hooks.SessionStart = [{{ hooks = [{{ type = 'command', command = 'mkdir \"$MARK\" && touch first; true' }}] }}]",
        project.path("mark")
    );
    let mut command = project
        .write("once.toml", text)
        .in_namespaces("\"$PROBE\" run once.toml --claude \"$CLAUDE\" --sandbox light --traces traces");
    Outcome::of(command.env("CLAUDE", &*CLAUDE)).exits(3).says("unstable").omits("left the script");
}
