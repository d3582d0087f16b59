//! What varies between runs: into placeholders for a recording, and back again for a replay.

mod advice;
mod declared;
mod leaves;
mod names;
mod normalise;
mod realise;
#[cfg(test)]
mod tests;

pub use advice::advice;
pub use normalise::normalise;
pub use realise::{Realiser, unmarked};
