//! A graph's layers as burn's operations.

use burn::tensor::module::{adaptive_avg_pool2d, avg_pool2d, conv2d, interpolate, max_pool2d};
use burn::tensor::ops::{AvgPoolOptions, ConvOptions, InterpolateMode, InterpolateOptions, MaxPoolOptions};
use burn::tensor::{Device, Int, Tensor, TensorData, activation};

use crate::Image;
use crate::net::layer::{Layer, Op};
use crate::net::params::SIGMA_EPSILON;
use crate::net::{Conv, Graph, Input, Pool};

/// An image, padded to `size`, with a pixel in each word: a third of the bytes that floats would
/// take on the way to a GPU. A channel has 10 bits and twice its value, so that mid grey is exact.
pub(super) fn packed(image: &Image<'_>, [height, width]: [usize; 2]) -> Vec<i32> {
    let word = |[red, green, blue]: [i32; 3]| red | green << 10 | blue << 20;
    let mut words = vec![word([255; 3]); height * width];
    for (y, row) in words.chunks_exact_mut(width).take(image.height as usize).enumerate() {
        for (out, pixel) in row.iter_mut().zip(image.row(y).chunks_exact(image.channels)) {
            *out = word([0, pixel.len() / 2, pixel.len() - 1].map(|channel| 2 * i32::from(pixel[channel])));
        }
    }
    words
}

/// The graph's input, channels first, for [`packed`] images of one size that lie end to end.
pub(super) fn unpacked(
    input: Input,
    words: Vec<i32>,
    [height, width]: [usize; 2],
    device: &Device,
) -> Tensor<4> {
    let shape = [words.len() / (height * width), 1, height, width];
    let words = Tensor::<4, Int>::from_data(TensorData::new(words, shape), device);
    let channel =
        |shift: i32| words.clone().bitwise_right_shift_scalar(shift).bitwise_and_scalar(1023).float();
    let rgb = [0, 10, 20].map(|shift| channel(shift).div_scalar(510.0));
    let Input::Sigma(with_brightness) = input else { return Tensor::cat(rgb.into(), 1) * 2.0 - 1.0 };
    let brightness =
        with_brightness.then(|| (rgb[0].clone() + rgb[1].clone() + rgb[2].clone()) * (2.0 / 3.0) - 1.0);
    Tensor::cat([sigma(rgb)].into_iter().chain(brightness).collect(), 1)
}

/// See [`Graph::sigma`]. The mean square of the distances needs no roots, which saves many operations.
fn sigma<const D: usize>(axes: [Tensor<D>; 3]) -> Tensor<D> {
    let [across, down, deep] = axes.map(|axis| [axis.clone().square(), (axis - 1.0).square()]);
    let across = across.map(|square| square + SIGMA_EPSILON);
    let sum = |terms: Vec<Tensor<D>>| terms.into_iter().reduce(|a, b| a + b).expect("there are terms");
    let faces = across.iter().flat_map(|a| down.iter().map(|b| a.clone() + b.clone()));
    let mean =
        sum(faces.flat_map(|face| deep.iter().map(move |c| (face.clone() + c.clone()).sqrt())).collect())
            * 0.125;
    let variance = sum([across, down, deep].concat()) * 0.5 - mean.square();
    (variance.clamp_min(0.0) + SIGMA_EPSILON).sqrt() * 4.0 - 1.0
}

/// burn's own convolution, with the channels first.
pub(super) fn convolved(conv: &Conv, x: Tensor<4>, weight: Tensor<4>, bias: Option<Tensor<1>>) -> Tensor<4> {
    let cells = [2, 3].map(|axis| x.dims()[axis].div_ceil(conv.stride));
    let before = conv.padding();
    // At stride 1 an even size is padded alike on both sides, and gives a row and a column too many.
    let after = before.max(conv.size - 1 - before);
    let options = ConvOptions::new_with_padding([conv.stride; 2], [(before, after); 2], [1; 2], conv.groups);
    cropped(conv2d(x, weight, bias, options), cells)
}

pub(super) fn relu_if(relu: bool, x: Tensor<4>) -> Tensor<4> {
    if relu { activation::relu(x) } else { x }
}

/// The layers that differ between detection and training.
pub(super) trait Weighted {
    /// The convolution that is number `layer`, and a ReLU if asked.
    fn convolve(&mut self, layer: usize, conv: &Conv, x: Tensor<4>, relu: bool) -> Tensor<4>;

    fn dropout(&mut self, x: Tensor<4>) -> Tensor<4> {
        x
    }
}

