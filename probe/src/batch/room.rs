//! How many runs this machine has room for. A Claude that is short of processes or
//! descriptors drops hooks without a word, which would read as drift.

use crate::base::parallel;
use anyhow::{Result, ensure};
use nix::sys::resource::{Resource, getrlimit};
use std::{sync::RwLock, thread};

/// What Claude needs, with a wide margin, and the least that any system gives by default.
const DESCRIPTORS: u64 = 256;
/// Those that the main process holds for one run.
const DESCRIPTORS_OF_A_JOB: u64 = 8;

/// At most `jobs`, and an error when not even one fits.
pub fn fit(jobs: usize) -> Result<usize> {
    let (descriptors, _) = getrlimit(Resource::RLIMIT_NOFILE)?;
    ensure!(
        descriptors >= DESCRIPTORS,
        "the limit on open files (ulimit -n) is {descriptors}, and a run needs {DESCRIPTORS}"
    );
    // Claude's pools of threads grow with the cores.
    let tasks = 64 + 2 * parallel::cores();
    let jobs = jobs.min(usize::try_from(descriptors / DESCRIPTORS_OF_A_JOB).unwrap_or(jobs));
    let free = free_tasks(jobs.saturating_mul(tasks));
    ensure!(
        free >= tasks,
        "a run needs {tasks} processes and threads, and only {free} can be started; see ulimit -u, ulimit -v and the cgroup's pids.max"
    );
    Ok(free / tasks)
}

/// Several limits bear on this, some of them out of sight, so it tries.
fn free_tasks(wanted: usize) -> usize {
    let gate = RwLock::new(());
    thread::scope(|scope| {
        let _closed = gate.write();
        let start = |_| thread::Builder::new().stack_size(1 << 16).spawn_scoped(scope, || drop(gate.read())).ok();
        (0..wanted).map_while(start).count()
    })
}
