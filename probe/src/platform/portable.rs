//! For systems without /proc or namespaces. It asks `ps`.
#![cfg_attr(target_os = "linux", expect(dead_code, reason = "built on Linux only to be type-checked and tested"))]

use super::{Bind, Life, Process, below};
use nix::sys::resource::{UsageWho, getrusage};
use std::process::{Command, Stdio};
use std::{collections::HashSet, io, path::Path, time::Duration};

pub fn isolate(_binds: &[Bind], _hidden: Option<&Path>) -> anyhow::Result<()> {
    anyhow::bail!("this system has no Linux namespaces")
}

pub fn adopt_orphans() -> io::Result<()> {
    Ok(())
}

pub fn threads_runnable(_pid: i32) -> bool {
    false
}

pub fn peak_memory() -> u64 {
    getrusage(UsageWho::RUSAGE_SELF).map_or(0, |usage| usage.max_rss().unsigned_abs())
}

fn ps(arguments: &[&str]) -> io::Result<(i32, String)> {
    let child =
        Command::new("/bin/ps").args(arguments).env("LC_ALL", "C").env("TZ", "UTC").stdout(Stdio::piped()).spawn()?;
    let pid = child.id().cast_signed();
    Ok((pid, String::from_utf8_lossy(&child.wait_with_output()?.stdout).into_owned()))
}

fn table() -> io::Result<Vec<Process>> {
    let row = |line: &str| {
        let words: Vec<_> = line.split_whitespace().collect();
        let name = Path::new(&words.get(8..)?.join(" ")).file_name()?.to_string_lossy().into_owned();
        let life = Life::from_letter(words[2].chars().next()?);
        Some(Process {
            pid: words[0].parse().ok()?,
            parent: words[1].parse().ok()?,
            name,
            life,
            started: words[3..8].join(" "),
        })
    };
    let (own, text) = ps(&["-A", "-o", "pid=", "-o", "ppid=", "-o", "stat=", "-o", "lstart=", "-o", "comm="])?;
    let table: Vec<_> = text.lines().filter_map(row).filter(|process| process.pid != own).collect();
    if table.is_empty() { Err(io::Error::other("ps listed no process")) } else { Ok(table) }
}

pub fn process(pid: i32) -> io::Result<Option<Process>> {
    Ok(table()?.into_iter().find(|process| process.pid == pid))
}

pub fn command_line(pid: i32) -> String {
    ps(&["-ww", "-o", "command=", "-p", &pid.to_string()]).map(|(_, text)| text).unwrap_or_default()
}

pub fn cpu_wait(_pid: i32) -> Option<Duration> {
    None
}

/// macOS hides the variables of its own programs, the shells among them.
pub fn has_variable(_pid: i32, _name: &str) -> Option<bool> {
    None
}

/// A Mac's host name changes with the network.
pub fn place() -> io::Result<String> {
    let listed = Command::new("/usr/sbin/ioreg").args(["-rd1", "-c", "IOPlatformExpertDevice"]).output()?.stdout;
    let listed = String::from_utf8_lossy(&listed);
    let id = listed.lines().find(|line| line.contains("IOPlatformUUID")).and_then(|line| line.split('"').nth(3));
    id.map(str::to_owned).ok_or_else(|| io::Error::other("ioreg gives this machine no id"))
}

/// Nothing adopts orphans here, so a process once seen below us stays on the list.
#[derive(Default)]
pub struct Descendants {
    seen: HashSet<(i32, String)>,
}

impl Descendants {
    pub fn list(&mut self) -> Vec<Process> {
        let known = |process: &Process| self.seen.contains(&(process.pid, process.started.clone()));
        let (mut ours, rest): (Vec<_>, Vec<_>) = table().unwrap_or_default().into_iter().partition(known);
        let roots = ours.iter().map(|process| process.pid).chain([std::process::id().cast_signed()]).collect();
        ours.extend(below(roots, rest).0);
        self.seen = ours.iter().map(|process| (process.pid, process.started.clone())).collect();
        ours
    }
}

#[test]
fn ps_finds_a_child_until_it_ends() {
    let mut child = Command::new("cat").stdin(Stdio::piped()).spawn().unwrap();
    let pid = child.id().cast_signed();
    assert!(Descendants::default().list().iter().any(|process| process.pid == pid && process.name == "cat"));
    child.wait().unwrap();
    assert_eq!(process(pid).unwrap(), None);
}
