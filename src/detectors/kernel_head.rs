//! The last layer of `pse` and `sigma`: nested kernels for words and lines, and the reading direction.

use ndarray::Axis;

use super::fitted::Fitted;
use super::sketch::Sketch;
use crate::net::{Conv, Feed, Graph, Network, Node};
use crate::post::KernelMaps;
use crate::{Cancel, Error, Image, Result, Stage};

/// Pixels to a cell of the kernel maps.
const STRIDE: f32 = 2.0;

/// The head's channels that are logits: two levels of maps, each at four places in a cell.
fn logits(kernels: usize) -> usize {
    2 * kernels * 4
}

/// From `features` at stride 4, gives the graph its outputs: the logits at stride 2, and the direction.
pub(super) fn add(g: &mut Graph, features: Node, kernels: usize) {
    let head = g.conv(features, Conv::new("head.out", logits(kernels) + 2, 1).with_bias());
    let (maps, direction) = (g.slice(head, 0, logits(kernels)), g.slice(head, logits(kernels), 2));
    let maps = g.shuffle(maps);
    g.output(maps);
    g.output(direction);
}

/// Makes the maps start close to showing no text.
#[cfg(feature = "train")]
pub(super) fn adjust_start(name: &str, values: &mut [f32]) {
    if let ("head.out.bias", [logits @ .., _, _]) = (name, values) {
        logits.fill(-3.0);
    }
}

/// A network that ends in this head, with the numbers by which its maps are decoded.
pub(super) struct KernelNetwork {
    pub(super) network: Box<dyn Network>,
    pub(super) fitted: Fitted,
}

impl KernelNetwork {
    /// `pixel` is the width and height that a pixel of `window` is to count as.
    pub(super) fn maps(&self, window: &Image<'_>, pixel: [f32; 2], cancel: &Cancel) -> Result<KernelMaps> {
        let outputs = self.network.feed_until(Feed::Image(window), cancel)?.try_into();
        let [kernels, direction] = outputs.map_err(|_| Error::Network("it must have two outputs".into()))?;
        let maps = KernelMaps::new(kernels, direction, pixel.map(|side| side * STRIDE))?;
        Ok(maps.with_decoding(self.fitted.decoding()))
    }

    /// The maps of both levels, each brighter where more of its kernels are.
    pub(super) fn stages(&self, window: &Image<'_>) -> Result<Vec<Stage>> {
        let maps = self.maps(window, [1.0; 2], &Cancel::default())?;
        let stage = |(name, logits): (_, ndarray::ArrayView3<'_, f32>)| {
            let depth = logits.mapv(crate::post::sigmoid).sum_axis(Axis(0)) / logits.dim().0 as f32;
            Sketch::dimmed(window).glowing(depth.view(), STRIDE).named(name)
        };
        Ok([("word-kernels", maps.words()), ("line-kernels", maps.lines())].map(stage).into())
    }
}
