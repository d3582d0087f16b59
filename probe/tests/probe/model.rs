//! Which reply answers which request, and what makes a run repeat, against the real Claude Code.

use crate::support::{NEWEST, Project};

const BYPASS: &str = "claude.mode = 'bypassPermissions'\nclaude.settings.skipDangerousModePermissionPrompt = true";
const ONE_TURN: &str = "steps = [{ prompt = 'go' }, { wait = 'idle' }]";
const READ: &str = "{ tool = 'Read', input = { file_path = '{{work}}/a' } }";

fn guarded(replies: &str, hooks: &str, checks: &str) -> String {
    format!(
        "replies = [{READ}, {replies}]\nsteps = [{{ prompt = 'go' }}, {{ wait = 'idle', {checks} }}]\nfiles.a = 'x'
        claude.settings.hooks.PreToolUse = [{{ hooks = [{hooks}] }}]"
    )
}

#[test]
fn a_hook_gets_no_canned_verdict_and_no_main_reply() {
    let project = Project::new();
    for kind in ["prompt", "agent"] {
        let hook = format!("{{ type = '{kind}', prompt = 'Fine?' }}");
        project.write("a.toml", guarded("{ text = 'Done.' }", &hook, "expect = 'Stop'"));
        project
            .run(&["a.toml", "--update"])
            .exits(1)
            .says(r#"Add to `replies`: { for = "hook", text = '{"ok": true}' }"#);
    }
    assert!(!project.path("recordings").exists());
}

#[test]
fn a_verdict_needs_no_for_and_when_tells_two_hooks_apart() {
    let project = Project::new();
    let refusal = r#"text = '{"ok": false, "reason": "no"}'"#;
    let one = "{ type = 'prompt', prompt = 'Is it small?' }";
    project.write("bare.toml", guarded(&format!("{{ {refusal} }}"), one, "forbid = ['PostToolUse', 'Stop']"));
    // Claude asks the prompt hook's question again after its error, with the agent hook's in between.
    let replies = "{ for = 'hook', when = 'safe?', tool = 'StructuredOutput', input.ok = true },
        { for = 'hook', when = 'small?', error = 529 }, { text = 'Done.' }";
    let two = format!("{one}, {{ type = 'agent', prompt = 'Is it safe?' }}");
    project.write("two.toml", guarded(replies, &two, "expect = ['PostToolUse', { model = 'Is it safe?' }]"));
    project.run(&["*.toml", "--update"]).exits(0).says("2 written");
}

#[test]
fn a_side_question_takes_only_a_reply_that_the_main_thread_does_not_need() {
    let project = Project::new();
    let scenario = |replies: &str, more: &str| {
        format!(
            "replies = [{{ text = 'One.' }}, {replies}]
            steps = [{{ prompt = 'go' }}, {{ wait = 'idle' }}, {{ prompt = '/btw why' }},
                {{ quiet = '1s', expect = {{ screen = 'Because.' }} }}, {{ keys = ['esc'] }}, {{ wait = 'idle' }}, {more}]"
        )
    };
    let again = "{ prompt = 'again' }, { wait = 'idle' }";
    project.write("spare.toml", scenario("{ text = 'Because.' }", "")).run(&["spare.toml", "--update"]).exits(0);
    for replies in ["{ text = 'Because.' }", "{ text = 'Because.' }, { text = 'Two.' }"] {
        project.write("needed.toml", scenario(replies, again));
        project.run(&["needed.toml", "--update"]).exits(1).says(r#"{ for = "btw""#);
    }
}

#[test]
fn a_held_error_stands_for_its_turn_and_no_longer() {
    let text = "replies = [{ error = 400, hold = true }, { text = 'Better.' }]
        steps = [{ prompt = 'go' }, { wait = 'active' }, { release = true },
            { wait = 'idle', expect = 'StopFailure', forbid = 'Stop' }, { prompt = 'go' }, { wait = 'idle', expect = 'Stop' }]";
    Project::new().write("a.toml", text).run(&["a.toml", "--update"]).exits(0);
}

#[test]
fn an_agent_that_probe_cannot_place_is_no_finding() {
    let project = Project::new();
    let agent =
        |reply| format!("{{ tool = 'Agent', input = {{ description = 'A', prompt = 'Job' }}, replies = [{reply}] }}");
    let twins = [agent("{ text = 'a' }"), agent("{ text = 'b' }")].join(", ");
    project.write("twins.toml", format!("replies = [{{ tools = [{twins}] }}, {{ text = 'c' }}]\n{ONE_TURN}"));
    project.run(&["twins.toml"]).exits(3).says("cannot tell which of several calls");
    let command = "files.'.claude/commands/job.md' = \"---\\ncontext: fork\\n---\\nDo it.\"";
    project.write("stray.toml", format!("steps = [{{ prompt = '/job' }}, {{ wait = 'idle' }}]\n{command}"));
    project.run(&["stray.toml"]).exits(3).says(r#"write `for = "agent"`"#);
}

#[test]
fn a_forked_skill_takes_the_replies_of_its_slash_command_or_of_its_call() {
    let project = Project::new();
    let skill = "files.'.claude/skills/job/SKILL.md' = \"---\\ndescription: Job\\ncontext: fork\\n---\\nDo it.\"";
    let done = "{ wait = 'idle', expect = { hook = 'SubagentStop', fields.last_assistant_message = 'Did it.' } }";
    let steps = |prompt| format!("steps = [{{ prompt = '{prompt}' }}, {done}]\n{skill}\n{BYPASS}");
    project.write("typed.toml", format!("replies = [{{ text = 'Did it.' }}]\n{}", steps("/job")));
    let call = "{ tool = 'Skill', input.skill = 'job', replies = [{ text = 'Did it.' }] }";
    let foreground = "claude.env.CLAUDE_CODE_DISABLE_BACKGROUND_TASKS = '1'";
    project.write("called.toml", format!("replies = [{call}, {{ text = 'a' }}]\n{}\n{foreground}", steps("go")));
    project.run(&["*.toml", "--update"]).exits(0).says("2 written");
}

#[test]
fn what_the_built_in_tools_make_up_has_placeholders() {
    let text = format!(
        r#"replies = [
            {{ tool = "CronCreate", input = {{ cron = "0 0 29 2 *", prompt = "leap" }} }},
            {{ tool = "CronList" }},
            {{ tool = "CronDelete", input.id = "{{{{job}}}}", capture.job = 'job ([0-9a-f]{{8}})' }},
            {{ tool = "ScheduleWakeup", input = {{ delaySeconds = 1200, reason = "r", prompt = "again" }} }},
            {{ tool = "ListAgents" }},
            {{ tool = "Read", input.file_path = "{{{{work}}}}/n.ipynb" }},
            {{ tool = "NotebookEdit", input = {{ notebook_path = "{{{{work}}}}/n.ipynb", new_source = "1", cell_type = "code", edit_mode = "insert" }} }},
            {{ tool = "WebSearch", input.query = "pears" }},
            {{ for = "search", text = "Pears are green." }},
            {{ tool = "Bash", input.command = "git -c user.name=a -c user.email=a@b.invalid commit -qm a --allow-empty" }},
            {{ tool = "EnterWorktree" }},
            {{ text = "Done." }},
        ]
        {ONE_TURN}
        {BYPASS}
        [files]
        "n.ipynb" = '{{"cells": [], "metadata": {{}}, "nbformat": 4, "nbformat_minor": 5}}'
        ".git/HEAD" = "ref: refs/heads/main"
        ".git/objects/a" = ""
        ".git/refs/a/.keep" = """#
    );
    let project = Project::new();
    project.write("a.toml", text).run(&["a.toml", "--update"]).exits(0);
    let recording = project.read(&format!("recordings/{NEWEST}/a.jsonl"));
    for words in ["<cron-2>", "<schedule-1>", "<peer-1> [<ref-1>]", "<cell-1>", "worktree-<worktree-1>", "are green"] {
        assert!(recording.contains(words), "no {words} in {recording}");
    }
}

#[test]
fn the_line_that_an_unstable_run_prints_makes_it_stable() {
    let project = Project::new();
    let call = "{ tool = 'Bash', input.command = 'mktemp -u made-XXXXXXXX; echo pid $RANDOM$RANDOM' }";
    let text = format!("replies = [{call}, {{ text = 'a' }}]\n{ONE_TURN}\n{BYPASS}");
    let said = project.write("a.toml", &text).run(&["a.toml", "--update"]).exits(3).text();
    let line = said.lines().find(|line| line.trim().starts_with("placeholders.")).expect(&said);
    project.write("a.toml", format!("{line}\n{text}")).run(&["a.toml", "--update"]).exits(0);
    assert!(project.read(&format!("recordings/{NEWEST}/a.jsonl")).contains(r"<random-1>\npid <random-2>"));
}

#[test]
fn a_literal_placeholder_reaches_a_tracker_as_it_was_typed() {
    let (project, path) = (Project::new(), format!("recordings/{NEWEST}/a.jsonl"));
    project.write("a.toml", "replies = [{ text = 'a' }]\nsteps = [{ prompt = '<time> in <work>' }, { wait = 'idle' }]");
    project.run(&["a.toml", "--update"]).exits(0);
    project.probe(&["export", "out"]).exits(0);
    assert!(project.read(&format!("out/{NEWEST}/a.json")).contains(r#""prompt": "<time> in <work>""#));
    // As it was recorded before such text was marked.
    project.write(&path, project.read(&path).replace(r"<\\", "<")).run(&["a.toml"]).exits(0).omits("changed");
}

#[test]
fn a_reply_or_a_placeholder_that_makes_no_sense_is_refused() {
    let project = Project::new();
    for (line, cause) in [
        ("replies = [{ hold = true }]", "a reply needs one of: text, tool, tools, thinking, empty, error"),
        ("replies = [{ empty = true, text = 'a' }]", "both `text` and `empty`"),
        ("replies = [{ error = 500, thinking = 'a' }]", "both `thinking` and `error`"),
        ("replies = [{ error = 500, stop_reason = 'refusal' }]", "`stop_reason` only goes with a message"),
        ("replies = [{ text = 'a', when = 'b' }]", "`when` only goes with `for`"),
        ("replies = [{ text = 'a', for = 'hooks' }]", "did you mean `hook`"),
        ("replies = [{ tool = 'Read', replies = [] }]", "needs a `prompt` or a `command`"),
        ("placeholders.a = 'b*'", "matches empty text"),
        ("placeholders.a = {}", "needs a `field` or a `pattern`"),
        ("placeholders.'a b' = 'c'", "cannot name a placeholder"),
    ] {
        project.write("a.toml", format!("{line}\n{ONE_TURN}")).run(&["a.toml"]).exits(2).says("a.toml:1").says(cause);
    }
}
