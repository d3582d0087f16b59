use super::options::{self, Judged, Recorded, Reports};
use crate::verdict::{Case, Report, Status, drift::Grade};
use crate::{base::parallel, input, report::viewer::Timeline};
use anyhow::Result;
use semver::Version;

/// Hold a reducer or a tracker to the recordings, with no Claude binary
#[derive(clap::Args)]
#[command(after_help = "Examples:
  probe check                                    the reference reducer, and the blind spots
  probe check --reducer 'python3 reducer.py'
  probe check --tracker tracker.toml --claude 2.1.358")]
pub struct Check {
    /// Only the recordings of these versions
    #[arg(long, value_name = "V[,V…]", value_delimiter = ',')]
    claude: Vec<Version>,
    /// Only these scenarios
    #[arg(long, value_name = "NAME[,NAME…]", value_delimiter = ',')]
    scenario: Vec<String>,
    #[command(flatten)]
    recorded: Recorded,
    #[command(flatten)]
    judged: Judged,
    #[command(flatten)]
    reports: Reports,
}

impl Check {
    pub fn execute(self) -> Result<Status> {
        let mut recordings = self.recorded.load(&self.claude)?;
        let names = || recordings.iter().map(|recording| recording.header.scenario.as_str());
        if let Some(unknown) = self.scenario.iter().find(|wanted| names().all(|name| name != *wanted)) {
            return Err(input::bad(format!(
                "there is no recording of `{unknown}`{}",
                input::suggestion(unknown, names())
            )));
        }
        recordings.retain(|recording| self.scenario.is_empty() || self.scenario.contains(&recording.header.scenario));
        let judge = self.judged.offline_judge()?;
        let cases = parallel::map(options::default_jobs(&judge), &recordings, |recording| {
            let timeline = self.reports.html.is_some().then(|| Timeline::of_recording(recording));
            Ok(Case { timeline, ..Case::of_recording(recording, judge.judge(recording, None)?) }.decide(Grade::Value))
        })?;
        self.reports
            .publish(&Report::new(&judge, judge.subject.workers().map(|workers| workers.strength), cases)?, true)
    }
}
