//! A graph with fixed weights on one of burn's devices.

use std::collections::HashMap;

use burn::tensor::{Device, Tensor};
use ndarray::{Array4, s};

use super::backend::{read, tensor};
use super::layers::{Walk, Weighted, convolved, packed, relu_if, unpacked};
use crate::net::params::ConvParams;
use crate::net::{Conv, Feed, Graph, Network, Outputs, Tensors};
use crate::{Error, Result};

pub(super) struct Model {
    pub(super) graph: Graph,
    device: Device,
    /// Weights and biases by layer, with the normalisation folded in.
    convs: HashMap<usize, (Tensor<4>, Tensor<1>)>,
}

/// An input that is ready for the device.
pub(super) struct Input {
    /// Its own rows and columns.
    pub(super) size: [usize; 2],
    /// The pixels of an image, or else nothing.
    words: Vec<i32>,
    /// Values with their channels last, or else nothing.
    values: Vec<f32>,
}

impl Input {
    pub(super) fn new(graph: &Graph, feed: Feed<'_>) -> Self {
        let size = feed.size();
        match feed {
            Feed::Image(image) => Self { size, words: packed(image, graph.padded(size)), values: Vec::new() },
            Feed::Values(values) => {
                Self { size, words: Vec::new(), values: values.iter().copied().collect() }
            }
        }
    }
}

impl Weighted for &Model {
    fn convolve(&mut self, layer: usize, conv: &Conv, x: Tensor<4>, relu: bool) -> Tensor<4> {
        let (weight, bias) = self.convs[&layer].clone();
        relu_if(relu, convolved(conv, x, weight, Some(bias)))
    }
}

impl Model {
    pub(super) fn load(graph: Graph, tensors: &Tensors<'_>, device: Device) -> Result<Self> {
        let mut convs = HashMap::new();
        for (layer, conv, shape) in graph.convs() {
            let ConvParams { weight, bias, .. } = ConvParams::load(conv, shape, tensors)?;
            convs.insert(layer, (tensor(weight, shape, &device), tensor(bias, [shape[0]], &device)));
        }
        Ok(Self { graph, device, convs })
    }

    /// Sets the device to work on `inputs`, which are all of one size once they are padded.
    pub(super) fn start(&self, inputs: &[&Input]) -> Vec<Tensor<4>> {
        let size = self.graph.padded(inputs[0].size);
        let input = if let crate::net::Input::Values(channels) = self.graph.input() {
            let values = inputs.iter().map(|input| &input.values[..]).collect::<Vec<_>>().concat();
            tensor(values, [inputs.len(), size[0], size[1], channels], &self.device).permute([0, 3, 1, 2])
        } else {
            let words = inputs.iter().map(|input| &input.words[..]).collect::<Vec<_>>().concat();
            unpacked(self.graph.input(), words, size, &self.device)
        };
        Walk::outputs(&self.graph, input, &mut &*self)
    }

    /// Waits for what [`Self::start`] began, and gives each input its maps.
    pub(super) fn finish(&self, inputs: &[&Input], outputs: Vec<Tensor<4>>) -> Result<Vec<Outputs>> {
        let mut maps = vec![Vec::new(); inputs.len()];
        for (output, &node) in outputs.into_iter().zip(&self.graph.outputs) {
            let batch = Array4::from_shape_vec(output.dims(), read(output)?);
            let batch = batch.map_err(|error| Error::Network(error.to_string()))?;
            for (i, (input, maps)) in inputs.iter().zip(&mut maps).enumerate() {
                let [rows, columns] = input.size.map(|side| side.div_ceil(self.graph.layer(node).stride));
                maps.push(batch.slice(s![i, .., ..rows, ..columns]).to_owned());
            }
        }
        Ok(maps)
    }
}

impl Network for Model {
    fn feed(&self, feed: Feed<'_>) -> Result<Outputs> {
        let inputs = [&Input::new(&self.graph, feed)];
        Ok(self.finish(&inputs, self.start(&inputs))?.remove(0))
    }
}
