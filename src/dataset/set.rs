//! A data set.

use super::{Format, Sample};

/// A set of labelled images.
#[derive(Clone, Debug)]
pub struct Dataset {
    pub(super) samples: Vec<Sample>,
    pub(super) format: Format,
}

impl Dataset {
    /// The images, in the order of their files and lines.
    pub fn samples(&self) -> &[Sample] {
        &self.samples
    }

    /// The format that the labels were in.
    pub fn format(&self) -> Format {
        self.format
    }
}
