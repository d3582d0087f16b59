//! Finds every boundary between two ends of a row of releases. It is pure.

/// Two releases that differ, with none between them that could be observed.
#[derive(Debug, PartialEq)]
pub struct Boundary<T> {
    pub before: (usize, T),
    pub after: (usize, T),
}

/// `observe` gives `None` for a release that cannot be driven, and is asked at
/// most once about each. A change that is undone again between two releases
/// that are the same stays unseen.
pub fn boundaries<T: Clone, E>(
    low: (usize, T),
    high: (usize, T),
    observe: &mut impl FnMut(usize) -> Result<Option<T>, E>,
    same: &impl Fn(&T, &T) -> bool,
) -> Result<Vec<Boundary<T>>, E> {
    let between = (low.0 + 1..high.0).collect();
    narrow(low, between, high, observe, same)
}

fn narrow<T: Clone, E>(
    low: (usize, T),
    mut between: Vec<usize>,
    high: (usize, T),
    observe: &mut impl FnMut(usize) -> Result<Option<T>, E>,
    same: &impl Fn(&T, &T) -> bool,
) -> Result<Vec<Boundary<T>>, E> {
    if same(&low.1, &high.1) {
        return Ok(Vec::new());
    }
    while !between.is_empty() {
        let half = between.len() / 2;
        let release = between.remove(half);
        if let Some(seen) = observe(release)? {
            let later = between.split_off(half);
            let mut found = narrow(low, between, (release, seen.clone()), observe, same)?;
            found.extend(narrow((release, seen), later, high, observe, same)?);
            return Ok(found);
        }
    }
    Ok(vec![Boundary { before: low, after: high }])
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn finds_exactly_the_boundaries_and_asks_once(releases in prop::collection::vec((prop::bool::weighted(0.1), prop::bool::weighted(0.2)), 2..80)) {
            let last = releases.len() - 1;
            let level = |index: usize| releases[..=index].iter().filter(|(changed, _)| *changed).count();
            let drivable: Vec<_> = (0..=last).filter(|&index| index == 0 || index == last || !releases[index].1).collect();
            let expected: Vec<_> = drivable.windows(2).filter(|pair| level(pair[0]) != level(pair[1])).map(|pair| (pair[0], pair[1])).collect();

            let mut asked = std::collections::BTreeSet::new();
            let mut observe = |index| if asked.insert(index) { Ok(drivable.contains(&index).then(|| level(index))) } else { Err(index) };
            let found = boundaries((0, level(0)), (last, level(last)), &mut observe, &PartialEq::eq).expect("asked twice");
            prop_assert_eq!(found.iter().map(|boundary| (boundary.before.0, boundary.after.0)).collect::<Vec<_>>(), expected.clone());
            prop_assert!(asked.intersection(&drivable.into_iter().collect()).count() <= expected.len() * 7);
        }
    }
}
