//! From the name of a detector to what it can do: be built, calibrated, exported and trained.

use super::{Bitplane, Kind, Pse, SiftResnet, Sigma, UnetGcn};
use crate::{Detector, Image, Options, Result, Weights};

impl Kind {
    /// Makes the detector.
    pub fn build(self, options: &Options) -> Result<Box<dyn Detector>> {
        Ok(match self {
            Self::Pse => Box::new(Pse::new(options)?),
            Self::UnetGcn => Box::new(UnetGcn::new(options)?),
            Self::Sigma => Box::new(Sigma::new(options)?),
            Self::Bitplane => Box::new(Bitplane::new(options)?),
            Self::SiftResnet => Box::new(SiftResnet::new(options)?),
        })
    }

    /// `weights` with the ranges that let them run in int8, measured on `pictures`. Those should be
    /// a few dozen or more, of every kind that the detector is to see, with text of 10 to 200 pixels.
    ///
    /// Training does this itself. `sift-resnet` does not run in int8, and its weights come back as they are.
    pub fn calibrate(self, weights: &Weights, pictures: &[Image<'_>]) -> Result<Weights> {
        match self {
            Self::Pse => weights.calibrated(Pse::first_graph(weights)?, pictures),
            Self::UnetGcn => weights.calibrated(UnetGcn::first_graph(weights)?, pictures),
            Self::Sigma => weights.calibrated(Sigma::first_graph(weights)?, pictures),
            _ => Ok(weights.clone()),
        }
    }

    /// The network of `pse` or `sigma` as an ONNX model, with `weights` or else the built-in ones.
    /// `docs/exports.md` gives its input and outputs.
    pub fn to_onnx(self, weights: Option<&Weights>) -> Result<Vec<u8>> {
        let or = |pretrained: fn() -> Result<Weights>| weights.cloned().map_or_else(pretrained, Ok);
        let (weights, graph): (_, fn(&Weights) -> _) = match self {
            Self::Pse => (or(Pse::pretrained_weights)?, Pse::first_graph),
            Self::Sigma => (or(Sigma::pretrained_weights)?, Sigma::first_graph),
            _ => {
                return Err(crate::Error::InvalidOption(format!(
                    "`{self}` is not one network: only `pse` and `sigma` can be exported"
                )));
            }
        };
        weights.onnx(graph(&weights)?, &["logits", "direction"])
    }

    /// Whether its words have their characters.
    pub fn finds_chars(self) -> bool {
        self == Self::UnetGcn
    }

    /// The detector as something to train.
    #[cfg(feature = "train")]
    pub(crate) fn trainable(self) -> Result<super::learning::Trainable> {
        match self {
            Self::Pse => Ok(Pse::TRAINABLE),
            Self::UnetGcn => Ok(UnetGcn::TRAINABLE),
            Self::Sigma => Ok(Sigma::TRAINABLE),
            Self::SiftResnet => Ok(SiftResnet::TRAINABLE),
            Self::Bitplane => Err(crate::Error::InvalidOption(format!("`{self}` has no weights to train"))),
        }
    }
}
