use super::{COLUMNS, ROWS};
use crate::base::threads;
use anyhow::{Context, Result};
use nix::sys::signal::{Signal, kill};
use nix::sys::wait::{WaitPidFlag, WaitStatus, waitpid};
use nix::unistd::Pid;
use portable_pty::{CommandBuilder, MasterPty, PtySize};
use std::collections::BTreeMap;
use std::{fmt, path::Path, sync::mpsc};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Exit {
    Code(i32),
    Signal(Signal),
}

impl fmt::Display for Exit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Exit::Code(code) => write!(f, "exit code {code}"),
            Exit::Signal(signal) => write!(f, "{signal}"),
        }
    }
}

pub struct Pty {
    pub pid: i32,
    exit: Option<Exit>,
    keyboard: mpsc::Sender<String>,
    _master: Box<dyn MasterPty + Send>,
}

impl Pty {
    pub fn spawn(
        program: &Path,
        arguments: &[String],
        variables: &BTreeMap<String, String>,
        folder: &Path,
        mut on_output: impl FnMut(String) + Send + 'static,
    ) -> Result<Self> {
        let pair =
            portable_pty::native_pty_system().openpty(PtySize { rows: ROWS, cols: COLUMNS, ..PtySize::default() })?;
        let mut command = CommandBuilder::new(program);
        command.args(arguments);
        command.env_clear();
        variables.iter().for_each(|(name, value)| command.env(name, value));
        command.cwd(folder);
        let child = pair.slave.spawn_command(command).context("cannot start Claude")?;
        let pid = child.process_id().context("Claude has no process id")?.cast_signed();

        let mut reader = pair.master.try_clone_reader()?;
        threads::spawn(move || {
            let (mut bytes, mut decoder) = ([0; 16 * 1024], encoding_rs::UTF_8.new_decoder_without_bom_handling());
            while let Ok(count @ 1..) = reader.read(&mut bytes) {
                let mut text = String::with_capacity(count * 3 + 4);
                let _ = decoder.decode_to_string(&bytes[..count], &mut text, false);
                on_output(text);
            }
        })?;
        // On a thread, because a long paste blocks until the program reads it.
        let mut writer = pair.master.take_writer()?;
        let (keyboard, typed) = mpsc::channel::<String>();
        threads::spawn(move || typed.iter().try_for_each(|text| writer.write_all(text.as_bytes())))?;
        Ok(Pty { pid, exit: None, keyboard, _master: pair.master })
    }

    pub fn send(&self, text: &str) {
        // The writer stops only when the program is gone, which `exit` reports.
        let _ = self.keyboard.send(text.to_owned());
    }

    pub fn signal(&mut self, signal: Signal) {
        // Once reaped, the pid may be someone else's.
        if self.exit().is_none() {
            let _ = kill(Pid::from_raw(self.pid), signal);
        }
    }

    pub fn exit(&mut self) -> Option<Exit> {
        self.exit = self.exit.or_else(|| match waitpid(Pid::from_raw(self.pid), Some(WaitPidFlag::WNOHANG)) {
            Ok(WaitStatus::Exited(_, code)) => Some(Exit::Code(code)),
            Ok(WaitStatus::Signaled(_, signal, _)) => Some(Exit::Signal(signal)),
            _ => None,
        });
        self.exit
    }
}

impl Drop for Pty {
    /// Dropping the writer types Enter and Ctrl-D, which would answer an open dialog.
    fn drop(&mut self) {
        self.signal(Signal::SIGKILL);
    }
}
