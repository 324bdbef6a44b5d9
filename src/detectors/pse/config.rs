use serde::Deserialize;

use crate::{Error, Result};

/// The network's sizes, which a weight file carries as JSON. Numbers are of channels unless said.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Config {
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

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Stage {
    pub(super) channels: usize,
    /// Inside a block.
    pub(super) width: usize,
    pub(super) blocks: usize,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Pooling {
    pub(super) modules: usize,
    pub(super) channels: usize,
    pub(super) inner: usize,
    /// The length of the row and column pools, in cells.
    pub(super) strip: usize,
}

impl Config {
    /// Refuses sizes from which no graph can be built, or only an absurdly large one.
    pub(super) fn check(&self) -> Result<()> {
        let Self { stem, stages, scales, group_width, pooling, merges, kernels } = self;
        let mut channels =
            (stem.iter().chain(merges).chain([group_width, &pooling.channels, &pooling.inner]))
                .chain(stages.iter().flat_map(|stage| [&stage.channels, &stage.width]));
        let mut counts = stages.iter().map(|stage| &stage.blocks).chain([
            scales,
            kernels,
            &pooling.modules,
            &pooling.strip,
        ]);
        let possible = channels.all(|count| (1..=8192).contains(count))
            && counts.all(|&count| count <= 64)
            && *scales >= 2
            && *kernels >= 1
            && pooling.strip % 2 == 1
            && stages.iter().all(|stage| stage.width % (scales * group_width) == 0);
        if possible {
            Ok(())
        } else {
            Err(Error::InvalidWeights("its config has sizes that make no network".into()))
        }
    }
}
