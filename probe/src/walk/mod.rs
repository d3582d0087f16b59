//! A session that nobody wrote: which moves are possible, which comes next, how it reads
//! as a scenario, and how it shrinks. All of it is pure.

mod calls;
mod choice;
mod dice;
mod front_ends;
mod lookalikes;
mod moves;
mod order;
mod plan;
mod reached;
mod script;
mod session;
mod shrink;
mod situation;
#[cfg(test)]
mod tests;
mod twins;

pub use calls::Tool;
pub use choice::Guide;
pub use order::in_the_order_of;
pub use plan::Plan;
pub use reached::{Memory, Reached};
pub use script::Style;
pub use session::Session;
pub use shrink::{Laboratory, shrink};
pub use situation::{COMPACTION, Choice, MAIN, Question, Request, Situation};
pub use twins::{Candidate, Trial, find_twin};
