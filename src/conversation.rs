use crate::envelope::Envelope;
use serde::{Deserialize, Serialize};

/// What `/compact` needs. With fewer it fires `PreCompact`, gives up, and fires nothing more.
const REPLIES_TO_COMPACT: u8 = 2;

/// Whether there is anything to compact. One that was not seen from its start is taken to be long.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Conversation {
    /// An API error counts as a reply, and so do the words that a resume puts after an unanswered message.
    replies_lacking: u8,
    /// The releases that report `context_window` compact a single reply, if the model wrote it.
    one_will_do: bool,
    end: End,
    /// What was lacking when the session last ended in order, if that was at a command. Older releases resume from
    /// there, whatever a killed process has added since.
    #[serde(skip_serializing_if = "Option::is_none")]
    bookmark: Option<u8>,
    /// The last hook of the first call's agent was a failure, as when an exit kills its command.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    agent_failed: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum End {
    /// Of a reply whose first call has no result. Older releases drop such a reply at a resume.
    #[serde(rename = "first_call")]
    FirstCall,
    /// Of such a reply at the user's exit. The call is taken to have been refused or interrupted, which has no hook.
    Left,
    /// Of a reply whose batch is not over.
    Calls,
    Reply,
    /// An API error, on the releases where that counts as an answer, even after a `/compact` that gives up.
    Settled,
    /// `/clear` or `/compact`.
    Command,
    #[default]
    #[serde(other)]
    Unanswered,
}

impl Conversation {
    pub fn is_unseen(&self) -> bool {
        *self == Conversation::default()
    }

    pub fn compacts(&self) -> bool {
        self.replies_lacking <= u8::from(self.one_will_do)
    }

    /// Takes a hook of the main thread. `queued` is for a prompt that waits behind a turn.
    pub fn apply(&mut self, hook: Envelope, queued: bool) {
        let detail = hook.text("source").or(hook.text("reason"));
        self.follow_bookmark(hook, detail);
        match (hook.event(), detail) {
            // An empty session cannot be resumed, so one that is holds a command that fired no hook.
            ("SessionStart", Some(source @ ("startup" | "clear"))) => {
                let end = if source == "clear" { End::Command } else { End::Unanswered };
                *self = Conversation { replies_lacking: REPLIES_TO_COMPACT, end, ..Conversation::default() };
            }
            ("SessionEnd", Some("resume")) => *self = Conversation::default(),
            // The resume's own words take its place.
            ("SessionStart", Some("resume")) if self.end == End::FirstCall && !self.one_will_do => {
                self.end = End::Reply
            }
            ("SessionStart", Some("resume")) if !matches!(self.end, End::Reply | End::Settled) => {
                self.reply(false, End::Reply)
            }
            ("PreToolUse", _) if !matches!(self.end, End::FirstCall | End::Left | End::Calls) => {
                self.reply(hook.reports_context(), End::FirstCall)
            }
            // A refused call's result has no hook, so the next call is taken as its sign.
            ("PreToolUse" | "PostToolUse" | "PostToolUseFailure" | "PermissionDenied", _) => self.note_result(),
            ("SessionEnd", Some("prompt_input_exit")) if self.end == End::FirstCall && !self.agent_failed => {
                self.end = End::Left
            }
            ("Stop", _) => self.reply(hook.reports_context(), End::Reply),
            ("StopFailure", _) => {
                self.reply(false, if hook.reports_context() { End::Settled } else { End::Unanswered })
            }
            // The last of several replies stays beside the summary.
            ("PostCompact", _) => self.replies_lacking = REPLIES_TO_COMPACT.min(self.replies_lacking.saturating_add(1)),
            ("UserPromptSubmit", _) if queued => {}
            ("PreCompact", _) if self.end == End::Settled => {}
            ("PreCompact", _) if hook.is_typed() => self.end = End::Command,
            ("UserPromptSubmit" | "PostToolBatch" | "Interrupt" | "PreCompact", _) => self.end = End::Unanswered,
            _ => {}
        }
    }

    /// Takes a hook of a foreground agent. A failure on either side of the exit shows that its call was still running.
    pub fn follow_agent(&mut self, hook: Envelope) {
        self.agent_failed = hook.event() == "PostToolUseFailure" && matches!(self.end, End::FirstCall | End::Left);
        if self.agent_failed {
            self.end = End::FirstCall;
        }
    }

    fn follow_bookmark(&mut self, hook: Envelope, detail: Option<&str>) {
        match (hook.event(), detail, self.bookmark) {
            _ if hook.reports_context() => self.bookmark = None,
            ("SessionEnd", ..) => {
                self.bookmark = (self.end == End::Command && detail == Some("other")).then_some(self.replies_lacking)
            }
            ("SessionStart", Some("resume"), Some(lacking)) => {
                (self.replies_lacking, self.end) = (lacking, End::Command)
            }
            _ => {}
        }
    }

    /// For one whose turn starts with no hook. The next call is of a new reply.
    pub fn note_prompt(&mut self) {
        self.end = End::Unanswered;
    }

    pub fn note_result(&mut self) {
        if self.end == End::FirstCall {
            self.end = End::Calls;
        }
    }

    fn reply(&mut self, one_will_do: bool, end: End) {
        let replies_lacking = self.replies_lacking.saturating_sub(1);
        *self = Conversation { replies_lacking, one_will_do, end, bookmark: self.bookmark, agent_failed: false };
    }
}
