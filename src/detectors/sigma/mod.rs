//! σNet: a U-Net that sees colours, and its own features, through their distances to a cube's
//! corners. `docs/sigma.md` describes it.

mod network;
#[cfg(feature = "train")]
mod training;

use ndarray::{Array2, Axis};

use self::network::Config;
use super::design::Design;
use super::kernel_head::KernelNetwork;
use super::learned::{Loaded, learned_detector};
use super::sketch::Sketch;
use crate::net::{Engine, Graph, Input, Network};
use crate::post::{Component, Components, KernelMaps, sigmoid, threshold};
use crate::{Cancel, Candidates, Image, Needs, Region, Result, Stage};

/// For weights that have no score threshold of their own.
const MIN_SCORE: f32 = 0.6;
/// Smaller parts of the paper's mask, in pixels, are noise.
const MIN_PIXELS: usize = 32;

learned_detector! {
    /// σNet, a small U-Net whose channels are thinned to a third by the σ step.
    ///
    /// It finds words and lines at any angle, straight or curved.
    Sigma(SigmaScan), Config, "sigma.safetensors"
}

impl Sigma {
    /// As [`Pse::maps`](crate::Pse::maps). It is an error with the `paper` config, which has no kernels.
    pub fn maps(&self, image: &Image<'_>) -> Result<KernelMaps> {
        let (window, pixel) = self.0.overview(image);
        self.0.scan().unet.maps(&window, pixel, &Cancel::default())
    }
}

struct SigmaScan {
    unet: KernelNetwork,
    /// Whether it gives the paper's one mask in place of kernels.
    one_mask: bool,
}

impl From<Loaded<Config, 1>> for SigmaScan {
    fn from(Loaded { config, networks: [network], fitted }: Loaded<Config, 1>) -> Self {
        Self { unet: KernelNetwork { network, fitted }, one_mask: config.is_paper() }
    }
}

/// The first map of a network's first output.
fn first_map(network: &dyn Network, window: &Image<'_>) -> Result<Array2<f32>> {
    Ok(network.run(window)?.remove(0).index_axis_move(Axis(0), 0))
}

impl SigmaScan {
    fn candidates(&self, window: &Image<'_>, cancel: &Cancel) -> Result<Candidates> {
        if !self.one_mask {
            return Ok(self.unet.maps(window, [1.0; 2], cancel)?.candidates());
        }
        let logits = first_map(&*self.unet.network, window)?;
        let word = |component: &Component| {
            let score = component.cells().map(|cell| sigmoid(logits[cell])).sum::<f32>()
                / component.cells().len() as f32;
            Region::new(component.outline(None), score)
        };
        Ok(Candidates::new(
            Components::of(threshold(logits.view(), 0.0).view(), MIN_PIXELS).iter().map(word),
            Vec::new(),
        ))
    }

    fn stages(&self, window: &Image<'_>) -> Result<Vec<Stage>> {
        let mut only_input = Graph::of(Input::Sigma(false), 1);
        only_input.output(Graph::INPUT);
        let sigmas = first_map(&*Engine::default().load(only_input, &|_, _| Ok(Vec::new()))?, window)?;
        // From the middle of the cube to a corner, 4σ − 1 goes from about -1 to about 1.
        let mut stages =
            vec![Sketch::of(sigmas.view(), |sigma| (127.5 * (sigma + 1.0)) as u8).named("sigma")];
        if self.one_mask {
            let mask = first_map(&*self.unet.network, window)?.mapv(sigmoid);
            stages.push(Sketch::dimmed(window).glowing(mask.view(), 1.0).named("mask"));
        } else {
            stages.extend(self.unet.stages(window)?);
        }
        Ok(stages)
    }

    fn needs(&self) -> Needs {
        let min_score = self.unet.fitted.min_score.unwrap_or(MIN_SCORE);
        Needs::default().with_alignment(network::ALIGNMENT as u32).with_margin(32).with_min_score(min_score)
    }
}
