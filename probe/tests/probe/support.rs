use serde_json::Value;
use std::ffi::OsStr;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{fs, sync::LazyLock};

pub const PROBE: &str = env!("CARGO_BIN_EXE_probe");
pub const NEWEST: &str = "2.1.358";

/// The real binary, from the same cache that `probe run` uses.
pub static CLAUDE: LazyLock<PathBuf> = LazyLock::new(|| {
    let installed = Outcome::of(Command::new(PROBE).args(["install", NEWEST])).exits(0);
    PathBuf::from(installed.stdout.trim())
});

pub fn repo(path: &str) -> String {
    format!("{}/../{path}", env!("CARGO_MANIFEST_DIR"))
}

pub fn scenario(name: &str) -> String {
    repo(&format!("scenarios/{name}.toml"))
}

/// An empty folder to work in. Its name has what breaks careless quoting.
pub struct Project(tempfile::TempDir);

impl Project {
    pub fn new() -> Self {
        Project(
            tempfile::Builder::new()
                .prefix("it's a \"$test\" ")
                .permissions(fs::Permissions::from_mode(0o755))
                .tempdir()
                .unwrap(),
        )
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> &Self {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
        self
    }

    /// A child writes it: a file that this process had open for writing can be "busy" in another test's fork.
    pub fn script(&self, name: &str, body: &str) -> &Self {
        self.write(&format!("{name}.text"), format!("#!/bin/bash\n{body}\n"));
        Outcome::of(self.command("install").args([format!("{name}.text"), name.to_owned()])).exits(0);
        self
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn json(&self, name: &str) -> Value {
        serde_json::from_str(&self.read(name)).unwrap()
    }

    /// A copy of a real recording, which `damage` may spoil to see that probe notices.
    pub fn recording(&self, version: &str, name: &str, damage: impl Fn(String) -> String) -> &Self {
        let path = format!("recordings/{version}/{name}.jsonl");
        self.write(&path, damage(fs::read_to_string(repo(&path)).unwrap()))
    }

    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.0.path()).stdin(Stdio::null()).env_remove("CLICOLOR_FORCE");
        // `probe status` would otherwise look among the operator's own sessions.
        command.env("CLAUDE_CONFIG_DIR", self.path("claude-config"));
        command
    }

    pub fn probe(&self, arguments: &[&str]) -> Outcome {
        Outcome::of(self.command(PROBE).args(arguments))
    }

    /// `probe run` on the real binary, and never outside a network namespace.
    pub fn run(&self, arguments: &[&str]) -> Outcome {
        LazyLock::force(&CLAUDE);
        self.probe(&[&["run", "--sandbox", "strict", "--claude", NEWEST, "--traces", "traces"], arguments].concat())
    }

    /// Runs a shell script as root of new user, network and mount namespaces, with `$PROBE` set.
    pub fn in_namespaces(&self, script: &str) -> Command {
        let mut command = self.command("unshare");
        command
            .args(["-Urnm", "sh", "-ec", &format!("PATH=$PATH:/usr/sbin:/sbin; ip link set lo up; {script}")])
            .env("PROBE", PROBE);
        command
    }

    /// With the project's `bin` first on PATH.
    pub fn with_bin(&self, program: &str) -> Command {
        let mut command = self.command(program);
        command.env("PATH", format!("{}:{}", self.path("bin").display(), std::env::var("PATH").unwrap()));
        command
    }
}

#[derive(Debug)]
pub struct Outcome {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Outcome {
    pub fn of(command: &mut Command) -> Outcome {
        let output = command.output().unwrap_or_else(|error| panic!("cannot run {:?}: {error}", command.get_program()));
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Outcome { code: output.status.code(), stdout: text(&output.stdout), stderr: text(&output.stderr) }
    }

    pub fn text(&self) -> String {
        self.stderr.clone() + &self.stdout
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "{}", self.text());
        self
    }

    #[track_caller]
    pub fn says(self, words: &str) -> Self {
        assert!(self.text().contains(words), "no {words:?} in:\n{}", self.text());
        self
    }

    #[track_caller]
    pub fn omits(self, words: &str) -> Self {
        assert!(!self.text().contains(words), "{words:?} in:\n{}", self.text());
        self
    }
}

#[track_caller]
pub fn eventually<T>(what: &str, mut found: impl FnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + Duration::from_secs(90);
    loop {
        if let Some(value) = found() {
            return value;
        }
        assert!(Instant::now() < deadline, "never saw {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}

pub fn names_in(folder: &Path) -> Vec<String> {
    let mut names: Vec<_> = fs::read_dir(folder)
        .into_iter()
        .flatten()
        .map(|entry| entry.unwrap().file_name().into_string().unwrap())
        .collect();
    names.sort();
    names
}

/// Each process's pid, parent and command line.
pub fn processes() -> Vec<(i32, i32, String)> {
    let row = |entry: fs::DirEntry| {
        let read = |name| fs::read(entry.path().join(name)).ok().map(|it| String::from_utf8_lossy(&it).into_owned());
        let parent = read("stat")?.rsplit_once(") ")?.1.split(' ').nth(1)?.parse().ok()?;
        let line = read("cmdline")?.replace('\0', " ").trim_end().to_owned();
        Some((entry.file_name().to_str()?.parse().ok()?, parent, line))
    };
    fs::read_dir("/proc").unwrap().flatten().filter_map(row).filter(|(.., line)| !line.is_empty()).collect()
}

pub fn family_of(root: i32) -> Vec<(i32, i32, String)> {
    let children = processes().into_iter().filter(|(_, parent, _)| *parent == root);
    children.flat_map(|child| family_of(child.0).into_iter().chain([child])).collect()
}
