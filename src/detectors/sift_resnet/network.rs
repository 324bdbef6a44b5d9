//! The vocabulary with its filter, and the regressor's two halves.

use serde::{Deserialize, Serialize};

use super::boxes::{ASPECT, OUTPUTS};
use super::cells::CHANNELS;
use crate::detectors::design::{self, Design, PART, are_widths};
use crate::net::{Conv, Graph, Input, Node, Pool};

/// The names of the other two parts in weight files.
pub(super) const DENSE: &str = "dense";
pub(super) const WORDS: &str = "words";

pub(super) type Config = design::Config<Compact, Paper>;

/// A small regressor, by default the built-in one.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Compact {
    /// The size of the vocabulary.
    words: usize,
    /// The channels and the residual blocks at each stride from 2 to 16.
    stages: [[usize; 2]; 4],
    /// The widths of the dense layers before the last.
    dense: [usize; 3],
}

impl Default for Compact {
    fn default() -> Self {
        Self { words: 128, stages: [[16, 0], [32, 1], [64, 1], [64, 1]], dense: [192, 128, 64] }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Paper {
    words: usize,
    dense: [usize; 3],
}

impl Default for Paper {
    fn default() -> Self {
        Self { words: 256, dense: [512, 256, 64] }
    }
}

impl Config {
    /// The height of a patch. The convolutions bring it down to two cells.
    pub(super) fn patch_rows(&self) -> usize {
        if self.is_paper() { 64 } else { 32 }
    }
}

impl Design for Config {
    fn is_possible(&self) -> bool {
        match self {
            Self::Compact(Compact { words, stages, dense }) => {
                are_widths(dense.iter().chain([words]).chain(stages.iter().map(|stage| &stage[0])))
                    && stages.iter().all(|stage| stage[1] <= 64)
            }
            Self::Paper(Paper { words, dense }) => are_widths(dense.iter().chain([words])),
        }
    }

    fn is_paper(&self) -> bool {
        matches!(self, Self::Paper(_))
    }

    fn graphs(&self) -> Vec<(&'static str, Graph)> {
        let mut trunk = Graph::new(1);
        let g = &mut trunk;
        let (features, words, dense) = match self {
            Self::Compact(Compact { words, stages, dense }) => (compact(g, stages), words, dense),
            Self::Paper(Paper { words, dense }) => (resnet19(g), words, dense),
        };
        g.output(features);
        g.end_encoder();

        let mut head = Graph::of(Input::Values(g.channels(features) * 2 * 2 * ASPECT), 1);
        let x = dense
            .iter()
            .enumerate()
            .fold(Graph::INPUT, |x, (i, &width)| head.conv_relu(x, Conv::new(format!("{i}"), width, 1)));
        let outputs = head.conv(x, Conv::new("box", OUTPUTS, 1).with_bias());
        head.output(outputs);

        // A keypoint counts towards each word that it is close enough to, by how close it is.
        let mut bag = Graph::of(Input::Values(CHANNELS), 1);
        let counts = bag.conv_relu(Graph::INPUT, Conv::new("vocabulary", *words, 1).with_bias());
        let vote = bag.conv(counts, Conv::new("filter", 1, 1).with_bias());
        bag.output(vote);
        vec![(PART, trunk), (DENSE, head), (WORDS, bag)]
    }
}

/// ResNet's basic block.
fn block(g: &mut Graph, x: Node, name: &str, channels: usize, stride: usize) -> Node {
    let y = g.conv_relu(x, Conv::new(format!("{name}.first"), channels, 3).stride(stride));
    let y = g.conv(y, Conv::new(format!("{name}.second"), channels, 3));
    let shortcut = if stride > 1 {
        g.conv(x, Conv::new(format!("{name}.shortcut"), channels, 1).stride(stride))
    } else {
        x
    };
    g.add_relu(shortcut, y)
}

fn compact(g: &mut Graph, stages: &[[usize; 2]; 4]) -> Node {
    stages.iter().enumerate().fold(Graph::INPUT, |x, (i, &[channels, blocks])| {
        let x = g.conv_relu(x, Conv::new(format!("stages.{i}.down"), channels, 3).stride(2));
        (0..blocks).fold(x, |x, j| block(g, x, &format!("stages.{i}.blocks.{j}"), channels, 1))
    })
}

/// A stem and nine blocks: 19 convolutions.
fn resnet19(g: &mut Graph) -> Node {
    let x = g.conv_relu(Graph::INPUT, Conv::new("stem", 64, 7).stride(2));
    let x = g.pool(x, Pool::sliding(3, 3).stride(2).max());
    [2, 2, 3, 2].into_iter().enumerate().fold(x, |x, (i, blocks)| {
        (0..blocks).fold(x, |x, j| {
            block(g, x, &format!("stages.{i}.blocks.{j}"), 64 << i, if i > 0 && j == 0 { 2 } else { 1 })
        })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_paper_config_has_19_convolutions_and_4_dense_layers() {
        let graphs = Config::Paper(Paper::default()).graphs();
        let count = |part: usize| {
            graphs[part].1.convs().filter(|(_, conv, _)| !conv.name.ends_with("shortcut")).count()
        };
        assert_eq!((count(0), count(1)), (19, 4));
    }
}
