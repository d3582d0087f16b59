//! The terminal as a front end.

use super::front::{Front, Gesture};
use super::truth::Sight;
use crate::claude::screen::{self, Reading};
use crate::claude::status::{self, StatusFile};
use crate::terminal::{Pty, Screen};
use crate::{base::child::Child, scenario::Setup};
use std::{fs, path::Path, path::PathBuf};

pub struct Interactive<'a> {
    pty: Pty,
    screen: Screen,
    setup: &'a Setup,
    status_file: PathBuf,
    in_tmux: bool,
    /// Kept until the screen is redrawn.
    reading: Option<Reading>,
}

impl<'a> Interactive<'a> {
    pub fn new(pty: Pty, setup: &'a Setup, home: &Path, in_tmux: bool) -> Self {
        let status_file = status::path(home, pty.child.pid);
        Interactive { pty, screen: Screen::default(), setup, status_file, in_tmux, reading: None }
    }
}

impl Front for Interactive<'_> {
    fn claude(&self) -> &Child {
        &self.pty.child
    }

    fn screen(&self) -> &Screen {
        &self.screen
    }

    fn take(&mut self, output: String) -> String {
        let answers = self.screen.feed(&output);
        if !answers.is_empty() {
            self.pty.send(&answers);
        }
        self.reading = None;
        output
    }

    fn give(&mut self, gesture: Gesture) -> String {
        match gesture {
            Gesture::Type(text) => self.pty.send(text),
            Gesture::Paste(text) => self.pty.send(&format!("\x1b[200~{text}\x1b[201~")),
            Gesture::Press(key) => self.pty.send(&key.bytes),
        }
        String::new()
    }

    /// No key does it on every screen without doing something else as well.
    fn ask_for_redraw(&self) {
        self.pty.change_width();
    }

    fn look(&mut self) -> Sight {
        let read = || screen::read(&self.screen.text(), self.screen.title(), &self.setup.dialogs);
        Sight {
            exit: self.pty.child.exit(),
            reading: self.reading.get_or_insert_with(read).clone(),
            status: fs::read(&self.status_file).map_or(StatusFile::Absent, |bytes| StatusFile::parse(&bytes)),
            takes_text: self.screen.cells().bracketed_paste(),
            draft: None,
            in_tmux: self.in_tmux,
            doubt: None,
        }
    }
}
