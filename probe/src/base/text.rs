//! Small pieces of wording that messages share.

/// "1 hook", "2 hooks", "2 misses".
pub fn count(number: usize, noun: &str) -> String {
    let ending = if number == 1 {
        ""
    } else if noun.ends_with('s') {
        "es"
    } else {
        "s"
    };
    format!("{number} {noun}{ending}")
}

/// At most `width` characters on one line, with no control characters to reach a terminal.
pub fn brief(text: &str, width: usize) -> String {
    let mut short: String = text.chars().take(width).map(|c| if c.is_control() { ' ' } else { c }).collect();
    if text.chars().nth(width).is_some() {
        short.push('…');
    }
    short
}

/// Less what XML forbids, and what a terminal would obey.
pub fn printable(text: &str) -> String {
    let is_unfit = |c: char| (c.is_control() && !matches!(c, '\n' | '\t')) || matches!(c, '\u{fffe}' | '\u{ffff}');
    text.replace(is_unfit, "\u{fffd}")
}

/// "a, b, c and 4 more".
pub fn some_of<S: AsRef<str>>(names: impl IntoIterator<Item = S>, shown: usize) -> String {
    let names: Vec<_> = names.into_iter().collect();
    let listed = names.iter().take(shown).map(AsRef::as_ref).collect::<Vec<_>>().join(", ");
    if names.len() > shown { format!("{listed} and {} more", names.len() - shown) } else { listed }
}

pub fn indent(text: &str, prefix: &str) -> String {
    text.lines().map(|line| format!("{prefix}{line}").trim_end().to_owned() + "\n").collect()
}

/// One word for a shell, whatever it holds.
pub fn quote(word: impl AsRef<std::ffi::OsStr>) -> String {
    shlex::try_quote(&word.as_ref().to_string_lossy()).expect("paths and arguments hold no NUL").into_owned()
}

/// In `pattern`, only `*` is a wildcard. No word at all fits no wildcard.
pub fn fits(pattern: &str, word: &str) -> bool {
    let pieces: Vec<_> = pattern.split('*').map(regex_lite::escape).collect();
    pattern.is_empty() == word.is_empty()
        && regex_lite::Regex::new(&format!("(?s)^{}$", pieces.join(".*"))).is_ok_and(|it| it.is_match(word))
}
