//! The screens here are made up, to test the reader's logic. Live scenarios test it against Claude.

use super::screen::{Reading, shows};
use super::{Dialog, events};
use crate::terminal::Screen;
use hookstate::State;
use proptest::prelude::*;

fn screen(rows: &[&str]) -> String {
    rows.join("\n").replace("RULE", &"─".repeat(100))
}

fn read(screen: &str, title: &str) -> Reading {
    super::screen::read(screen, title, &Default::default())
}

fn dialog(rows: &[&str]) -> Dialog {
    let reading = read(&screen(rows), "");
    reading.dialog().unwrap_or_else(|| panic!("read as {reading:?}")).clone()
}

#[test]
fn a_dialog_quoted_in_the_transcript_is_no_dialog() {
    let rows = ["❯ 1. Yes", " Do you want to proceed?", " ❯ 1. Yes", "RULE", "❯ typed", "RULE", "  ? for shortcuts"];
    assert_eq!(
        read(&screen(&rows), "✳ Claude Code"),
        Reading::Input { text: "typed".to_owned(), working: false, in_a_command: false }
    );
    assert_eq!(
        read(&screen(&rows), "◐ Claude Code"),
        Reading::Input { text: "typed".to_owned(), working: true, in_a_command: false }
    );
    assert_eq!(read("❯ an earlier prompt", ""), Reading::Unrecognised);
}

#[test]
fn an_input_box_whose_text_is_drawn_on_its_edge_is_not_taken_for_an_empty_one() {
    let rows = ["❯ task", "", "● Done.", "", "RULE", "❯", "──/compact─ RULE", "  ⏸ plan mode on (shift+tab to cycle)"];
    assert_eq!(read(&screen(&rows), "✳ Claude Code"), Reading::Unrecognised);
}

#[test]
fn the_spinner_shows_work_when_the_title_does_not() {
    let working = |above: &str| {
        read(&screen(&[above, "RULE", "❯ typed", "RULE"]), "✳ Claude Code")
            == Reading::Input { text: "typed".to_owned(), working: true, in_a_command: false }
    };
    assert!(working("✻ Thinking…\n   a tip") && working("✻ Waiting for 1 background agent\n\n❯ queued"));
    assert!(!working("✻ Waiting for 1 background agent\n✻ Worked for 3s") && !working("● Well…"));
}

#[test]
fn a_dialog_may_stand_above_the_spinner_but_a_quoted_one_has_no_rule() {
    let below = [" Do you want to proceed?", " ❯ 1. Yes", "   2. No", "", "✻ Thinking…", "RULE", "❯", "RULE"];
    let shown = |first| read(&screen(&[&["RULE", "❯ look it up", first], &below[..]].concat()), "").shown();
    assert_eq!(["RULE", "● It asked:"].map(shown), [State::Blocked, State::Active].map(Some));
}

#[test]
fn a_dialog_waits_behind_a_slash_command_whose_suggestions_hide_its_hint() {
    let below = [" Do you want to proceed?", "   1. Yes", "", "  ❯ /tidy   Tidies up", "RULE", "❯ /tidy", "RULE"];
    let read = |first| read(&screen(&[&["RULE", first], &below[..]].concat()), "");
    assert!(read("╌╌╌").dialog().is_some_and(|dialog| dialog.kind.is_some() && dialog.options.is_empty()));
    assert_eq!(read("● It asked:").dialog(), None);
}

#[test]
fn a_dialog_is_known_by_each_of_its_wordings_and_by_a_title_below_two_rules() {
    let kind = |above: &[&str]| dialog(&[&["RULE"], above, &[" ❯ 1. Yes", "   2. No"]].concat()).kind;
    for asked in [" Allow reads outside the working directories?", " Allow this read outside the working directories?"]
    {
        assert_eq!(kind(&[asked]).as_deref(), Some("permission"), "{asked}");
    }
    let titled = kind(&[" Add directory to workspace"]);
    assert!(titled.is_some() && kind(&["  RULE", "  Add directory to workspace"]) == titled);
}

#[test]
fn a_turn_goes_on_behind_a_panel_whatever_the_status_says_of_the_panel() {
    let beside_waiting = |footer| {
        let rows = ["  /btw how many", "", "  Esc to close", "", "RULE", "❯", "RULE", footer];
        read(&screen(&rows), "✳ Claude Code").beside(State::Blocked)
    };
    assert_eq!(
        ["  esc to interrupt", "  ? for shortcuts"].map(beside_waiting),
        [State::Active, State::Blocked].map(Some)
    );
}

