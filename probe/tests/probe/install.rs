//! The cache, against the real npm clients and against an `npm` that can fail on demand.

use crate::support::{Outcome, PROBE, Project, eventually, names_in};
use std::path::Path;
use std::process::{Command, Stdio};

const NPM: &str = r#"
echo "$1 $2" >> calls
if [ "$1" = view ]; then echo '{"versions": ["2.1.1", "2.1.200", "2.1.201", "2.1.203"], "dist-tags": {"latest": "2.1.203"}}'; exit; fi
case $FAULT in
  refuse) echo 'npm error 403 Forbidden' >&2; exit 1;;
  stall) echo half > "$4/p.tgz"; touch stalled; exec tail --pid=$PPID -f /dev/null;;
  truncate) head -c 30000 p.tgz > "$4/p.tgz";;
  *) ln -s "$PWD/p.tgz" "$4/p.tgz";;
esac
echo p.tgz
"#;

fn project() -> Project {
    let project = Project::new();
    project.script("bin/npm", NPM);
    Outcome::of(
        project
            .command("sh")
            .args(["-c", "mkdir package; head -c 200000 /dev/urandom > package/claude; tar czf p.tgz package"]),
    )
    .exits(0);
    project
}

fn probe(project: &Project, arguments: &[&str]) -> Command {
    let mut command = project.with_bin(PROBE);
    command.args(arguments).env("PROBE_CACHE", project.path("cache"));
    command
}

fn installs_whole(project: &Project) {
    let path = Outcome::of(&mut probe(project, &["install", "2.1.200"])).exits(0).stdout;
    assert_eq!(std::fs::read(path.trim()).unwrap(), std::fs::read(project.path("package/claude")).unwrap());
    assert_eq!(names_in(&project.path("cache")), ["builds", "lock"]);
}

#[test]
fn many_probes_download_once_and_a_warm_cache_needs_no_npm() {
    let project = project();
    std::thread::scope(|scope| {
        (0..4).for_each(|_| drop(scope.spawn(|| Outcome::of(&mut probe(&project, &["install", "2.1.200"])).exits(0))))
    });
    assert_eq!(project.read("calls").matches("pack").count(), 1);
    installs_whole(&project);
    Outcome::of(probe(&project, &["install", "2.1.200"]).env("PATH", "")).exits(0);
}

#[test]
fn a_failed_or_killed_install_leaves_nothing_that_looks_whole() {
    let project = project();
    Outcome::of(probe(&project, &["install", "2.1.200"]).env("FAULT", "refuse")).exits(3).says("403 Forbidden");
    Outcome::of(probe(&project, &["install", "2.1.200"]).env("FAULT", "truncate"))
        .exits(3)
        .says("cannot install Claude Code 2.1.200");
    let mut stalled =
        probe(&project, &["install", "2.1.200"]).env("FAULT", "stall").stderr(Stdio::null()).spawn().unwrap();
    eventually("the download", || project.path("stalled").exists().then_some(()));
    stalled.kill().and_then(|()| stalled.wait()).unwrap();
    assert_eq!(names_in(&project.path("cache/builds")), [""; 0]);
    installs_whole(&project);
}

#[test]
#[ignore = "needs ip; .ci/run runs it"]
fn a_full_disk_leaves_the_cache_usable() {
    let project = project();
    let script = "export PATH=\"$PWD/bin:$PATH\" PROBE_CACHE=full; mkdir full; mount -t tmpfs -o size=64k none full
        \"$PROBE\" install 2.1.200 || \"$PROBE\" cache
        mount -o remount,size=1m full; cmp \"$(\"$PROBE\" install 2.1.200)\" package/claude";
    Outcome::of(&mut project.in_namespaces(script)).exits(0).says("No space left on device").says("0 builds");
}

#[test]
fn what_cannot_be_had_is_named() {
    let project = project();
    Outcome::of(&mut probe(&project, &["install", "2.1.202"]))
        .exits(3)
        .says("not a published version; nearest: 2.1.201, 2.1.203");
    Outcome::of(&mut probe(&project, &["install", "2.1.1"])).exits(3).says("no native binary");
    Outcome::of(&mut probe(&project, &["install", "latets"])).exits(2).says("did you mean `latest`");
    Outcome::of(probe(&project, &["install", "latest"]).env("PATH", "")).exits(3).says("cannot run `npm`");
}

#[test]
fn the_cache_is_bounded_and_spares_a_build_in_use() {
    let project = project();
    project.write("probe.toml", "keep_builds = 2");
    for version in ["2.1.200", "2.1.201", "2.1.200", "latest"] {
        Outcome::of(&mut probe(&project, &["install", version])).exits(0);
    }
    Outcome::of(&mut probe(&project, &["cache"])).exits(0).says("2.1.200").says("2.1.203").says("2 builds");
    let in_use = std::fs::File::open(project.path("cache/builds/2.1.200/claude")).unwrap();
    in_use.lock_shared().unwrap();
    Outcome::of(&mut probe(&project, &["cache", "prune"])).exits(0).says("1 build,");
    assert_eq!(names_in(&project.path("cache/builds")), ["2.1.200"]);
}

#[test]
fn npm_10_11_and_12_each_install_whatever_the_user_s_config_prints() {
    for major in ["10", "11", "12"] {
        let client = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("npm-{major}"));
        let project = Project::new();
        let get = ["install", "--no-save", "--no-audit", &format!("npm@{major}"), "--prefix"];
        Outcome::of(project.command("npm").args(get).arg(&client)).exits(0);
        std::os::unix::fs::symlink(client.join("node_modules/.bin"), project.path("bin")).unwrap();
        assert!(Outcome::of(project.with_bin("npm").arg("--version")).stdout.starts_with(major));
        for json in ["false", "true"] {
            let installed = Outcome::of(probe(&project, &["install", "latest"]).env("npm_config_json", json)).exits(0);
            assert!(std::fs::metadata(installed.stdout.trim()).unwrap().len() > 100_000_000);
            std::fs::remove_dir_all(project.path("cache")).unwrap();
        }
    }
}

#[test]
#[ignore = "needs ip; .ci/run runs it"]
fn the_host_s_shell_decides_between_musl_and_glibc() {
    for (loader, musl) in [("/lib/ld-musl-x86_64.so.1", true), ("/lib64/ld-linux-x86-64.so.2", false)] {
        let project = project();
        project.script("shell", &format!("# {loader}\nexec /bin/bash \"$@\""));
        let script = "mount --bind shell /bin/sh; PATH=\"$PWD/bin:$PATH\" PROBE_CACHE=cache \"$PROBE\" install 2.1.200";
        Outcome::of(&mut project.in_namespaces(script)).exits(0);
        assert_eq!(project.read("calls").contains("-musl@2.1.200"), musl);
    }
}
