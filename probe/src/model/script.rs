//! Which scripted reply answers a request. It is strict, and touches no socket.

use super::rulings::Rulings;
use super::wire::{self, Delivery, Message, Piece};
use crate::base::{template::Values, text};
use crate::claude::{classifier, request, request::Messages, request::Shape};
use crate::scenario::{Answer, Call, Reply};
use crate::trace::Fault;
use serde_json::{Value, json};
use std::collections::{BTreeMap, VecDeque};

pub struct Response {
    pub from: &'static str,
    pub summary: String,
    pub pieces: Vec<Piece>,
}

/// The main thread, or one subagent.
struct Thread<'a> {
    /// What its conversation opens with: for a subagent, its task.
    prompt: Option<String>,
    left: VecDeque<&'a Reply>,
    /// An error stands for the rest of the turn, because some releases try other models first.
    failing: Option<&'a Reply>,
    open: Vec<&'a Call>,
}

pub struct Script<'a> {
    threads: Vec<Thread<'a>>,
    rulings: Rulings<'a>,
    values: Values,
    messages: usize,
}

impl<'a> Thread<'a> {
    fn new(prompt: Option<String>, replies: &'a [Reply]) -> Self {
        Thread { prompt, left: replies.iter().collect(), failing: None, open: Vec::new() }
    }
}

impl<'a> Script<'a> {
    pub fn new(replies: &'a [Reply], values: Values) -> Self {
        Script { threads: vec![Thread::new(None, replies)], rulings: Rulings::default(), values, messages: 0 }
    }

    pub fn new_turn(&mut self) {
        self.threads[0].failing = None;
    }

    pub fn answer(&mut self, request: &Messages, shape: Shape, from_subagent: bool) -> Result<Response, Fault> {
        let (from, said) = match shape {
            Shape::Turn => return self.answer_turn(request, from_subagent),
            Shape::Side { answer } => ("side call", Some(answer.to_owned())),
            Shape::Classifier(dialect) => ("classifier", dialect.say(self.rulings.for_request(request)?)),
        };
        let pieces = match &said {
            Some(said) => self.message(request, vec![wire::text(said)], json!({}), Delivery::default()),
            None => vec![wire::error(503, None, &BTreeMap::new(), false)],
        };
        Ok(Response { from, summary: said.unwrap_or("error 503".to_owned()), pieces })
    }

    fn message(&mut self, request: &Messages, content: Vec<Value>, extra: Value, delivery: Delivery) -> Vec<Piece> {
        self.messages += 1;
        Message { number: self.messages, model: request.model(), content, extra }.deliver(request.streaming(), delivery)
    }

    /// The opening prompt decides. The agent header is absent on older releases,
    /// and on 2.1.159 it stays on for the turn that a subagent's result starts.
    fn thread_of(&mut self, request: &Messages, from_subagent: bool) -> Result<usize, Fault> {
        let opens =
            |&index: &usize| self.threads[index].prompt.as_ref().is_some_and(|prompt| request.opens_with(prompt));
        match (0..self.threads.len()).rfind(opens) {
            Some(index) => Ok(index),
            None if from_subagent => {
                Err(Fault::finding("a subagent asked the model, and no call's `replies` are for it"))
            }
            None => {
                self.threads[0].prompt = request.opening().map(str::to_owned);
                Ok(0)
            }
        }
    }

    fn answer_turn(&mut self, request: &Messages, from_subagent: bool) -> Result<Response, Fault> {
        let index = self.thread_of(request, from_subagent)?;
        let from = if index == 0 { "main thread" } else { "subagent" };
        for call in std::mem::take(&mut self.threads[index].open) {
            let result =
                request.failed_calls().find(|(id, _)| *id == call.id).map(|(_, result)| result).unwrap_or_default();
            if request::is_malformed(&result) {
                return Err(Fault::finding(format!(
                    "Claude rejected this call as malformed: {}",
                    text::brief(&result, 300)
                ))
                .at(&call.span));
            }
            self.rulings.close(call, &result)?;
        }
        let thread = &mut self.threads[index];
        let repeated = thread.failing.is_some();
        let reply = thread.failing.or_else(|| thread.left.pop_front());
        let reply = reply.ok_or_else(|| {
            Fault::finding(format!("the {from} asked the model once more than scripted: no reply is left"))
        })?;
        self.capture(reply, request)?;
        let delivery =
            Delivery { stream: reply.stream, pace: reply.pace, hold: reply.hold.clone().filter(|_| !repeated) };
        let (summary, pieces) = match &reply.answer {
            Answer::Error { status, message, headers, retry } => {
                self.threads[index].failing = (!retry).then_some(reply);
                let headers = headers.iter().map(|(name, value)| (name.clone(), self.values.fill(value))).collect();
                let error = wire::error(*status, message.as_deref(), &headers, *retry);
                (format!("error {status}"), delivery.hold.map(Piece::Hold).into_iter().chain([error]).collect())
            }
            Answer::Text(said) => {
                let content = vec![wire::text(&self.values.fill(said))];
                let extra = self.rulings.for_reply(request, &[]);
                (text::brief(said, 80), self.message(request, content, extra, delivery))
            }
            Answer::Calls(calls) => {
                let content = calls.iter().map(|call| self.issue(index, call)).collect();
                let extra = self.rulings.for_reply(request, calls);
                (text::some_of(calls.iter().map(|call| &call.tool), 5), self.message(request, content, extra, delivery))
            }
        };
        Ok(Response { from, summary, pieces })
    }

    fn issue(&mut self, thread: usize, call: &'a Call) -> Value {
        let input = self.values.fill_json(&call.input);
        self.threads[thread].open.push(call);
        self.rulings.open(call, classifier::mention(&input));
        if !call.replies.is_empty() {
            self.threads.push(Thread::new(input["prompt"].as_str().map(str::to_owned), &call.replies));
        }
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
        match self.threads.iter().find_map(|thread| thread.left.front()) {
            Some(reply) => {
                Err(Fault::finding("Claude asked the model less than scripted: this reply was never used")
                    .at(&reply.span))
            }
            None => self.rulings.check_all_used(),
        }
    }
}
