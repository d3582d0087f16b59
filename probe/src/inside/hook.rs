//! `probe record`: the hook that hands each envelope to the run.

use crate::{inbox, platform};
use nix::sys::resource::{UsageWho, getrusage};
use nix::sys::time::TimeValLike;
use std::io::{self, Write};
use std::{net::Shutdown, path::Path};

pub fn forward(root: &Path) -> io::Result<()> {
    let mut run = inbox::connect(root)?;
    let caller = platform::caller().map_or(0, |caller| caller.pid);
    let usage = getrusage(UsageWho::RUSAGE_SELF)?;
    let cpu = (usage.user_time() + usage.system_time()).num_microseconds();
    let header = format!("hook {} {caller} {cpu}\n", std::process::id());
    run.write_all(header.as_bytes())?;
    io::copy(&mut io::stdin(), &mut run)?;
    run.shutdown(Shutdown::Write)?;
    inbox::wait_for_close(run).map(drop)
}
