//! Every live run is planned and started here. It knows no output format.

mod build;
mod collector;
mod compare;
mod haul;
mod plan;
mod room;
mod runner;
mod runs;
mod search;
mod share;
mod suspect;
mod walker;

pub use build::Build;
pub use collector::{Collected, Collector};
pub use compare::Comparison;
pub use plan::{Planned, overlapping, plan};
pub use room::fit;
pub use runner::Runner;
pub use search::Search;
pub use suspect::Suspect;
pub use walker::{Walked, Walker};
