//! What the steps need of a front end, whichever it is.

use super::truth::Sight;
use crate::{base::child::Child, scenario::Key, terminal::Screen};

/// What a person does at a terminal, or at the window of a host such as an editor.
#[derive(Clone, Copy)]
pub enum Gesture<'a> {
    Type(&'a str),
    Paste(&'a str),
    Press(&'a Key),
}

pub trait Front {
    fn claude(&self) -> &Child;

    /// What the person sees.
    fn screen(&self) -> &Screen;

    /// Takes in what Claude printed. Returns what that drew on the screen.
    fn take(&mut self, output: String) -> String;

    /// Returns what that drew on the screen.
    fn give(&mut self, gesture: Gesture) -> String;

    fn ask_for_redraw(&self) {}

    fn look(&mut self) -> Sight;
}
