//! Whose script answers a request. An agent or a nested session is tied to its
//! script by its first request, and is known by its id from then on.

use crate::base::json;
use crate::claude::request::{self, Messages};
use crate::scenario::{Asker, Call, Hold, Reply};
use crate::{trace::Fault, walk};
use serde_json::{Value, json};
use std::collections::{HashMap, VecDeque};
use std::ops::{Index, IndexMut};

const MAIN: usize = 0;

enum Owner {
    Main,
    /// An agent that a call with this input starts.
    Agent(Value),
    /// A `claude` that this shell command starts.
    Session(String),
    Side(Asker),
}

pub struct Thread<'a> {
    owner: Owner,
    left: VecDeque<&'a Reply>,
    /// Errors, by the question that each answered. Some releases put that question to other models next.
    pub failing: HashMap<String, &'a Reply>,
    pub open: Vec<&'a Call>,
}

pub struct Threads<'a> {
    all: Vec<Thread<'a>>,
    agents: HashMap<String, usize>,
    sessions: HashMap<String, usize>,
    /// The last reply without `for` that another asker took, and who that was.
    lent: Option<(&'a Reply, Asker)>,
    /// In a walk, replies are written after their requests have come.
    pub open_ended: bool,
}

/// A reply, and whether it was given before.
pub struct Taken<'a> {
    pub reply: &'a Reply,
    pub repeated: bool,
}

fn word(asker: Asker) -> String {
    json::plain(&json!(asker))
}

impl Thread<'_> {
    pub fn name(&self) -> String {
        match self.owner {
            Owner::Main => "main thread".to_owned(),
            Owner::Agent(_) | Owner::Side(Asker::Agent) => "subagent".to_owned(),
            Owner::Session(_) => "nested session".to_owned(),
            Owner::Side(asker) => format!("side call ({})", word(asker)),
        }
    }

    /// The name under which a walk holds its requests. Other side calls are answered as in any scenario.
    pub fn hold(&self) -> Option<Hold> {
        let name = match &self.owner {
            Owner::Main => walk::MAIN,
            Owner::Agent(input) => input["description"].as_str()?,
            Owner::Side(Asker::Compaction) => walk::COMPACTION,
            Owner::Side(_) | Owner::Session(_) => return None,
        };
        Some(Hold(name.to_owned()))
    }

    /// How sure it is that an agent's first request is this thread's. Any higher grade wins.
    fn fits_agent(&self, request: &Messages, started: bool) -> Option<(u8, usize)> {
        let Owner::Agent(input) = &self.owner else { return None };
        let scripted = !self.left.is_empty();
        match input["prompt"].as_str().map(str::trim) {
            // A call with no prompt, such as a workflow, may start any number of agents.
            None => scripted.then_some((u8::from(!started), 0)),
            Some(_) if started => None,
            Some(_) if input["name"].as_str().is_some_and(|name| request.is_teammate(name)) => Some((4, 0)),
            Some(prompt) if request.opens_with(prompt) => Some((3, usize::from(scripted))),
            Some(_) if !scripted => None,
            Some(prompt) if request.question().contains(prompt) => Some((2, prompt.len())),
            // A hook may have rewritten the prompt.
            Some(_) => Some((1, 0)),
        }
    }

    /// The same for a new session, which may also be the outer one after `/clear`.
    fn fits_session(&self, request: &Messages, started: bool) -> Option<(u8, usize)> {
        let Owner::Session(command) = &self.owner else { return None };
        let named = command.contains(&request.question());
        (request.sender.headless && !self.left.is_empty()).then_some((u8::from(named), usize::from(!started)))
    }
}

impl<'a> Threads<'a> {
    pub fn new(replies: &'a [Reply]) -> Self {
        let mut threads = Threads {
            all: Vec::new(),
            agents: HashMap::new(),
            sessions: HashMap::new(),
            lent: None,
            open_ended: false,
        };
        threads.add(Owner::Main, replies);
        threads
    }

