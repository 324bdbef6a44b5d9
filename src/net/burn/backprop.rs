//! Backpropagation of one micro-batch through networks that are being trained.

use std::collections::HashMap;
use std::sync::{Arc, PoisonError};

use burn::tensor::Tensor;
use burn::tensor::module::{batch_norm, batch_norm_train};
use ndarray::Array4;

use super::backend::{read, tensor};
use super::layers::{Walk, Weighted, convolved, packed, relu_if, unpacked};
use super::native::{self, Mailbox};
use super::trainee::{Gradients, Parameter, Part, Snapshot};
use crate::net::Rng;
use crate::net::cpu::learn::Batch;
use crate::net::params::NORM_EPSILON;
use crate::net::{Conv, Input};
use crate::{Error, Image, Result};

pub(crate) struct Backprop<'a> {
    snapshot: &'a Snapshot<'a>,
    /// The parameters, if burn's own kernels are used.
    leaves: Vec<Tensor<2>>,
    /// The batch's statistics, in the places of the parameters that they update.
    statistics: Gradients,
    /// For each part that has run on this crate's kernels.
    mailboxes: HashMap<&'static str, Mailbox>,
    /// For whatever the micro-batch leaves to chance.
    pub(crate) rng: Rng,
}

/// The factor of one value in a dropout layer.
fn dropout(rng: &mut Rng) -> f32 {
    const KEPT: f32 = 0.9;
    f32::from(rng.chance(KEPT)) / KEPT
}

impl<'a> Backprop<'a> {
    /// Several can be under way on different threads.
    pub(crate) fn new(snapshot: &'a Snapshot<'a>, rng: Rng) -> Self {
        let leaf = |parameter: &Parameter| {
            let value = parameter.value.clone().autodiff();
            if parameter.learns && !parameter.role.is_statistic() { value.require_grad() } else { value }
        };
        let parameters = &snapshot.trainee.parameters;
        Self {
            snapshot,
            leaves: parameters.iter().filter(|_| snapshot.native.is_empty()).map(leaf).collect(),
            statistics: vec![None; parameters.len()],
            mailboxes: HashMap::new(),
            rng,
        }
    }

    /// Whether any layer of a part learns.
    pub(crate) fn learns(&self, part: &str) -> bool {
        let trainee = self.snapshot.trainee;
        trainee.parts[part].convs.values().any(|places| trainee.parameters[places.start].learns)
    }

    /// A constant on the device that the networks are on.
    pub(crate) fn constant<const D: usize>(&self, values: Vec<f32>, shape: [usize; D]) -> Tensor<D> {
        tensor(values, shape, &self.snapshot.trainee.device).autodiff()
    }

