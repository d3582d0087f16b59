use super::console::{self, Progress};
use super::options::{self, Judged, Reports};
use super::{host::Host, traces::Traces};
use crate::base::{files, interrupt};
use crate::batch::{Runner, Search, Suspect, Walked, Walker};
use crate::report::{terminal, viewer::Timeline};
use crate::verdict::{Found, Report, Shard, Status};
use crate::{install::Wanted, scenario::Length, store::Store};
use anyhow::{Context, Result};
use std::hash::{BuildHasher, RandomState};
use std::time::{Duration, Instant};
use std::{fs, num::NonZero, path::PathBuf};

const USUAL_TIME: Duration = Duration::from_secs(60);

/// Search for sessions that a reducer or tracker gets wrong, and write each as a short scenario
#[derive(clap::Args)]
#[command(after_help = "Examples:
  probe explore --tracker tracker.toml           a minute's search for bugs in your tracker
  probe explore --seed 7 --sessions 200          the same sessions again")]
pub struct Explore {
    /// A version, an npm tag or a path [default: the one in probe.toml, else the newest built in]
    #[arg(long, value_name = "V|PATH")]
    claude: Option<Wanted>,
    /// Decides the sessions [default: a new one]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// How many sessions, over all shards
    #[arg(long, value_name = "N")]
    sessions: Option<NonZero<u32>>,
    /// Start no session after this long; shrinking comes on top [default without --sessions: 1m]
    #[arg(long, value_name = "LENGTH", value_parser = |text: &str| Length::try_from(text.to_owned()))]
    time: Option<Length>,
    /// Where to write a scenario for each cause
    #[arg(long, value_name = "DIR", default_value = "explored")]
    out: PathBuf,
    /// How many to run at once [default: five a core]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZero<usize>>,
    /// Run only this share of the sessions; `probe merge` joins the JSON reports
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    #[command(flatten)]
    traces: Traces,
    #[command(flatten)]
    judged: Judged,
    #[command(flatten)]
    reports: Reports,
}

impl Explore {
    pub fn execute(self) -> Result<Status> {
        let (host, store) = (Host::new()?, Store::built_in());
        let examiner = self.judged.examiner(&store, || host.workers(self.judged.sandbox))?;
        // Found out now, and not after an hour's search.
        fs::create_dir_all(&self.out).with_context(|| format!("cannot write to {}", self.out.display()))?;
        let workers = examiner.workers().cloned().map_or_else(|| host.workers(self.judged.sandbox), Ok)?;
        let (wanted, why) = host.choose(self.claude.as_slice(), &store);
        let build = &host.builds(&wanted, &why, &workers)?[0];
        let version = &build.facts.version;
        let examiner = examiner.with_twins(&store, [version]);
        let jobs = self.jobs.map_or_else(|| options::default_jobs(examiner.workers()), NonZero::get);
        let runner = Runner::new(&workers, jobs);
        let walker = Walker { runner: &runner, build, examiner: &examiner };

        let search = self.search();
        console::note(&format!("Seed {}", search.seed));
        let progress = match self.sessions {
            Some(_) if search.deadline.is_none() => Progress::counting(search.lanes().flatten().count()),
            _ => Progress::spinning("Searching".to_owned()),
        };
        let case_of = |name: &str, walked: &Walked, judgement| {
            let mut case = walked.case(name, version, judgement);
            let trace = walked.runs.shown();
            if case.status <= Status::CouldNotTell {
                case.timeline =
                    (self.reports.html.is_some() || self.shard.is_some()).then(|| Timeline::of_trace(trace, None));
                case.kept = self.traces.keep(&host, &case, trace, Some(&walked.scenario()));
            }
            progress.step(terminal::case_line(&case));
            case
        };
        let origin = format!("probe explore --claude {version} --seed {}", search.seed);
        let shrinking = |suspect: &Suspect| progress.extra_step(format!("{:>14} {}", "shrinking", suspect.cause));
        let shrunk = |suspect: &Suspect| {
            let file = suspect.confirmed.as_ref().map(|_| self.write(suspect, &origin)).transpose()?;
            let place = file.map_or("it did not come again".to_owned(), |found| found.file.display().to_string());
            progress.extra_step(format!("{:>14} {}: {place}", "shrunk", suspect.cause));
            Ok(())
        };
        let (mut haul, pursued) = search.run(walker, case_of, shrinking, shrunk);
        drop(progress);

        if pursued.is_ok() {
            haul.withdraw_unconfirmed();
        } else if interrupt::check().is_ok() && haul.suspects.is_empty() {
            return pursued.map(|()| Status::CouldNotTell);
        }
        haul.explored.found =
            haul.suspects.iter().map(|suspect| self.write(suspect, &origin)).collect::<Result<_>>()?;
        let report = examiner.report(haul.cases, Some(workers.strength))?;
        let status =
            self.reports.publish(&Report { shard: self.shard, explored: Some(haul.explored), ..report }, false);
        pursued.and(status)
    }

    fn search(&self) -> Search {
        let time = self.time.map(|length| length.0).or(self.sessions.is_none().then_some(USUAL_TIME));
        Search {
            seed: self.seed.unwrap_or_else(|| RandomState::new().hash_one(()) % 1_000_000),
            sessions: self.sessions.map_or(u32::MAX, NonZero::get) as usize,
            deadline: time.map(|time| Instant::now() + time),
            shard: self.shard,
        }
    }

    /// A second call finds the same file.
    fn write(&self, suspect: &Suspect, origin: &str) -> Result<Found> {
        let (name, scenario) = (suspect.cause.name(), suspect.scenario());
        let text = format!("# Found by `{origin}`.\n{scenario}");
        // A file that is there may have been worked on, or be another cause's.
        let numbered = (2..).map(|number| format!("{name}-{number}.toml"));
        let mut places = [format!("{name}.toml")].into_iter().chain(numbered).map(|file| self.out.join(file));
        let is_free = |file: &PathBuf| !file.exists() || files::text(file).is_ok_and(|old| old == text);
        let file = places.find(is_free).expect("numbers do not end");
        files::write(&file, &text)?;
        suspect.found(file)
    }
}
