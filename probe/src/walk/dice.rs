//! SplitMix64. A library's generator may change between its releases, and a seed must keep its sessions.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Dice(u64);

impl Dice {
    pub fn new(seed: u64, session: usize) -> Self {
        Dice(Dice(Dice(seed).next() ^ session as u64).next())
    }

    fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ (mixed >> 31)
    }

    pub fn below(&mut self, bound: usize) -> usize {
        (self.next() % bound as u64) as usize
    }

    /// Each item is as likely as its weight says.
    pub fn pick<T>(&mut self, weighted: impl IntoIterator<Item = (usize, T)>) -> Option<T> {
        let weighted: Vec<_> = weighted.into_iter().collect();
        let mut left = self.below(weighted.iter().map(|(weight, _)| weight).sum::<usize>().max(1));
        let reached = |(weight, _): &(usize, T)| left.checked_sub(*weight).map(|rest| left = rest).is_none();
        weighted.into_iter().find(reached).map(|(_, item)| item)
    }
}
