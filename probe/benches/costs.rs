//! Prints what probe costs beside Claude's own work: `cargo bench --bench costs [-- --help]`.

use anyhow::{Context, Result, ensure};
use clap::Parser;
use hookstate::recording::{Line, Recording};
use nix::sys::resource::{UsageWho, getrusage};
use nix::sys::time::TimeValLike;
use serde_json::Value;
use std::io::{self, Write};
use std::process::{Command, Stdio};
use std::{fs, time::Instant};
use std::{os::unix::net::UnixListener, path::Path, path::PathBuf};

const THIS: &str = env!("CARGO_BIN_EXE_probe");

#[derive(Parser)]
struct Options {
    /// Of Claude Code [default: the newest recorded]
    version: Option<String>,
    /// The absolute path of an older checkout with a release build. Both programs are then timed on its scenarios
    #[arg(long, value_name = "DIR")]
    beside: Option<PathBuf>,
    /// cargo passes this.
    #[arg(long, hide = true)]
    bench: bool,
}

struct Measured {
    wall: f64,
    /// Of probe and everything below it.
    cpu: f64,
    report: Value,
}

fn children_cpu() -> Result<f64> {
    let usage = getrusage(UsageWho::RUSAGE_CHILDREN)?;
    Ok((usage.user_time() + usage.system_time()).num_microseconds() as f64 / 1e6)
}

fn measure(program: impl AsRef<Path>, folder: &Path, arguments: &[&str]) -> Result<Measured> {
    let report = tempfile::NamedTempFile::new()?;
    let mut command = Command::new(program.as_ref());
    command.current_dir(folder).args(arguments).arg("--json").arg(report.path()).stdin(Stdio::null());
    let (start, cpu) = (Instant::now(), children_cpu()?);
    let output = command.output()?;
    let (wall, cpu) = (start.elapsed().as_secs_f64(), children_cpu()? - cpu);
    ensure!(
        output.status.success(),
        "{}{}",
        String::from_utf8_lossy(&output.stderr),
        String::from_utf8_lossy(&output.stdout)
    );
    Ok(Measured { wall, cpu, report: serde_json::from_slice(&fs::read(report.path())?)? })
}

fn median_of_7(program: impl AsRef<Path>, folder: &Path, arguments: &[&str]) -> Result<Measured> {
    let mut all = (0..7).map(|_| measure(&program, folder, arguments)).collect::<Result<Vec<_>>>()?;
    all.sort_by(|a, b| a.wall.total_cmp(&b.wall));
    Ok(all.swap_remove(3))
}

impl Measured {
    /// One field of every run; a duration in seconds.
    fn runs(&self, field: &str) -> impl Iterator<Item = f64> {
        let runs = self.report["cases"]
            .as_array()
            .into_iter()
            .flatten()
            .flat_map(|case| case["runs"].as_array().into_iter().flatten());
        runs.filter_map(move |run| {
            run[field].as_f64().or_else(|| Some(run[field]["secs"].as_f64()? + run[field]["nanos"].as_f64()? / 1e9))
        })
    }

    fn claude_cpu(&self) -> f64 {
        self.runs("claude_cpu").sum()
    }

    fn own_cpu(&self) -> f64 {
        self.cpu - self.claude_cpu()
    }

    fn megabytes(&self) -> f64 {
        self.report["memory"].as_f64().unwrap_or(f64::NAN) / 1e6
    }

    fn worker_megabytes(&self) -> f64 {
        self.runs("worker_memory").fold(0.0, f64::max) / 1e6
    }
}

/// Milliseconds of CPU for one `probe record`, started directly.
fn recorder_alone(program: &Path) -> Result<f64> {
    const TIMES: usize = 500;
    let folder = tempfile::tempdir()?;
    let (listener, payload) = (UnixListener::bind(folder.path().join("hooks.sock"))?, folder.path().join("payload"));
    fs::write(&payload, "x".repeat(1000))?;
    let before = children_cpu()?;
    for _ in 0..TIMES {
        let mut command = Command::new(program);
        let mut recorder =
            command.arg("record").arg(folder.path()).env_clear().stdin(fs::File::open(&payload)?).spawn()?;
        ensure!(io::copy(&mut listener.accept()?.0, &mut io::sink())? > 1000, "the payload did not arrive");
        recorder.wait()?;
    }
    Ok(1000.0 * (children_cpu()? - before) / TIMES as f64)
}

