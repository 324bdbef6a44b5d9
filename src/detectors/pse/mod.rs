//! PSENet with mixed pooling on Res2NeXt. `docs/pse.md` describes it.

mod config;
mod network;
#[cfg(feature = "train")]
mod training;

use self::config::Config;
use super::kernel_head::KernelNetwork;
use super::learned::{Loaded, learned_detector};
use crate::post::KernelMaps;
use crate::{Cancel, Candidates, Image, Needs, Result, Stage};

/// For weights that have no score threshold of their own.
const MIN_SCORE: f32 = 0.68;

learned_detector! {
    /// The default detector: PSENet with mixed pooling on a Res2NeXt backbone.
    ///
    /// It finds words and lines at any angle, straight or curved.
    Pse(PseScan), Config, "pse.safetensors"
}

impl Pse {
    /// The network's raw maps from one scan of the whole image, at the scale that the options fix,
    /// or else shrunk to at most 1280 pixels.
    pub fn maps(&self, image: &Image<'_>) -> Result<KernelMaps> {
        let (window, pixel) = self.0.overview(image);
        self.0.scan().0.maps(&window, pixel, &Cancel::default())
    }
}

struct PseScan(KernelNetwork);

impl From<Loaded<Config, 1>> for PseScan {
    fn from(Loaded { networks: [network], fitted, .. }: Loaded<Config, 1>) -> Self {
        Self(KernelNetwork { network, fitted })
    }
}

impl PseScan {
    fn stages(&self, window: &Image<'_>) -> Result<Vec<Stage>> {
        self.0.stages(window)
    }

    fn needs(&self) -> Needs {
        let min_score = self.0.fitted.min_score.unwrap_or(MIN_SCORE);
        Needs::default().with_alignment(network::ALIGNMENT as u32).with_margin(32).with_min_score(min_score)
    }

    fn candidates(&self, window: &Image<'_>, cancel: &Cancel) -> Result<Candidates> {
        Ok(self.0.maps(window, [1.0; 2], cancel)?.candidates())
    }
}
