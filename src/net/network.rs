//! What every executor makes of a graph: something that takes an input and gives maps.

use ndarray::{Array3, ArrayView3};
use rayon::prelude::*;

use crate::error::in_order;
use crate::{Cancel, Image, Result};

/// One input, of the kind that its graph's [`Input`](super::Input) says.
#[derive(Clone, Copy)]
pub(crate) enum Feed<'a> {
    /// An image.
    Image(&'a Image<'a>),
    /// Rows × columns × channels.
    Values(ArrayView3<'a, f32>),
}

impl Feed<'_> {
    /// Rows and columns.
    pub(super) fn size(self) -> [usize; 2] {
        match self {
            Self::Image(image) => [image.height as usize, image.width as usize],
            Self::Values(values) => [values.dim().0, values.dim().1],
        }
    }
}

/// A graph's outputs. Each is channels × rows × columns, without the cells that cover only padding.
pub(crate) type Outputs = Vec<Array3<f32>>;

/// A graph with its weights, ready to run.
pub(crate) trait Network: Send + Sync {
    /// The outputs for one input, which is not empty.
    fn feed(&self, feed: Feed<'_>) -> Result<Outputs>;

    /// The same, for an executor that can give up between layers.
    fn feed_until(&self, feed: Feed<'_>, cancel: &Cancel) -> Result<Outputs> {
        cancel.check().and_then(|()| self.feed(feed))
    }

    /// The outputs for an image.
    fn run(&self, image: &Image<'_>) -> Result<Outputs> {
        self.feed(Feed::Image(image))
    }

    /// The outputs for each of many images.
    fn run_all(&self, images: &[Image<'_>]) -> Result<Vec<Outputs>> {
        in_order(images.par_iter().map(|image| self.run(image)))
    }
}
