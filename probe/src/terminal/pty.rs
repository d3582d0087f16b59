use super::{COLUMNS, ROWS};
use crate::base::child::{Child, Launch};
use crate::base::threads;
use anyhow::{Context, Result};
use portable_pty::{CommandBuilder, MasterPty, PtySize};
use std::sync::mpsc;

pub struct Pty {
    /// Dropped first: dropping the writer types Enter and Ctrl-D, which would answer an open dialog.
    pub child: Child,
    keyboard: mpsc::Sender<String>,
    master: Box<dyn MasterPty + Send>,
}

impl Pty {
    pub fn spawn(launch: &Launch, mut on_output: impl FnMut(String) + Send + 'static) -> Result<Self> {
        let pair =
            portable_pty::native_pty_system().openpty(PtySize { rows: ROWS, cols: COLUMNS, ..PtySize::default() })?;
        let mut command = CommandBuilder::new(&launch.program);
        command.args(&launch.arguments);
        command.env_clear();
        launch.variables.iter().for_each(|(name, value)| command.env(name, value));
        command.cwd(&launch.folder);
        let spawned = pair.slave.spawn_command(command).context("cannot start Claude")?;
        let child = Child::adopt(spawned.process_id().context("Claude has no process id")?);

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
        Ok(Pty { child, keyboard, master: pair.master })
    }

    /// Between the screen's width and one column less.
    pub fn change_width(&self) {
        let other = |size: PtySize| PtySize { cols: COLUMNS - u16::from(size.cols == COLUMNS), ..size };
        // As in `send`, it fails only when the program is gone.
        let _ = self.master.get_size().and_then(|size| self.master.resize(other(size)));
    }

    pub fn send(&self, text: &str) {
        // The writer stops only when the program is gone, which `child` reports.
        let _ = self.keyboard.send(text.to_owned());
    }
}
