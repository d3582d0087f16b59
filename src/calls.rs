use crate::envelope::Envelope;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::ops::Not;

/// One agent's unfinished tool calls, and which of them wait for a human.
///
/// `PermissionRequest` carries no id, so it is matched to the `PreToolUse`
/// with the same tool and input. The call's end is then matched by id, because
/// an answer can rewrite the input (`AskUserQuestion` does).
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct Calls(Vec<Call>);

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Call {
    id: Option<String>,
    pub tool: String,
    /// A hash, so that a saved state holds no file contents or secrets.
    input: String,
    pub asking: bool,
    /// Why its dialog may be gone, though no hook has said so.
    #[serde(skip_serializing_if = "Option::is_none")]
    doubt: Option<Doubt>,
    /// Its dialog's Notification has come, so none will come to put a wrong guess right.
    #[serde(skip_serializing_if = "Not::not")]
    announced: bool,
    /// No other call of its agent starts until it is over.
    #[serde(skip_serializing_if = "Not::not")]
    alone: bool,
    /// Above that of every call, of any agent, that was open when this one started or asked.
    #[serde(skip_serializing_if = "is_zero")]
    pub rank: u64,
}

/// Approving a long call fires nothing, nor does refusing one with feedback.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Doubt {
    /// A later call runs, which would wait for this one unless they only read. A command that does is soon over.
    Overtaken,
    /// That one is over, so this counts as asking again, until an agent starts as well.
    Outlasted,
    /// Another agent's later dialog has been answered, or nobody is left to ask.
    Outranked,
    /// A prompt or a command has come. It may yet turn out to have been queued.
    Prompted,
    /// The user has done something that the dialog would be in the way of.
    #[serde(other)]
    Passed,
}

pub(crate) fn is_zero<T: Default + PartialEq>(number: &T) -> bool {
    *number == T::default()
}

impl Call {
    pub fn new(hook: Envelope, rank: u64) -> Self {
        Call {
            id: hook.call().map(str::to_owned),
            tool: hook.tool().to_owned(),
            input: fingerprint(hook.input()),
            asking: false,
            doubt: None,
            announced: false,
            alone: hook.runs_alone(),
            rank,
        }
    }

    /// Takes its dialog to be answered. A hook can answer out of turn, so the order of answers counts only while a
    /// Notification can still say otherwise.
    pub fn presume_answered(&mut self, why: Doubt) {
        if self.asking && (why != Doubt::Outranked || !self.announced) {
            (self.asking, self.doubt) = (false, Some(why));
        }
    }

    pub fn take_back_presumption(&mut self) {
        self.asking |= self.doubt.take_if(|it| *it == Doubt::Prompted).is_some();
    }

    /// It is known to have been allowed.
    pub fn run(&mut self) {
        (self.asking, self.doubt) = (false, None);
    }

    pub fn announce(&mut self) {
        (self.asking, self.announced, self.doubt) = (true, true, None);
    }

    /// The greatest is the likeliest to have a dialog open that is not known of.
    pub fn likelihood_of_asking(&self) -> (bool, u64) {
        (self.doubt.is_some(), self.rank)
    }

    pub fn asks_by_its_agent_s_hooks(&self) -> bool {
        self.asking || self.doubt.is_some_and(|why| why != Doubt::Overtaken)
    }

    fn is_overtaken(&self) -> bool {
        self.doubt == Some(Doubt::Overtaken)
    }

    /// Whether no hook has ended its dialog.
    pub fn may_be_asking(&self) -> bool {
        self.asking || self.doubt.is_some()
    }

    pub fn is(&self, tool: &str) -> bool {
        self.tool == tool
    }

    /// Unless it only reads, which its hook does not say.
    fn mostly_runs_alone(&self) -> bool {
        self.is("Bash") || self.is_mcp()
    }

    /// Whether the start of `next` is a sign that this one is over. Only an agent lasts long enough to matter.
    fn is_passed_by(&self, next: &Call) -> bool {
        next.mostly_runs_alone() || (self.is_mcp() && next.may_run_an_agent())
    }

    pub fn is_mcp(&self) -> bool {
        self.tool.starts_with("mcp__")
    }

    pub fn may_run_an_agent(&self) -> bool {
        matches!(self.tool.as_str(), "Agent" | "Task" | "Skill")
    }

    pub fn may_elicit(&self, server: &str) -> bool {
        self.is_to(server) && !self.is_overtaken()
    }

    /// Whether this is a tool of that MCP server.
    pub fn is_to(&self, server: &str) -> bool {
        // A tool's name cannot hold every character that a server's can.
        let server = server.replace(|letter: char| !letter.is_ascii_alphanumeric() && letter != '-', "_");
        self.tool.starts_with(&format!("mcp__{server}__"))
    }
}