    fn add(&mut self, owner: Owner, replies: &'a [Reply]) {
        let own = self.all.len();
        self.all.push(Thread { owner, left: VecDeque::new(), failing: HashMap::new(), open: Vec::new() });
        for reply in replies {
            let index = reply.asker.map_or(own, |asker| self.side(asker));
            self.all[index].left.push_back(reply);
        }
    }

    pub fn expect(&mut self, call: &'a Call, input: &Value) {
        match input["command"].as_str() {
            Some(command) => self.add(Owner::Session(command.to_owned()), &call.replies),
            None => self.add(Owner::Agent(input.clone()), &call.replies),
        }
    }

    pub fn side(&mut self, asker: Asker) -> usize {
        let found = self.all.iter().position(|thread| matches!(thread.owner, Owner::Side(own) if own == asker));
        found.unwrap_or_else(|| {
            self.add(Owner::Side(asker), &[]);
            self.all.len() - 1
        })
    }

    pub fn of_turn(&mut self, request: &Messages) -> Result<usize, Fault> {
        match request.agent() {
            Some(id) if !self.agents.contains_key(id) => {
                let index = self.of_new_agent(request)?;
                Ok(*self.agents.entry(id.to_owned()).or_insert(index))
            }
            Some(id) => Ok(self.agents[id]),
            None => match self.of_nameless_agent(request) {
                Some(index) => Ok(index),
                None if request.has_agent_role() => self.of_new_agent(request),
                None => self.of_session(request),
            },
        }
    }

    fn of_new_agent(&mut self, request: &Messages) -> Result<usize, Fault> {
        let uncalled = self.side(Asker::Agent);
        let claimed = self.all[uncalled].left.iter().any(|reply| reply.when.is_some() && admits(reply, request));
        match self.best(&self.agents, |thread, started| thread.fits_agent(request, started))? {
            _ if claimed => Ok(uncalled),
            Some(index) => Ok(index),
            None if request.is_forked_skill() || !self.all[uncalled].left.is_empty() => Ok(uncalled),
            None => Err(Fault::unsure(
                "an agent asked the model, and probe cannot tell which call started it\n\
                 Give that call `replies`. If no call did, write `for = \"agent\"` on the agent's replies.",
            )),
        }
    }

    /// Older releases send no agent id, so there the opening prompt decides every time.
    fn of_nameless_agent(&self, request: &Messages) -> Option<usize> {
        let opens = |index: &usize| match &self.all[*index].owner {
            Owner::Agent(input) => input["prompt"].as_str().is_some_and(|prompt| request.opens_with(prompt)),
            _ => false,
        };
        let scripted = |index: &usize| {
            self.open_ended || !self.all[*index].left.is_empty() || !self.all[*index].failing.is_empty()
        };
        (0..self.all.len()).filter(scripted).rfind(opens).filter(|_| self.agents.is_empty())
    }

    fn of_session(&mut self, request: &Messages) -> Result<usize, Fault> {
        if let Some(&index) = self.sessions.get(&request.sender.session) {
            return Ok(index);
        }
        let nested = self.best(&self.sessions, |thread, started| thread.fits_session(request, started))?;
        Ok(*self.sessions.entry(request.sender.session.clone()).or_insert(nested.unwrap_or(MAIN)))
    }

    /// The one thread that fits best. A tie is never settled by guess.
    fn best(
        &self,
        known: &HashMap<String, usize>,
        fits: impl Fn(&Thread, bool) -> Option<(u8, usize)>,
    ) -> Result<Option<usize>, Fault> {
        let grade = |index: usize| Some((fits(&self.all[index], known.values().any(|&taken| taken == index))?, index));
        let mut graded: Vec<_> = (0..self.all.len()).filter_map(grade).collect();
        graded.sort();
        match graded[..] {
            [.., (second, _), (first, index)] if first == second && !self.all[index].left.is_empty() => {
                Err(Fault::unsure(format!(
                    "a {} asked the model, and probe cannot tell which of several calls started it\n\
                     Give each call a prompt of its own.",
                    self.all[index].name(),
                )))
            }
            _ => Ok(graded.last().map(|(_, index)| *index)),
        }
    }

