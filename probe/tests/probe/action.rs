//! The scripts of the GitHub action, with stand-ins for `gh` and `cargo`.

use crate::support::{NEWEST, Outcome, PROBE, Project, repo};
use crate::tracked::{STATE, plain_hooks, with_hooks};
use std::collections::BTreeSet;

#[test]
fn a_check_annotates_its_misses_and_two_uses_keep_their_artifacts_apart() {
    let project = with_hooks(STATE, plain_hooks());
    project.recording(NEWEST, "approved-tool-fails", |text| text).write("50%, a:b.toml", STATE);
    project
        .script("bin/probe", r#"[ "$1" = cache ] || set -- "$@" --scenario approved-tool-fails; exec "$PROBE" "$@""#);
    let step = |mode: &str| {
        let mut bash = project.with_bin("bash");
        let files = [("GITHUB_OUTPUT", "outputs"), ("GITHUB_STEP_SUMMARY", "summary"), ("RUNNER_TEMP", "temp")];
        bash.envs(["SCENARIOS", "SHARD", "FAIL_ON", "MERGE", "CONFIRM"].map(|name| (name, ""))).envs(files);
        bash.envs([
            ("MODE", mode),
            ("NAME", "all"),
            ("CLAUDE", NEWEST),
            ("TRACKER", "50%, a:b.toml"),
            ("PROBE", PROBE),
        ]);
        Outcome::of(bash.arg(repo(".github/action-step.sh")))
    };
    for _ in 0..2 {
        let printed = step("check").exits(0).stdout;
        let annotations: Vec<_> = printed.lines().filter(|line| line.starts_with("::")).collect();
        let start = "::error file=50%25%2C a%3Ab.toml,title=Bugs in the tracker 50%25%2C a%3Ab.toml";
        assert!(annotations.iter().any(|it| it.starts_with(start) && it.contains("%0A")), "{printed}");
    }
    let outputs = project.read("outputs");
    assert_eq!(outputs.matches("code=1\n").count(), 2);
    assert_eq!(outputs.lines().filter(|line| line.starts_with("artifact=")).collect::<BTreeSet<_>>().len(), 2);
    step("chek").exits(2).says("mode is run or check");
}

#[test]
fn a_release_s_binary_is_taken_and_otherwise_it_builds_in_its_own_folder() {
    let project = Project::new();
    project.script("bin/gh", r#"[ "$3" = v1 ] && echo released > "$9""#).write("action/file", "");
    project.script("bin/cargo", r#"echo "built in ${PWD##*/} with $RUSTUP_TOOLCHAIN" > "$6/bin/probe""#);
    for (reference, binary) in [("v1", "released\n"), ("main", "built in action with stable\n")] {
        let mut bash = project.with_bin("bash");
        bash.envs([("RUNNER_TEMP", project.path(reference)), ("GITHUB_ACTION_PATH", project.path("action"))]);
        bash.envs([("REF", reference), ("ORIGIN", "owner/probe"), ("RUSTUP_TOOLCHAIN", "1.60")]);
        Outcome::of(bash.arg(repo(".github/action-install.sh"))).exits(0);
        assert_eq!(project.read(&format!("{reference}/probe/bin/probe")), binary);
    }
}
