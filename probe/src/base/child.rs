//! A child process that is watched without blocking, and killed when dropped.

use nix::sys::signal::{Signal, kill};
use nix::sys::wait::{WaitPidFlag, WaitStatus, waitpid};
use nix::unistd::Pid;
use std::collections::BTreeMap;
use std::{cell::Cell, fmt, path::PathBuf};

/// What to start. It gets these variables and no others.
#[derive(Clone)]
pub struct Launch {
    pub program: PathBuf,
    pub arguments: Vec<String>,
    pub variables: BTreeMap<String, String>,
    pub folder: PathBuf,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Exit {
    Code(i32),
    Signal(Signal),
}

impl fmt::Display for Exit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Exit::Code(code) => write!(f, "exit code {code}"),
            Exit::Signal(signal) => write!(f, "{signal}"),
        }
    }
}

pub struct Child {
    pub pid: i32,
    exit: Cell<Option<Exit>>,
}

impl Child {
    pub fn adopt(pid: u32) -> Self {
        Child { pid: pid.cast_signed(), exit: Cell::new(None) }
    }

    pub fn signal(&self, signal: Signal) {
        // Once reaped, the pid may be someone else's.
        if self.exit().is_none() {
            let _ = kill(Pid::from_raw(self.pid), signal);
        }
    }

    pub fn exit(&self) -> Option<Exit> {
        let reap = || match waitpid(Pid::from_raw(self.pid), Some(WaitPidFlag::WNOHANG)) {
            Ok(WaitStatus::Exited(_, code)) => Some(Exit::Code(code)),
            Ok(WaitStatus::Signaled(_, signal, _)) => Some(Exit::Signal(signal)),
            _ => None,
        };
        self.exit.set(self.exit.get().or_else(reap));
        self.exit.get()
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        self.signal(Signal::SIGKILL);
    }
}
