//! What varies between runs: into placeholders for a recording, and back again for a replay.

mod normalise;
mod realise;
#[cfg(test)]
mod tests;

pub use normalise::normalise;
pub use realise::Realiser;
