use crate::envelope::Envelope;
use serde::{Deserialize, Serialize};

/// How new Claude Code has shown itself to be. No hook names the release, but newer ones have more fields.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Release {
    #[default]
    Any,
    /// A prompt comes with the id of the turn that it is typed in, from 2.1.247.
    ReportsQueue,
    /// An agent's launch says `canContinueAgent`, from 2.1.293.
    ContinuesAgents,
    /// Hooks have `context_window`, from 2.1.345.
    #[serde(other)]
    ReportsContext,
}

impl Release {
    pub fn shown_by(hook: Envelope, of_this_turn: bool) -> Release {
        match (hook.reports_context(), hook.says_if_agent_continues()) {
            (true, _) => Release::ReportsContext,
            (_, true) => Release::ContinuesAgents,
            _ if of_this_turn && hook.is_plain_prompt() => Release::ReportsQueue,
            _ => Release::Any,
        }
    }

    pub fn is_any(&self) -> bool {
        *self == Release::Any
    }

    /// As they are typed, and not when their turn starts. Commands still wait.
    pub fn reports_queued_prompts(self) -> bool {
        self >= Release::ReportsQueue
    }

    /// Even for one that joins a turn.
    pub fn prompts_for_each_result(self) -> bool {
        self >= Release::ContinuesAgents
    }

    /// On older ones only a background agent's dialog waits its turn, and any other comes in front.
    pub fn keeps_dialogs_in_order(self) -> bool {
        self >= Release::ContinuesAgents
    }

    /// Before 2.1.257 a server's question comes in front of any dialog. This is the nearest sign of that release.
    pub fn keeps_elicitations_in_order(self) -> bool {
        self >= Release::ReportsQueue
    }

    /// A switch to auto mode hands them to the classifier on 2.1.259. On 2.1.358 a command's stays open.
    pub fn rules_on_open_dialogs(self) -> bool {
        self < Release::ContinuesAgents
    }

    /// Except at `/compact`.
    pub fn fires_interrupt(self) -> bool {
        self >= Release::ReportsContext
    }
}
