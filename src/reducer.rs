use crate::calls::{Call, Calls};
use crate::{State, elicitations::Elicitations, envelope::Envelope, subagents::Subagents};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::{iter::once, ops::Not};

/// A late hook is a turn or two behind, and a session can have thousands.
const PROMPTS_KEPT: usize = 8;

/// What the main thread is doing, whether or not it waits for a human.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Activity {
    /// Between turns.
    #[default]
    Idle,
    /// In a turn.
    Active,
    /// The session has ended.
    Ended,
}

/// Whom the main thread waits for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum BlockedOn {
    /// Nobody.
    None,
    /// A human, at a dialog.
    Human,
}

/// Why the last turn ended in `StopFailure`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ApiFailure {
    /// The provider refused the credentials; another try will not help.
    ProviderAuth,
    /// Any other API error.
    #[serde(other)]
    Other,
}

/// The reference reducer. Give it each hook envelope of one session, in order,
/// and go on with the same reducer when `/clear` or `/resume` changes the
/// session's id: background work carries over.
///
/// It serialises, so a hook command can keep it in a file between events. A
/// missing field takes its default, and an unknown one is ignored.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Reducer {
    activity: Activity,
    failure: Option<ApiFailure>,
    calls: Calls,
    #[serde(flatten)]
    elicitations: Elicitations,
    #[serde(flatten)]
    subagents: Subagents,
    /// The ids of the latest prompts, newest first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    prompts: Vec<String>,
    /// `/compact` is the turn.
    #[serde(skip_serializing_if = "Not::not")]
    compacting: bool,
    /// A slash command is being expanded, or a prompt has overtaken the `SessionStart` of `/clear`.
    #[serde(skip_serializing_if = "Not::not")]
    turn_due: bool,
    /// The conversation has no reply yet.
    #[serde(skip_serializing_if = "Not::not")]
    unanswered: bool,
}

impl Reducer {
    /// The events that [`apply`](Self::apply) acts on. Register those of them
    /// that your Claude Code version has. It also understands `WorktreeCreate`
    /// and `WorktreeRemove`, but a hook on those takes over Claude's own work.
    pub const EVENTS: &[&str] = &[
        "SessionStart",
        "SessionEnd",
        "UserPromptExpansion",
        "UserPromptSubmit",
        "PreToolUse",
        "PermissionRequest",
        "PermissionDenied",
        "PostToolUse",
        "PostToolUseFailure",
        "PostToolBatch",
        "Elicitation",
        "ElicitationResult",
        "PreCompact",
        "PostCompact",
        "SubagentStart",
        "SubagentStop",
        "Notification",
        "Stop",
        "StopFailure",
        "Interrupt",
    ];

    /// Takes one hook envelope and returns the overall state after it. Unknown
    /// events and fields change nothing.
    pub fn apply(&mut self, envelope: &Value) -> State {
        let (hook, calls) = (Envelope(envelope), self.open_calls().count());
        match hook.agent() {
            // An agent of Claude's own writes the summary.
            Some(_) if self.compacting && hook.event() == "StopFailure" && hook.is_aside() => {
                self.reset(Activity::Idle);
            }
            // One that a Stop hook runs sends Claude back to work.
            Some(_) if self.activity == Activity::Idle && hook.refuses() && hook.is_aside() => {
                self.subagents.result_due = true;
            }
            Some(agent) => {
                if hook.event() == "SubagentStart" {
                    // A skill that forks before any prompt is the whole turn, and no Stop follows.
                    self.turn_due = false;
                    self.calls.runs(Call::may_run_an_agent);
                }
                self.subagents.apply(agent, hook, self.next_rank());
            }
            None => self.apply_main(hook),
        }
        if self.open_calls().count() < calls {
            self.drop_orphaned_questions();
        }
        self.state()
    }

    /// The overall state: `Blocked` when any agent has a dialog open, and
    /// `Active` while any works.
    pub fn state(&self) -> State {
        match self.activity {
            Activity::Ended => State::Ended,
            _ if self.open_calls().any(|call| call.asking) || self.elicitations.any() => State::Blocked,
            Activity::Idle if !self.subagents.working() && !self.turn_due => State::Idle,
            Activity::Idle | Activity::Active => State::Active,
        }
    }

    /// The main thread's activity. A subagent's events never change it.
    pub fn activity(&self) -> Activity {
        self.activity
    }

    /// Whom the main thread waits for. A subagent's events never change it,
    /// but for its start, which shows that the call to start it was allowed.
    pub fn blocked_on(&self) -> BlockedOn {
        let elicited = self.elicitations.any_of_main(|server| self.calls.iter().any(|call| call.is_to(server)));
        if elicited || self.calls.iter().any(|call| call.asking) { BlockedOn::Human } else { BlockedOn::None }
    }

    /// The API error that ended the last turn, until the next one starts.
    pub fn failure(&self) -> Option<ApiFailure> {
        self.failure
    }

