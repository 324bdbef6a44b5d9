//! What the training kernels take and give, whichever instruction set they run on.

use std::collections::HashMap;
use std::sync::Arc;

use ndarray::Array4;

use crate::Image;

/// A convolution's tensors as they stand.
pub(in crate::net) struct ConvState {
    /// In the order of [`Conv::tensors`](crate::net::Conv::tensors).
    pub(in crate::net) tensors: Vec<Vec<f32>>,
    pub(in crate::net) learns: bool,
    /// Whether it is normalised by each batch's own statistics.
    pub(in crate::net) batch_statistics: bool,
}

/// By layer.
pub(in crate::net) type States = HashMap<usize, ConvState>;

/// What a graph is run on.
pub(in crate::net) enum Batch<'a> {
    /// Images of one size, for a graph that takes RGB.
    Images(&'a [Image<'a>]),
    /// Images × channels × rows × columns, and whether their gradient is wanted.
    Values(Array4<f32>, bool),
}

/// For each convolution's layer, a value for its first few tensors: a gradient, or the batch's own
/// statistic. They add up over batches, and [`Differentiable::unpack`] finishes the sum.
pub(in crate::net) type PackedGradients = Vec<(usize, Vec<Vec<f32>>)>;

/// From the gradients of a graph's outputs to those of its input, if wanted, and of its weights.
pub(in crate::net) type Backward =
    Box<dyn FnOnce(Vec<Array4<f32>>) -> (Option<Array4<f32>>, PackedGradients) + Send>;

/// A graph with the weights of one step, packed for the kernels.
pub(in crate::net) trait Differentiable: Send + Sync {
    /// The outputs, each images × channels × rows × columns. `dropout` gives the factor of each value
    /// that a dropout layer sees.
    fn forward(
        self: Arc<Self>,
        batch: Batch<'_>,
        dropout: &mut dyn FnMut() -> f32,
    ) -> (Vec<Array4<f32>>, Backward);

    /// One layer's gradients, laid out as its tensors are.
    fn unpack(&self, layer: usize, packed: Vec<Vec<f32>>) -> Vec<Vec<f32>>;
}
