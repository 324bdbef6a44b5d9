//! A learned detector's config: its sizes, and the graphs that they make.

use serde::{Deserialize, Serialize};

use crate::net::Graph;
use crate::{Error, Result};

/// The name in weight files of a detector's first network, the one that looks at pixels.
pub(crate) const PART: &str = "net";

/// A detector's sizes, which a weight file carries as JSON: like the built-in network's, or the paper's.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "config", rename_all = "lowercase")]
pub(super) enum Config<Compact, Paper> {
    Compact(Compact),
    Paper(Paper),
}

/// What a [`Config`] stands for.
pub(crate) trait Design {
    /// False for sizes from which no graph can be built, or only an absurdly large one.
    fn is_possible(&self) -> bool;

    /// Whether it is the paper's, which only burn has all the kernels for.
    fn is_paper(&self) -> bool;

    /// Each with the name of its part in a weight file. The first is [`PART`].
    fn graphs(&self) -> Vec<(&'static str, Graph)>;
}

pub(super) fn check(config: &impl Design) -> Result<()> {
    if config.is_possible() {
        Ok(())
    } else {
        Err(Error::InvalidWeights("its config has sizes that make no network".into()))
    }
}

/// Whether each of `counts` is a number of channels that a layer could have.
pub(super) fn are_widths<'a>(counts: impl IntoIterator<Item = &'a usize>) -> bool {
    counts.into_iter().all(|count| (1..=8192).contains(count))
}
