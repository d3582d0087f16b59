//! What a recording means: drift against another, and misses of a reducer.

mod case;
pub mod drift;
mod fields;
mod judge;
mod notifications;
mod results;
pub mod search;
mod subject;

pub use case::{Case, Finding, Status};
pub use judge::{Class, Judge, Judgement, Miss};
pub use results::{Report, Shard};
pub use subject::{Subject, reference};
