//! The sizes of `pse`, as a weight file carries them.

use serde::{Deserialize, Serialize};

use crate::detectors::backbone::Backbone;
use crate::detectors::design::{self, are_widths};

pub(super) type Config = design::Config<Compact, Paper>;

/// The paper's network, with the choices of its ablations.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Paper {
    pub(super) backbone: Backbone,
    /// In each 3×3 convolution of a backbone that has groups.
    pub(super) groups: usize,
    pub(super) mixed_pooling: bool,
    /// Maps for words, and as many again for lines.
    pub(super) kernels: usize,
}

impl Default for Paper {
    fn default() -> Self {
        Self { backbone: Backbone::Res2NeXt, groups: 32, mixed_pooling: true, kernels: 6 }
    }
}

/// A small network, by default the built-in one. Numbers are of channels unless said.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Compact {
    /// At strides 2 and 4.
    pub(super) stem: [usize; 2],
    /// At strides 8, 16 and 32.
    pub(super) stages: [Stage; 3],
    /// The parts into which a block splits its width.
    pub(super) scales: usize,
    /// In each group of a block's 3×3 convolutions.
    pub(super) group_width: usize,
    pub(super) pooling: Pooling,
    /// After each merge, at strides 16, 8 and 4.
    pub(super) merges: [usize; 3],
    /// Maps for words, and as many again for lines.
    pub(super) kernels: usize,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Stage {
    pub(super) channels: usize,
    /// Inside a block.
    pub(super) width: usize,
    pub(super) blocks: usize,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Pooling {
    pub(super) modules: usize,
    pub(super) channels: usize,
    pub(super) inner: usize,
    /// The length of the row and column pools, in cells.
    pub(super) strip: usize,
}

impl Default for Compact {
    fn default() -> Self {
        let stage = |(channels, width, blocks)| Stage { channels, width, blocks };
        Self {
            stem: [16, 32],
            stages: [(64, 128, 2), (128, 256, 4), (256, 256, 3)].map(stage),
            scales: 4,
            group_width: 16,
            pooling: Pooling { modules: 2, channels: 128, inner: 64, strip: 15 },
            merges: [64, 32, 32],
            kernels: 3,
        }
    }
}

impl Config {
    pub(super) fn kernels(&self) -> usize {
        let (Self::Compact(Compact { kernels, .. }) | Self::Paper(Paper { kernels, .. })) = self;
        *kernels
    }
}

impl Compact {
    pub(super) fn is_possible(&self) -> bool {
        let Self { stem, stages, scales, group_width, pooling, merges, .. } = self;
        let channels = (stem.iter().chain(merges).chain([group_width, &pooling.channels, &pooling.inner]))
            .chain(stages.iter().flat_map(|stage| [&stage.channels, &stage.width]));
        let mut counts =
            stages.iter().map(|stage| &stage.blocks).chain([scales, &pooling.modules, &pooling.strip]);
        are_widths(channels)
            && counts.all(|&count| count <= 64)
            && *scales >= 2
            && pooling.strip % 2 == 1
            && stages.iter().all(|stage| stage.width % (scales * group_width) == 0)
    }
}
