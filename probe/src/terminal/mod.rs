//! A program in a PTY, and the screen that it draws. Nothing here knows Claude.

mod mirror;
mod pty;
mod screen;

pub use mirror::Mirror;
pub use pty::Pty;
pub use screen::Screen;

pub const ROWS: u16 = 40;
pub const COLUMNS: u16 = 100;