    /// The outputs of a part, each images × channels × rows × columns. The images are of one size,
    /// which is a multiple of its graph's alignment.
    pub(crate) fn run(&mut self, part: &'static str, images: &[Image<'_>]) -> Result<Vec<Tensor<4>>> {
        let (trainee, size) = (self.snapshot.trainee, [images[0].height as usize, images[0].width as usize]);
        let input = trainee.parts[part].graph.input();
        if input == Input::Rgb && !self.snapshot.native.is_empty() {
            return Ok(self.run_natively(part, Batch::Images(images), self.constant(vec![0.0], [1; 4])));
        }
        let words = images.iter().map(|image| packed(image, size)).collect::<Vec<_>>().concat();
        self.walk(part, unpacked(input, words, size, &trainee.device).autodiff())
    }

    /// The one output, channels × rows × columns, of a part that takes rows × columns × channels.
    pub(crate) fn feed(&mut self, part: &'static str, values: Tensor<3>) -> Result<Tensor<3>> {
        Ok(self.walk(part, values.permute([2, 0, 1]).unsqueeze())?.remove(0).squeeze_dim(0))
    }

    fn walk(&mut self, name: &'static str, input: Tensor<4>) -> Result<Vec<Tensor<4>>> {
        if self.snapshot.native.is_empty() {
            let part = &self.snapshot.trainee.parts[name];
            return Ok(Walk::outputs(&part.graph, input, &mut Layers { backprop: self, part }));
        }
        let planes = Array4::from_shape_vec(input.dims(), read(input.clone().inner())?);
        let planes = planes.map_err(|error| Error::Network(error.to_string()))?;
        Ok(self.run_natively(name, Batch::Values(planes, input.is_tracked()), input))
    }

    /// `input` is the tensor that gets the gradient of `batch`.
    fn run_natively(&mut self, part: &'static str, batch: Batch<'_>, input: Tensor<4>) -> Vec<Tensor<4>> {
        let weights = self.constant(vec![0.0], [1]).set_require_grad(self.learns(part));
        let forward = Arc::clone(&self.snapshot.native[part]).forward(batch, &mut || dropout(&mut self.rng));
        native::recorded((input, weights), forward, Arc::clone(self.mailboxes.entry(part).or_default()))
    }

    /// The gradients of `loss`, times this micro-batch's `fraction` of the batch. [`Snapshot::sum`] takes them.
    pub(crate) fn finish(self, loss: &Tensor<1>, fraction: f32) -> Gradients {
        let (trainee, mut found) = (self.snapshot.trainee, self.statistics);
        if !loss.is_tracked() {
            return vec![None; found.len()];
        }
        let mut gradients = (loss.clone() * fraction).backward();
        for (found, leaf) in found.iter_mut().zip(&self.leaves) {
            *found = found.take().or_else(|| leaf.grad_remove(&mut gradients));
        }
        for (part, mailbox) in self.mailboxes {
            for (layer, tensors) in mailbox.lock().unwrap_or_else(PoisonError::into_inner).drain(..) {
                for (place, values) in trainee.parts[part].convs[&layer].clone().zip(tensors) {
                    let shape = [values.len(), 1];
                    let (own, earlier) = (tensor(values, shape, &trainee.device), found[place].take());
                    // A part may have run more than once.
                    let earlier = earlier.filter(|_| !trainee.parameters[place].role.is_statistic());
                    found[place] = earlier.into_iter().chain([own]).reduce(|a, b| a + b);
                }
            }
        }
        for (found, _) in found.iter_mut().zip(&trainee.parameters).filter(|(_, own)| own.role.is_statistic())
        {
            *found = found.take().map(|statistic| statistic * fraction);
        }
        found
    }
}

/// A micro-batch on burn's own kernels, on its way through one part.
struct Layers<'p, 'a> {
    backprop: &'p mut Backprop<'a>,
    part: &'a Part,
}

impl Weighted for Layers<'_, '_> {
    fn convolve(&mut self, layer: usize, conv: &Conv, x: Tensor<4>, relu: bool) -> Tensor<4> {
        let places = self.part.convs[&layer].clone();
        let (weight, rest) =
            self.backprop.leaves[places.clone()].split_first().expect("a convolution has weights");
        let vector = |x: &Tensor<2>| x.clone().reshape([conv.outputs]);
        let shape = [conv.outputs, x.dims()[1] / conv.groups, conv.size, conv.size];
        let y = convolved(conv, x, weight.clone().reshape(shape), (!conv.norm).then(|| vector(&rest[0])));
        let [bias, scale, mean, variance] = rest else { return relu_if(relu, y) };
        let epsilon = NORM_EPSILON.into();
        if !self.backprop.snapshot.trainee.parameters[places.end - 1].learns {
            return relu_if(
                relu,
                batch_norm(y, vector(scale), vector(bias), vector(mean), vector(variance), epsilon),
            );
        }
        let done = batch_norm_train(y, vector(scale), vector(bias), epsilon);
        let moments = [done.mean, done.variance].map(|x| Some(x.inner().reshape([conv.outputs, 1])));
        self.backprop.statistics[places.end - 2..places.end].clone_from_slice(&moments);
        relu_if(relu, done.output)
    }

    fn dropout(&mut self, x: Tensor<4>) -> Tensor<4> {
        let mask = (0..x.shape().num_elements()).map(|_| dropout(&mut self.backprop.rng)).collect();
        self.backprop.constant(mask, x.dims()) * x
    }
}
