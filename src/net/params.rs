//! The tensors that a graph's layers need, by name.

use super::graph::{Conv, Graph, Layer};
use crate::Result;

pub(crate) const NORM_EPSILON: f32 = 1e-5;

/// Gives the values of the tensor with a name and a shape.
pub type Tensors<'a> = dyn Fn(&str, &[usize]) -> Result<Vec<f32>> + Sync + 'a;

/// A convolution's tensors, as they are trained.
pub(crate) struct ConvParams {
    /// Outputs, inputs of one group, rows and columns.
    pub(crate) shape: [usize; 4],
    pub(crate) weight: Vec<f32>,
    /// The normalisation's shift, where there is normalisation.
    pub(crate) bias: Vec<f32>,
    pub(crate) norm: Option<Norm>,
}

pub(crate) struct Norm {
    pub(crate) scale: Vec<f32>,
    pub(crate) mean: Vec<f32>,
    pub(crate) variance: Vec<f32>,
}

impl ConvParams {
    pub(crate) fn load(graph: &Graph, layer: &Layer, conv: &Conv, tensors: &Tensors<'_>) -> Result<Self> {
        let shape = [conv.outputs, graph.channels(layer.inputs[0]) / conv.groups, conv.size, conv.size];
        let tensor = |name: &str, shape: &[usize]| tensors(&format!("{}.{name}", conv.name), shape);
        let vector = |name: &str| tensor(name, &[conv.outputs]);
        Ok(if conv.norm {
            let (weight, bias) = (tensor("conv.weight", &shape)?, vector("norm.bias")?);
            let norm = Norm {
                scale: vector("norm.weight")?,
                mean: vector("norm.running_mean")?,
                variance: vector("norm.running_var")?,
            };
            Self { shape, weight, bias, norm: Some(norm) }
        } else {
            Self { shape, weight: tensor("weight", &shape)?, bias: vector("bias")?, norm: None }
        })
    }

    /// The same function without a normalisation step.
    pub(crate) fn folded(mut self) -> Self {
        if let Some(norm) = self.norm.take() {
            let filters = self.weight.chunks_exact_mut(self.shape[1..].iter().product());
            for (i, filter) in filters.enumerate() {
                let factor = norm.scale[i] / (norm.variance[i] + NORM_EPSILON).sqrt();
                filter.iter_mut().for_each(|weight| *weight *= factor);
                self.bias[i] -= norm.mean[i] * factor;
            }
        }
        self
    }
}
