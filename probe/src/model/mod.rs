//! The scripted Messages API.

pub mod http;
mod rulings;
mod script;
mod threads;
mod wire;

use crate::base::{json, template::Values};
use crate::claude::{request::Messages, request::Shape};
use crate::scenario::{Condition, Hold, Reply, Scenario, Step};
use crate::trace::{Event, Fault};
use script::Script;
use std::collections::{BTreeMap, VecDeque};
use std::net::{Shutdown, TcpStream};
use std::{io::Write, time::Instant};
use wire::Piece;

pub struct Model<'a> {
    script: Script<'a>,
    exchanges: Vec<Exchange>,
    /// The scenario's conditions on requests, and whether each was met since the last checkpoint.
    watched: Vec<(&'a Condition, bool)>,
    /// The holds of the requests that were left undecided since the last checkpoint.
    asked: Vec<String>,
}

/// A response that is not yet written in full.
struct Exchange {
    id: usize,
    connection: TcpStream,
    pieces: VecDeque<Piece>,
    resume: Instant,
    /// The thread and its request, until a walk chooses the reply.
    undecided: Option<(usize, Messages)>,
}

impl Exchange {
    /// Writes what is due, and returns whether more is to come.
    fn advance(&mut self) -> bool {
        while Instant::now() >= self.resume && !matches!(self.pieces.front(), Some(Piece::Hold(_) | Piece::Read)) {
            let going = match self.pieces.pop_front() {
                Some(Piece::Bytes(bytes)) => self.connection.write_all(bytes.as_bytes()).is_ok(),
                Some(Piece::Pause(length)) => {
                    self.resume = Instant::now() + length;
                    true
                }
                Some(Piece::Hold(_) | Piece::Read) | None => false,
            };
            if !going {
                let _ = self.connection.shutdown(Shutdown::Write);
                return false;
            }
        }
        true
    }

    fn held(&self) -> Option<&Hold> {
        if let Some(Piece::Hold(hold)) = self.pieces.front() { Some(hold) } else { None }
    }

    fn unanswered(&self) -> Option<(&str, &Messages)> {
        Some((&self.held()?.0, &self.undecided.as_ref()?.1))
    }
}

impl<'a> Model<'a> {
    pub fn new(scenario: &'a Scenario, values: Values) -> Self {
        let conditions = scenario.steps.iter().flat_map(Step::conditions);
        let watched =
            conditions.filter(|condition| matches!(condition, Condition::Model(_) | Condition::Classifier(_)));
        let watched = watched.map(|condition| (condition, false)).collect();
        Model { script: Script::new(&scenario.replies, values), exchanges: Vec::new(), watched, asked: Vec::new() }
    }

