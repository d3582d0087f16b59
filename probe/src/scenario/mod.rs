//! A scenario file, parsed and checked. Nothing here starts anything.

mod condition;
mod file;
mod front;
mod key;
mod load;
mod nearby;
pub mod own;
mod piece;
mod placeholder;
mod reply;
mod sequence;
mod setup;
mod step;
mod values;

pub use condition::Condition;
pub use file::{Scenario, ScenarioFile};
pub use front::FrontEnd;
pub use key::Key;
pub use load::{built_in, built_in_named, is_built_in, load_all, select};
pub use nearby::Nearby;
pub use piece::Piece;
pub use placeholder::{Kind, Place};
pub use reply::{Answer, Asker, Call, Content, Reply, Ruling, StopReason, Stream, Usage};
pub use setup::{Auth, Dialogs, Mode, Setup};
pub use step::{Action, Checkpoint, Goal, Step, StepKind};
pub use values::{Hold, InnerPath, Length, OneOrMany, StateWord, Versions, check_links};
