use serde::{Deserialize, Serialize};
use std::ops::Range;

/// Something that went wrong in a run.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Fault {
    /// True when Claude left the script, and false when probe could not tell.
    pub finding: bool,
    pub message: String,
    /// The place in the scenario, when it is not the current step.
    #[serde(skip)]
    pub span: Option<Range<usize>>,
}

impl Fault {
    pub fn finding(message: impl Into<String>) -> Self {
        Fault { finding: true, message: message.into(), span: None }
    }

    pub fn unsure(message: impl Into<String>) -> Self {
        Fault { finding: false, message: message.into(), span: None }
    }

    pub fn at(self, span: &Range<usize>) -> Self {
        Fault { span: Some(span.clone()), ..self }
    }
}

impl From<anyhow::Error> for Fault {
    fn from(error: anyhow::Error) -> Self {
        Fault::unsure(format!("{error:#}"))
    }
}

impl From<std::io::Error> for Fault {
    fn from(error: std::io::Error) -> Self {
        Fault::unsure(error.to_string())
    }
}
