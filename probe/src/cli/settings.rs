use super::{console, host::Host};
use crate::{base::text, claude::events, history::History, install::Wanted, store::Store};
use anyhow::Result;
use hookstate::Reducer;

/// Print the hooks block that feeds `probe observe`
#[derive(clap::Args)]
#[command(after_help = "Example:\n  probe settings --claude 2.1.259 > observe.json && claude --settings observe.json")]
pub struct Settings {
    /// The version that will read it; an event that it lacks would stall its start [default: as for `run`]
    #[arg(long, value_name = "V|PATH")]
    claude: Option<Wanted>,
}

fn hooks_block(available: &[String], probe: &str) -> String {
    let needed = Reducer::EVENTS.iter().copied().filter(|event| available.iter().any(|name| name == event));
    format!("{:#}\n", events::settings(needed, &format!("{probe} observe")))
}

impl Settings {
    pub fn execute(self) -> Result<()> {
        let host = Host::new()?;
        let (wanted, why) = host.choose(self.claude.as_slice(), &Store::built_in());
        let recorded = if let Wanted::Version(version) = &wanted[0] {
            History::built_in()?.events(version).map(|events| (version.clone(), events.to_vec()))
        } else {
            None
        };
        let (version, available) = match recorded {
            Some(recorded) => recorded,
            None => {
                host.build(&wanted[0], &host.workers(None)?).map(|build| (build.facts.version, build.facts.events))?
            }
        };
        console::note(&format!("For Claude Code {version} ({why})"));
        let own = std::env::current_exe()?;
        let on_path = which::which("probe").is_ok_and(|found| found.canonicalize().is_ok_and(|found| found == own));
        console::print(&hooks_block(&available, &if on_path { "probe".to_owned() } else { text::quote(own) }))
    }
}
