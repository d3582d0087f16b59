//! The commands that Claude runs inside the sandbox.

pub mod gate;
pub mod hook;
pub mod mcp;
pub mod turn;
