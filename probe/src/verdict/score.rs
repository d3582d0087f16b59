use super::{diagnosis::Class, judgement::Judgement};
use serde::{Deserialize, Serialize};

/// How many checkpoints had each outcome.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Score {
    pub checkpoints: usize,
    pub right: usize,
    pub wrong: usize,
    pub blind: usize,
    pub ambiguous: usize,
}

impl Score {
    pub fn of<'a>(judgements: impl IntoIterator<Item = &'a Judgement>) -> Score {
        let mut score = Score::default();
        for judgement in judgements {
            let blind = judgement.misses.iter().filter(|miss| miss.class == Class::Blind).count();
            score.checkpoints += judgement.words.len().saturating_sub(judgement.unsettled.len());
            score.blind += blind;
            score.wrong += judgement.misses.len() - blind;
            score.ambiguous += judgement.ambiguous.iter().filter(|spot| spot.shown.is_some()).count();
        }
        Score { right: score.checkpoints.saturating_sub(score.wrong + score.blind + score.ambiguous), ..score }
    }
}