    fn apply_main(&mut self, hook: Envelope) {
        let (server, notification) = (hook.text("mcp_server_name").unwrap_or_default(), hook.text("notification_type"));
        match hook.event() {
            // Compaction can come in the middle of a turn.
            "SessionStart" if hook.text("source") == Some("compact") => {}
            // A kill fires no SessionEnd, and takes the background work with it.
            "SessionStart" => {
                let in_turn = self.turn_due && hook.text("source") == Some("clear");
                self.switch(if in_turn { Activity::Active } else { Activity::Idle }, self.activity == Activity::Ended);
                self.unanswered |= matches!(hook.text("source"), Some("startup" | "clear"));
            }
            "SessionEnd" => self.switch(Activity::Ended, matches!(hook.text("reason"), Some("clear" | "resume"))),
            "UserPromptSubmit" if self.activity == Activity::Ended => self.turn_due = true,
            // A hook that Claude did not wait for can come after the session's end, or after the next prompt.
            _ if self.activity == Activity::Ended => {}
            "Interrupt" | "StopFailure" | "Notification" if self.is_of_earlier_prompt(hook) => {}
            "UserPromptExpansion" => self.turn_due = self.activity == Activity::Idle,
            "WorktreeCreate" => self.calls.runs(|call| call.is("EnterWorktree")),
            "WorktreeRemove" => self.calls.runs(|call| call.is("ExitWorktree")),
            // It can come from a queue, a timer or another agent, so it says nothing of background dialogs.
            "UserPromptSubmit" => {
                self.note_prompt(hook);
                self.subagents.follow_prompt(hook);
                self.forget_foreground();
                self.reset(Activity::Active);
            }
            "Stop" => {
                self.unanswered = false;
                self.subagents.follow_list(hook);
                self.reset(Activity::Idle);
            }
            "Interrupt" => {
                // A host's interrupt stops the background agents too, and Esc does not.
                if hook.text("via") == Some("client") {
                    self.subagents = Subagents::default();
                }
                self.forget_foreground();
                self.reset(Activity::Idle);
            }
            "StopFailure" => {
                self.reset(Activity::Idle);
                let auth = matches!(hook.text("error"), Some("authentication_failed" | "oauth_org_not_allowed"));
                self.failure = Some(if auth { ApiFailure::ProviderAuth } else { ApiFailure::Other });
            }
            // Automatic compaction is part of a turn. /compact is a turn of its own, unless there is nothing to compact.
            "PreCompact" if hook.text("trigger") == Some("manual") => {
                self.note_prompt(hook);
                self.forget_foreground();
                self.reset(if self.unanswered { Activity::Idle } else { Activity::Active });
                self.compacting = !self.unanswered;
            }
            "PostCompact" if hook.text("trigger") == Some("manual") => {
                (self.activity, self.compacting) = (Activity::Idle, false)
            }
            // A dialog can open with no PermissionRequest, and this is then the only sign of it.
            "Notification" if notification == Some("permission_prompt") && self.state() != State::Blocked => {
                if let Some(call) = self.agents_mut().flat_map(Calls::iter_mut).max_by_key(|call| call.rank) {
                    call.asking = true;
                }
            }
            // A turn that another hook halts has no Stop.
            "Notification" if notification == Some("idle_prompt") && self.open_calls().next().is_none() => {
                (self.activity, self.turn_due) = (Activity::Idle, false);
            }
            "Elicitation" => {
                // Of several calls, it may be any one's.
                if self.calls_to(server) == 1 {
                    self.agents_mut().for_each(|calls| calls.runs(|call| call.is_to(server)));
                }
                self.elicitations.open(server, self.calls_to(server) > 0);
            }
            "ElicitationResult" => self.elicitations.answer(server),
            _ => {
                if self.calls.apply(hook, self.next_rank()) {
                    (self.activity, self.unanswered) = (Activity::Active, false);
                    // A queued prompt's turn can start with no UserPromptSubmit.
                    self.note_prompt(hook);
                    self.subagents.follow_call(hook);
                }
            }
        }
    }

    fn forget_foreground(&mut self) {
        self.subagents.forget_foreground(self.calls.iter().any(Call::may_run_an_agent));
    }

    /// A turn starts or ends, so the main thread has no dialog open.
    fn reset(&mut self, activity: Activity) {
        (self.activity, self.failure, self.calls) = (activity, None, Calls::default());
        (self.compacting, self.turn_due, self.subagents.result_due) = (false, false, false);
        self.elicitations.end_turn();
        self.drop_orphaned_questions();
    }

    /// A session starts or ends. Background work belongs to the process.
    fn switch(&mut self, activity: Activity, same_process: bool) {
        // In one process it is another conversation. A new process resumes this one.
        if same_process && activity == Activity::Ended {
            self.unanswered = false;
        } else if !same_process {
            *self = Reducer { unanswered: self.unanswered, ..Reducer::default() };
        }
        self.forget_foreground();
        self.reset(activity);
    }

    fn drop_orphaned_questions(&mut self) {
        let mut elicitations = std::mem::take(&mut self.elicitations);
        elicitations.keep_for(|server| self.calls_to(server));
        self.elicitations = elicitations;
    }

    /// The calls of the main thread, and of each other agent.
    fn agents_mut(&mut self) -> impl Iterator<Item = &mut Calls> {
        once(&mut self.calls).chain(self.subagents.calls.values_mut())
    }

    fn open_calls(&self) -> impl Iterator<Item = &Call> {
        once(&self.calls).chain(self.subagents.calls.values()).flat_map(Calls::iter)
    }

    fn calls_to(&self, server: &str) -> usize {
        self.open_calls().filter(|call| call.is_to(server)).count()
    }

    fn next_rank(&self) -> u64 {
        self.open_calls().map(|call| call.rank.saturating_add(1)).max().unwrap_or_default()
    }

    fn note_prompt(&mut self, hook: Envelope) {
        if let Some(id) = hook.prompt_id().filter(|id| self.prompts.iter().all(|known| known != id)) {
            self.prompts.insert(0, id.to_owned());
            self.prompts.truncate(PROMPTS_KEPT);
        }
    }

    /// An id that was never seen is of a newer turn, not an earlier one.
    fn is_of_earlier_prompt(&self, hook: Envelope) -> bool {
        self.prompts.iter().skip(1).any(|earlier| Some(earlier.as_str()) == hook.prompt_id())
    }
}
