//! Runs somebody else's command, which may crash, hang or flood.

use crate::base::{files, group::Group, interrupt, limits, text, threads};
use anyhow::{Context, Result};
use nix::sys::signal::{Signal, killpg};
use nix::unistd::Pid;
use std::fs::File;
use std::io::{Read, Seek, Write};
use std::os::{fd::OwnedFd, unix::net::UnixStream, unix::process::CommandExt};
use std::process::{Command, ExitStatus};
use std::time::{Duration, Instant};

#[derive(Debug, PartialEq)]
pub enum Ending {
    Exited(ExitStatus),
    TimedOut(Duration),
    Flooded,
}

pub struct Ran {
    pub ending: Ending,
    pub stdout: String,
    pub stderr: String,
}

pub fn sh(script: &str) -> Command {
    let mut command = Command::new("/bin/sh");
    command.arg("-c").arg(script);
    command
}

/// What it leaves running goes on, so this is for a sandbox, which ends that.
pub fn run(command: &mut Command, input: &str, timeout: Duration) -> Result<Ran> {
    finish(command.stdin(holding(input)?).process_group(0), timeout, Duration::default)
}

/// Nothing of it outlasts this call, or probe.
pub fn run_and_end(command: &mut Command, input: &str, timeout: Duration) -> Result<Ran> {
    let group = Group::new()?;
    finish(group.admit(command.stdin(holding(input)?)), timeout, Duration::default)
}

fn holding(input: &str) -> Result<File> {
    let mut file = files::scratch()?;
    file.write_all(input.as_bytes())?;
    file.rewind()?;
    Ok(file)
}

/// Its standard input is a socket, which `/dev/stdin` cannot open. `excused` is the time that does not count so far.
pub fn run_on_a_socket(
    command: &mut Command,
    input: String,
    timeout: Duration,
    excused: impl FnMut() -> Duration,
) -> Result<Ran> {
    let (mut ours, its) = UnixStream::pair()?;
    threads::spawn(move || ours.write_all(input.as_bytes()))?;
    finish(command.stdin(OwnedFd::from(its)).process_group(0), timeout, excused)
}

/// Files stand in for pipes, so a daemon that it leaves running cannot keep us waiting.
fn finish(command: &mut Command, timeout: Duration, mut excused: impl FnMut() -> Duration) -> Result<Ran> {
    let (stdout, stderr) = (files::scratch()?, files::scratch()?);
    command.stdout(stdout.try_clone()?).stderr(stderr.try_clone()?);
    let mut child = command.spawn().with_context(|| format!("cannot start {}", command.get_program().display()))?;
    let start = Instant::now();
    let ending = loop {
        let status = child.try_wait()?;
        if stdout.metadata()?.len() + stderr.metadata()?.len() > limits::COMMAND_OUTPUT.bytes as u64 {
            break Ending::Flooded;
        } else if let Some(status) = status {
            break Ending::Exited(status);
        } else if (start.elapsed() > timeout && start.elapsed() > timeout + excused()) || interrupt::check().is_err() {
            break Ending::TimedOut(timeout);
        }
        std::thread::sleep((start.elapsed() / 8).clamp(Duration::from_micros(500), Duration::from_millis(20)));
    };
    if child.try_wait()?.is_none() {
        let _ = killpg(Pid::from_raw(child.id().cast_signed()), Signal::SIGKILL);
        // It may not lead its group.
        child.kill()?;
        child.wait()?;
    }
    interrupt::check()?;
    Ok(Ran { ending, stdout: contents(stdout)?, stderr: contents(stderr)? })
}

fn contents(mut file: File) -> Result<String> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.take(limits::COMMAND_OUTPUT.bytes as u64).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

impl Ran {
    pub fn code(&self) -> Option<i32> {
        if let Ending::Exited(status) = self.ending { status.code() } else { None }
    }

    /// The end of what it printed, to follow an error.
    pub fn printed(&self) -> String {
        let tail = |(name, output): (&str, &String)| {
            let last: Vec<_> =
                output.lines().rev().take(12).map(|line| format!("\n  {name} │ {}", text::brief(line, 200))).collect();
            last.into_iter().rev().collect::<String>()
        };
        let printed: String = [("stdout", &self.stdout), ("stderr", &self.stderr)].into_iter().map(tail).collect();
        if printed.is_empty() { "It printed nothing.".to_owned() } else { format!("It printed:{printed}") }
    }

    pub fn error(&self, who: &str) -> anyhow::Error {
        let how = match self.ending {
            Ending::Exited(status) => format!("failed ({status})"),
            Ending::TimedOut(timeout) => {
                format!("hung: it had not ended after {}", humantime::format_duration(timeout))
            }
            Ending::Flooded => format!("flooded its output, {}", limits::COMMAND_OUTPUT),
        };
        anyhow::anyhow!("{who} {how}. {}", self.printed())
    }

    pub fn succeeded(self, who: &str) -> Result<Ran> {
        if self.code() == Some(0) { Ok(self) } else { Err(self.error(who)) }
    }
}
