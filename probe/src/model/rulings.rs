//! Gives each call its scripted ruling, and notices one that did not arrive:
//! Claude also denies a call whose ruling it cannot parse, which would let a
//! denial scenario pass for the wrong reason.

use crate::claude::{classifier, request::Messages};
use crate::scenario::{Call, Ruling};
use crate::{base::text, trace::Fault};
use serde_json::{Value, json};

struct Entry<'a> {
    call: &'a Call,
    mention: String,
    asked: usize,
    open: bool,
}

#[derive(Default)]
pub struct Rulings<'a>(Vec<Entry<'a>>);

impl Entry<'_> {
    fn decided(&self) -> bool {
        self.asked >= if self.call.ruling == Ruling::Allow { 1 } else { classifier::STAGES }
    }

    fn unparsed(&self, evidence: &str) -> Result<(), Fault> {
        match self.call.ruling {
            Ruling::Down => Ok(()),
            _ => {
                Err(Fault::finding(format!("Claude could not parse the classifier's verdict on this call: {evidence}"))
                    .at(&self.call.span))
            }
        }
    }
}

impl<'a> Rulings<'a> {
    pub fn open(&mut self, call: &'a Call, mention: String) {
        self.0.push(Entry { call, mention, asked: 0, open: true });
    }

    /// `result` is what Claude told the model of the call, if it failed.
    pub fn close(&mut self, call: &Call, result: &str) -> Result<(), Fault> {
        let Some(entry) = self.0.iter_mut().rfind(|entry| entry.call.id == call.id) else { return Ok(()) };
        entry.open = false;
        if entry.asked > 0 && classifier::had_no_ruling(result) {
            entry.unparsed(&text::brief(result, 200))
        } else {
            Ok(())
        }
    }

    /// A request about no open call, such as the review of a subagent's work, is allowed.
    pub fn for_request(&mut self, request: &Messages) -> Result<&'a Ruling, Fault> {
        let conversation = request.conversation();
        let named = self.0.iter_mut().rev().filter(|entry| entry.open);
        let named = named.filter_map(|entry| Some((classifier::last_mention(&conversation, &entry.mention)?, entry)));
        let Some((_, entry)) = named.max_by_key(|(end, entry)| (*end, !entry.decided())) else {
            return Ok(&Ruling::Allow);
        };
        entry.asked += 1;
        if entry.asked > classifier::STAGES {
            entry.unparsed("it asked again")?;
        }
        Ok(&entry.call.ruling)
    }

    /// The fields that a reply with these calls carries for a server-side classifier.
    pub fn for_reply(&mut self, request: &Messages, calls: &[Call]) -> Value {
        if request.safeguards().is_none() {
            return json!({});
        }
        self.0.iter_mut().rev().take(calls.len()).for_each(|entry| entry.asked = 1);
        classifier::safeguard_fields(calls.iter().map(|call| (call.id.as_str(), &call.ruling)))
    }

    pub fn check_all_used(&self) -> Result<(), Fault> {
        match self.0.iter().find(|entry| entry.asked == 0 && entry.call.ruling != Ruling::Allow) {
            Some(entry) => {
                Err(Fault::finding("the classifier was never asked about this call, so its verdict is unused")
                    .at(&entry.call.span))
            }
            None => Ok(()),
        }
    }
}