impl Calls {
    /// Returns whether the hook was about a tool call. A call that it starts gets `rank`.
    pub fn apply(&mut self, hook: Envelope, rank: u64) -> bool {
        match hook.event() {
            "PreToolUse" => self.start(Call::new(hook, rank)),
            "PermissionRequest" => self.ask(Call::new(hook, rank)),
            "PostToolUse" | "PostToolUseFailure" | "PermissionDenied" => self.finish(&Call::new(hook, rank)),
            // A call that a rule, a hook or the human refused has no end of its own.
            "PostToolBatch" => self.0.clear(),
            _ => return false,
        }
        true
    }

    /// A hook has come that only such a call fires, and only once its dialog is answered.
    pub fn runs(&mut self, such: impl Fn(&Call) -> bool) {
        let mut alike = self.0.iter_mut().filter(|call| call.may_be_asking() && such(call));
        alike.next().into_iter().for_each(Call::run);
    }

    /// The one call of a subagent, if it is over at once. Whatever the answer, a hook follows it.
    pub fn lone_quick_call(&self) -> Option<u64> {
        let [call] = self.0.as_slice() else { return None };
        (call.id.is_some() && matches!(call.tool.as_str(), "Read" | "Write" | "Edit" | "Glob" | "Grep"))
            .then_some(call.rank)
    }

    /// The inputs of those that have not asked, and that are over by this hook, which starts a call or ends the batch.
    pub fn unasked(&self, hook: Envelope) -> impl Iterator<Item = &str> {
        let all = hook.event() == "PostToolBatch" || hook.runs_alone();
        self.0.iter().filter(move |call| !call.may_be_asking() && (all || call.alone)).map(|call| call.input.as_str())
    }

    fn start(&mut self, started: Call) {
        self.0.retain(|call| !call.alone && !started.alone);
        // Nothing would end a wrong `asking` while an agent works, and a Notification ends a wrong guess.
        let passes = |call: &Call| {
            call.is_passed_by(&started)
                || (started.may_run_an_agent() && call.doubt == Some(Doubt::Outlasted) && !call.announced)
        };
        for call in self.0.iter_mut().filter(|call| call.asking && passes(call)) {
            (call.asking, call.doubt) = (false, Some(Doubt::Overtaken));
        }
        self.0.push(started);
    }

    fn ask_again(&mut self, such: impl Fn(&Call) -> bool) {
        for call in self.0.iter_mut().filter(|call| call.is_overtaken() && such(call)) {
            (call.asking, call.doubt) = (true, Some(Doubt::Outlasted));
        }
    }

    fn ask(&mut self, asked: Call) {
        self.0.retain(|call| !(call.is_overtaken() && asked.alone));
        // An MCP call's request does not show that it only reads, and nor does another's.
        if !asked.is_mcp() {
            self.ask_again(|call| !call.is_mcp());
        }
        // Another hook may have rewritten the input; then the tool alone decides.
        let candidates = self.0.iter().enumerate().filter(|(_, call)| !call.may_be_asking() && call.tool == asked.tool);
        let Some((index, _)) = candidates.min_by_key(|(_, call)| call.input != asked.input) else {
            return self.0.push(Call { asking: true, ..asked });
        };
        // A request's hooks can outlast its call, and then come after the start of the next.
        let [call, later @ ..] = &mut self.0[index..] else { return };
        let overtaken = call.input == asked.input
            && later.iter().any(|next| asked.alone || (asked.is_passed_by(next) && !next.may_be_asking()));
        (call.asking, call.alone, call.rank) = (!overtaken, asked.alone, asked.rank);
        call.doubt = overtaken.then_some(Doubt::Overtaken);
    }

    fn finish(&mut self, done: &Call) {
        let by_id = self.0.iter().position(|call| call.id.is_some() && call.id == done.id);
        let by_input = || {
            let same = |call: &Call| call.id.is_none() && call.tool == done.tool && call.input == done.input;
            self.0.iter().position(same)
        };
        if let Some(index) = by_id.or_else(by_input) {
            self.0.remove(index);
        }
        if done.mostly_runs_alone() {
            self.ask_again(|_| true);
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = &Call> {
        self.0.iter()
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut Call> {
        self.0.iter_mut()
    }
}

/// FNV-1a. The standard hasher may change between Rust releases, and this
/// value is saved.
pub(crate) fn fingerprint(input: &Value) -> String {
    let step = |hash: u64, byte: u8| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3);
    format!("{:016x}", input.to_string().bytes().fold(0xcbf2_9ce4_8422_2325, step))
}
