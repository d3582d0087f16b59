//! Which values in hook payloads differ from run to run.

/// Fields that hold a random id, and the placeholder's kind. Such an id is
/// then replaced wherever it turns up.
pub const ID_FIELDS: &[(&str, &str)] = &[
    ("session_id", "session"),
    ("prompt_id", "prompt"),
    ("agent_id", "agent"),
    ("agentId", "agent"),
    ("backgroundTaskId", "task"),
];

/// Where a tool's own words about an id stand, with or without the fields of its response.
const RESULTS: &[&str] = &["tool_response", "tool_response.text", "message", "listing", "stdout", "error", "prompt"];

/// Ids known by their form within certain fields: the first group of each pattern. These too are replaced everywhere.
pub const ID_FORMS: &[(&[&str], &str, &str)] = &[
    (&["background_tasks.id", "taskId", "task_id"], r"^([a-z][0-9a-z]{8})$", "task"),
    (&["prompt"], r"<task-id>([a-z][0-9a-z]{8})</task-id>", "task"),
    (RESULTS, r"/tool-results/(b[0-9a-z]{8}|[\w-]+-\d{13}[\w-]*)\.", "output"),
    (&["persistedOutputPath"], r"/tool-results/(b[0-9a-z]{8})\.", "output"),
    (&["session_crons.id", "tool_response.id", "jobs.id"], r"^([0-9a-f]{8})$", "cron"),
    // ScheduleWakeup turns its delay into the clock time.
    (&["session_crons.schedule", "jobs.cron"], r"^(\d+ \d+ \* \* \*)$", "schedule"),
    (&["tool_response.cell_id"], r"^([0-9a-f]{8})$", "cell"),
    (&["runId"], r"^(wf_[\w-]+)$", "run"),
    (&["cwd", "worktreePath", "worktree_path"], r"/\.claude/worktrees/([a-z]+-[a-z]+-[a-z0-9]+)(?:/|$)", "worktree"),
    (&["team_name"], r"^(session-[0-9a-f]{8})$", "team"),
    (&["request_id"], r"^([a-z_]+-\d{13})@", "request"),
    (&["pin.ref", "rows.ref"], r"^([0-9a-f]{6})$", "ref"),
    (&["listing"], r" \[([0-9a-f]{6})\]", "ref"),
    (&["listing"], r"This session is (\S+-[0-9a-f]{2}) \[", "peer"),
    (&["tool_response.message"], r"^Resum\w+ agent (a[0-9a-f]{6})\b", "short"),
];

/// A value of the usual form for each kind: what stands before its number, how many digits that has, and what follows.
pub const SAMPLES: &[(&str, &str, usize, &str)] = &[
    ("session", "5e551000-0000-4000-8000-", 12, ""),
    ("prompt", "a5ced000-0000-4000-8000-", 12, ""),
    ("id", "1d000000-0000-4000-8000-", 12, ""),
    ("agent", "a", 16, ""),
    ("task", "b", 8, ""),
    ("plan", "plan-", 1, ""),
    ("paste", "paste-", 1, ""),
    ("output", "bf", 7, ""),
    ("cron", "c", 7, ""),
    ("schedule", "", 2, " 0 * * *"),
    ("cell", "ce", 6, ""),
    ("run", "wf_00000000-", 3, ""),
    ("worktree", "made-up-", 4, ""),
    ("team", "session-", 8, ""),
    ("request", "request-", 13, ""),
    ("ref", "f", 5, ""),
    ("peer", "work-", 2, ""),
    ("short", "af", 5, ""),
];

/// Random values that are replaced only where they stand in this form: the first group of each pattern.
pub const ID_PATTERNS: &[(&str, &str)] = &[
    (r"([0-9a-f]{8}-[0-9a-f]{4}-[0-9a-f]{4}-[0-9a-f]{4}-[0-9a-f]{12})", "id"),
    (r"/plans/([a-z0-9-]+)\.md", "plan"),
    (r#"</?pasted_content id="([^"]+)""#, "paste"),
];

/// Clock times, durations and the like inside text, and what stands in for each.
pub const TEXT_PATTERNS: &[(&str, &str)] = &[
    (r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d+)?Z", "<time>"),
    (r"(duration_ms(?:>|: ))\d+", "${1}0"),
    (r"/claude-\d+/", "/claude-<uid>/"),
    (r"127\.0\.0\.1:\d+", "127.0.0.1:<port>"),
    (r"(resets |resets at )(?:[A-Z][a-z]{2} \d+,? (?:\d{4}, )?(?:at )?)?\d+(?::\d\d)?[ap]m", "${1}<time>"),
    (r"([Nn]ext run:? )(?:[A-Z][a-z]{2} \d+,? (?:\d{4},? )?)?\d+(?::\d\d)?[ap]m", "${1}<time>"),
    (r"(wakeup scheduled for )\d\d:\d\d:\d\d \(in \d+s\)", "${1}<time> (in 0s)"),
    (r"(·  started )(?:\d+[hms] )+ago", "${1}0s ago"),
];

/// Whether a number in this field is a duration or a clock time.
pub fn is_timing(field: &str) -> bool {
    ["_ms", "Ms", "_at", "At", "_seconds", "Seconds"].iter().any(|ending| field.ends_with(ending))
        || field.starts_with("seconds_")
        || ["timestamp", "scheduledFor"].contains(&field)
}

/// How Claude turns a path into one folder name.
pub fn slug(path: &str) -> String {
    path.replace(|c: char| !c.is_ascii_alphanumeric(), "-")
}
