//! The one seam between Linux and other systems: namespaces and the process table.

#[cfg(target_os = "linux")]
mod linux;
#[cfg(any(test, not(target_os = "linux")))]
mod portable;

#[cfg(target_os = "linux")]
pub use linux::*;
#[cfg(not(target_os = "linux"))]
pub use portable::*;

use nix::errno::Errno;
use std::{collections::HashSet, fs::File, io::Read, path::PathBuf};

#[derive(Clone, Debug, PartialEq)]
pub struct Process {
    pub pid: i32,
    pub parent: i32,
    pub name: String,
    pub life: Life,
    /// With the pid, it names one process for ever. Only compare it.
    pub started: String,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Life {
    /// On a CPU, or waiting for one or for the disk.
    Runnable,
    Asleep,
    Zombie,
}

impl Life {
    fn from_letter(letter: char) -> Life {
        match letter {
            'R' | 'D' | 'U' => Life::Runnable,
            'Z' | 'X' => Life::Zombie,
            _ => Life::Asleep,
        }
    }
}

/// A host path to show read-only inside the sandbox.
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub struct Bind {
    pub from: PathBuf,
    pub to: PathBuf,
}

/// The platform part of the npm package that holds Claude's binary.
pub fn npm_platform() -> String {
    let system = if cfg!(target_os = "macos") { "darwin" } else { std::env::consts::OS };
    let architecture = match std::env::consts::ARCH {
        "x86_64" => "x64",
        "aarch64" => "arm64",
        other => other,
    };
    format!("{system}-{architecture}{}", if host_has_musl() { "-musl" } else { "" })
}

/// The system's shell names its loader near its start. probe's own target says
/// nothing, since a static build runs anywhere, and musl's loader may be installed beside glibc.
fn host_has_musl() -> bool {
    let mut start = Vec::new();
    let read = File::open("/bin/sh").and_then(|shell| shell.take(4096).read_to_end(&mut start));
    read.is_ok() && String::from_utf8_lossy(&start).contains("/ld-musl-")
}

/// Whether a limit on processes, memory, descriptors or namespaces caused this.
pub fn is_shortage(error: &anyhow::Error) -> bool {
    let of_io = || Some(Errno::from_raw(error.downcast_ref::<std::io::Error>()?.raw_os_error()?));
    let switched_off = |path: PathBuf| std::fs::read_to_string(path).is_ok_and(|limit| limit.trim() == "0");
    match error.downcast_ref().copied().or_else(of_io) {
        Some(Errno::EAGAIN | Errno::ENOMEM | Errno::EMFILE | Errno::ENFILE) => true,
        // The kernel says this both when they are used up and when none is allowed.
        Some(Errno::ENOSPC) => {
            !glob::glob("/proc/sys/user/max_*_namespaces").into_iter().flatten().flatten().any(switched_off)
        }
        _ => false,
    }
}

/// Programs that reach the operator's credentials whatever HOME is. The sandbox's PATH shadows them.
pub const SHADOWED: &[&str] = if cfg!(target_os = "macos") { &["security"] } else { &[] };

/// What may stand between Claude and its hook.
const WRAPPERS: &[&str] = &["sh", "bash", "dash", "ash", "zsh", "ksh", "fish", "env", "timeout"];

/// In a hook: the process that ran it, or the one that adopted it.
pub fn caller() -> Option<Process> {
    let read = |pid| process(pid).ok().flatten();
    let mut ancestors = std::iter::successors(read(nix::unistd::getppid().as_raw()), |process| read(process.parent));
    ancestors.find(|process| !WRAPPERS.contains(&process.name.as_str()))
}

pub fn any_at_work(processes: &[Process]) -> bool {
    processes.iter().any(|process| process.life == Life::Runnable || threads_runnable(process.pid))
}

/// Splits processes into those that descend from any of `roots`, and the rest.
fn below(mut roots: HashSet<i32>, mut rest: Vec<Process>) -> (Vec<Process>, Vec<Process>) {
    let mut found = Vec::new();
    loop {
        let children: Vec<_> = rest.extract_if(.., |process| roots.contains(&process.parent)).collect();
        if children.is_empty() {
            return (found, rest);
        }
        roots = children.iter().map(|process| process.pid).collect();
        found.extend(children);
    }
}
