//! The numbers by which the maps of `pse` and `sigma` are decoded, as a weight file carries them.

use super::Kind;
use crate::error::require;
use crate::net::Named;
use crate::post::Decoding;
use crate::{Error, Result, Weights};

/// What the names of their tensors start with.
const PREFIX: &str = "decode.";
const THRESHOLDS: &str = "decode.thresholds";
const SCORE: &str = "decode.score";
const MIN_SCORE: &str = "decode.min_score";

/// Each is `None` if the file does not have it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Fitted {
    pub(crate) thresholds: Option<[f32; 3]>,
    pub(crate) score: Option<[f32; 5]>,
    pub(crate) min_score: Option<f32>,
}

impl Fitted {
    pub(crate) fn of(weights: &Weights) -> Result<Self> {
        let min_score = weights.optional(MIN_SCORE)?.map(|[score]| score);
        if min_score.is_some_and(|score| !(0.0..=1.0).contains(&score)) {
            return Err(Error::InvalidWeights(format!("`{MIN_SCORE}` is not from 0 to 1").into()));
        }
        Ok(Self { thresholds: weights.optional(THRESHOLDS)?, score: weights.optional(SCORE)?, min_score })
    }

    /// With the defaults for what is missing.
    pub(crate) fn decoding(self) -> Decoding {
        let Decoding { thresholds, score } = Decoding::default();
        Decoding { thresholds: self.thresholds.unwrap_or(thresholds), score: self.score.unwrap_or(score) }
    }

    pub(crate) fn tensors(self) -> Vec<Named> {
        let named = |name: &str, values: &[f32]| (name.to_owned(), vec![values.len()], values.to_vec());
        let tensors = [
            self.thresholds.map(|values| named(THRESHOLDS, &values)),
            self.score.map(|values| named(SCORE, &values)),
            self.min_score.map(|value| named(MIN_SCORE, &[value])),
        ];
        tensors.into_iter().flatten().collect()
    }

    /// `weights` with these in place of their own.
    pub(crate) fn put_in(self, weights: &Weights) -> Result<Weights> {
        let has_kernels = matches!(weights.detector().parse(), Ok(Kind::Pse | Kind::Sigma));
        require(has_kernels, "only the weights of `pse` and `sigma` carry thresholds and a score")?;
        weights.replaced(PREFIX, self.tensors())
    }
}

impl Weights {
    /// The same weights of `pse` or `sigma`, with the logits above which a cell of their maps is in a
    /// kernel, in a word and in a line. A file without them has -0.2, 0.15 and 0.
    pub fn with_thresholds(&self, thresholds: [f32; 3]) -> Result<Self> {
        require(thresholds.iter().all(|logit| logit.is_finite()), "the thresholds must be finite")?;
        Fitted { thresholds: Some(thresholds), ..Fitted::of(self)? }.put_in(self)
    }

    /// The same weights of `pse` or `sigma`, with the score threshold that holds unless
    /// [the options](crate::Options::with_min_score) set another.
    pub fn with_min_score(&self, score: f32) -> Result<Self> {
        require((0.0..=1.0).contains(&score), "the score threshold must be from 0 to 1")?;
        Fitted { min_score: Some(score), ..Fitted::of(self)? }.put_in(self)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Detector, Options, Pse, UnetGcn};

    fn words(weights: &Weights) -> usize {
        let image = crate::decode(include_bytes!("../../assets/notice.png")).unwrap();
        let options = Options::default().with_weights(weights.clone()).with_long_side(480);
        Pse::new(&options).unwrap().detect(&image).unwrap().words().count()
    }

    #[test]
    fn each_number_in_a_file_is_used() {
        let plain = Fitted::default().put_in(&Pse::pretrained_weights().unwrap()).unwrap();
        assert_eq!(Fitted::of(&plain).unwrap().decoding(), Decoding::default());
        assert!(words(&plain) > 0);
        assert_eq!(words(&plain.with_thresholds([99.0; 3]).unwrap()), 0);
        assert_eq!(words(&plain.with_min_score(1.0).unwrap()), 0);
        let hopeless = Fitted { score: Some([0.0, 0.0, 0.0, 0.0, -9.0]), ..Fitted::default() };
        assert_eq!(words(&hopeless.put_in(&plain).unwrap()), 0);
    }

    #[test]
    fn other_changes_to_a_file_keep_them() {
        let weights = Pse::pretrained_weights().unwrap().with_thresholds([0.1, 0.2, 0.3]).unwrap();
        let weights = weights.with_min_score(0.4).unwrap().with_general(false).unwrap();
        let fitted = Fitted::of(&Kind::Pse.calibrate(&weights, &[]).unwrap()).unwrap();
        assert_eq!((fitted.thresholds, fitted.min_score), (Some([0.1, 0.2, 0.3]), Some(0.4)));
    }

    #[test]
    fn impossible_numbers_are_refused() {
        let weights = Pse::pretrained_weights().unwrap();
        assert!(weights.with_min_score(1.5).is_err() && weights.with_thresholds([f32::NAN; 3]).is_err());
        assert!(UnetGcn::pretrained_weights().unwrap().with_min_score(0.5).is_err());
        let short = weights.replaced(PREFIX, vec![(SCORE.into(), vec![2], vec![1.0; 2])]).unwrap();
        assert!(matches!(Fitted::of(&short), Err(Error::InvalidWeights(_))));
    }
}
