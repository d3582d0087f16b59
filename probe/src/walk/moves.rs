//! What the user, the model or a tool can do next, and the steps that do it.

use super::calls::{Call, Tool};
use super::situation::{COMMAND, COMPACTION, Choice, Situation};
use hookstate::State;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Move {
    User(Deed),
    Choose(Choice),
    /// The model answers this thread's request.
    Reply(String, Answer),
    /// The tool at this gate ends.
    Finish(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Deed {
    Prompt,
    Clear,
    Compact,
    Shell,
    Skill,
    Exit,
    Escape,
    /// Returns what is queued to the input box.
    TakeBack,
    /// Clears a line of the text that stands in the way of a dialog.
    Wipe,
    /// No, and what to do instead.
    Feedback,
    /// Leaves a fresh dialog alone until its Notification.
    Linger,
    SendToBackground,
    StopAgents,
    CloseInput,
    /// The host turns to its next question. Only a twin does, to answer out of turn.
    PutOff,
    Kill,
    Terminate,
    HangUp,
    Resume,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Answer {
    Text,
    Calls(Vec<Call>),
    Error(u16),
    StreamDrops,
    StreamFails,
}

/// How the prompts of a walk begin, which tells one that Claude has put back from the input box's own hints.
const OWN_WORDS: [&str; 4] = ["task", "/", "!", "probe gate"];
const WIPE_LINE: [&str; 2] = ["ctrl-u", "backspace"];

pub(super) fn quoted(text: &str) -> String {
    toml::Value::from(text).to_string()
}

impl Move {
    pub(super) fn choose(label: &str) -> Move {
        Move::Choose(Choice { label: label.to_owned(), typed: false })
    }

    /// What fires the same hooks there as this move of a host's. A plain No would end the turn.
    pub(super) fn in_a_terminal(&self, now: &Situation) -> Move {
        let (Move::Choose(choice), Some(dialog)) = (self, &now.dialog) else { return self.clone() };
        match (dialog.kind.as_str(), choice.label.as_str()) {
            ("permission", "No") => Move::User(Deed::Feedback),
            ("permission" | "plan", label) if label.starts_with("Yes") => Move::choose("Yes"),
            ("elicitation", "Cancel" | "No") => Move::User(Deed::Escape),
            _ => self.clone(),
        }
    }

    /// The reverse, for a move that led to `next`. A host's Esc interrupts, where a terminal's can just refuse.
    pub(super) fn for_a_host(&self, now: &Situation, next: &Situation) -> Move {
        let goes_on = !next.hooks.is_empty() && next.hooks.iter().all(|hook| !hook.starts_with("Interrupt"));
        match (self, now.dialog.as_ref().map(|dialog| dialog.kind.as_str())) {
            (Move::User(Deed::Feedback), _) => Move::choose("No"),
            (Move::User(Deed::Escape), Some("elicitation")) if goes_on => Move::choose("Cancel"),
            (Move::User(Deed::Escape), Some("permission" | "plan")) if goes_on => Move::choose("No"),
            (Move::Choose(choice), Some("permission")) if choice.label.starts_with("Yes,") => {
                Move::choose("Yes, and don't ask")
            }
            _ => self.clone(),
        }
    }

    pub(super) fn is_possible(&self, now: &Situation, headless: bool, made: &[Move]) -> bool {
        let since_launch = made.iter().rev().take_while(|earlier| **earlier != Move::User(Deed::Resume));
        let closed = since_launch.into_iter().any(|earlier| *earlier == Move::User(Deed::CloseInput));
        match self {
            _ if now.state == State::Ended => *self == Move::User(Deed::Resume),
            Move::User(Deed::Kill | Deed::Terminate | Deed::HangUp) => true,
            Move::User(deed) => !closed && deed.is_possible(now, headless),
            Move::Choose(choice) => !closed && now.dialog.iter().any(|dialog| dialog.choices.contains(choice)),
            Move::Finish(gate) => now.gates.contains(gate),
            Move::Reply(thread, answer) => now.requests.iter().any(|request| {
                let fits = |call: &Call| {
                    request.tools.contains(&call.tool) && call.tool.mode().is_none_or(|mode| mode == now.mode)
                };
                request.thread == *thread && answer.calls().iter().all(|call| thread != COMPACTION && fits(call))
            }),
        }
    }

    /// During a turn, it is queued.
    pub(super) fn is_prompt(&self) -> bool {
        matches!(self, Move::User(Deed::Prompt | Deed::Clear | Deed::Compact | Deed::Shell | Deed::Skill))
    }

    /// Where a dialog is open.
    pub(super) fn may_answer(&self) -> bool {
        matches!(self, Move::Choose(_) | Move::User(Deed::Escape | Deed::Feedback))
    }

    pub(super) fn calls(&self) -> &[Call] {
        if let Move::Reply(_, answer) = self { answer.calls() } else { &[] }
    }

    /// The same for moves that differ only in names.
    pub(super) fn kind(&self) -> String {
        let family = |name: &str| name.split('-').next().unwrap_or_default().to_owned();
        match self {
            Move::User(deed) => format!("{deed:?}"),
            Move::Choose(choice) => choice.label.clone(),
            Move::Finish(gate) => family(gate),
            Move::Reply(thread, Answer::Calls(calls)) if calls.len() > 1 => format!("{} several", family(thread)),
            Move::Reply(thread, Answer::Calls(calls)) => format!("{} {:?}", family(thread), calls[0].tool),
            Move::Reply(thread, answer) => format!("{} {answer:?}", family(thread)),
        }
    }

    /// Each is the inside of a step's braces. `number` counts the moves.
    pub(super) fn steps(&self, now: &Situation, number: usize) -> Vec<String> {
        let keys = |names: &[&str]| format!("keys = {}", toml::Value::from(names.to_vec()));
        let prompt = |text: &str| {
            let left = now.input.as_deref().filter(|left| OWN_WORDS.iter().any(|words| left.starts_with(words)));
            let wipe = left.map(|left| keys(&WIPE_LINE.repeat(left.lines().count())));
            wipe.into_iter().chain([format!("prompt = \"{text}\"")]).collect()
        };
        let words = || ["type = \"Try another way.\"".to_owned(), keys(&["enter"])];
        let step = |key: &str, text: &str| vec![format!("{key} = {}", quoted(text))];
        // A command counts as a task only after some seconds. Its age would decide what these moves do.
        let once_a_task = |steps: Vec<String>| {
            let young = now.gates.iter().any(|gate| !gate.starts_with("shell"));
            young.then(|| "quiet = \"4s\"".to_owned()).into_iter().chain(steps).collect()
        };
        match self {
            Move::Reply(name, _) | Move::Finish(name) => step("release", name),
            Move::Choose(Choice { label, typed: false }) => step("choose", label),
            Move::Choose(Choice { label, typed: true }) => [step("select", label), words().into()].concat(),
            Move::User(deed) => match deed {
                Deed::Prompt => prompt(&format!("task {number}")),
                Deed::Clear => once_a_task(prompt("/clear")),
                Deed::Compact => prompt("/compact"),
                Deed::Shell => prompt(&format!("!probe gate {COMMAND}")),
                Deed::Skill => prompt("/tidy"),
                Deed::Exit => once_a_task(prompt("/exit")),
                Deed::Escape => vec![keys(&["esc"])],
                Deed::TakeBack => vec![keys(&["up"])],
                Deed::Wipe => vec![keys(&WIPE_LINE)],
                Deed::Feedback => [step("select", "No"), vec![keys(&["tab"])], words().into()].concat(),
                Deed::Linger => Vec::new(),
                Deed::SendToBackground => once_a_task(vec![keys(&["ctrl-b"])]),
                Deed::StopAgents => vec![keys(&["ctrl-x", "ctrl-k", "ctrl-x", "ctrl-k"])],
                Deed::CloseInput => vec![keys(&["ctrl-d"])],
                Deed::PutOff => vec![keys(&["tab"])],
                Deed::Kill => step("signal", "KILL"),
                Deed::Terminate => step("signal", "TERM"),
                Deed::HangUp => step("signal", "HUP"),
                Deed::Resume => vec![r#"restart = ["--resume", "{{session}}"]"#.to_owned()],
            },
        }
    }

    /// The checkpoint after it, where that is not just wherever Claude comes to rest.
    pub(super) fn checkpoint(&self) -> Option<&'static str> {
        match self {
            Move::User(Deed::Linger) => Some("quiet = \"9s\""),
            // Claude looks at a running command once a second, and only then lets it go.
            Move::User(Deed::SendToBackground) => Some("quiet = \"2s\""),
            Move::User(Deed::Kill | Deed::Terminate | Deed::HangUp) => Some("wait = \"ended\""),
            _ => None,
        }
    }
}

impl Deed {
    fn is_possible(self, now: &Situation, headless: bool) -> bool {
        let at_keyboard = now.input.is_some() && !headless;
        match self {
            Deed::Prompt | Deed::Clear | Deed::Compact | Deed::Skill => now.input.is_some(),
            Deed::Shell | Deed::Exit => at_keyboard,
            Deed::Escape => now.state != State::Idle,
            Deed::TakeBack => at_keyboard && now.state == State::Active,
            Deed::Wipe => now.dialog.iter().any(|dialog| dialog.choices.is_empty()),
            Deed::Feedback => now.dialog.iter().any(|dialog| {
                !headless && dialog.kind == "permission" && dialog.choices.iter().any(|choice| choice.label == "No")
            }),
            Deed::Linger => now.dialog.is_some() && !now.hooks.is_empty(),
            Deed::SendToBackground => at_keyboard && (now.agent_waits() || !now.gates.is_empty()),
            Deed::StopAgents => at_keyboard && now.agent_waits(),
            Deed::CloseInput => headless,
            Deed::PutOff => headless && now.dialog.is_some(),
            Deed::Kill | Deed::Terminate | Deed::HangUp => true,
            Deed::Resume => false,
        }
    }
}

impl Answer {
    fn calls(&self) -> &[Call] {
        if let Answer::Calls(calls) = self { calls } else { &[] }
    }

    /// The inside of a reply's braces. `replies_of` gives the key that holds the script of a call's agent.
    pub(super) fn keys(&self, thread: &str, replies_of: impl Fn(Call) -> String) -> String {
        let of_call = |call: &Call| call.keys() + &replies_of(*call);
        let mut captures: Vec<_> = self.calls().iter().map(|call| call.tool).filter_map(Tool::capture).collect();
        captures.sort_unstable();
        captures.dedup();
        let captures: Vec<_> = captures.iter().map(|(name, pattern)| format!("{name} = '{pattern}'")).collect();
        let keys = match self {
            Answer::Text if thread == COMPACTION => "text = \"<summary>The work so far.</summary>\"".to_owned(),
            Answer::Text => "text = \"Done.\"".to_owned(),
            Answer::Error(status) => format!("error = {status}"),
            Answer::StreamDrops => "text = \"Half of this arrives.\", stream = \"drop\"".to_owned(),
            Answer::StreamFails => "text = \"Half of this arrives.\", stream = \"error\"".to_owned(),
            Answer::Calls(calls) if calls.len() == 1 => of_call(&calls[0]),
            Answer::Calls(calls) => {
                format!(
                    "tools = [\n{}]",
                    calls.iter().map(|call| format!("  {{ {} }},\n", of_call(call))).collect::<String>()
                )
            }
        };
        let asker = if thread == COMPACTION { "for = \"compaction\", " } else { "" };
        let capture =
            if captures.is_empty() { String::new() } else { format!("capture = {{ {} }}, ", captures.join(", ")) };
        format!("{asker}{capture}{keys}")
    }
}
