//! Runs any graph on burn, layer by layer and with nothing fused.

use burn::tensor::module::{avg_pool2d, batch_norm, conv2d, interpolate};
use burn::tensor::ops::{AvgPoolOptions, ConvOptions, InterpolateMode, InterpolateOptions};
use burn::tensor::{Device, Tensor, TensorData, activation};
use ndarray::Array3;

use super::graph::{Conv, Graph, Layer, Op};
use super::params::{ConvParams, NORM_EPSILON};
use super::{Network, Tensors};
use crate::{Error, Image, Result};

struct ConvTensors {
    weight: Tensor<4>,
    bias: Tensor<1>,
    /// Scale, mean and variance.
    norm: Option<[Tensor<1>; 3]>,
}

impl ConvTensors {
    fn new(params: ConvParams, device: &Device) -> Self {
        let vector = |values: Vec<f32>| Tensor::from_data(TensorData::new(values, [params.shape[0]]), device);
        Self {
            weight: Tensor::from_data(TensorData::new(params.weight, params.shape), device),
            bias: vector(params.bias),
            norm: params.norm.map(|norm| [norm.scale, norm.mean, norm.variance].map(vector)),
        }
    }

    fn forward(&self, conv: &Conv, x: Tensor<4>) -> Tensor<4> {
        let options = ConvOptions::new([conv.stride; 2], [conv.size / 2; 2], [1; 2], conv.groups);
        let (weight, bias) = (self.weight.clone(), self.bias.clone());
        match self.norm.clone() {
            Some([scale, mean, variance]) => {
                batch_norm(conv2d(x, weight, None, options), scale, bias, mean, variance, NORM_EPSILON.into())
            }
            None => conv2d(x, weight, Some(bias), options),
        }
    }
}

pub(super) struct Model {
    graph: Graph,
    device: Device,
    /// In the order of the graph's convolutions.
    convs: Vec<ConvTensors>,
}

impl Model {
    pub(super) fn load(graph: Graph, tensors: &Tensors<'_>) -> Result<Self> {
        // Named, because burn's default device is the GPU whenever wgpu is compiled in.
        let device = Device::flex();
        let mut convs = Vec::new();
        for layer in &graph.layers {
            if let Op::Conv(conv) = &layer.op {
                convs.push(ConvTensors::new(ConvParams::load(&graph, layer, conv, tensors)?, &device));
            }
        }
        Ok(Self { graph, device, convs })
    }

    /// From batch × 3 × height × width to the graph's outputs, each batch × channels × rows × columns.
    fn forward(&self, input: Tensor<4>) -> Vec<Tensor<4>> {
        let [batch, _, height, width] = input.dims();
        let mut uses = self.graph.uses();
        let mut values: Vec<Option<Tensor<4>>> = Vec::new();
        // The last reader takes the tensor, so that burn can free it or work in place.
        let mut take = |values: &mut [Option<Tensor<4>>], i: usize| {
            uses[i] -= 1;
            let value = if uses[i] == 0 { values[i].take() } else { values[i].clone() };
            value.expect("a value is kept until its last use")
        };
        let mut convs = self.convs.iter();
        for layer in &self.graph.layers {
            let mut inputs: Vec<_> = layer.inputs.iter().map(|node| take(&mut values, node.0)).collect();
            let value = match &layer.op {
                Op::Input => input.clone(),
                Op::Conv(conv) => convs.next().expect("all were loaded").forward(conv, inputs.remove(0)),
                Op::Pool(pool) => {
                    let options = AvgPoolOptions::new(pool.size)
                        .with_stride([pool.stride; 2])
                        .with_padding(pool.before);
                    avg_pool2d(inputs.remove(0), options.with_count_include_pad(false).with_ceil_mode(true))
                }
                Op::Relu => activation::relu(inputs.remove(0)),
                Op::Add => inputs.remove(0) + inputs.remove(0),
                Op::Concat => Tensor::cat(inputs, 1),
                Op::Slice(start) => inputs.remove(0).narrow(1, *start, layer.channels),
                Op::Enlarge(factor) => {
                    let [.., rows, columns] = inputs[0].dims();
                    let options = InterpolateOptions::new(InterpolateMode::Nearest);
                    let enlarged = interpolate(
                        inputs.remove(0),
                        options.with_output_size([rows * factor, columns * factor]),
                    );
                    cropped(enlarged, layer, [height, width])
                }
                Op::Shuffle => {
                    let [.., rows, columns] = inputs[0].dims();
                    let blocks = inputs.remove(0).reshape([batch * layer.channels, 2, 2, rows, columns]);
                    blocks.permute([0, 3, 1, 4, 2]).reshape([batch, layer.channels, 2 * rows, 2 * columns])
                }
            };
            values.push(Some(value));
        }
        self.graph.outputs.iter().map(|node| take(&mut values, node.0)).collect()
    }
}

/// The cells of `layer` that cover an image of this height and width.
fn cropped(x: Tensor<4>, layer: &Layer, size: [usize; 2]) -> Tensor<4> {
    let [rows, columns] = size.map(|side| side.div_ceil(layer.stride));
    x.narrow(2, 0, rows).narrow(3, 0, columns)
}

impl Network for Model {
    fn run(&self, image: &Image<'_>) -> Result<Vec<Array3<f32>>> {
        let size = [image.height as usize, image.width as usize];
        let [height, width] = self.graph.padded(size);
        let mut planes = vec![0.0_f32; 3 * height * width];
        for (x, y, pixel) in image.to_rgb8().enumerate_pixels() {
            for (channel, &value) in pixel.0.iter().enumerate() {
                planes[(channel * height + y as usize) * width + x as usize] = Graph::input_value(value);
            }
        }
        let input = Tensor::from_data(TensorData::new(planes, [1, 3, height, width]), &self.device);
        let failed = |error: &dyn std::fmt::Display| Error::Network(error.to_string());
        let outputs = self.forward(input).into_iter().zip(&self.graph.outputs);
        outputs
            .map(|(tensor, &node)| {
                let tensor = cropped(tensor, self.graph.layer(node), size);
                let [_, channels, rows, columns] = tensor.dims();
                let data = tensor.try_into_data().map_err(|error| failed(&error))?;
                let values = data.try_into_vec().map_err(|error| failed(&error))?;
                Array3::from_shape_vec((channels, rows, columns), values).map_err(|error| failed(&error))
            })
            .collect()
    }
}
