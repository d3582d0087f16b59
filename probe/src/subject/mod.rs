//! The thing under test, and the examiner that gets its word at each checkpoint.

mod examiner;
mod filter;
mod held;
mod interface;
mod reference;
mod tracked;

pub use examiner::Examiner;
pub use filter::Filter;
pub use held::Held;
pub use reference::Reference;
pub use tracked::Tracked;
