//! The commands by purpose, which clap can only give as one list.

use clap::Command;

const GROUPS: &[(&str, &[&str])] = &[
    ("Test a tracker", &["init", "check", "explore", "shell", "export"]),
    ("Run Claude Code, and find drift", &["run", "diff", "bisect", "merge", "issue"]),
    ("Look up what it does", &["show", "history", "schema", "catalogue"]),
    ("Watch your own sessions", &["settings", "observe", "status", "wait", "prune", "reduce"]),
    ("Upkeep", &["install", "cache", "doctor", "collect", "completions"]),
];

pub fn grouped(probe: Command) -> Command {
    let heading = *probe.get_styles().get_header();
    let line = |name: &&str| Some(format!("  {name:13}{}\n", probe.find_subcommand(name)?.get_about()?));
    let group = |(title, names): &(&str, &[&str])| {
        format!("{heading}{title}:{heading:#}\n{}\n", names.iter().filter_map(line).collect::<String>())
    };
    let groups: String = GROUPS.iter().map(group).collect();
    probe.help_template(format!(
        "{{about}}\n\n{{usage-heading}} {{usage}}\n\n{groups}{heading}Options:{heading:#}\n{{options}}{{after-help}}"
    ))
}
