//! What a tracker that reads the screen gets to see of a live run.

use crate::base::{files, shell, threads};
use crate::sandbox::Sandbox;
use crate::terminal::{COLUMNS, ROWS, Screen};
use anyhow::{Context, Result};
use nix::libc::O_NOCTTY;
use serde_json::json;
use std::io::{Read, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};
use std::{fs, fs::File, path::PathBuf};

/// A terminal answers this once it has drawn all that came before.
const STATUS: (&str, &[u8]) = ("\x1b[5n", b"\x1b[0n");

pub struct View {
    folder: PathBuf,
    start: Instant,
    screen: Screen,
    /// In asciicast version 2.
    cast: File,
    pane: Option<Pane>,
}

struct Pane {
    terminal: File,
    drawn: Receiver<()>,
}

impl View {
    pub(super) fn open(sandbox: &mut Sandbox, tmux: bool, patience: Duration) -> Result<View> {
        let folder = sandbox.root().join("view");
        fs::create_dir(&folder)?;
        let path = |name| folder.join(name).to_string_lossy().into_owned();
        let variables = [
            ("PROBE_SCREEN", path("screen")),
            ("PROBE_TITLE", path("title")),
            ("PROBE_CAST", path("cast")),
            ("PROBE_COLUMNS", COLUMNS.to_string()),
            ("PROBE_ROWS", ROWS.to_string()),
            // In the light sandbox, tmux would otherwise find the operator's server.
            ("TMUX_TMPDIR", path("")),
        ];
        sandbox.variables.extend(variables.map(|(name, value)| (name.to_owned(), value)));
        let mut cast = File::create(folder.join("cast"))?;
        writeln!(cast, "{}", json!({"version": 2, "width": COLUMNS, "height": ROWS}))?;
        let pane = tmux.then(|| Pane::open(sandbox, patience)).transpose()?;
        Ok(View { folder, start: Instant::now(), screen: Screen::default(), cast, pane })
    }

    pub(super) fn draw(&mut self, drawing: &str) -> Result<()> {
        self.screen.feed(drawing);
        // In one write, so that whoever follows the file gets whole lines.
        self.cast.write_all(format!("{}\n", json!([self.start.elapsed().as_secs_f64(), "o", drawing])).as_bytes())?;
        Ok(self
            .pane
            .iter_mut()
            .try_for_each(|pane| pane.terminal.write_all(drawing.replace(STATUS.0, "").as_bytes()))?)
    }

    /// Brings the screen's files and the pane up to date.
    pub(super) fn publish(&mut self, patience: Duration) -> Result<()> {
        files::write(&self.folder.join("screen"), self.screen.text())?;
        files::write(&self.folder.join("title"), self.screen.title())?;
        self.pane.iter_mut().try_for_each(|pane| {
            pane.terminal.write_all(STATUS.0.as_bytes())?;
            pane.drawn.recv_timeout(patience).context("tmux does not draw the pane")
        })
    }
}

impl Pane {
    fn open(sandbox: &Sandbox, patience: Duration) -> Result<Pane> {
        let script = format!(
            "tty=$(tmux -u new-session -d -s probe -x {COLUMNS} -y {ROWS} -P -F '#{{pane_tty}}' 'exec sleep 86400' \\; \
             set status off) && stty raw -echo < $tty && echo $tty"
        );
        let started = shell::run(&mut sandbox.inside(shell::sh(&script)), "", patience)?.succeeded("tmux")?;
        let terminal = File::options().read(true).write(true).custom_flags(O_NOCTTY).open(started.stdout.trim())?;
        let (mut answers, (sender, drawn)) = (terminal.try_clone()?, mpsc::channel());
        threads::spawn(move || {
            let (mut last, mut byte) = ([0; 4], [0]);
            while answers.read_exact(&mut byte).is_ok() {
                last = [last[1], last[2], last[3], byte[0]];
                let _ = (last == STATUS.1).then(|| sender.send(()));
            }
        })?;
        Ok(Pane { terminal, drawn })
    }
}
