use semver::Version;
use serde::{Deserialize, Serialize};

/// A published release, and what its binary says of itself.
#[derive(Clone, Serialize, Deserialize)]
pub struct Release {
    pub claude: Version,
    /// `None` until it has been asked.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub events: Option<Vec<String>>,
    /// Why the binary could not be asked, or driven at all.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub undriven: Option<String>,
}

impl Release {
    pub fn new(claude: Version) -> Self {
        Release { claude, events: None, undriven: None }
    }

    pub fn is_unseen(&self) -> bool {
        self.events.is_none() && self.undriven.is_none()
    }
}
