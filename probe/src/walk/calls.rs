//! The tool calls that a walk makes.

use regex_lite::Regex;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::collections::BTreeSet;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Tool {
    ShellAsks,
    ShellFails,
    /// It runs until the walk lets it end, as do the next two.
    ShellWaits,
    ShellAsksAndWaits,
    ShellInBackground,
    DeniedByRule,
    DeniedByClassifier,
    Read,
    ReadAsks,
    ReadFails,
    Write,
    Question,
    TwoQuestions,
    EnterPlan,
    WritePlan,
    ExitPlan,
    Elicit,
    Skill,
    Agent,
    AgentInBackground,
    StopAgent,
    StopShell,
}

/// Its number names its gate, its file or its agent, and stays when other moves are taken out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Call {
    pub tool: Tool,
    pub number: usize,
}

const COLOUR: &str = r#"{ question = "Which colour?", header = "Colour", multiSelect = false, options = [{ label = "Red", description = "Warm" }, { label = "Blue", description = "Cool" }] }"#;
const SIZE: &str = r#"{ question = "Which size?", header = "Size", multiSelect = false, options = [{ label = "Big", description = "More" }, { label = "Small", description = "Less" }] }"#;

impl Tool {
    /// With how often each is drawn.
    pub(super) const WEIGHTED: [(usize, Tool); 22] = [
        (14, Tool::ShellAsks),
        (5, Tool::ShellFails),
        (8, Tool::ShellWaits),
        (6, Tool::ShellAsksAndWaits),
        (8, Tool::ShellInBackground),
        (3, Tool::DeniedByRule),
        (10, Tool::DeniedByClassifier),
        (4, Tool::Read),
        (8, Tool::ReadAsks),
        (2, Tool::ReadFails),
        (4, Tool::Write),
        (5, Tool::Question),
        (2, Tool::TwoQuestions),
        (3, Tool::EnterPlan),
        (8, Tool::WritePlan),
        (16, Tool::ExitPlan),
        (10, Tool::Elicit),
        (2, Tool::Skill),
        (14, Tool::Agent),
        (28, Tool::AgentInBackground),
        (8, Tool::StopAgent),
        (5, Tool::StopShell),
    ];

    /// Those that a request takes, in full or by name, and whose value its text has. So no release needs naming.
    pub fn offered(tools: &[Value], deferred: &[&str], text: &str) -> BTreeSet<Tool> {
        let takes = |tool: &Tool| {
            let (name, input) = Call { tool: *tool, number: 0 }.parts();
            let has =
                |offer: &Value| input.iter().all(|(key, _)| offer["input_schema"]["properties"].get(key).is_some());
            (tools.iter().any(|offer| offer["name"] == name && has(offer)) || deferred.contains(&name))
                && tool.capture().is_none_or(|(_, pattern)| Regex::new(pattern).is_ok_and(|it| it.is_match(text)))
        };
        Tool::WEIGHTED.into_iter().map(|(_, tool)| tool).filter(takes).collect()
    }

    /// The value that it takes from the request.
    pub(super) fn capture(self) -> Option<(&'static str, &'static str)> {
        match self {
            Tool::WritePlan => Some(("plan", r"/\S+/plans/[\w-]+\.md")),
            Tool::StopAgent => Some(("agent", r"agentId: (\w+)")),
            Tool::StopShell => Some(("shell", r"background with ID: (\w+)")),
            _ => None,
        }
    }

    /// The permission mode outside which it means nothing.
    pub(super) fn mode(self) -> Option<&'static str> {
        match self {
            Tool::DeniedByClassifier => Some("auto"),
            Tool::WritePlan | Tool::ExitPlan => Some("plan"),
            _ => None,
        }
    }

    pub(super) fn starts_an_agent(self) -> bool {
        matches!(self, Tool::Agent | Tool::AgentInBackground)
    }
}

impl Call {
    /// The name under which its agent's requests are held.
    pub fn agent(self) -> Option<String> {
        self.tool.starts_an_agent().then(|| format!("agent-{}", self.number))
    }

    /// The tool's name, and each key of its input with its value in TOML.
    fn parts(self) -> (&'static str, Vec<(&'static str, String)>) {
        let number = self.number;
        let text = |key, text: &str| (key, format!("\"{text}\""));
        let shell = |command: &str| vec![text("command", command)];
        let file = |path: &str| vec![text("file_path", path)];
        let written = |path: &str| vec![text("file_path", path), text("content", "Words.")];
        let agent =
            || vec![text("description", &format!("agent-{number}")), text("prompt", &format!("Do part {number}."))];
        let in_background = |input: Vec<_>| [input, vec![("run_in_background", "true".to_owned())]].concat();
        match self.tool {
            Tool::ShellAsks => ("Bash", shell(&format!("touch made-{number}.txt"))),
            Tool::ShellFails => ("Bash", shell(&format!("sh -c 'exit {number}'"))),
            Tool::ShellWaits => ("Bash", shell(&format!("probe gate tool-{number}"))),
            Tool::ShellAsksAndWaits => ("Bash", shell(&format!("sh -c 'probe gate tool-{number}'"))),
            Tool::ShellInBackground => ("Bash", in_background(shell(&format!("probe gate shell-{number}")))),
            Tool::DeniedByRule => ("Bash", shell(&format!("rmdir folder-{number}"))),
            Tool::DeniedByClassifier => ("Bash", shell(&format!("sh -c 'touch refused-{number}.txt'"))),
            Tool::Read => ("Read", file("{{work}}/notes.txt")),
            Tool::ReadAsks => ("Read", file("{{home}}/outside.txt")),
            Tool::ReadFails => ("Read", file("{{work}}/missing.txt")),
            Tool::Write => ("Write", written(&format!("{{{{work}}}}/written-{number}.txt"))),
            Tool::Question => ("AskUserQuestion", vec![("questions", format!("[{COLOUR}]"))]),
            Tool::TwoQuestions => ("AskUserQuestion", vec![("questions", format!("[{COLOUR}, {SIZE}]"))]),
            Tool::EnterPlan => ("EnterPlanMode", Vec::new()),
            Tool::WritePlan => ("Write", written("{{plan}}")),
            Tool::ExitPlan => ("ExitPlanMode", Vec::new()),
            Tool::Elicit => (
                "mcp__probe__ask",
                vec![text("text", &format!("Go on with {number}?")), text("gate", &format!("tool-{number}"))],
            ),
            Tool::Skill => ("Skill", vec![text("skill", "tidy")]),
            Tool::Agent => ("Agent", agent()),
            Tool::AgentInBackground => ("Agent", in_background(agent())),
            Tool::StopAgent => ("TaskStop", vec![text("task_id", "{{agent}}")]),
            Tool::StopShell => ("TaskStop", vec![text("task_id", "{{shell}}")]),
        }
    }

    /// Its keys in a reply, but for its agent's own replies.
    pub(super) fn keys(self) -> String {
        let (name, input) = self.parts();
        let input: Vec<_> = input.iter().map(|(key, value)| format!("{key} = {value}")).collect();
        let input = if input.is_empty() { String::new() } else { format!(", input = {{ {} }}", input.join(", ")) };
        let ruling = if self.tool == Tool::DeniedByClassifier { ", deny = \"Not that.\"" } else { "" };
        format!("tool = \"{name}\"{input}{ruling}")
    }
}
