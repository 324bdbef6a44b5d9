//! The tensors that a graph's layers need, by name.

use super::Conv;
use crate::Result;

pub(crate) const NORM_EPSILON: f32 = 1e-5;
/// Under each root of the σ step, so that it has a gradient everywhere.
pub(crate) const SIGMA_EPSILON: f32 = 1e-4;

/// Gives the values of the tensor with a name and a shape.
pub(crate) type Tensors<'a> = dyn Fn(&str, &[usize]) -> Result<Vec<f32>> + Sync + 'a;

/// A tensor's name, shape and values.
pub(crate) type Named = (String, Vec<usize>, Vec<f32>);

pub(super) fn little_endian(values: &[f32]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}

/// What a tensor is to its convolution.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Weight,
    /// The normalisation's shift, where there is normalisation.
    Bias,
    Scale,
    Mean,
    Variance,
}

#[cfg(feature = "train")]
impl Role {
    /// Whether it is measured on the batches, and has no gradient.
    pub(crate) fn is_statistic(self) -> bool {
        matches!(self, Self::Mean | Self::Variance)
    }
}

impl Conv {
    /// The role, name and shape of each of its tensors, given the shape of its weights.
    pub(crate) fn tensors(&self, shape: [usize; 4]) -> impl Iterator<Item = (Role, String, Vec<usize>)> {
        const ROLES: [Role; 5] = [Role::Weight, Role::Bias, Role::Scale, Role::Mean, Role::Variance];
        let names: &[&str] = if self.norm {
            &["conv.weight", "norm.bias", "norm.weight", "norm.running_mean", "norm.running_var"]
        } else {
            &["weight", "bias"]
        };
        ROLES.into_iter().zip(names).map(move |(role, name)| {
            (
                role,
                format!("{}.{name}", self.name),
                shape[..if role == Role::Weight { 4 } else { 1 }].to_vec(),
            )
        })
    }
}

/// A convolution's tensors, with its normalisation folded in.
pub(crate) struct ConvParams {
    /// Outputs, inputs of one group, rows and columns.
    pub(crate) shape: [usize; 4],
    pub(crate) weight: Vec<f32>,
    pub(crate) bias: Vec<f32>,
}

impl ConvParams {
    pub(crate) fn load(conv: &Conv, shape: [usize; 4], tensors: &Tensors<'_>) -> Result<Self> {
        let values = conv.tensors(shape).map(|(_, name, shape)| tensors(&name, &shape));
        Ok(Self::folded(shape, values.collect::<Result<_>>()?))
    }

    /// `values` are in the order of [`Conv::tensors`].
    pub(crate) fn folded(shape: [usize; 4], mut values: Vec<Vec<f32>>) -> Self {
        let (mut weight, mut bias) = (values.remove(0), values.remove(0));
        if let [scale, mean, variance] = &values[..] {
            for (i, filter) in weight.chunks_exact_mut(shape[1..].iter().product()).enumerate() {
                let factor = scale[i] / (variance[i] + NORM_EPSILON).sqrt();
                filter.iter_mut().for_each(|weight| *weight *= factor);
                bias[i] -= mean[i] * factor;
            }
        }
        Self { shape, weight, bias }
    }
}
