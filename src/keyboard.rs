use crate::{calls::Doubt, envelope::Envelope, release::Release};
use serde::{Deserialize, Serialize};
use std::ops::Not;

/// Tells which hooks come of a key that the user has only just pressed.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Keyboard {
    /// Since the last dialog opened, Claude has passed a point where it takes up what is queued.
    #[serde(skip_serializing_if = "Not::not")]
    pub queue_taken_up: bool,
    /// The model has not replied since `/compact`, during which prompts are queued with no hook. They come together.
    #[serde(skip_serializing_if = "Not::not")]
    pub queue_unheard: bool,
    /// The last `Stop` listed a timer, which sends prompts.
    #[serde(skip_serializing_if = "Not::not")]
    scheduled: bool,
    /// The session's permission mode.
    #[serde(skip_serializing_if = "Option::is_none")]
    mode: Option<String>,
}

/// That so many dialogs are gone, from the earliest on.
pub(crate) struct Sign {
    pub dialogs: usize,
    pub why: Doubt,
}

impl Keyboard {
    /// `asked` is whether the hook's agent had a dialog open before it.
    pub fn apply(&mut self, hook: Envelope, asked: bool, release: Release) -> Option<Sign> {
        let of_main = hook.agent().is_none();
        // A No to the main thread can end its turn with no hook.
        self.queue_taken_up |= of_main && hook.is_typed() && asked;
        let mode = hook.text("permission_mode").filter(|_| hook.has_the_session_s_mode());
        // The model can enter plan mode by itself.
        let switched = mode
            .is_some_and(|now| self.mode.replace(now.to_owned()).is_some_and(|was| was != now) && now != "plan")
            && hook.event() != "PermissionRequest";
        let all_ruled_on = switched && mode == Some("auto") && release.rules_on_open_dialogs();
        let typed = of_main && hook.is_typed() && !self.scheduled;
        let at_once = hook.is_plain_prompt() && release.reports_queued_prompts() && !self.queue_unheard;
        let sign = if (of_main && hook.is_escape()) || (typed && at_once) || all_ruled_on {
            Some(Sign { dialogs: usize::MAX, why: Doubt::Passed })
        } else if typed && !self.queue_taken_up {
            Some(Sign { dialogs: usize::MAX, why: Doubt::Prompted })
        } else {
            // One answer can switch it, and that may have been to a dialog of the hook's own agent.
            (switched && !asked).then_some(Sign { dialogs: 1, why: Doubt::Passed })
        };
        match (of_main, hook.event()) {
            (_, "PermissionRequest") => self.queue_taken_up = false,
            (true, "PreToolUse") => self.queue_unheard = false,
            (true, "Stop") => {
                (self.queue_taken_up, self.queue_unheard, self.scheduled) = (true, false, hook.lists_timers())
            }
            (true, "StopFailure" | "Interrupt" | "PostToolBatch" | "PostCompact") => self.queue_taken_up = true,
            _ => {}
        }
        sign
    }
}
