//! Tells Claude ending from Claude being ended. The second says nothing of Claude.

use crate::{base::child::Exit, trace::Fault};
use nix::sys::resource::{RLIM_INFINITY, Resource, getrlimit};
use nix::sys::signal::Signal::{self, SIGHUP, SIGINT, SIGKILL, SIGTERM};

/// What people, service managers and a kernel short of memory send.
const FROM_OUTSIDE: [Signal; 4] = [SIGKILL, SIGTERM, SIGHUP, SIGINT];
const FATAL_LIMITS: [(Resource, &str); 4] = [
    (Resource::RLIMIT_AS, "address space (ulimit -v)"),
    (Resource::RLIMIT_DATA, "memory (ulimit -d)"),
    (Resource::RLIMIT_CPU, "CPU time (ulimit -t)"),
    (Resource::RLIMIT_FSIZE, "file size (ulimit -f)"),
];

/// For an end that no `signal` step brought about.
pub fn is_claude_s_own(exit: Exit) -> Result<(), Fault> {
    // Claude catches three of them, and then exits as a shell would.
    let by = |signal: Signal| exit == Exit::Signal(signal) || exit == Exit::Code(128 + signal as i32);
    if let Some(signal) = FROM_OUTSIDE.into_iter().find(|signal| by(*signal)) {
        return Err(Fault::unsure(format!("Claude was ended by a {signal} that no step sent")));
    }
    let limited = |(resource, _): &&(Resource, &str)| getrlimit(*resource).is_ok_and(|(soft, _)| soft != RLIM_INFINITY);
    match FATAL_LIMITS.iter().find(limited) {
        Some((_, limit)) if matches!(exit, Exit::Signal(_)) => {
            Err(Fault::unsure(format!("Claude ended with {exit} under a limit on {limit}")))
        }
        _ => Ok(()),
    }
}