    /// Returns the trace's event, for a request that the script answered.
    pub fn receive(&mut self, incoming: http::Incoming) -> Result<Option<Event>, Fault> {
        let request = match incoming {
            http::Incoming::Request(request) => request,
            http::Incoming::Unreadable(error) => {
                return Err(Fault::unsure(format!("cannot read a request to the model: {error}")));
            }
            http::Incoming::HungUp(id) => {
                self.exchanges.retain(|exchange| exchange.id != id);
                return Ok(None);
            }
        };
        let mut undecided = None;
        let plain = |status, body| (None, vec![wire::whole(status, &BTreeMap::new(), body)]);
        let (event, pieces) = match (request.method.as_str(), request.path.as_str()) {
            ("HEAD", _) => plain(200, ""),
            ("GET", _) => plain(404, "{}"),
            ("POST", "/v1/messages/count_tokens") => plain(200, r#"{"input_tokens":100}"#),
            ("POST", "/v1/messages") => {
                let body = serde_json::from_slice(&request.body)
                    .map_err(|error| Fault::unsure(format!("cannot read a request to the model as JSON: {error}")))?;
                let messages = Messages { sender: request.sender, body };
                let shape = messages.shape();
                let response = self.script.answer(&messages, shape)?;
                if !response.canned {
                    self.watch(&messages, shape);
                }
                let event = Event::Request {
                    from: response.from,
                    model: messages.model().to_owned(),
                    tools: messages.tools().iter().map(|tool| json::plain(&tool["name"])).collect(),
                    answer: response.summary,
                };
                undecided = response.undecided.map(|thread| (thread, messages));
                (Some(event), response.pieces)
            }
            (method, path) => {
                return Err(Fault::unsure(format!(
                    "Claude sent a request that probe does not recognise: {method} {path}"
                )));
            }
        };
        let (id, connection) = (request.id, request.connection);
        let exchange = Exchange { id, connection, pieces: pieces.into(), resume: Instant::now(), undecided };
        self.asked.extend(exchange.unanswered().map(|(hold, _)| hold.to_owned()));
        self.exchanges.push(exchange);
        self.advance();
        Ok(event)
    }

    /// From now on a request with no reply left is held, until one is supplied.
    pub fn leave_open(&mut self) {
        self.script.leave_open();
    }

    /// It goes to the request that is held under the same name.
    pub fn supply(&mut self, reply: &'a Reply) -> Result<(), Fault> {
        let waits = |exchange: &&mut Exchange| exchange.undecided.is_some() && exchange.held() == reply.hold.as_ref();
        let exchange = self.exchanges.iter_mut().find(waits).ok_or_else(|| Fault::unsure("the request has gone"))?;
        if let Some((thread, request)) = exchange.undecided.take() {
            exchange.pieces = self.script.decide(thread, &request, reply)?.into();
        }
        Ok(())
    }

    pub fn unanswered(&self) -> impl Iterator<Item = (&str, &Messages)> {
        self.exchanges.iter().filter_map(Exchange::unanswered)
    }

    pub fn asked(&self) -> &[String] {
        &self.asked
    }

    fn watch(&mut self, request: &Messages, shape: Shape) {
        for (condition, seen) in &mut self.watched {
            let reached = |text: &str| request.conversation().contains(text) || request.system().contains(text);
            *seen |= match (condition, shape, request.safeguards()) {
                (Condition::Model(text), Shape::Turn | Shape::Side { .. }, _)
                | (Condition::Classifier(text), Shape::Classifier(_), _) => reached(text),
                // A server-side classifier gets the conversation and its own context.
                (Condition::Classifier(text), Shape::Turn, Some(context)) => {
                    request.conversation().contains(&**text) || context.to_string().contains(&**text)
                }
                _ => false,
            };
        }
    }

    pub fn saw(&self, condition: &Condition) -> bool {
        self.watched.iter().any(|(watched, seen)| *seen && std::ptr::eq(*watched, condition))
    }

    pub fn forget_requests(&mut self) {
        self.watched.iter_mut().for_each(|(_, seen)| *seen = false);
        self.asked.clear();
    }

    pub fn advance(&mut self) {
        self.exchanges.retain_mut(Exchange::advance);
    }

    /// Claude has read all that was sent. Returns whether a response waited for that.
    pub fn caught_up(&mut self) -> bool {
        let waiting = self.exchanges.iter_mut().filter(|exchange| matches!(exchange.pieces.front(), Some(Piece::Read)));
        waiting.filter_map(|exchange| exchange.pieces.pop_front()).count() > 0
    }

    pub fn held(&self) -> impl Iterator<Item = &Hold> {
        self.exchanges.iter().filter_map(Exchange::held)
    }

    /// Lets the oldest such reply go.
    pub fn release(&mut self, hold: &Hold) {
        if let Some(exchange) = self.exchanges.iter_mut().find(|exchange| exchange.held() == Some(hold)) {
            exchange.pieces.pop_front();
        }
        self.advance();
    }

    /// The user acts, which ends the turn of each error that Claude has been given.
    pub fn new_turn(&mut self) {
        let held: Vec<_> = self.exchanges.iter().filter_map(Exchange::held).collect();
        self.script.new_turn(&held);
    }

    pub fn check_all_used(&self) -> Result<(), Fault> {
        self.script.check_all_used()
    }
}