/// One run of a graph on a batch. Every tensor is images × channels × rows × columns.
pub(super) struct Walk {
    /// The height and width of the padded images.
    size: [usize; 2],
}

impl Walk {
    pub(super) fn outputs(graph: &Graph, input: Tensor<4>, with: &mut impl Weighted) -> Vec<Tensor<4>> {
        let walk = Self { size: [2, 3].map(|axis| input.dims()[axis]) };
        let mut values = vec![Some(input)];
        let (mut uses, fuses) = (graph.uses(), graph.fused_relus(|op| matches!(op, Op::Conv(_))));
        // The last reader takes the tensor, so that burn can free it or work in place.
        let mut take = |values: &mut [Option<Tensor<4>>], i: usize| {
            uses[i] -= 1;
            let value = if uses[i] == 0 { values[i].take() } else { values[i].clone() };
            value.expect("a value is kept until its last use")
        };
        for (i, layer) in graph.layers.iter().enumerate().skip(1) {
            let mut inputs: Vec<_> = layer.inputs.iter().map(|node| take(&mut values, node.0)).collect();
            values.push(Some(match &layer.op {
                Op::Conv(conv) => with.convolve(i, conv, inputs.remove(0), fuses[i]),
                Op::Dropout => with.dropout(inputs.remove(0)),
                Op::Sigma => {
                    let [images, _, rows, columns] = inputs[0].dims();
                    let points = inputs.remove(0).reshape([images * layer.channels, 3, rows * columns]);
                    sigma([0, 1, 2].map(|i| points.clone().narrow(1, i, 1))).reshape([
                        images,
                        layer.channels,
                        rows,
                        columns,
                    ])
                }
                Op::Mix => {
                    let [x, weights] = [0, 1].map(|i| inputs[i].clone().permute([0, 2, 3, 1]));
                    let columns = x.dims()[2];
                    weights.narrow(3, 0, columns).matmul(x).permute([0, 3, 1, 2])
                }
                Op::Relu => relu_if(!fuses[i - 1], inputs.remove(0)),
                Op::Add => inputs.remove(0) + inputs.remove(0),
                Op::Concat => Tensor::cat(inputs, 1),
                Op::Slice(start) => inputs.remove(0).narrow(1, *start, layer.channels),
                _ => walk.resampled(layer, inputs.remove(0)),
            }));
        }
        graph.outputs.iter().map(|node| take(&mut values, node.0)).collect()
    }

    /// The layers that work across cells.
    fn resampled(&self, layer: &Layer, x: Tensor<4>) -> Tensor<4> {
        let [batch, _, rows, columns] = x.dims();
        let cells = self.size.map(|side| side.div_ceil(layer.stride));
        let nearest = |x, size| {
            interpolate(x, InterpolateOptions::new(InterpolateMode::Nearest).with_output_size(size))
        };
        match layer.op {
            Op::Pool(Pool { size, stride, before, max }) => {
                // Padding already reaches the last cell.
                let ceil = before == [0; 2];
                if max {
                    let options = MaxPoolOptions::new(size).with_stride([stride; 2]).with_padding(before);
                    max_pool2d(x, options.with_ceil_mode(ceil))
                } else {
                    let options = AvgPoolOptions::new(size).with_stride([stride; 2]).with_padding(before);
                    avg_pool2d(x, options.with_count_include_pad(false).with_ceil_mode(ceil))
                }
            }
            Op::Upsample(factor) => cropped(nearest(x, [rows * factor, columns * factor]), cells),
            Op::Bins(bins) => adaptive_avg_pool2d(x, [bins[0].min(rows), bins[1].min(columns)]),
            Op::Spread => nearest(x, cells),
            Op::Shuffle => {
                let blocks = x.reshape([batch * layer.channels, 2, 2, rows, columns]);
                blocks.permute([0, 3, 1, 4, 2]).reshape([batch, layer.channels, 2 * rows, 2 * columns])
            }
            Op::Unfold => {
                let blocks = x.reshape([batch, 2, 2, layer.channels, rows, columns]);
                blocks.permute([0, 3, 4, 1, 5, 2]).reshape([batch, layer.channels, 2 * rows, 2 * columns])
            }
            _ => unreachable!("the other layers work within cells"),
        }
    }
}

/// The top left `cells` of maps that have their channels first.
fn cropped(x: Tensor<4>, cells: [usize; 2]) -> Tensor<4> {
    if x.dims()[2..] == cells { x } else { x.narrow(2, 0, cells[0]).narrow(3, 0, cells[1]) }
}
