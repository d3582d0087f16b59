//! The keys that Claude holds to a clock of its own. It forgets a Ctrl-X whose second key is late, and also its question
//! whether to stop the agents. A loaded machine can take longer than that to bring Claude to rest.

/// Whether `next` must follow `key` at once.
pub fn hurries(key: &str, next: &str) -> bool {
    match (key, next) {
        ("ctrl-x", "ctrl-x") => false,
        ("ctrl-x", _) => next.starts_with("ctrl-"),
        _ => (key, next) == ("ctrl-k", "ctrl-x"),
    }
}

#[cfg(test)]
mod tests {
    use super::hurries;

    fn strokes(keys: &str) -> Vec<String> {
        let keys: Vec<_> = keys.split(' ').collect();
        keys.chunk_by(|key, next| hurries(key, next)).map(|stroke| stroke.join(" ")).collect()
    }

    #[test]
    fn a_chord_and_its_confirmation_are_one_stroke() {
        assert_eq!(strokes("esc ctrl-x ctrl-k ctrl-x ctrl-k up"), ["esc", "ctrl-x ctrl-k ctrl-x ctrl-k", "up"]);
        assert_eq!(strokes("ctrl-x ctrl-e ctrl-c"), ["ctrl-x ctrl-e", "ctrl-c"]);
    }

    #[test]
    fn a_key_that_can_change_what_the_next_one_means_stands_alone() {
        for keys in ["ctrl-c ctrl-c", "esc esc", "ctrl-o ctrl-e", "ctrl-x ctrl-x", "ctrl-x y"] {
            assert_eq!(strokes(keys).len(), 2, "{keys}");
        }
    }
}
