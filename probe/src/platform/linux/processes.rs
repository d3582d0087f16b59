use crate::platform::{Life, Process, below};
use procfs::{FromRead, ProcError, process::Stat};
use std::{collections::HashMap, fs, io, os::unix::fs::DirEntryExt, sync::OnceLock, time::Duration};

/// `None` only when the process certainly does not exist.
pub fn process(pid: i32) -> io::Result<Option<Process>> {
    static BOOT: OnceLock<String> = OnceLock::new();
    let stat = match Stat::from_file(format!("/proc/{pid}/stat")) {
        Ok(stat) => stat,
        // /proc may hide a process, or not be mounted; a null signal still finds it.
        Err(ProcError::NotFound(_))
            if nix::sys::signal::kill(nix::unistd::Pid::from_raw(pid), None) == Err(nix::Error::ESRCH) =>
        {
            return Ok(None);
        }
        Err(error) => return Err(io::Error::other(error)),
    };
    // Start times count from boot.
    let boot = match BOOT.get() {
        Some(boot) => boot,
        None => {
            let id = procfs::sys::kernel::random::boot_id().map_err(io::Error::other)?;
            BOOT.get_or_init(|| id)
        }
    };
    let started = format!("{}@{}", stat.starttime, boot.trim());
    Ok(Some(Process { pid, parent: stat.ppid, name: stat.comm, life: Life::from_letter(stat.state), started }))
}

pub fn command_line(pid: i32) -> String {
    String::from_utf8_lossy(&fs::read(format!("/proc/{pid}/cmdline")).unwrap_or_default()).replace('\0', " ")
}

pub fn threads_runnable(pid: i32) -> bool {
    let threads = fs::read_dir(format!("/proc/{pid}/task")).into_iter().flatten().flatten();
    threads
        .filter_map(|thread| Stat::from_file(thread.path().join("stat")).ok())
        .any(|stat| Life::from_letter(stat.state) == Life::Runnable)
}

/// How long it has waited for a CPU in all.
pub fn cpu_wait(pid: i32) -> Option<Duration> {
    Some(Duration::from_nanos(procfs::process::Schedstat::from_file(format!("/proc/{pid}/schedstat")).ok()?.run_delay))
}

/// Keeps a descendant ours even after it calls `setsid` and its parent ends.
pub fn adopt_orphans() -> io::Result<()> {
    Ok(nix::sys::prctl::set_child_subreaper(true)?)
}

/// This process's peak resident bytes. `getrusage` would include its parent's at the fork.
pub fn peak_memory() -> u64 {
    procfs::process::Status::from_file("/proc/self/status").ok().and_then(|status| status.vmhwm).unwrap_or(0) * 1024
}

/// Lists this process's descendants, and remembers the rest so as not to read them again.
#[derive(Default)]
pub struct Descendants {
    /// Each with the inode of its /proc entry, which a reused pid does not keep.
    strangers: HashMap<i32, u64>,
}

impl Descendants {
    pub fn list(&mut self) -> Vec<Process> {
        let me = std::process::id().cast_signed();
        let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
        let present: HashMap<i32, u64> =
            entries.filter_map(|entry| Some((entry.file_name().to_str()?.parse().ok()?, entry.ino()))).collect();
        self.strangers.retain(|pid, inode| present.get(pid) == Some(inode));
        let unknown = present.keys().filter(|pid| **pid != me && !self.strangers.contains_key(pid));
        let (ours, others) = below([me].into(), unknown.filter_map(|&pid| process(pid).ok()?).collect());
        // One whose parent has just ended may yet turn out to be ours.
        let (strangers, _) = below(self.strangers.keys().copied().chain([0]).collect(), others);
        self.strangers.extend(strangers.iter().map(|process| (process.pid, present[&process.pid])));
        ours
    }
}

pub fn has_variable(pid: i32, name: &str) -> Option<bool> {
    let variables = procfs::process::Process::new(pid).and_then(|process| process.environ());
    Some(variables.is_ok_and(|variables| variables.contains_key(std::ffi::OsStr::new(name))))
}

/// Pids mean nothing outside the machine and the namespace that this names.
pub fn place() -> io::Result<String> {
    Ok(format!("{} {}", nix::unistd::gethostname()?.display(), fs::read_link("/proc/self/ns/pid")?.display()))
}
