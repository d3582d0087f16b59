//! Signals, pipes, full disks and inputs that cost more than they look.

use crate::support::{NEWEST, Outcome, PROBE, Project, eventually, family_of, names_in, processes};
use nix::sys::signal::{Signal, kill};
use nix::{sys::stat::Mode, unistd::Pid, unistd::mkfifo};
use std::process::{Child, Stdio};

fn send(child: &Child, signal: Signal) {
    kill(Pid::from_raw(child.id().cast_signed()), signal).unwrap();
}

#[test]
fn no_child_of_a_reducer_outlives_any_signal() {
    for (signal, code) in [(Signal::SIGINT, Some(130)), (Signal::SIGTERM, Some(130)), (Signal::SIGKILL, None)] {
        let project = Project::new();
        let check = ["check", "--reducer", "sleep 301 & sleep 302", "--scenario", "plain-turn", "--claude", NEWEST];
        let mut probe = project.command(PROBE).args(check).stderr(Stdio::null()).spawn().unwrap();
        let family = eventually("both children", || {
            let family = family_of(probe.id().cast_signed());
            ["sleep 301", "sleep 302"].iter().all(|line| family.iter().any(|it| it.2 == *line)).then_some(family)
        });
        send(&probe, signal);
        assert_eq!(probe.wait().unwrap().code(), code);
        let is_left = |now: &(i32, i32, String)| family.iter().any(|was| (was.0, &was.2) == (now.0, &now.2));
        eventually("their end", || (!processes().iter().any(is_left)).then_some(()));
    }
}

#[test]
fn a_command_that_waits_on_its_input_stops_at_ctrl_c() {
    let project = Project::new();
    let mut probe = project.command(PROBE);
    let mut probe = probe.args(["merge", "/dev/stdin"]).stdin(Stdio::piped()).spawn().unwrap();
    let _held_open = probe.stdin.take();
    let pipes = |pid: u32| {
        let links =
            std::fs::read_dir(format!("/proc/{pid}/fd")).unwrap().flatten().flat_map(|it| it.path().read_link());
        let input = std::fs::read_link(format!("/proc/{pid}/fd/0")).unwrap();
        links.filter(|link| *link == input).count()
    };
    eventually("it open its input", || (pipes(probe.id()) == 2).then_some(()));
    send(&probe, Signal::SIGINT);
    assert_eq!(eventually("its end", || probe.try_wait().unwrap()).code(), Some(130));
}

#[test]
fn a_run_goes_on_while_probe_is_stopped() {
    let project = Project::new();
    // More than a pipe holds comes before the command that shows that the run got on.
    let script = r#"replies = [
          { tool = "Bash", input = { command = "for i in $(seq 20000); do printf '😀'; done; exit 3" } },
          { tool = "Bash", input = { command = "for i in $(seq 20000); do printf '😀'; done; exit 3" } },
          { tool = "Bash", input = { command = "for i in $(seq 20000); do printf '😀'; done; exit 3" } },
          { tool = "Bash", input = { command = "sleep 1.234" } },
          { text = "Done." },
        ]
        steps = [{ prompt = "go" }, { wait = "idle", expect = ["Stop"] }]
        claude.settings.permissions.allow = ["Bash"]"#;
    // A build that has been run before is not asked for its events, so the first Claude is the session.
    project.run(&["plain-turn"]).exits(0);
    let mut run = project.write("long.toml", script).command(PROBE);
    run.args(["run", "long.toml", "--sandbox", "strict", "--traces", "traces", "--claude", NEWEST]);
    let probe = run.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let sees = |part: &str| family_of(probe.id().cast_signed()).iter().any(|it| it.2.contains(part)).then_some(());
    eventually("the session", || sees("/bin/claude"));
    send(&probe, Signal::SIGSTOP);
    let got_on = std::panic::catch_unwind(|| eventually("the last command", || sees("sleep 1.234")));
    send(&probe, Signal::SIGCONT);
    let printed = String::from_utf8(probe.wait_with_output().unwrap().stdout).unwrap();
    assert!(got_on.is_ok() && printed.contains("No recording yet"), "{printed}");
}

