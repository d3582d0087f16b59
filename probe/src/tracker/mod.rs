//! Somebody else's tracker: its adapter file, its installation in a sandbox,
//! and the replay of recorded hooks to it.

mod file;
mod handler;
mod installed;
mod reading;
mod replay;
pub mod standin;

pub use file::{Accepted, Adapter, TrackerFile};
pub use installed::{Installed, set_up};
pub use replay::{Replayed, replay};

use crate::platform::Bind;
use crate::scenario::InnerPath;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::{collections::BTreeMap, path::PathBuf, time::Duration};

/// What a worker needs to install a tracker and read its state.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Tracker {
    pub programs: BTreeMap<String, PathBuf>,
    pub paths: Vec<Bind>,
    /// The hooks block, for a live run.
    block: BTreeMap<String, Value>,
    handlers: Vec<handler::Handler>,
    plugin: Option<PathBuf>,
    /// The tracker file's folder.
    folder: PathBuf,
    links: BTreeMap<String, PathBuf>,
    env: BTreeMap<String, String>,
    home: BTreeMap<InnerPath, String>,
    setup: Option<String>,
    state: reading::StateSource,
    timeout: Duration,
}

impl Tracker {
    pub fn subscribes_to(&self, hook: &Value) -> bool {
        self.handlers.iter().any(|handler| handler.takes(hook))
    }
}
