//! What the stream says of the session's state, and what a host sends.

use super::{background::Background, question::Question};
use crate::claude::{Dialog, screen::Reading};
use hookstate::State;
use serde_json::{Value, json};

#[derive(Default)]
pub struct Session {
    heard: bool,
    /// Claude's last word for its state, until the host has sent what must change it.
    said: Option<String>,
    background: Background,
    /// Oldest first, as a terminal shows them, until one is put off.
    questions: Vec<Question>,
    /// The host can answer nothing more. Claude fails each question, and does not say that it is withdrawn.
    closed: bool,
    requests: usize,
    /// The host's own requests that Claude has yet to answer: the id and subtype of each.
    unanswered: Vec<(String, &'static str)>,
    refusal: Option<String>,
}

impl Session {
    /// The stream also tells of hooks. Nothing here reads that.
    pub fn hear(&mut self, message: &Value) {
        self.heard = true;
        self.background.hear(message);
        match message["type"].as_str() {
            // 2.1.159 holds a subagent's changes of state back until its next message, and so the end of this one too.
            Some("system") if message["state"] == "requires_action" && !self.questions.is_empty() => {}
            Some("system") if message["subtype"] == "session_state_changed" => {
                self.said = message["state"].as_str().map(str::to_owned);
            }
            Some("control_request") if !self.closed => self.questions.push(Question::new(message)),
            Some("control_cancel_request") => self.questions.retain(|question| question.id != message["request_id"]),
            Some("control_response") => self.answered(&message["response"]),
            _ => {}
        }
    }

    fn answered(&mut self, response: &Value) {
        for (_, subtype) in self.unanswered.extract_if(.., |(id, _)| response["request_id"] == **id) {
            if response["subtype"] != "success" {
                self.refusal = Some(format!("Claude refused the host's `{subtype}`: {}", response["error"]));
            } else if subtype == "initialize" {
                // Claude announces changes only, and it starts idle.
                self.said.get_or_insert("idle".to_owned());
            }
        }
    }

    /// The state, or why there is no telling.
    pub fn state(&self) -> Result<State, String> {
        if let Some(refusal) = &self.refusal {
            return Err(refusal.clone());
        }
        if let Some((_, subtype)) = self.unanswered.first() {
            return Err(format!("Claude has not answered the host's `{subtype}`"));
        }
        match (self.questions.first(), self.said.as_deref()) {
            (Some(question), _) => question.known().map(|()| State::Blocked),
            (None, Some("idle")) if !self.background.agent_at_work() => Ok(State::Idle),
            (None, Some("running")) if !self.closed && self.background.only_shells_run() => Ok(State::Idle),
            (None, Some("idle" | "running")) => Ok(State::Active),
            (None, Some(word)) => Err(format!("Claude's stream says \"{word}\" with no question open")),
            (None, None) => Err("Claude's stream has not said what state it is in".to_owned()),
        }
    }

    /// What a host with a window would show, with `draft` in its input box.
    pub fn reading(&self, draft: &str) -> Reading {
        match self.dialog() {
            _ if !self.heard => Reading::Unrecognised,
            Some(dialog) => Reading::Dialog(dialog),
            None => Reading::Input {
                text: draft.to_owned(),
                working: self.state() == Ok(State::Active),
                in_a_command: false,
            },
        }
    }

    pub fn dialog(&self) -> Option<Dialog> {
        self.questions.first().map(Question::dialog)
    }

    pub fn initialize(&mut self) -> Value {
        self.request("initialize")
    }

    pub fn close(&mut self) {
        self.closed = true;
        self.questions.clear();
    }

    pub fn interrupt(&mut self) -> Value {
        // It ends every call, but some releases do not withdraw the question of a call's MCP server.
        self.questions.retain(|question| !question.is_a_server_s());
        self.request("interrupt")
    }

    fn request(&mut self, subtype: &'static str) -> Value {
        self.requests += 1;
        let id = format!("probe-{}", self.requests);
        self.unanswered.push((id.clone(), subtype));
        json!({"type": "control_request", "request_id": id, "request": {"subtype": subtype}})
    }

    pub fn prompt(&mut self, text: &str) -> Value {
        // That `idle` is from before the prompt, and must not pass for the end of its turn.
        self.said.take_if(|word| word == "idle");
        self.background.prompt();
        let message = json!({"role": "user", "content": [{"type": "text", "text": text}]});
        json!({"type": "user", "session_id": "", "message": message, "parent_tool_use_id": null})
    }

    pub fn move_cursor(&mut self, by: isize) {
        self.questions.iter_mut().take(1).for_each(|question| question.move_cursor(by));
    }

    /// A host, unlike a terminal, can answer in any order.
    pub fn put_off(&mut self) {
        let first = self.questions.len().min(1);
        self.questions.rotate_left(first);
    }

    /// Picks the option at the cursor. Returns the answer, once the question has no more parts.
    pub fn pick(&mut self) -> Option<Value> {
        let answer = self.questions.first_mut()?.pick()?;
        let response = json!({"subtype": "success", "request_id": self.questions.remove(0).id, "response": answer});
        Some(json!({"type": "control_response", "response": response}))
    }
}
