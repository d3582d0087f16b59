//! The raw, timed story of one run. Everything after the run is a function of it.

mod distil;
mod events;
mod fault;

pub use distil::distil;
pub use events::{Event, Failure, Kept, Snapshot, Timed, Trace, Usage};
pub use fault::Fault;
