//! The U-Net that finds characters, and the graph network that links them.

use serde::{Deserialize, Serialize};

use super::{local, map};
use crate::detectors::backbone::Backbone;
use crate::detectors::design::{self, Design, PART, are_widths};
use crate::net::{Conv, Graph, Input, Node, Pool};

pub(super) const ALIGNMENT: usize = 32;
/// The name of the graph network's part in weight files.
pub(super) const GCN: &str = "gcn";

pub(super) type Config = design::Config<Compact, Paper>;

/// A small pair of networks, by default the built-in one. Numbers are of channels.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Compact {
    /// At each stride from 2 to 32.
    widths: [usize; 5],
    /// Of the first, dense layer, and of each graph convolution.
    gcn: [usize; 4],
}

impl Default for Compact {
    fn default() -> Self {
        Self { widths: [16, 32, 64, 96, 128], gcn: [64; 4] }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Paper {
    backbone: Backbone,
    gcn: [usize; 5],
}

impl Default for Paper {
    fn default() -> Self {
        Self { backbone: Backbone::ResNet, gcn: [512, 512, 256, 128, 64] }
    }
}

impl Design for Config {
    fn is_possible(&self) -> bool {
        match self {
            Self::Compact(Compact { widths, gcn }) => are_widths(widths.iter().chain(gcn)),
            Self::Paper(Paper { gcn, .. }) => are_widths(gcn),
        }
    }

    fn is_paper(&self) -> bool {
        matches!(self, Self::Paper(_))
    }

    fn graphs(&self) -> Vec<(&'static str, Graph)> {
        let mut unet = Graph::new(ALIGNMENT);
        let g = &mut unet;
        let (levels, widths, gcn): (_, &[usize], &[usize]) = match self {
            Self::Compact(Compact { widths, gcn }) => (encoder(g, widths), widths, gcn),
            Self::Paper(Paper { backbone, gcn }) => (backbone.build(g, 32), &[32, 64, 128, 256], gcn),
        };
        g.end_encoder();
        let mut x = levels[4];
        for (i, level) in (0..4).rev().enumerate() {
            let upsampled = g.upsample(x, 2);
            let joined = g.concat(&[upsampled, levels[level]]);
            x = twice(g, joined, Conv::new(format!("up.{i}"), widths[level], 1));
        }
        let maps = g.conv(x, Conv::new("out", map::COUNT, 1).with_bias());
        g.output(maps);
        g.output(x);
        let linker = linker(g.channels(x), gcn);
        vec![(PART, unet), (GCN, linker)]
    }
}

/// `first`, and then a 3×3 convolution as wide.
fn twice(g: &mut Graph, x: Node, first: Conv) -> Node {
    let second = Conv::new(format!("{}.second", first.name), first.outputs, 3);
    let y = g.conv_relu(x, Conv { name: format!("{}.first", first.name), ..first });
    g.conv_relu(y, second)
}

fn encoder(g: &mut Graph, widths: &[usize; 5]) -> [Node; 5] {
    let mut x = Graph::INPUT;
    let mut levels = [0, 1, 2, 3, 4].map(|i| {
        let input = if i == 0 { x } else { g.pool(x, Pool::blocks(2).max()) };
        x = twice(g, input, Conv::new(format!("down.{i}"), widths[i], 3).stride(if i == 0 { 2 } else { 1 }));
        x
    });
    let bottom = twice(g, x, Conv::new("bottom", widths[4], 3));
    levels[4] = g.add(x, bottom);
    levels
}

/// Each row of its input is one local graph. For each node it gives three logits: that it is in
/// the pivot's word, that it is in the pivot's line, and that it is a character at all.
fn linker(features: usize, widths: &[usize]) -> Graph {
    let channels = local::channels(features);
    let mut g = Graph::of(Input::Values(channels), 1);
    let adjacency = g.slice(Graph::INPUT, 0, local::ADJACENCY);
    let nodes = g.slice(Graph::INPUT, local::ADJACENCY, channels - local::ADJACENCY);
    let mut x = g.conv_relu(nodes, Conv::new("embed", widths[0], 1).with_bias());
    for (i, &width) in widths[1..].iter().enumerate() {
        // Equation 5 of the paper: each node is joined to the sum of its neighbours.
        let around = g.mix(x, adjacency);
        let joined = g.concat(&[x, around]);
        x = g.conv_relu(joined, Conv::new(format!("layers.{i}"), width, 1).with_bias());
    }
    let logits = g.conv(x, Conv::new("links", 3, 1).with_bias());
    g.output(logits);
    g
}