#[test]
fn a_queued_prompt_below_a_dialog_is_no_option_and_a_quoted_dialog_above_it_is_none_either() {
    let asked = ["RULE", " Do you want to proceed?", " ❯ 1. Yes", "   2. No"];
    let queued = [&asked[..], &["", " Esc to cancel", "", "  ❯ /compact"]].concat();
    let quoted = [&[" ❯ 1. Maybe", " Esc to cancel"], &asked[..]].concat();
    let with_no_hint = [&asked[..], &["", "  ❯ /clear", "  ❯ /compact"]].concat();
    assert_eq!([queued, quoted, with_no_hint].map(|rows| dialog(&rows).options), [["Yes", "No"]; 3]);
}

#[test]
fn a_panel_s_cursor_may_stand_at_the_margin_but_a_prompt_is_no_option() {
    let picker = |list: &[&str]| {
        dialog(&[&["❯ /resume", "RULE", "Resume Session"], list, &["Esc to cancel", "❯ queued"]].concat()).options
    };
    assert_eq!(picker(&["❯ one", "  two"]), ["one", "two"]);
    assert_eq!(picker(&[]), [""; 0]);
}

#[test]
fn an_exact_label_wins_and_an_unclear_one_is_refused() {
    let dialog = dialog(&[
        "RULE",
        "   1. A step of a plan",
        " Do you want to proceed?",
        "   1. Yes, and don’t ask",
        "      again",
        " ❯ 2. Yes",
        "   3. Yes, always",
        "   4. No",
    ]);
    assert_eq!((dialog.kind.as_deref(), dialog.cursor, dialog.options.len()), (Some("permission"), Some(1), 4));
    assert_eq!(["Yes", "Yes, and don't", "N"].map(|label| dialog.find(label)), [Ok(1), Ok(0), Ok(3)]);
    assert!(dialog.find("Yes,").unwrap_err().starts_with("several options"));
    assert!(dialog.find("4").unwrap_err().starts_with("the dialog has no option"));
}

#[test]
fn options_may_be_unnumbered_or_side_by_side() {
    let column = dialog(&["RULE", " Something new?", "   No, exit", " ❯ Yes", "", " esc to cancel"]);
    assert_eq!(
        (column.kind, column.cursor, column.options, column.in_a_row),
        (None, Some(1), vec!["No, exit".into(), "Yes".into()], false)
    );
    let row = dialog(&["RULE", "  Go ahead?", "", "    Accept  ❯ Decline"]);
    assert_eq!((row.cursor, row.options, row.in_a_row), (Some(1), vec!["Accept".into(), "Decline".into()], true));
}

#[test]
fn text_is_found_however_it_was_wrapped() {
    assert!(shows("  you have hit\n  your limit", "hit your limit"));
    assert!(!shows("short", "longer than the screen"));
}

#[test]
fn the_list_of_events_is_read_across_rows_and_only_when_it_is_whole() {
    assert_eq!(events::listed("Valid events: Stop,\n  Setup.\n 1. Continue").unwrap(), ["Setup", "Stop"]);
    for broken in ["Valid events: Stop,", "Valid events: Stop, ❯", "Valid events: , Stop", "Stop, Setup"] {
        assert_eq!(events::listed(broken), None, "{broken}");
    }
}

fn any_output() -> impl Strategy<Value = String> {
    let pieces = [
        "RULE",
        "\r\n",
        "\r\n",
        "❯",
        " ",
        "  ",
        "1. ",
        "2. ",
        "Yes",
        "esc to cancel",
        "Valid events:",
        "Stop,",
        "你",
        "\x1b[2J",
        "\x1b[A",
        "\x1b[99;99H",
        "\x1b[?1049h",
    ];
    let piece = prop_oneof![8 => prop::sample::select(pieces.to_vec()).prop_map(|piece| screen(&[piece])), 1 => "\x1b\\[[0-9;?]{0,6}[@-~]", 1 => ".{0,4}"];
    prop::collection::vec(piece, 0..60).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn any_screen_is_read_and_a_cursor_is_always_on_an_option(output in any_output()) {
        let mut terminal = Screen::default();
        terminal.feed(&output);
        let text = terminal.text();
        for name in events::listed(&text).into_iter().flatten() {
            prop_assert!(text.contains(&name) && name.starts_with(char::is_alphanumeric), "{:?} is listed", name);
        }
        if let Some(dialog) = read(&text, terminal.title()).dialog() {
            prop_assert!(dialog.cursor.is_none_or(|cursor| cursor < dialog.options.len()));
            for label in &dialog.options {
                prop_assert_eq!(&dialog.options[dialog.find(label).unwrap()], label);
            }
        }
    }
}
