use super::options::{self, Judged, Recorded, Reports};
use super::origins::Origins;
use crate::verdict::{Case, Finding, Grade, Report, Status};
use crate::{base::parallel, report::viewer::Timeline};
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
        let store = self.recorded.open(&self.claude)?;
        let recordings = options::select(&store, &self.claude, &self.scenario)?;
        let origins = Origins::find(&store, &[]);
        let examiner = self.judged.offline_examiner(&store, &recordings)?;
        let cases = parallel::map(options::default_jobs(examiner.workers()), &recordings, |recording| {
            let file = origins.outdated_by(recording)?;
            let mut case = Case::of_recording(recording, examiner.examine(recording)?);
            case.findings.extend(file.is_some().then_some(Finding::Stale));
            let timeline = self.reports.html.is_some().then(|| Timeline::of_recording(recording));
            Ok(Case { file, timeline, ..case }.decide(Grade::Value))
        })?;
        self.reports.publish(&Report { orphans: origins.orphans(false), ..examiner.report(cases, None)? }, true)
    }
}
