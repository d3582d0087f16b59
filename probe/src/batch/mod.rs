//! Every live run is planned and started here. It knows no output format.

mod build;
mod compare;
mod plan;
mod room;
mod runner;
mod runs;

pub use build::Build;
pub use compare::Comparison;
pub use plan::{Planned, plan};
pub use room::fit;
pub use runner::Runner;