fn corpus(out: &mut impl Write, program: &Path, repo: &Path, version: &str) -> Result<()> {
    let run =
        |files: &str, more: &[&str]| measure(program, repo, &[&["run", files, "--claude", version], more].concat());
    let cores = std::thread::available_parallelism()?.get();
    // Installs it, and takes the first start out of the figures.
    run("scenarios/plain-turn.toml", &[])?;
    let one = median_of_7(program, repo, &["run", "scenarios/approved-tool-fails.toml", "--claude", version])?;
    // Crowding inflates Claude's CPU, so the floor comes from a run with one job a core.
    let roomy = run("scenarios/*.toml", &["-j", &cores.to_string()])?;
    let all = run("scenarios/*.toml", &[])?;
    let (count, sandbox) = (all.runs("wall").count(), &all.report["sandbox"]);
    writeln!(
        out,
        "{}: {count} scenarios on Claude Code {version}, {cores} cores, {sandbox} sandbox",
        program.display()
    )?;
    writeln!(out, "  approved-tool-fails alone: {:.2} s", one.wall)?;
    let (own, claude) = (all.own_cpu(), all.claude_cpu());
    writeln!(out, "  CPU: probe {own:.2} s, Claude {claude:.1} s: {:.1}%", 100.0 * own / claude)?;
    let in_run = 1000.0 * all.runs("recorder_cpu").sum::<f64>() / all.runs("hooks").sum::<f64>();
    let alone = recorder_alone(program)?;
    writeln!(out, "  recorder: {in_run:.2} ms of CPU a hook with the shell that Claude starts, {alone:.2} ms alone")?;
    writeln!(out, "  memory: main process {:.1} MB, largest worker {:.1} MB", all.megabytes(), all.worker_megabytes())?;
    let floor = (roomy.claude_cpu() / cores as f64).max(roomy.runs("wall").fold(0.0, f64::max));
    Ok(writeln!(out, "  wall: {:.1} s, floor {floor:.1} s: {:.2} times", all.wall, all.wall / floor)?)
}

/// Real recordings, multiplied in a temporary folder only to be timed.
fn scaled_check([scenarios, steps, payload]: [usize; 3]) -> Result<Measured> {
    let folder = tempfile::tempdir()?;
    let strict = |recording: &Recording| recording.checkpoints().all(|checkpoint| !checkpoint.concurrent);
    let starts_idle = |recording: &Recording| recording.blind_spots().first() == Some(&false);
    for mut recording in hookstate::corpus::recordings().filter(strict).filter(starts_idle) {
        for line in &mut recording.lines {
            if let Line::Hook(hook) = line {
                hook["padding"] = "x".repeat(hook.to_string().len() * (payload - 1)).into();
            }
        }
        recording.lines = std::iter::repeat_n(recording.lines, steps).flatten().collect();
        let (name, version) = (recording.header.scenario.clone(), folder.path().join(&recording.header.claude));
        fs::create_dir_all(&version)?;
        for copy in 0..scenarios {
            recording.header.scenario = format!("{name}-{copy}");
            fs::write(version.join(format!("{name}-{copy}.jsonl")), recording.to_string())?;
        }
    }
    median_of_7(THIS, folder.path(), &["check", "--recordings", "."])
}

fn scaled_run(version: &str, turns: usize, words: usize) -> Result<Measured> {
    let folder = tempfile::tempdir()?;
    let (reply, turn) =
        (format!("{{ text = '{}' }},", "word ".repeat(words)), "{ prompt = 'hello' }, { wait = 'idle' },");
    fs::write(
        folder.path().join("scaled.toml"),
        format!("replies = [{}]\nsteps = [{}]", reply.repeat(turns), turn.repeat(turns)),
    )?;
    measure(THIS, folder.path(), &["run", "scaled.toml", "--claude", version, "--update"])
}

fn main() -> Result<()> {
    let repo = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let newest = hookstate::corpus::recordings().last().context("no recordings")?.header.claude;
    let options = Options::parse();
    let version = options.version.unwrap_or(newest);
    let out = &mut io::stdout();
    if let Some(older) = &options.beside {
        corpus(out, &older.join("target/release/probe"), older, &version)?;
    }
    corpus(out, THIS.as_ref(), options.beside.as_ref().unwrap_or(&repo), &version)?;

    let check = median_of_7(THIS, &repo, &["check"])?;
    let recordings = check.report["cases"].as_array().map_or(0, Vec::len);
    writeln!(out, "probe check, {recordings} recordings: {:.3} s, {:.1} MB", check.wall, check.megabytes())?;
    for (name, scale) in
        [("base", [1, 1, 1]), ("10 x scenarios", [10, 1, 1]), ("10 x steps", [1, 10, 1]), ("10 x payload", [1, 1, 10])]
    {
        let check = scaled_check(scale)?;
        writeln!(out, "  {name:15} {:.3} s, {:.1} MB", check.wall, check.megabytes())?;
    }
    writeln!(out, "probe run --update, one scenario: probe's own CPU and its worker's memory")?;
    for (name, turns, words) in [("base", 2, 1000), ("10 x steps", 20, 1000), ("10 x payload", 2, 10_000)] {
        let run = scaled_run(&version, turns, words)?;
        writeln!(out, "  {name:15} {:.3} s, {:.1} MB", run.own_cpu(), run.worker_megabytes())?;
    }
    Ok(())
}
