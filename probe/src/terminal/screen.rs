use super::{COLUMNS, ROWS};
use std::num::NonZeroU16;

pub struct Screen(vt100::Parser<Extras>);

/// What vt100 leaves to its user.
#[derive(Default)]
struct Extras {
    title: String,
    answers: String,
}

impl vt100::Callbacks for Extras {
    fn set_window_title(&mut self, _: &mut vt100::Screen, title: &[u8]) {
        self.title = String::from_utf8_lossy(title).into_owned();
    }

    fn unhandled_csi(&mut self, _: &mut vt100::Screen, prefix: Option<u8>, _: Option<u8>, _: &[&[u16]], last: char) {
        // Every terminal answers this, so programs end their other queries with it.
        if (prefix, last) == (None, 'c') {
            self.answers += "\x1b[?62;22c";
        }
    }
}

impl Default for Screen {
    fn default() -> Self {
        let size = |cells| NonZeroU16::new(cells).expect("the size is a constant");
        Screen(vt100::Parser::new_with_callbacks(size(ROWS), size(COLUMNS), 0, Extras::default()))
    }
}

impl Screen {
    /// Returns the answers to any queries in the output.
    pub fn feed(&mut self, output: &str) -> String {
        self.0.process(output.as_bytes());
        std::mem::take(&mut self.0.callbacks_mut().answers)
    }

    pub fn text(&self) -> String {
        let rows: Vec<_> =
            self.cells().rows(0, COLUMNS).map(|row| row.replace('\u{a0}', " ").trim_end().to_owned()).collect();
        rows.join("\n").trim_end().to_owned()
    }

    pub fn title(&self) -> &str {
        &self.0.callbacks().title
    }

    pub fn cells(&self) -> &vt100::Screen {
        self.0.screen()
    }
}
