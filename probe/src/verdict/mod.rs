//! What a recording means: drift against another, and why a subject missed. All of it is pure.

pub mod behaviour;
mod case;
mod change;
mod diagnosis;
pub mod drift;
mod explored;
mod fields;
mod judgement;
mod notifications;
mod results;
mod score;
pub mod search;
mod sheet;

pub use case::{Case, Finding, Gate, Skip, Status};
pub use change::{At, Change, Grade, Kind};
pub use diagnosis::{Class, Diagnosis, reference};
pub use explored::{Cause, Explored, Found};
pub use judgement::{Judgement, Spot};
pub use notifications::Notifications;
pub use results::{Indistinct, Report, Shard};
pub use score::Score;
pub use sheet::Sheet;
