//! The proposal network: for each cell of 8×8 pixels, whether there is text and how high it is.

use ndarray::s;
use rayon::prelude::*;

use super::view::View;
use super::window::Window;
use crate::error::in_order;
use crate::geometry::{Point, Rect};
use crate::net::{Conv, Engine, Feed, Graph, Network};
use crate::post::sigmoid;
use crate::{Cancel, Image, Precision, Result, Weights};

/// What its weight file has in place of a detector's name.
#[cfg(feature = "train")]
pub(crate) const NAME: &str = "proposals";
/// Pixels to a cell.
pub(crate) const STRIDE: f32 = 8.0;
/// Its second map is the base-2 logarithm of the text's height over this.
pub(crate) const UNIT_HEIGHT: f32 = 16.0;

/// A feature pyramid on patches of 4×4 pixels, at about an eighth of the work of `pse`.
pub(crate) fn graph() -> Graph {
    let mut g = Graph::new(32);
    let stem = g.conv_relu(Graph::INPUT, Conv::new("stem", 32, 4).stride(4));
    let fine = g.conv_relu(stem, Conv::new("fine.0", 32, 3).stride(2));
    let residual = g.conv(fine, Conv::new("fine.1", 32, 3));
    let fine = g.add_relu(fine, residual);
    let middle = g.conv_relu(fine, Conv::new("middle.0", 64, 3).stride(2));
    let coarse = g.conv_relu(middle, Conv::new("coarse.0", 64, 3).stride(2));
    let residual = g.conv_relu(coarse, Conv::new("coarse.1", 64, 3));
    let residual = g.conv(residual, Conv::new("coarse.2", 64, 3));
    let coarse = g.add_relu(coarse, residual);

    let (middle, coarse) = (g.conv(middle, Conv::new("middle.1", 64, 3)), g.upsample(coarse, 2));
    let middle = g.add_relu(middle, coarse);
    let residual = g.conv(middle, Conv::new("smooth", 64, 3));
    let middle = g.add_relu(middle, residual);
    let lateral = g.conv(middle, Conv::new("lateral", 32, 1));
    let lateral = g.upsample(lateral, 2);
    let fine = g.add_relu(fine, lateral);
    let mixed = g.conv_relu(fine, Conv::new("mix", 32, 1));
    let maps = g.conv(mixed, Conv::new("out", 2, 1).with_bias());
    g.output(maps);
    g
}

pub(crate) fn pretrained_weights() -> Result<Weights> {
    Weights::from_bytes(&include_bytes!("../../assets/proposals.safetensors")[..])
}

/// A cell that may have text.
pub(super) struct Proposal {
    pub(super) cell: Rect,
    pub(super) score: f32,
    pub(super) height: f32,
}

pub(super) struct Proposer(Box<dyn Network>);

impl Proposer {
    /// It runs on the CPU whatever runs the scan, so that every device is shown the same windows.
    pub(super) fn pretrained(Engine { precision, cap, .. }: Engine) -> Self {
        let precision = if precision == Precision::F32 { precision } else { Precision::Auto };
        let engine = Engine { precision, cap, ..Engine::default() };
        let network = pretrained_weights().and_then(|weights| weights.network(engine, ("net", graph())));
        Self(network.expect("the built-in weights fit their graph"))
    }

    /// The cells of `view` that score over `threshold`, in the image's pixels.
    pub(super) fn proposals(
        &self,
        image: &Image<'_>,
        view: View,
        threshold: f32,
        cancel: &Cancel,
    ) -> Result<Vec<Proposal>> {
        let logit = (threshold / (1.0 - threshold)).ln();
        let of_tile = |tile: &Window| {
            cancel.check()?;
            let maps = self.0.feed_until(Feed::Image(&tile.cut(image)), cancel)?.remove(0);
            let corner = |x: usize, y: usize| tile.to_image(Point::new(x as f32, y as f32) * STRIDE);
            let proposal = |((y, x), &logit): ((usize, usize), &f32)| Proposal {
                cell: Rect::around([corner(x, y), corner(x + 1, y + 1)]),
                score: sigmoid(logit),
                height: UNIT_HEIGHT * maps[[1, y, x]].exp2() / view.scale,
            };
            let logits = maps.slice(s![0, .., ..]);
            Ok(logits.indexed_iter().filter(|cell| *cell.1 > logit).map(proposal).collect())
        };
        let tiles: Vec<Vec<_>> = in_order(Window::new(image, view, 1).tiles(32).par_iter().map(of_tile))?;
        Ok(tiles.into_iter().flatten().collect())
    }
}

impl std::fmt::Debug for Proposer {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Proposer").finish_non_exhaustive()
    }
}
