//! What each scenario does on each release, as far as that has been collected. docs/history.md has the format.

mod cell;
mod files;
mod index;
mod plan;
mod release;
mod row;
#[cfg(test)]
mod tests;

pub use cell::{Basis, Cell, Line, Stretch};
pub use files::History;
pub use index::{Coverage, Dated, Index, Seen};
pub use plan::Pass;
pub use release::Release;
pub use row::{Outcome, Row};
