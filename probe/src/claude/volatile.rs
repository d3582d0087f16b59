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

/// Random values known by their form: the first group of each pattern.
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
];

/// Whether a number in this field is a duration or a clock time.
pub fn is_timing(field: &str) -> bool {
    ["_ms", "Ms", "_at", "At", "_seconds", "Seconds"].iter().any(|ending| field.ends_with(ending))
        || field.starts_with("seconds_")
        || field == "timestamp"
}

/// How Claude turns a path into one folder name.
pub fn slug(path: &str) -> String {
    path.replace(|c: char| !c.is_ascii_alphanumeric(), "-")
}
