//! The config, variables and arguments that bring Claude to its input box with no account.

use crate::scenario::{Auth, FrontEnd, Mode, Setup, own};
use serde_json::{Value, json};
use std::path::Path;

pub const CONFIG_FILE: &str = ".claude.json";
pub const SETTINGS_FILE: &str = ".claude/settings.json";
/// Settings here apply whatever HOME is.
pub const MANAGED_FOLDERS: &[&str] = &[
    "/etc/claude-code",
    "/Library/Application Support/ClaudeCode",
    "/Library/Managed Preferences/com.anthropic.claudecode.plist",
];

const MADE_UP_KEY: &str = "probe-made-up-key-that-opens-nothing";
const MADE_UP_TOKEN: &str = "probe-made-up-token-that-opens-nothing";

const QUIETING: &[(&str, &str)] = &[
    ("DISABLE_AUTOUPDATER", "1"),
    ("DISABLE_INSTALLATION_CHECKS", "1"),
    ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1"),
    ("CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL", "1"),
    // A suggestion would stand in the input box like typed text.
    ("CLAUDE_CODE_ENABLE_PROMPT_SUGGESTION", "false"),
];

/// Without this, the stream does not tell the session's state.
pub const STATE_EVENTS: (&str, &str) = ("CLAUDE_CODE_EMIT_SESSION_STATE_EVENTS", "1");
/// The true state needs the stream, so these override a scenario's own format.
const STREAM_OUT: &[&str] = &["--print", "--output-format", "stream-json", "--verbose"];
/// With these, permission questions go to the host, as they do when the Agent SDK has `canUseTool`.
const HOSTED: &[&str] = &["--input-format", "stream-json", "--permission-prompt-tool", "stdio"];

pub fn config(setup: &Setup, work: &Path) -> Value {
    let mut config = json!({
        "hasCompletedOnboarding": true,
        "theme": "dark",
        "customApiKeyResponses": {"approved": [MADE_UP_KEY[MADE_UP_KEY.len() - 20..]], "rejected": []},
        "projects": {work.to_string_lossy(): {"hasTrustDialogAccepted": setup.trusted.unwrap_or(true)}},
    });
    if setup.mcp {
        config["mcpServers"] = json!({"probe": {"type": "stdio", "command": "probe", "args": ["mcp"]}});
    }
    config
}

pub fn settings(setup: &Setup) -> Value {
    // Claude would tell the operator's desktop to open its links with the disposable binary.
    let mut settings = json!({"disableDeepLinkRegistration": "disable"});
    // Older releases ask for consent to auto mode.
    if setup.mode == Mode::Auto {
        settings["skipAutoPermissionPrompt"] = true.into();
    }
    settings
}

pub fn variables(setup: &Setup, model_url: &str, retries: usize, as_root: bool) -> Vec<(String, String)> {
    let credential = match setup.auth {
        Auth::Key => ("ANTHROPIC_API_KEY", MADE_UP_KEY),
        Auth::Subscription => ("CLAUDE_CODE_OAUTH_TOKEN", MADE_UP_TOKEN),
    };
    let retries = retries.to_string();
    let mut variables = vec![credential, ("ANTHROPIC_BASE_URL", model_url), ("CLAUDE_CODE_MAX_RETRIES", &retries)];
    // Without namespaces root stays root, and Claude then refuses bypass mode unless told this.
    if as_root
        && (setup.mode == Mode::BypassPermissions || setup.args.iter().any(|arg| arg.ends_with("skip-permissions")))
    {
        variables.push(("IS_SANDBOX", "1"));
    }
    variables.iter().chain(QUIETING).map(|(name, value)| ((*name).to_owned(), (*value).to_owned())).collect()
}

pub fn arguments(setup: &Setup) -> Vec<String> {
    let mode = (setup.mode != Mode::Unset)
        .then(|| ["--permission-mode".to_owned(), crate::base::json::plain(&json!(setup.mode))]);
    let hosted = HOSTED.iter().filter(|_| setup.headless).map(ToString::to_string);
    // With `=`, because some of Claude's options take every word that follows.
    let settings = setup.settings_file.as_ref().map(|_| format!("--settings={}", own::SETTINGS_FILE));
    let plugin = setup.plugin.as_ref().map(|_| format!("--plugin-dir={}", own::PLUGIN));
    mode.into_iter().flatten().chain(hosted).chain(settings).chain(plugin).chain(setup.args.iter().cloned()).collect()
}

/// Options that follow the scenario's.
pub fn last_options(front: FrontEnd) -> impl Iterator<Item = String> {
    STREAM_OUT.iter().filter(move |_| front != FrontEnd::Terminal).map(ToString::to_string)
}

/// The version in what `claude --version` prints.
pub fn version(printed: &str) -> Option<semver::Version> {
    printed.split_whitespace().find_map(|word| word.parse().ok())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::json::plain;
    use std::collections::BTreeMap;

    /// Each variable, option and key that Claude gets from probe, and its value.
    fn all_that_is_set(setup: &Setup) -> BTreeMap<String, String> {
        let mut all: BTreeMap<_, _> = variables(setup, "", 0, true).into_iter().collect();
        all.insert(STATE_EVENTS.0.to_owned(), STATE_EVENTS.1.to_owned());
        for file in [config(setup, Path::new("/work")), settings(setup)] {
            all.extend(file.as_object().unwrap().iter().map(|(key, value)| (key.clone(), plain(value))));
        }
        let mut words = arguments(setup).into_iter().chain(last_options(FrontEnd::of(setup, &[]))).peekable();
        while let Some(option) = words.next() {
            all.insert(option, words.next_if(|word| !word.starts_with("--")).unwrap_or_default());
        }
        all
    }

    #[test]
    fn the_manual_lists_all_that_probe_sets_and_how_to_undo_it() {
        let page = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/sandbox.md")).unwrap();
        let section = page.split("\n## ").find(|section| section.starts_with("What probe sets")).unwrap();
        let rows = section.lines().filter(|row| row.starts_with("| `"));
        let rows: Vec<Vec<_>> = rows.map(|row| row.split('|').skip(1).map(str::trim).collect()).collect();
        let code = |cell: &str| Some(cell.strip_prefix('`')?.strip_suffix('`')?.to_owned());

        let setups = ["mode = 'auto'", "mode = 'bypassPermissions'", "auth = 'subscription'\nheadless = true"];
        let set: BTreeMap<_, _> =
            setups.iter().flat_map(|text| all_that_is_set(&toml::from_str(text).unwrap())).collect();
        let mut listed: Vec<_> = rows.iter().filter_map(|row| code(row[0])).collect();
        listed.sort();
        assert_eq!(listed, set.keys().cloned().collect::<Vec<_>>(), "bring docs/sandbox.md up to date");
        for row in rows {
            let name = code(row[0]).unwrap();
            assert!(code(row[1]).is_none_or(|value| value == set[&name]), "{name} is {}", set[&name]);
            let Some(undo) = code(row[3]) else { continue };
            let setup: Setup = toml::from_str(&undo).unwrap();
            let mut after = all_that_is_set(&setup);
            after.extend(setup.env.clone());
            after.extend(setup.settings.iter().chain(&setup.config).map(|(key, value)| (key.clone(), plain(value))));
            // The approval is of one key, so another key undoes it.
            let changed = if name == "customApiKeyResponses" { "ANTHROPIC_API_KEY" } else { &name };
            assert_ne!(after.get(changed), set.get(changed), "`{undo}` does not change {name}");
        }
    }
}
