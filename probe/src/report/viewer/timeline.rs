//! A run laid out in lanes, with the screen at each point, for the viewer.

use crate::scenario::{Scenario, Step};
use crate::terminal::{COLUMNS, ROWS, Screen};
use crate::trace::{Event, Kept, Trace};
use crate::{base::text, claude::events};
use hookstate::recording::{Action, Line, Recording};
use hookstate::{Reducer, State};
use serde::Serialize;
use serde_json::value::{RawValue, to_raw_value};
use std::collections::{BTreeMap, HashMap};

#[derive(Default, Serialize)]
pub struct Timeline {
    /// False for a recording, which has no times and no screens.
    timed: bool,
    file: Option<String>,
    /// By step: its line's number and text.
    steps: BTreeMap<usize, (usize, String)>,
    /// Every distinct screen row; a point's screen is indices into this.
    rows: Vec<Row>,
    points: Vec<Point>,
}

type Row = Vec<(Look, String)>;

#[derive(Clone, Default, PartialEq, Eq, Hash, Serialize)]
struct Look {
    #[serde(skip_serializing_if = "Option::is_none")]
    fg: Option<Colour>,
    #[serde(skip_serializing_if = "Option::is_none")]
    bg: Option<Colour>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    marks: Vec<String>,
}

#[derive(Clone, PartialEq, Eq, Hash, Serialize)]
#[serde(untagged)]
enum Colour {
    Indexed(u8),
    Rgb([u8; 3]),
}

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
enum Lane {
    Action,
    Model,
    Hook,
    Checkpoint,
    Failure,
    /// The true state changed between checkpoints.
    Truth,
}

#[derive(Serialize)]
struct Point {
    ms: u64,
    lane: Lane,
    label: String,
    /// JSON text.
    payload: String,
    step: Option<usize>,
    truth: Option<State>,
    reducer: Option<State>,
    screen: Vec<usize>,
}

#[derive(Default)]
struct Builder {
    timeline: Timeline,
    known_rows: HashMap<Row, usize>,
    screen: Screen,
    reducer: Reducer,
    reduced: Option<State>,
    truth: Option<State>,
}

impl Timeline {
    pub fn of_trace(trace: &Trace, script: Option<&Scenario>) -> Box<RawValue> {
        let mut builder = Builder::new(script, true);
        trace.events.iter().for_each(|timed| builder.add(timed.ms, &timed.event));
        builder.finish()
    }

    pub fn of_recording(recording: &Recording, script: Option<&Scenario>) -> Box<RawValue> {
        let mut builder = Builder::new(script, false);
        recording.lines.iter().for_each(|line| builder.add_line(0, line));
        builder.finish()
    }
}

impl Builder {
    fn new(script: Option<&Scenario>, timed: bool) -> Builder {
        let mut timeline = Timeline { timed, ..Timeline::default() };
        if let Some(Scenario { source, steps, .. }) = script {
            timeline.file = Some(source.path.display().to_string());
            for Step { number, span, .. } in steps {
                let written = text::brief(&source.text[span.clone()], 200);
                timeline.steps.insert(*number, (source.line_of(span.start), written));
            }
        }
        Builder { timeline, ..Builder::default() }
    }

    fn finish(self) -> Box<RawValue> {
        to_raw_value(&self.timeline).expect("plain data")
    }

