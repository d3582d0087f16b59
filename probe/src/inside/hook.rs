//! `probe record`: the hook that hands each envelope to the run.

use crate::inbox;
use nix::sys::resource::{UsageWho, getrusage};
use nix::sys::time::TimeValLike;
use std::io::{self, Write};
use std::{net::Shutdown, path::Path};

pub fn forward(root: &Path) -> io::Result<()> {
    let mut run = inbox::connect(root)?;
    let usage = getrusage(UsageWho::RUSAGE_SELF)?;
    let header =
        format!("hook {} {}\n", std::process::id(), (usage.user_time() + usage.system_time()).num_microseconds());
    run.write_all(header.as_bytes())?;
    io::copy(&mut io::stdin(), &mut run)?;
    run.shutdown(Shutdown::Write)?;
    inbox::wait_for_close(run)
}