#[test]
fn a_named_pipe_in_place_of_a_file_is_refused() {
    let recording = format!("recordings/{NEWEST}/plain-turn.jsonl");
    for (pipe, arguments, code) in [
        ("a.toml", "run a.toml", 2),
        ("probe.toml", "run --corpus", 2),
        ("a.toml", "check --tracker a.toml", 2),
        ("a.json", "merge a.json", 2),
        (&recording, "check", 2),
        ("states/s.json", "status --dir states", 0),
        ("claude", "run plain-turn --claude ./claude", 3),
    ] {
        let project = Project::new();
        std::fs::create_dir_all(project.path(pipe).parent().unwrap()).unwrap();
        mkfifo(&project.path(pipe), Mode::S_IRWXU).unwrap();
        project.probe(&arguments.split(' ').collect::<Vec<_>>()).exits(code).says("it is a named pipe");
    }
    let project = Project::new();
    mkfifo(&project.path("out"), Mode::S_IRWXU).unwrap();
    let check = |report| project.probe(&["check", "--scenario", "plain-turn", "--json", report]);
    check("out").exits(3).says("cannot write out");
    check("/dev/stdout").exits(0).says("\"cases\":[");
}

fn in_a_gigabyte(project: &Project, arguments: &str) -> Outcome {
    // One arena and few threads, since the limit counts address space that is only reserved.
    let script = format!("ulimit -v 1000000; MALLOC_ARENA_MAX=1 exec \"$0\" {arguments}");
    Outcome::of(project.command("bash").args(["-c", &script, PROBE]))
}

#[test]
fn small_inputs_that_would_take_gigabytes_do_not() {
    let project = Project::new();
    let steps = "{ paste = 'x', repeat = 1048576 },".repeat(1500);
    project.write("many.toml", format!("steps = [{steps} {{ wait = 'idle' }}]")).write("z.toml", "steps = []");
    in_a_gigabyte(&project, "run many.toml z.toml").exits(2).says("at least one step");
    let objects = format!("{{\"hook\":{{\"many\":[{}1],", "{\"a\":1},".repeat(2_000_000));
    project.recording(NEWEST, "plain-turn", |text| text.replacen("{\"hook\":{", &objects, 1));
    in_a_gigabyte(&project, "check -j 1").exits(2).says("past the limit of 100000 JSON objects");
}

#[test]
fn a_report_behind_a_link_survives_a_full_disk_and_a_kill_leaves_no_file() {
    let project = Project::new();
    project.write("kept/report.json", "old");
    std::os::unix::fs::symlink("kept/report.json", project.path("link.json")).unwrap();
    let write = |limit: &str| {
        let script = format!("{limit}; exec \"$0\" check --claude {NEWEST} --json link.json");
        Outcome::of(project.command("bash").args(["-c", &script, PROBE]))
    };
    write("trap '' XFSZ; ulimit -f 1").exits(3).says("cannot write link.json");
    assert_eq!(write("ulimit -c 0 -f 1").code, None);
    assert_eq!(
        (project.read("link.json"), names_in(&project.path("kept"))),
        ("old".into(), vec!["report.json".into()])
    );
    write("true").exits(0);
    assert!(project.path("link.json").is_symlink() && project.json("kept/report.json")["cases"].is_array());
}

#[test]
fn no_report_holds_an_escape_or_what_xml_forbids() {
    let project = Project::new();
    let odd = "odd\\u001b[31m\u{ffff}\u{fffe}\u{9b}";
    project.recording("2.1.259", "plain-turn", |text| text);
    project.recording(NEWEST, "plain-turn", |text| text.replace("\"startup\"", &format!("\"{odd}\"")));
    project.probe(&["diff", "2.1.259", NEWEST, "-v", "--junit", "x", "--markdown", "m", "--html", "h"]).exits(1);
    for report in ["x", "m", "h"].map(|name| project.read(name)) {
        assert!(report.contains("odd") && !report.contains(['\x1b', '\u{9b}', '\u{fffe}', '\u{ffff}']));
    }
}

#[test]
fn a_missing_tmpdir_is_not_the_reducer_s_fault() {
    let project = Project::new();
    let mut check = project.command(PROBE);
    check.args(["check", "--reducer", "cat"]).env("TMPDIR", "/no/such/folder");
    Outcome::of(&mut check).exits(3).says("TMPDIR, /no/such/folder").omits("reducer");
}
