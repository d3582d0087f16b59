use serde_json::Value;

/// A lenient view of a hook's payload: a field that is absent or has another
/// type reads as nothing, so a new release cannot make a reader fail.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Envelope<'a>(pub(crate) &'a Value);

impl<'a> Envelope<'a> {
    /// Any JSON will do.
    pub fn new(payload: &'a Value) -> Self {
        Envelope(payload)
    }

    /// A top-level field that holds a string.
    pub fn text(self, field: &str) -> Option<&'a str> {
        self.0[field].as_str()
    }

    /// The event's name, or an empty string.
    pub fn event(self) -> &'a str {
        self.text("hook_event_name").unwrap_or_default()
    }

    /// The session's id.
    pub fn session(self) -> Option<&'a str> {
        self.text("session_id")
    }

    /// The subagent's id. `None` is the main thread.
    pub fn agent(self) -> Option<&'a str> {
        self.text("agent_id")
    }

    /// An agent that Claude runs for itself, as for a summary or a hook, has no type.
    pub(crate) fn is_aside(self) -> bool {
        self.text("agent_type").is_none_or(str::is_empty)
    }

    /// Other agents can have a permission mode of their own.
    pub(crate) fn has_the_session_s_mode(self) -> bool {
        self.agent().is_none() || self.text("agent_type") == Some("general-purpose")
    }

    /// The tool's name, or an empty string.
    pub fn tool(self) -> &'a str {
        self.text("tool_name").unwrap_or_default()
    }

    pub(crate) fn call(self) -> Option<&'a str> {
        self.text("tool_use_id")
    }

    pub(crate) fn prompt_id(self) -> Option<&'a str> {
        self.text("prompt_id")
    }

    pub(crate) fn reports_context(self) -> bool {
        self.0["context_window"].is_object()
    }

    pub(crate) fn says_if_agent_continues(self) -> bool {
        self.0["tool_response"]["canContinueAgent"].is_boolean()
    }

    /// Claude's own prompts, such as a background task's result, open with a tag.
    pub(crate) fn is_claude_s_prompt(self) -> bool {
        self.text("prompt").is_some_and(|prompt| prompt.starts_with('<'))
    }

    /// Whether it comes of something that is typed into the input box.
    pub(crate) fn is_typed(self) -> bool {
        match self.event() {
            "UserPromptSubmit" | "UserPromptExpansion" => !self.is_claude_s_prompt(),
            "PreCompact" => self.text("trigger") == Some("manual"),
            "SessionEnd" => self.text("reason") == Some("clear"),
            _ => false,
        }
    }

    /// `/clear` and `/resume` end only the session.
    pub(crate) fn ends_the_process(self) -> bool {
        self.event() == "SessionEnd" && !matches!(self.text("reason"), Some("clear" | "resume"))
    }

    pub(crate) fn is_escape(self) -> bool {
        self.event() == "Interrupt" && self.text("reason") == Some("stop")
    }

    pub(crate) fn interrupts_its_call(self) -> bool {
        self.event() == "PostToolUseFailure" && self.0["is_interrupt"] == true
    }

    /// The user's own words, and no command.
    pub(crate) fn is_plain_prompt(self) -> bool {
        let words = self.text("prompt").is_some_and(|prompt| !prompt.starts_with(['<', '/']));
        self.event() == "UserPromptSubmit" && words && self.reported_stopped().is_none()
    }

    /// Unless it joins one.
    pub(crate) fn starts_turn(self) -> bool {
        self.event() == "UserPromptSubmit" || (self.is_typed() && self.event() != "UserPromptExpansion")
    }

    pub(crate) fn lists_timers(self) -> bool {
        self.0["session_crons"].get(0).is_some()
    }

    /// Having no list is not the same as having an empty one.
    pub(crate) fn lists_background_tasks(self) -> bool {
        self.0["background_tasks"].is_array()
    }

    /// The ids of the listed tasks of one type.
    pub(crate) fn background_tasks(self, kind: &str) -> impl Iterator<Item = &'a str> {
        let tasks = self.0["background_tasks"].as_array().into_iter().flatten();
        tasks.filter(move |task| task["type"] == kind).filter_map(|task| task["id"].as_str())
    }

    /// A workflow stands for its agents.
    pub(crate) fn background_agents(self) -> impl Iterator<Item = &'a str> {
        self.background_tasks("subagent").chain(self.background_tasks("workflow"))
    }

    pub(crate) fn leaves_out_shell(self, shell: &str) -> bool {
        self.lists_background_tasks() && self.background_tasks("shell").all(|listed| listed != shell)
    }

    fn response(self, field: &str) -> Option<&'a str> {
        self.0["tool_response"][field].as_str()
    }

    /// The subagent or workflow that this call left at work in the background.
    pub(crate) fn launched_task(self) -> Option<&'a str> {
        match self.response("status") {
            Some("async_launched") => self.response("agentId").or(self.response("taskId")),
            _ => self.response("resumedAgentId"),
        }
    }

    pub(crate) fn launched_shell(self) -> Option<&'a str> {
        self.response("backgroundTaskId")
    }

    pub(crate) fn launched_as(self) -> Option<&'a str> {
        self.response("description")
    }

    pub(crate) fn spawned_teammate(self) -> bool {
        self.response("status") == Some("teammate_spawned")
    }

    /// Whether its call is known to wait for all before it, and to hold up all after it. At a shell command's request,
    /// Claude offers a Read rule if the command only reads.
    pub(crate) fn runs_alone(self) -> bool {
        let offers = self.0["permission_suggestions"].as_array().map_or(&[][..], Vec::as_slice);
        match self.tool() {
            "Bash" => !offers.is_empty() && offers.iter().all(|offer| offer["rules"][0]["toolName"] != "Read"),
            tool => matches!(tool, "Write" | "Edit" | "NotebookEdit" | "Skill"),
        }
    }

    /// The verdict of an `agent` hook's own agent, when it is no.
    pub(crate) fn refuses(self) -> bool {
        self.tool() == "StructuredOutput" && self.input()["ok"] == false
    }

    /// The task that this call stopped, or waited for to its end.
    pub(crate) fn ended_task(self) -> Option<&'a str> {
        match self.tool() {
            "TaskStop" => self.response("task_id"),
            _ => self.response("agentId").filter(|_| self.response("status") == Some("completed")),
        }
    }

    /// The tasks that this batch tried to stop, and found killed. Such a call fires no hook of its own.
    pub(crate) fn killed_tasks(self) -> impl Iterator<Item = &'a str> {
        let calls =
            self.0["tool_calls"].as_array().into_iter().flatten().filter(|call| call["tool_name"] == "TaskStop");
        calls
            .filter(|call| call["tool_response"].as_str().is_some_and(|text| text.contains("(status: killed)")))
            .filter_map(|call| call["tool_input"]["task_id"].as_str())
    }

    /// The background task whose result this prompt brings.
    pub(crate) fn reported_task(self) -> Option<&'a str> {
        let (_, rest) = self.text("prompt")?.strip_prefix("<task-notification>")?.split_once("<task-id>")?;
        Some(rest.split_once("</task-id>")?.0)
    }

    /// Whether that task ran to its end, and so fired its `SubagentStop`. Some releases call a failed one completed.
    pub(crate) fn reports_completion(self) -> bool {
        let status = self.text("prompt").and_then(|prompt| prompt.split_once("<status>"));
        status.is_some_and(|(_, rest)| rest.starts_with("completed") && !rest.contains("<result>API Error"))
    }

    /// The descriptions of the background agents that the user stopped all at once. This prompt gives no ids.
    pub(crate) fn reported_stopped(self) -> Option<impl Iterator<Item = &'a str>> {
        let prompt = self.text("prompt")?;
        let one = || prompt.strip_prefix("Background agent \"")?.strip_suffix("\" was stopped by the user.");
        let after_count = prompt.trim_start_matches(|c: char| c.is_ascii_digit());
        let several =
            || after_count.strip_prefix(" background agents were stopped by the user: \"")?.strip_suffix("\".");
        Some(one().or_else(several)?.split("\", \""))
    }

    /// The oldest releases have no `PostToolBatch`. All of those are among the ones that give no `prompt_id`.
    pub(crate) fn may_end_batch(self) -> bool {
        match self.event() {
            "PostToolUse" | "PostToolUseFailure" => self.prompt_id().is_none(),
            event => event == "PostToolBatch",
        }
    }

    pub(crate) fn input(self) -> &'a Value {
        &self.0["tool_input"]
    }
}
