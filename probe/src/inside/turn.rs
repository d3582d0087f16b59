//! `probe turn`: stands before a tracker's handler, until the run lets that go.

use crate::inbox;
use nix::sys::socket::{MsgFlags, recv};
use std::io::{self, Write};
use std::os::unix::process::{CommandExt, parent_id};
use std::{env, ffi::OsString, net::Shutdown, process::Command};

/// With no `handler` to become, the handler is the rest of the calling shell's script, and this returns whether
/// that is to be left out.
pub fn wait(handler: &[OsString]) -> io::Result<bool> {
    let pid = if handler.is_empty() { parent_id() } else { std::process::id() };
    // The payload stays on the socket, for the handler. A release that gives it none has its handlers go first.
    let mut opening = [0; inbox::OPENING];
    let length = recv(0, &mut opening, MsgFlags::MSG_PEEK).unwrap_or_default();
    let folder = env::current_dir();
    let mut run = inbox::connect_from_inside()?;
    run.write_all(&[format!("turn {pid}\n").as_bytes(), &opening[..length]].concat())?;
    run.shutdown(Shutdown::Write)?;
    let skipped = inbox::wait_for_close(run)? == inbox::SKIP;
    let Some((program, arguments)) = handler.split_first().filter(|_| !skipped) else {
        return Ok(skipped && handler.is_empty());
    };
    Err(Command::new(program).args(arguments).current_dir(folder?).exec())
}
