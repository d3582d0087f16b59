use super::{config::SandboxChoice, console, host::Host, options};
use crate::{base::text, claude::startup, sandbox::Strength, store::Store, verdict::Status, worker::Workers};
use anyhow::Result;
use std::{fs, path::Path};

/// A kernel setting, the value that forbids the strict sandbox, and one that allows it.
const SWITCHES: &[(&str, &str, &str)] = &[
    ("kernel.apparmor_restrict_unprivileged_userns", "1", "0"),
    ("kernel.unprivileged_userns_clone", "0", "1"),
    ("user.max_user_namespaces", "0", "15000"),
];

/// Say which protections are in force here, and how to mend those that are not
#[derive(clap::Args)]
#[command(after_help = "Exits 3 when `probe run` could not work here.\n\nExample:\n  probe doctor")]
pub struct Doctor {}

#[derive(PartialEq)]
enum Health {
    Good,
    Weak,
    Broken,
}

impl Doctor {
    pub fn execute(self) -> Result<Status> {
        let host = Host::new()?;
        let strict = Workers::new(Strength::Strict)?.try_sandbox();
        let contained = strict.is_ok() && !matches!(host.config.sandbox, SandboxChoice::Light);
        let (wanted, why) =
            host.choose(&[], &Store::open(options::RECORDINGS.as_ref()).unwrap_or_else(|_| Store::empty()));
        let findings = [
            ("sandbox", sandbox(strict, host.config.sandbox)),
            ("managed settings", managed(contained)),
            ("npm", npm(&host)),
            ("cache", cache(&host)),
            ("Claude Code", (Health::Good, format!("{} ({why})", wanted[0]))),
        ];
        for (topic, (health, text)) in &findings {
            let mark = match health {
                Health::Good => "ok",
                Health::Weak => "warn",
                Health::Broken => "FAIL",
            };
            console::print(&format!("{mark:5}{topic}: {}", text::indent(text, "     ").trim_start()))?;
        }
        Ok(if findings.iter().any(|(_, (health, _))| *health == Health::Broken) {
            Status::CouldNotTell
        } else {
            Status::Passed
        })
    }
}

fn sandbox(strict: Result<()>, choice: SandboxChoice) -> (Health, String) {
    let why = match (strict, choice) {
        (_, SandboxChoice::Light) => {
            return (Health::Weak, format!("{}\nprobe.toml asks for it; remove its `sandbox` line.", Strength::Light));
        }
        (Ok(()), _) => return (Health::Good, Strength::Strict.to_string()),
        (Err(why), _) => why,
    };
    let set_to = |name: &str, value: &str| {
        fs::read_to_string(Path::new("/proc/sys").join(name.replace('.', "/"))).is_ok_and(|now| now.trim() == value)
    };
    let mend = SWITCHES.iter().find(|(name, forbidding, _)| set_to(name, forbidding)).map_or_else(
        || "run probe on Linux 5.12 or later; in a container, allow user namespaces and an unmasked /proc".to_owned(),
        |(name, _, allowing)| format!("sudo sysctl -w {name}={allowing}"),
    );
    let advice = format!("The strict sandbox is not available: {why:#}\nTo mend it: {mend}");
    match (choice, Workers::new(Strength::Light).and_then(|light| light.try_sandbox())) {
        (SandboxChoice::Strict, _) => (Health::Broken, format!("none, since probe.toml asks for strict\n{advice}")),
        (_, Err(error)) => (Health::Broken, format!("none: {error:#}\n{advice}")),
        (_, Ok(())) => (Health::Weak, format!("{}\n{advice}", Strength::Light)),
    }
}

/// It only looks whether they exist.
fn managed(contained: bool) -> (Health, String) {
    let present = text::some_of(startup::MANAGED_FOLDERS.iter().filter(|path| Path::new(path).exists()), usize::MAX);
    match (present.is_empty(), contained) {
        (true, _) => (Health::Good, "none on this machine".to_owned()),
        (false, true) => {
            (Health::Good, format!("{present} is hidden from the disposable Claude by the strict sandbox"))
        }
        (false, false) => {
            let effect = "would apply to the disposable Claude: its hooks run, and its rules can change a recording";
            (Health::Weak, format!("{present} {effect}\nTo mend it: use the strict sandbox, or a machine without them"))
        }
    }
}

fn npm(host: &Host) -> (Health, String) {
    let missing =
        "not on PATH, so no build can be fetched\nTo mend it: install Node.js, or pass --claude PATH".to_owned();
    match which::which("npm") {
        Ok(path) => (Health::Good, path.display().to_string()),
        Err(_) if host.installer.cache.list().is_empty() => (Health::Broken, missing),
        Err(_) => (Health::Weak, missing),
    }
}

fn cache(host: &Host) -> (Health, String) {
    let cache = &host.installer.cache;
    let contents = format!(
        "{} in {}, of at most {}",
        text::count(cache.list().len(), "build"),
        cache.root.display(),
        host.config.keep_builds
    );
    match cache
        .root
        .ancestors()
        .find(|folder| folder.exists())
        .map(|folder| nix::unistd::access(folder, nix::unistd::AccessFlags::W_OK))
    {
        Some(Ok(())) => (Health::Good, contents),
        _ => (
            Health::Weak,
            format!("{contents}, and it cannot be written\nTo mend it: set PROBE_CACHE to another folder"),
        ),
    }
}
