//! The JSON stream of a headless session, from its host's side.

mod background;
mod question;
mod session;
#[cfg(test)]
mod tests;
mod transcript;

pub use session::Session;
pub use transcript::shown;
