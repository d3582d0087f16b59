//! A `control_request` of Claude's as a dialog. Its kinds and labels are the
//! terminal's, so that one `choose` step does for both.

use crate::{base::json, claude::Dialog};
use serde_json::{Value, json};

const DENIAL: &str = "The user said no.";

pub struct Question {
    pub id: Value,
    request: Value,
    cursor: usize,
    /// For `AskUserQuestion`: the labels picked in each part that is done, and in the current one.
    done: Vec<Vec<String>>,
    ticked: Vec<String>,
}

/// What picking an option does.
enum Effect {
    Answer(Value),
    /// Ticks a label of the current part, or takes the tick away.
    Tick,
    /// Ends the current part, with this label or with those that are ticked.
    Next(Option<String>),
}

impl Question {
    pub fn new(message: &Value) -> Self {
        let (id, request) = (message["request_id"].clone(), message["request"].clone());
        Question { id, request, cursor: 0, done: Vec::new(), ticked: Vec::new() }
    }

    fn kind(&self) -> Option<&'static str> {
        match (self.request["subtype"].as_str()?, self.request["tool_name"].as_str()) {
            ("can_use_tool", Some("AskUserQuestion")) => Some("question"),
            ("can_use_tool", Some("ExitPlanMode")) => Some("plan"),
            ("can_use_tool", _) => Some("permission"),
            ("elicitation", _) => Some("elicitation"),
            _ => None,
        }
    }

    pub fn is_a_server_s(&self) -> bool {
        self.request["subtype"] == "elicitation"
    }

    /// A request of another kind may be for the host's code, and so no sign that a human is needed.
    pub fn known(&self) -> Result<(), String> {
        let unknown = || format!("Claude asks its host for {}, which probe does not know", self.request["subtype"]);
        self.kind().map(drop).ok_or_else(unknown)
    }

    pub fn dialog(&self) -> Dialog {
        Dialog {
            kind: self.kind().map(str::to_owned),
            body: format!("{} {:?} {:?}", self.id, self.done, self.ticked),
            options: self.options().into_iter().map(|(label, _)| label).collect(),
            cursor: Some(self.cursor),
            ..Dialog::default()
        }
    }

    pub fn move_cursor(&mut self, by: isize) {
        self.cursor = self.cursor.saturating_add_signed(by);
    }

    pub fn pick(&mut self) -> Option<Value> {
        let (label, effect) = self.options().into_iter().nth(self.cursor)?;
        match effect {
            Effect::Answer(answer) => return Some(answer),
            Effect::Tick if self.ticked.contains(&label) => self.ticked.retain(|ticked| *ticked != label),
            Effect::Tick => self.ticked.push(label),
            Effect::Next(only) => {
                let at_once = only.is_some() && self.parts().len() == 1;
                self.done.push(only.into_iter().chain(self.ticked.drain(..)).collect());
                self.cursor = 0;
                return at_once.then(|| self.answers());
            }
        }
        None
    }

    fn options(&self) -> Vec<(String, Effect)> {
        let allow = |changes: &Value| json!({"behavior": "allow", "updatedInput": self.request["input"], "updatedPermissions": changes});
        let mode = |mode: &str| allow(&json!([{"type": "setMode", "mode": mode, "destination": "session"}]));
        let deny = json!({"behavior": "deny", "message": DENIAL});
        let answers = match (self.kind(), self.parts().get(self.done.len())) {
            (Some("question"), Some(part)) => return self.options_of(part),
            (Some("question"), None) => vec![("Submit answers", self.answers()), ("Cancel", deny)],
            (Some("plan"), _) => vec![
                ("Yes, auto-accept edits", mode("acceptEdits")),
                ("Yes, manually approve edits", mode("default")),
                ("No", deny),
            ],
            (Some("permission"), _) => {
                let once = json!({"behavior": "allow", "updatedInput": self.request["input"]});
                let suggested = self.request.get("permission_suggestions").filter(|all| !json::items(all).is_empty());
                let always = suggested.map(|all| ("Yes, and don't ask again", allow(all)));
                [("Yes", once)].into_iter().chain(always).chain([("No", deny)]).collect()
            }
            (Some(_), _) => vec![
                ("Accept", json!({"action": "accept", "content": {}})),
                ("Decline", json!({"action": "decline"})),
                ("Cancel", json!({"action": "cancel"})),
            ],
            (None, _) => Vec::new(),
        };
        answers.into_iter().map(|(label, answer)| (label.to_owned(), Effect::Answer(answer))).collect()
    }

    fn parts(&self) -> &[Value] {
        json::items(&self.request["input"]["questions"])
    }

    fn options_of(&self, part: &Value) -> Vec<(String, Effect)> {
        let labels = json::items(&part["options"]).iter().map(|option| json::plain(&option["label"]));
        if part["multiSelect"] != true {
            return labels.map(|label| (label.clone(), Effect::Next(Some(label)))).collect();
        }
        let onward = if self.done.len() + 1 == self.parts().len() { "Submit" } else { "Next" };
        labels.map(|label| (label, Effect::Tick)).chain([(onward.to_owned(), Effect::Next(None))]).collect()
    }

    fn answers(&self) -> Value {
        let answer =
            |(part, labels): (&Value, &Vec<String>)| (json::plain(&part["question"]), labels.join(", ").into());
        let mut input = self.request["input"].clone();
        input["answers"] = Value::Object(self.parts().iter().zip(&self.done).map(answer).collect());
        json!({"behavior": "allow", "updatedInput": input})
    }
}
