use crate::platform::Descendants;
use nix::sys::signal::{Signal, kill};
use nix::sys::wait::{WaitPidFlag, WaitStatus, waitpid};
use nix::unistd::Pid;
use std::time::{Duration, Instant};

/// Only a process that we may not signal, or one stuck in the kernel, lasts this long.
const GIVE_UP: Duration = Duration::from_secs(20);

/// Kills and reaps every descendant, by its id. It repeats because one may fork meanwhile.
pub fn end(descendants: &mut Descendants) {
    let deadline = Instant::now() + GIVE_UP;
    while Instant::now() < deadline {
        let alive = descendants.list();
        for process in &alive {
            let _ = kill(Pid::from_raw(process.pid), Signal::SIGKILL);
        }
        let childless = loop {
            match waitpid(None, Some(WaitPidFlag::WNOHANG)) {
                Ok(WaitStatus::StillAlive) => break false,
                Ok(_) => {}
                Err(_) => break true,
            }
        };
        if childless && alive.is_empty() {
            return;
        }
        if !childless {
            std::thread::sleep(Duration::from_millis(10));
        }
    }
}
