//! The commands that Claude runs inside the sandbox, and where they report.
//!
//! A client sends one line, `hook PID MICROSECONDS` or `gate NAME`, and for a
//! hook its payload. It ends when the run closes the connection, so a hook that
//! Claude waits for is in the trace before Claude goes on.

pub mod client;
pub mod mcp;
pub mod server;

/// Tells `probe gate` where the run listens.
pub const ROOT_VARIABLE: &str = "PROBE_SANDBOX";
/// Relative to the sandbox's root.
const SOCKET: &str = "hooks.sock";