    pub fn take(&mut self, index: usize, request: &Messages) -> Option<Taken<'a>> {
        let thread = &mut self.all[index];
        if let Some(reply) = thread.failing.get(&request.question()) {
            return Some(Taken { reply, repeated: true });
        }
        let own = thread.left.iter().position(|reply| admits(reply, request));
        match (own.and_then(|place| thread.left.remove(place)), &thread.owner) {
            (Some(reply), _) => Some(Taken { reply, repeated: false }),
            (None, &Owner::Side(asker)) => Some(Taken { reply: self.borrow(asker, request)?, repeated: false }),
            // Only some releases wake the main thread to pass a forked skill's result on.
            (None, Owner::Main) => {
                let ended = |reply: &Reply| reply.content().is_some_and(|content| content.calls.is_empty());
                let (reply, _) = self.lent.take_if(|(reply, asker)| *asker == Asker::Agent && ended(reply))?;
                Some(Taken { reply, repeated: true })
            }
            (None, _) => None,
        }
    }

    /// The next reply without `for`, where it can only be meant for this asker.
    fn borrow(&mut self, asker: Asker, request: &Messages) -> Option<&'a Reply> {
        let main = &mut self.all[MAIN].left;
        let content = main.front()?.content();
        let meant = match asker {
            Asker::Hook => content.is_some_and(request::is_verdict),
            // The skill runs in the main thread's stead.
            Asker::Agent => request.is_forked_skill(),
            // Should the main thread want the last reply after all, the run fails.
            Asker::Btw => main.len() == 1 && content.is_some_and(|content| content.calls.is_empty()),
            _ => false,
        };
        let reply = meant.then(|| main.pop_front())??;
        self.lent = Some((reply, asker));
        Some(reply)
    }

    pub fn exhausted(&self, index: usize) -> Fault {
        let add = |asker| {
            let text = if asker == Asker::Hook { r#"'{"ok": true}'"# } else { "\"…\"" };
            format!("Add to `replies`: {{ for = \"{}\", text = {text} }}", word(asker))
        };
        let advice = match (&self.all[index].owner, self.lent) {
            (&Owner::Side(asker), _) => format!("\n{}", add(asker)),
            (Owner::Main, Some((_, Asker::Btw))) => {
                format!("\nThe side question had none of its own. {}", add(Asker::Btw))
            }
            _ => String::new(),
        };
        if matches!(self.all[index].owner, Owner::Side(Asker::Other)) {
            return Fault::unsure(format!("Claude made a side call that probe does not know{advice}"));
        }
        let name = self.all[index].name();
        Fault::finding(format!("the {name} asked the model once more than scripted: no reply is left{advice}"))
    }

    /// An error that is still held has not had its turn yet.
    pub fn forget_errors(&mut self, held: &[&Hold]) {
        for thread in &mut self.all {
            thread.failing.retain(|_, reply| reply.hold.as_ref().is_some_and(|hold| held.contains(&hold)));
        }
    }

    pub fn unused(&self) -> Option<&'a Reply> {
        self.all.iter().find_map(|thread| thread.left.front().copied())
    }
}

fn admits(reply: &Reply, request: &Messages) -> bool {
    reply.when.as_ref().is_none_or(|words| request.conversation().contains(words) || request.system().contains(words))
}

impl<'a> Index<usize> for Threads<'a> {
    type Output = Thread<'a>;

    fn index(&self, index: usize) -> &Thread<'a> {
        &self.all[index]
    }
}

impl IndexMut<usize> for Threads<'_> {
    fn index_mut(&mut self, index: usize) -> &mut Self::Output {
        &mut self.all[index]
    }
}
