//! One re-executed probe per run. It enters the sandbox, does one job and
//! streams messages back. It stops when its standard input closes, so even a
//! probe that is killed outright leaves nothing behind.

mod child;
mod parent;

pub use child::serve;
pub use parent::Workers;

use crate::drive::inspect::Facts;
use crate::trace::{Timed, Usage};
use crate::tracker::{Replayed, Settings, Tracker};
use crate::{input::Source, sandbox, scenario::own::Own, walk::Guide};
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
struct Job {
    sandbox: sandbox::Spec,
    tracker: Option<Tracker>,
    task: Task,
}

#[derive(Serialize, Deserialize)]
enum Task {
    /// Only enter the sandbox, to see whether that works here.
    Nothing,
    Inspect,
    Run {
        scenario: Source,
        own: Own,
        guide: Option<Box<Guide>>,
        facts: Facts,
        watched: bool,
    },
    Replay {
        recording: String,
        /// Ends in a shell on the worker's standard error, which is a socket.
        shell: bool,
    },
    /// Only set the tracker up, to see which hooks its installer writes.
    Install,
}

#[derive(Serialize, Deserialize)]
enum Message {
    Event(Timed),
    Done(Result<Outcome, String>),
}

#[derive(Serialize, Deserialize)]
enum Outcome {
    NoNamespaces(sandbox::NoNamespaces),
    Nothing,
    Facts(Facts),
    Ran(Usage, Option<Box<Guide>>),
    Replayed(Replayed),
    Installed(Settings),
}
