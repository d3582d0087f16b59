//! `probe record`: the hook that hands each envelope to the run.

use crate::{inbox, platform};
use nix::sys::resource::{UsageWho, getrusage};
use nix::sys::time::TimeValLike;
use std::io::{self, Read, Write};
use std::{net::Shutdown, path::Path};

pub fn forward(root: &Path) -> io::Result<()> {
    let mut run = inbox::connect(root)?;
    let caller = platform::caller().map_or(0, |caller| caller.pid);
    let usage = getrusage(UsageWho::RUSAGE_SELF)?;
    let cpu = (usage.user_time() + usage.system_time()).num_microseconds();
    let mut opening = format!("hook {} {caller} {cpu}\n", std::process::id()).into_bytes();
    // In one write, so that a short report arrives whole or not at all when Claude kills the hook.
    io::stdin().take(inbox::OPENING as u64).read_to_end(&mut opening)?;
    run.write_all(&opening)?;
    io::copy(&mut io::stdin(), &mut run)?;
    run.shutdown(Shutdown::Write)?;
    inbox::wait_for_close(run).map(drop)
}