    fn add(&mut self, ms: u64, event: &Event) {
        match event {
            Event::Output(output) => drop(self.screen.feed(output)),
            Event::Action(action) => self.add_line(ms, &Line::Action(action.clone())),
            Event::Hook { payload, kept: Kept::Yes | Kept::No, .. } => self.add_line(ms, &Line::Hook(payload.clone())),
            Event::OtherHook { payload, .. } => {
                self.add_line(ms, &Line::Action(Action::other_session(payload.clone())))
            }
            Event::Checkpoint(snapshot) => self.add_line(ms, &Line::Checkpoint(snapshot.checkpoint.clone())),
            Event::Request { from, answer, .. } => self.push(ms, Lane::Model, format!("{from}: {answer}"), event, None),
            Event::Failure(failure) => {
                let payload = serde_json::json!({"message": failure.fault.message, "line": failure.line});
                self.push(ms, Lane::Failure, failure.fault.message.clone(), &payload, None)
            }
            Event::Truth(truth) => {
                self.truth = *truth;
                // The sources disagree for a moment at every change, which is not worth a point.
                if let Some(state) = truth {
                    self.push(ms, Lane::Truth, state.to_string(), state, None);
                }
            }
            Event::Hook { .. } | Event::Rested(_) | Event::Started { .. } | Event::Finished => {}
        }
    }

    fn add_line(&mut self, ms: u64, line: &Line) {
        match line {
            Line::Action(Action { envelope: Some(hook), .. }) => {
                self.push(ms, Lane::Hook, events::label_of(line).unwrap_or_default(), hook, None)
            }
            Line::Action(action) => {
                self.push(ms, Lane::Action, format!("{} {}", action.action, action.detail), action, None)
            }
            Line::Hook(hook) => {
                self.reduced = Some(self.reducer.apply(hook));
                self.push(ms, Lane::Hook, events::label(hook), hook, None);
            }
            Line::Checkpoint(checkpoint) => {
                self.truth = Some(checkpoint.state);
                self.push(ms, Lane::Checkpoint, checkpoint.state.to_string(), checkpoint, Some(checkpoint.step));
                // A recording does not say what holds between its checkpoints.
                self.truth = self.truth.filter(|_| self.timeline.timed);
            }
        }
    }

    fn push(&mut self, ms: u64, lane: Lane, label: String, payload: &impl Serialize, step: Option<usize>) {
        let screen = (0..ROWS)
            .filter(|_| self.timeline.timed)
            .collect::<Vec<_>>()
            .into_iter()
            .map(|row| self.row(row))
            .collect();
        let (label, payload) = (text::brief(label.trim(), 120), serde_json::to_string(payload).expect("plain data"));
        self.timeline.points.push(Point {
            ms,
            lane,
            label,
            payload,
            step,
            truth: self.truth,
            reducer: self.reduced,
            screen,
        });
    }

    fn row(&mut self, row: u16) -> usize {
        let mut spans: Row = Vec::new();
        for cell in (0..COLUMNS)
            .filter_map(|column| self.screen.cells().cell(row, column))
            .filter(|cell| !cell.is_wide_continuation())
        {
            let (look, content) = (Look::of(cell), if cell.has_contents() { cell.contents() } else { " " });
            match spans.last_mut() {
                // The page gives each wide character a box of two columns.
                Some((last, text)) if *last == look && !cell.is_wide() => *text += content,
                _ => spans.push((look, content.to_owned())),
            }
        }
        spans.pop_if(|(look, text)| *look == Look::default() && text.trim().is_empty());
        *self.known_rows.entry(spans).or_insert_with_key(|spans| {
            self.timeline.rows.push(spans.clone());
            self.timeline.rows.len() - 1
        })
    }
}

impl Look {
    fn of(cell: &vt100::Cell) -> Look {
        let colour = |colour| match colour {
            vt100::Color::Default => None,
            vt100::Color::Idx(index) => Some(Colour::Indexed(index)),
            vt100::Color::Rgb(red, green, blue) => Some(Colour::Rgb([red, green, blue])),
        };
        let marks = [
            ("bold", cell.bold()),
            ("dim", cell.dim()),
            ("italic", cell.italic()),
            ("inverse", cell.inverse()),
            ("wide", cell.is_wide()),
        ];
        let marks = marks.into_iter().filter(|(_, set)| *set).map(|(mark, _)| mark.to_owned()).collect();
        Look { fg: colour(cell.fgcolor()), bg: colour(cell.bgcolor()), marks }
    }
}
