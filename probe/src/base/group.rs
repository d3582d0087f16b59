//! A process group that ends when it is dropped, or when probe is killed.

use anyhow::{Context, Result};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};

/// Its leader waits on a pipe that only this process holds.
pub struct Group(Child);

impl Group {
    pub fn new() -> Result<Group> {
        let mut leader = Command::new("/bin/sh");
        leader.args(["-c", "read _; kill -9 0"]).process_group(0);
        leader.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        leader.spawn().map(Group).context("cannot start /bin/sh")
    }

    pub fn admit<'a>(&self, command: &'a mut Command) -> &'a mut Command {
        command.process_group(self.0.id().cast_signed())
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        // This closes the pipe.
        let _ = self.0.wait();
    }
}
