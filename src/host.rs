use crate::{envelope::Envelope, subagents::Subagents};
use serde::{Deserialize, Serialize};
use std::{mem, ops::Not};

/// The program that drives a session with no terminal. Its interrupt stops the background agents, and Esc does not.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Host {
    #[serde(rename = "hosted", skip_serializing_if = "Not::not")]
    pub present: bool,
    /// It seems to have closed the input, and Claude then refuses each request by itself.
    #[serde(rename = "host_gone", skip_serializing_if = "Not::not")]
    pub gone: bool,
    /// A turn that seems to have been interrupted, and the agents that went with it. It may have failed instead, since
    /// Claude does not wait for `StopFailure`.
    #[serde(skip_serializing_if = "Option::is_none")]
    interrupted: Option<(Turn, Subagents)>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Turn {
    pub prompt: Option<String>,
    pub compacts: bool,
}

impl Host {
    /// Takes a hook of the main thread, or of the agent that writes a summary.
    pub fn apply(&mut self, hook: Envelope, subagents: &mut Subagents) {
        match hook.event() {
            // Only a terminal's start names the model. After a resume, some releases' does not either.
            "SessionStart" if hook.text("source") == Some("startup") => self.present = hook.text("model").is_none(),
            "SessionStart" if hook.text("source") == Some("resume") => self.present &= hook.text("model").is_none(),
            "StopFailure" => {
                let failed = Turn { prompt: hook.prompt_id().map(str::to_owned), compacts: hook.agent().is_some() };
                let spared = self.interrupted.take().filter(|(turn, _)| *turn == failed);
                spared.into_iter().for_each(|(_, agents)| *subagents = agents);
            }
            "Notification" if hook.text("notification_type") == Some("permission_prompt") => self.gone = false,
            // An interrupt between turns cuts none short.
            "UserPromptSubmit" if self.present && subagents.is_orphan(hook) => *subagents = Subagents::default(),
            "PostToolBatch" if self.present => hook.killed_tasks().for_each(|task| subagents.forget(task)),
            "PreToolUse" | "Stop" | "Interrupt" => self.interrupted = None,
            _ => {}
        }
    }

    /// Another has begun while `turn` had no end. One with a call open cannot have failed, and with no id its
    /// failure could not be told from the next turn's.
    pub fn cut_short(&mut self, turn: Turn, in_a_call: bool, subagents: &mut Subagents) {
        if self.present && subagents.working() {
            self.interrupted =
                Some((turn, mem::take(subagents))).filter(|(turn, _)| !in_a_call && turn.prompt.is_some());
        }
    }
}
