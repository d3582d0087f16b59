//! Prints what probe costs beside Claude's own work: `cargo bench --bench costs [-- VERSION]`.

use anyhow::{Context, Result, ensure};
use hookstate::recording::{Line, Recording};
use nix::sys::resource::{UsageWho, getrusage};
use nix::sys::time::TimeValLike;
use serde_json::Value;
use std::io::{self, Write};
use std::process::{Command, Stdio};
use std::{fs, time::Instant};
use std::{os::unix::net::UnixListener, path::Path};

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

fn probe(folder: &Path, arguments: &[&str]) -> Result<Measured> {
    let report = tempfile::NamedTempFile::new()?;
    let mut command = Command::new(env!("CARGO_BIN_EXE_probe"));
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

fn median_of_7(folder: &Path, arguments: &[&str]) -> Result<Measured> {
    let mut all = (0..7).map(|_| probe(folder, arguments)).collect::<Result<Vec<_>>>()?;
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

    fn own_cpu(&self) -> f64 {
        self.cpu - self.runs("claude_cpu").sum::<f64>()
    }

    fn megabytes(&self) -> f64 {
        self.report["memory"].as_f64().unwrap_or(f64::NAN) / 1e6
    }

    fn worker_megabytes(&self) -> f64 {
        self.runs("worker_memory").fold(0.0, f64::max) / 1e6
    }
}

/// Milliseconds of CPU for one `probe record`, started directly.
fn recorder_alone() -> Result<f64> {
    const TIMES: usize = 500;
    let folder = tempfile::tempdir()?;
    let (listener, payload) = (UnixListener::bind(folder.path().join("hooks.sock"))?, folder.path().join("payload"));
    fs::write(&payload, "x".repeat(1000))?;
    let before = children_cpu()?;
    for _ in 0..TIMES {
        let mut command = Command::new(env!("CARGO_BIN_EXE_probe"));
        let mut recorder =
            command.arg("record").arg(folder.path()).env_clear().stdin(fs::File::open(&payload)?).spawn()?;
        ensure!(io::copy(&mut listener.accept()?.0, &mut io::sink())? > 1000, "the payload did not arrive");
        recorder.wait()?;
    }
    Ok(1000.0 * (children_cpu()? - before) / TIMES as f64)
}

fn corpus(out: &mut impl Write, repo: &Path, version: &str) -> Result<()> {
    // Installs it, and takes the first start out of the figures.
    probe(repo, &["run", "scenarios/plain-turn.toml", "--claude", version])?;
    let run = probe(repo, &["run", "scenarios/*.toml", "--claude", version])?;
    let (claude, cores) = (run.runs("claude_cpu").sum::<f64>(), std::thread::available_parallelism()?.get());
    writeln!(
        out,
        "{} scenarios on Claude Code {version}, {cores} cores, {} sandbox",
        run.runs("wall").count(),
        run.report["sandbox"]
    )?;
    writeln!(out, "  CPU: probe {:.2} s, Claude {claude:.1} s: {:.1}%", run.own_cpu(), 100.0 * run.own_cpu() / claude)?;
    let in_run = 1000.0 * run.runs("recorder_cpu").sum::<f64>() / run.runs("hooks").sum::<f64>();
    writeln!(
        out,
        "  recorder: {in_run:.2} ms of CPU a hook with the shell that Claude starts, {:.2} ms alone",
        recorder_alone()?
    )?;
    writeln!(out, "  memory: main process {:.1} MB, largest worker {:.1} MB", run.megabytes(), run.worker_megabytes())?;
    // The longest scenario is timed alone, since beside others it also waits for a CPU.
    let cases = run.report["cases"].as_array().context("no cases")?;
    let longest = cases
        .iter()
        .max_by_key(|case| case["runs"][0]["wall"]["secs"].as_u64())
        .and_then(|case| case["file"].as_str())
        .context("no file")?;
    let floor = (claude / cores as f64).max(probe(repo, &["run", longest, "--claude", version])?.wall);
    Ok(writeln!(out, "  wall: {:.1} s, floor {floor:.1} s: {:.2} times", run.wall, run.wall / floor)?)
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
    median_of_7(folder.path(), &["check", "--recordings", "."])
}

fn scaled_run(version: &str, turns: usize, words: usize) -> Result<Measured> {
    let folder = tempfile::tempdir()?;
    let (reply, turn) =
        (format!("{{ text = '{}' }},", "word ".repeat(words)), "{ prompt = 'hello' }, { wait = 'idle' },");
    fs::write(
        folder.path().join("scaled.toml"),
        format!("replies = [{}]\nsteps = [{}]", reply.repeat(turns), turn.repeat(turns)),
    )?;
    probe(folder.path(), &["run", "scaled.toml", "--claude", version, "--update"])
}

fn main() -> Result<()> {
    let repo = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let newest = hookstate::corpus::recordings().last().context("no recordings")?.header.claude;
    let version = std::env::args().skip(1).find(|argument| !argument.starts_with('-')).unwrap_or(newest);
    let out = &mut io::stdout();
    corpus(out, &repo, &version)?;

    let check = median_of_7(&repo, &["check"])?;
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
