//! PSENet with mixed pooling on Res2NeXt. `docs/pse.md` describes it.

mod config;
mod network;
#[cfg(feature = "train")]
mod training;

use self::config::Config;
use super::kernel_head;
use super::learned::learned_detector;
use crate::net::Network;
use crate::post::KernelMaps;
use crate::{Candidates, Image, Needs, Result, Scan, Stage, parallel};

const MIN_SCORE: f32 = 0.68;

learned_detector! {
    /// The default detector: PSENet with mixed pooling on a Res2NeXt backbone.
    ///
    /// It finds words and lines at any angle, straight or curved.
    Pse(PseScan), Config, "pse.safetensors"
}

impl Pse {
    /// The network's raw maps from one look at the whole image, at the scale that the options fix,
    /// or else shrunk to at most 1280 pixels.
    pub fn maps(&self, image: &Image<'_>) -> Result<KernelMaps> {
        let (window, pixel) = self.0.overview(image);
        kernel_head::maps(&*self.0.scan().0, &window, pixel)
    }
}

struct PseScan(Box<dyn Network>);

impl From<(Config, [Box<dyn Network>; 1])> for PseScan {
    fn from((_, [network]): (Config, [Box<dyn Network>; 1])) -> Self {
        Self(network)
    }
}

impl PseScan {
    fn stages(&self, window: &Image<'_>) -> Result<Vec<Stage>> {
        kernel_head::stages(&*self.0, window)
    }
}

impl Scan for PseScan {
    fn needs(&self) -> Needs {
        Needs::default().with_alignment(network::ALIGNMENT as u32).with_margin(32).with_min_score(MIN_SCORE)
    }

    fn scan(&self, windows: &[Image<'_>]) -> Result<Vec<Candidates>> {
        parallel::try_map(windows, |window| Ok(kernel_head::maps(&*self.0, window, [1.0; 2])?.candidates()))
    }
}
