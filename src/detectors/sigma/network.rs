//! Five levels down, the attention module, and up again, with σ after every level.

use serde::{Deserialize, Serialize};

use crate::detectors::design::{self, Design, PART, are_widths};
use crate::detectors::kernel_head;
use crate::net::{Conv, Graph, Input, Node, Pool};

pub(super) const ALIGNMENT: usize = 64;

pub(super) type Config = design::Config<Compact, Paper>;

/// A small network, by default the built-in one. Numbers are of channels before σ.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Compact {
    /// Of the two convolutions at each stride from 2 to 32.
    down: [[usize; 2]; 5],
    /// At each stride from 32 to 4.
    up: [usize; 4],
    /// Maps for words, and as many again for lines.
    kernels: usize,
}

impl Default for Compact {
    fn default() -> Self {
        Self { down: [[16, 24], [32, 48], [48, 96], [64, 144], [96, 192]], up: [144, 96, 48, 48], kernels: 3 }
    }
}

/// The paper's network, with the choices of its ablations.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Paper {
    /// The channels of the first level, which double at each of the others.
    width: usize,
    /// Whether the input is RGB and not its σ.
    rgb_input: bool,
    /// Whether σ follows every level.
    hidden_sigma: bool,
}

impl Default for Paper {
    fn default() -> Self {
        Self { width: 24, rgb_input: false, hidden_sigma: true }
    }
}

impl Design for Config {
    fn is_possible(&self) -> bool {
        match self {
            Self::Compact(Compact { down, up, kernels }) => {
                let before_sigma = down.iter().map(|level| &level[1]).chain(up);
                are_widths(down.as_flattened().iter().chain(up))
                    && before_sigma.clone().all(|count| count % 3 == 0)
                    && (1..=64).contains(kernels)
            }
            Self::Paper(Paper { width, .. }) => (3..=384).contains(width) && width % 3 == 0,
        }
    }

    fn is_paper(&self) -> bool {
        matches!(self, Self::Paper(_))
    }

    fn graphs(&self) -> Vec<(&'static str, Graph)> {
        let graph = match self {
            Self::Compact(Compact { down, up, kernels }) => {
                let mut g = Graph::of(Input::Sigma(true), ALIGNMENT);
                let features = Shape { down, up, stride: 2, up_size: 3, sigma: true }.build(&mut g);
                kernel_head::add(&mut g, features, *kernels);
                g
            }
            &Self::Paper(Paper { width, rgb_input, hidden_sigma }) => {
                let mut g = Graph::of(if rgb_input { Input::Rgb } else { Input::Sigma(false) }, ALIGNMENT);
                let (down, up) = (
                    &[1, 2, 4, 8, 16].map(|times| [times * width; 2]),
                    &[16, 8, 4, 2, 1].map(|times| times * width),
                );
                let features = Shape { down, up, stride: 1, up_size: 2, sigma: hidden_sigma }.build(&mut g);
                let mask = g.conv(features, Conv::new("mask", 1, 1).with_bias());
                g.output(mask);
                g
            }
        };
        vec![(PART, graph)]
    }
}

struct Shape<'a> {
    down: &'a [[usize; 2]; 5],
    up: &'a [usize],
    /// Of the very first convolution.
    stride: usize,
    /// The side of the convolutions on the way up.
    up_size: usize,
    sigma: bool,
}

impl Shape<'_> {
    fn build(&self, g: &mut Graph) -> Node {
        let thinned = |g: &mut Graph, x: Node, conv: Conv| {
            let y = g.conv_relu(x, conv);
            if self.sigma { g.sigma(y) } else { y }
        };
        let (mut x, mut skips) = (Graph::INPUT, Vec::new());
        for (i, &[middle, outputs]) in self.down.iter().enumerate() {
            x = g.conv_relu(
                x,
                Conv::new(format!("down.{i}.first"), middle, 3).stride(if i == 0 { self.stride } else { 1 }),
            );
            skips.push(thinned(g, x, Conv::new(format!("down.{i}.second"), outputs, 3)));
            x = g.pool(skips[i], Pool::blocks(2).max());
        }
        // What the paper calls attention.
        let mean = g.pool(skips[4], Pool::blocks(2));
        g.end_encoder();
        let both = g.concat(&[x, mean]);
        x = g.dropout(both);
        for (i, (&outputs, &skip)) in self.up.iter().zip(skips.iter().rev()).enumerate() {
            let places = g.conv(x, Conv::new(format!("up.{i}.enlarge"), 4 * g.channels(skip), 1).with_bias());
            let upsampled = g.unfold(places);
            let joined = g.concat(&[upsampled, skip]);
            x = thinned(g, joined, Conv::new(format!("up.{i}.mix"), outputs, self.up_size));
        }
        x
    }
}
