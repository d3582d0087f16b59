use super::Screen;

/// Redraws a program's screen on another terminal. Passing its output on as it
/// is would also switch that terminal's modes and make it answer queries.
#[derive(Default)]
pub struct Mirror {
    screen: Screen,
    drawn: Option<vt100::Screen>,
}

impl Mirror {
    /// Returns what to write to the other terminal.
    pub fn draw(&mut self, output: &str) -> String {
        self.screen.feed(output);
        let cells = self.screen.cells();
        let drawing =
            self.drawn.as_ref().map_or_else(|| cells.contents_formatted(), |drawn| cells.contents_diff(drawn));
        self.drawn = Some(cells.clone());
        // The operator's cursor must be there whenever the run ends.
        drawing + "\x1b[?25h"
    }

    /// Moves below the screen, and starts afresh for the next run.
    pub fn finish(&mut self) -> String {
        *self = Mirror::default();
        format!("\x1b[m\x1b[{};1H\n", super::ROWS)
    }
}
