//! The JSON stream as a front end. probe is the host, and its screen is a transcript of the stream.

use super::front::{Front, Gesture};
use super::truth::Sight;
use crate::claude::status::StatusFile;
use crate::claude::stream::{self, Session};
use crate::{base::child::Child, pipes::Pipes, terminal::Screen};
use serde_json::Value;

const FROM_CLAUDE: &str = "←";
const TO_CLAUDE: &str = "→";
/// What is no message of the stream, such as an error on standard error.
const ASIDE: &str = "!";

pub struct Headless {
    pipes: Pipes,
    screen: Screen,
    session: Session,
    draft: String,
}

impl Headless {
    pub fn hosting(pipes: Pipes) -> Self {
        let mut headless = Headless::new(pipes);
        headless.pipes.send(&headless.session.initialize());
        headless
    }

    pub fn one_shot(mut pipes: Pipes) -> Self {
        pipes.close();
        Headless::new(pipes)
    }

    fn new(pipes: Pipes) -> Self {
        Headless { pipes, screen: Screen::default(), session: Session::default(), draft: String::new() }
    }

    fn draw(&mut self, mark: &str, text: &str) -> String {
        let plain = text.trim_end().replace(|c: char| c.is_control() && c != '\n', " ");
        let drawing = format!("{mark} {}\r\n", plain.replace('\n', "\r\n  "));
        self.screen.feed(&drawing);
        drawing
    }

    fn press(&mut self, key: &str) -> Option<Value> {
        match key {
            "enter" if !self.draft.is_empty() => return Some(self.session.prompt(&std::mem::take(&mut self.draft))),
            "enter" => return self.session.pick(),
            "esc" => return Some(self.session.interrupt()),
            "tab" => self.session.put_off(),
            "up" => self.session.move_cursor(-1),
            "down" => self.session.move_cursor(1),
            // Any other was refused with the scenario.
            _ => {}
        }
        None
    }
}

impl Front for Headless {
    fn claude(&self) -> &Child {
        &self.pipes.child
    }

    fn screen(&self) -> &Screen {
        &self.screen
    }

    fn take(&mut self, line: String) -> String {
        match serde_json::from_str::<Value>(&line).ok().filter(|message| message["type"].is_string()) {
            Some(message) => {
                self.session.hear(&message);
                self.draw(FROM_CLAUDE, &stream::shown(&message))
            }
            None => self.draw(ASIDE, &line),
        }
    }

    fn give(&mut self, gesture: Gesture) -> String {
        match gesture {
            Gesture::Type(text) | Gesture::Paste(text) => self.draft += text,
            Gesture::Press(key) if key.name == "ctrl-d" => {
                self.pipes.close();
                self.session.close();
                return self.draw(TO_CLAUDE, "end of input");
            }
            Gesture::Press(key) => {
                if let Some(message) = self.press(&key.name) {
                    self.pipes.send(&message);
                    return self.draw(TO_CLAUDE, &stream::shown(&message));
                }
            }
        }
        String::new()
    }

    fn look(&mut self) -> Sight {
        Sight {
            exit: self.pipes.child.exit(),
            reading: self.session.reading(&self.draft),
            status: StatusFile::Absent,
            takes_text: self.pipes.is_open(),
            draft: Some(self.draft.clone()),
            in_tmux: false,
            doubt: self.session.state().err(),
        }
    }
}
