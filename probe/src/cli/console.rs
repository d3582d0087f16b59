//! Results go to standard output, and progress to standard error.

use anyhow::{Context, Result};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use std::io::{self, Write};
use std::time::Duration;

/// A reader that has had enough is no error, and leaves the exit code as it would be.
pub fn print(text: &str) -> Result<()> {
    is_read(text).map(drop)
}

/// Prints it, and returns whether the reader is still there.
pub fn is_read(text: &str) -> Result<bool> {
    match anstream::stdout().write_all(text.as_bytes()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(false),
        written => written.map(|()| true).context("cannot write the output"),
    }
}

/// Escape sequences and all.
pub fn draw(drawing: &str) {
    let _ = io::stdout().write_all(drawing.as_bytes()).and_then(|()| io::stdout().flush());
}

pub fn note(line: &str) {
    let _ = writeln!(anstream::stderr(), "{line}");
}

/// A bar on a terminal, and plain lines elsewhere.
pub struct Progress(ProgressBar);

impl Progress {
    fn start(bar: ProgressBar, template: &str) -> Self {
        let bar = bar
            .with_style(ProgressStyle::with_template(template).expect("a constant"))
            .with_finish(ProgressFinish::AndClear);
        if !bar.is_hidden() {
            // The library's own ticker panics when no thread can be had.
            let shown = bar.downgrade();
            let _ = crate::base::threads::spawn(move || {
                while shown.upgrade().map(|bar| bar.tick()).is_some() {
                    std::thread::sleep(Duration::from_millis(200));
                }
            });
        }
        Progress(bar)
    }

    pub fn counting(total: usize) -> Self {
        Progress::start(ProgressBar::new(total as u64), "{bar:30} {pos}/{len} {elapsed:>4} {wide_msg}")
    }

    pub fn plain() -> Self {
        Progress(ProgressBar::hidden())
    }

    pub fn spinning(message: String) -> Self {
        let progress = Progress::start(ProgressBar::new_spinner(), "{spinner} {msg} {elapsed}");
        progress.step(message);
        progress
    }

    /// One that the total did not count.
    pub fn extra_step(&self, line: String) {
        self.0.inc_length(1);
        self.step(line);
    }

    pub fn step(&self, line: String) {
        if self.0.is_hidden() {
            note(&line);
        } else {
            self.0.set_message(anstream::adapter::strip_str(&line).to_string().trim().to_owned());
            self.0.inc(1);
        }
    }
}
