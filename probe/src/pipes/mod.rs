//! A program on pipes, which reads and prints lines. Nothing here knows Claude.

use crate::base::child::{Child, Launch};
use crate::base::{limits, threads};
use anyhow::{Context, Result};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Command, Stdio};
use std::{os::unix::process::CommandExt, sync::mpsc};

pub struct Pipes {
    /// Dropped first, so that the program never sees its input end by accident.
    pub child: Child,
    input: Option<mpsc::Sender<String>>,
}

impl Pipes {
    /// `on_line` gets the lines of standard output and standard error, each whole.
    pub fn spawn(launch: &Launch, on_line: impl Fn(String) + Clone + Send + 'static) -> Result<Self> {
        let mut command = Command::new(&launch.program);
        command.args(&launch.arguments).env_clear().envs(&launch.variables).current_dir(&launch.folder);
        // A group of its own, as in a terminal: what it sends to its group must not reach us.
        command.process_group(0).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut spawned = command.spawn().with_context(|| format!("cannot start {}", launch.program.display()))?;
        let child = Child::adopt(spawned.id());
        read_lines(spawned.stdout.take().context("no output pipe")?, on_line.clone())?;
        read_lines(spawned.stderr.take().context("no error pipe")?, on_line)?;
        // On a thread, because a long line blocks until the program reads it.
        let mut writer = spawned.stdin.take().context("no input pipe")?;
        let (input, lines) = mpsc::channel::<String>();
        threads::spawn(move || lines.iter().try_for_each(|line| writer.write_all(line.as_bytes())))?;
        Ok(Pipes { child, input: Some(input) })
    }

    pub fn send(&self, line: &impl std::fmt::Display) {
        // The writer stops only when the program is gone, which `child` reports.
        let _ = self.input.as_ref().map(|input| input.send(format!("{line}\n")));
    }

    /// The program reads what was sent, and then the end of its input.
    pub fn close(&mut self) {
        self.input = None;
    }

    pub fn is_open(&self) -> bool {
        self.input.is_some()
    }
}

fn read_lines(pipe: impl Read + Send + 'static, on_line: impl Fn(String) + Send + 'static) -> io::Result<()> {
    // A line without end is handed over once it is past the limit, for its reader to refuse.
    let longest = limits::TERMINAL_OUTPUT.bytes as u64 + 1;
    threads::spawn(move || {
        let (mut reader, mut line) = (BufReader::new(pipe), Vec::new());
        while let Ok(1..) = reader.by_ref().take(longest).read_until(b'\n', &mut line) {
            on_line(String::from_utf8_lossy(&std::mem::take(&mut line)).into_owned());
        }
    })
}
