//! What a request is answered with. It is strict, and touches no socket.

use super::rulings::Rulings;
use super::threads::{Taken, Threads};
use super::wire::{self, Delivery, Message, Piece};
use crate::base::{template::Values, text};
use crate::claude::{classifier, classifier::Dialect, request, request::Messages, request::Shape};
use crate::scenario::{Answer, Asker, Call, Content, Hold, Reply};
use crate::trace::Fault;
use serde_json::{Value, json};
use std::collections::BTreeMap;

pub struct Response {
    pub from: String,
    pub summary: String,
    /// The scenario had no say in it.
    pub canned: bool,
    pub pieces: Vec<Piece>,
    /// The thread, when a walk has yet to choose the reply.
    pub undecided: Option<usize>,
}

pub struct Script<'a> {
    threads: Threads<'a>,
    rulings: Rulings<'a>,
    values: Values,
    messages: usize,
}

impl<'a> Script<'a> {
    pub fn new(replies: &'a [Reply], values: Values) -> Self {
        Script { threads: Threads::new(replies), rulings: Rulings::default(), values, messages: 0 }
    }

    pub fn new_turn(&mut self, held: &[&Hold]) {
        self.threads.forget_errors(held);
    }

    pub fn answer(&mut self, request: &Messages, shape: Shape) -> Result<Response, Fault> {
        let (index, canned) = match shape {
            Shape::Classifier(dialect) => return self.classify(request, dialect),
            Shape::Turn => (self.threads.of_turn(request)?, None),
            Shape::Side { asker, canned } => (self.threads.side(asker), canned),
        };
        self.close_calls(index, request)?;
        let taken = self.threads.take(index, request);
        let open = self.threads[index].hold().filter(|_| self.threads.open_ended && taken.is_none());
        let undecided = open.is_some().then_some(index);
        let (summary, mut pieces) = match (&taken, open, canned) {
            (Some(taken), ..) => self.give(index, taken, request)?,
            (None, Some(hold), _) => ("held for the walk".to_owned(), vec![Piece::Hold(hold)]),
            (None, None, Some(said)) => (format!("{said} (canned)"), self.say(request, said)),
            (None, None, None) => return Err(self.threads.exhausted(index)),
        };
        // Claude asks for a suggestion as it starts its Stop hooks, and an instant answer would race them.
        if matches!(shape, Shape::Side { asker: Asker::Suggestion, .. }) {
            pieces.insert(usize::from(matches!(pieces.first(), Some(Piece::Hold(_)))), Piece::Read);
        }
        Ok(Response { from: self.threads[index].name(), summary, canned: taken.is_none(), pieces, undecided })
    }

    pub fn leave_open(&mut self) {
        self.threads.open_ended = true;
    }

    /// For a request that was left undecided.
    pub fn decide(&mut self, thread: usize, request: &Messages, reply: &'a Reply) -> Result<Vec<Piece>, Fault> {
        Ok(self.give(thread, &Taken { reply, repeated: false }, request)?.1)
    }

    fn classify(&mut self, request: &Messages, dialect: Dialect) -> Result<Response, Fault> {
        let (summary, pieces) = match dialect.say(self.rulings.for_request(request)?) {
            Some(said) => (said.clone(), self.say(request, &said)),
            None => ("error 503".to_owned(), vec![wire::error(503, None, &BTreeMap::new(), false)]),
        };
        Ok(Response { from: "classifier".to_owned(), summary, canned: false, pieces, undecided: None })
    }

    fn say(&mut self, request: &Messages, said: &str) -> Vec<Piece> {
        let message = self.message(request, vec![wire::text(said)], &Content::default(), json!({}));
        message.deliver(request.streaming(), Delivery::default())
    }

    fn message<'r>(&mut self, request: &'r Messages, content: Vec<Value>, like: &Content, extra: Value) -> Message<'r> {
        self.messages += 1;
        let (number, model) = (self.messages, request.model());
        Message { number, model, content, stop_reason: like.stop_reason, usage: like.usage, extra }
    }

    fn close_calls(&mut self, index: usize, request: &Messages) -> Result<(), Fault> {
        for call in std::mem::take(&mut self.threads[index].open) {
            let result =
                request.failed_calls().find(|(id, _)| *id == call.id).map(|(_, result)| result).unwrap_or_default();
            if request::is_malformed(&result) {
                let cause = format!("Claude rejected this call as malformed: {}", text::brief(&result, 300));
                return Err(Fault::finding(cause).at(&call.span));
            }
            self.rulings.close(call, &result)?;
        }
        Ok(())
    }

    fn give(&mut self, index: usize, taken: &Taken<'a>, request: &Messages) -> Result<(String, Vec<Piece>), Fault> {
        let reply = taken.reply;
        if !taken.repeated {
            self.capture(reply, request)?;
        }
        let hold = reply.hold.clone().filter(|_| !taken.repeated);
        match &reply.answer {
            Answer::Error { status, message, headers, retry } => {
                self.threads[index].failing.extend((!retry).then(|| (request.question(), reply)));
                let headers = headers.iter().map(|(name, value)| (name.clone(), self.values.fill(value))).collect();
                let error = wire::error(*status, message.as_deref(), &headers, *retry);
                Ok((format!("error {status}"), hold.map(Piece::Hold).into_iter().chain([error]).collect()))
            }
            Answer::Message(content) => {
                let thinking = content.thinking.iter().map(|thought| wire::thinking(&self.values.fill(thought)));
                let said = content.text.iter().map(|said| wire::text(&self.values.fill(said)));
                let mut blocks: Vec<_> = thinking.chain(said).collect();
                blocks.extend(content.calls.iter().map(|call| self.issue(index, call)));
                let extra = self.rulings.for_reply(request, &content.calls);
                let said = content.text.iter().map(|said| text::brief(said, 80));
                let summary = text::some_of(said.chain(content.calls.iter().map(|call| call.tool.clone())), 5);
                let delivery = Delivery { stream: reply.stream, pace: reply.pace, hold };
                Ok((summary, self.message(request, blocks, content, extra).deliver(request.streaming(), delivery)))
            }
        }
    }

    fn issue(&mut self, thread: usize, call: &'a Call) -> Value {
        let input = self.values.fill_json(&call.input);
        self.threads[thread].open.push(call);
        self.rulings.open(call, classifier::mention(&call.tool, &input));
        self.threads.expect(call, &input);
        json!({"type": "tool_use", "id": call.id, "name": call.tool, "input": input})
    }

    fn capture(&mut self, reply: &Reply, request: &Messages) -> Result<(), Fault> {
        for (name, pattern) in &reply.capture {
            let asked = request.system() + "\n" + &request.conversation();
            let found = pattern.0.captures_iter(&asked).last().and_then(|groups| groups.get(1).or(groups.get(0)));
            let missing =
                || Fault::finding(format!("the request has nothing that matches the capture `{name}`")).at(&reply.span);
            self.values.set(name, found.ok_or_else(missing)?.as_str());
        }
        Ok(())
    }

    pub fn check_all_used(&self) -> Result<(), Fault> {
        match self.threads.unused() {
            Some(reply) => {
                Err(Fault::finding("Claude asked the model less than scripted: this reply was never used")
                    .at(&reply.span))
            }
            None => self.rulings.check_all_used(),
        }
    }
}
