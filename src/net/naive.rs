//! For the tests: the plainest way to run a graph, and weights and pictures to run it on.

use std::hash::{DefaultHasher, Hash, Hasher};

use ndarray::{Array3, Axis, concatenate, s};

use super::params::NORM_EPSILON;
use super::{Conv, Graph, Input, Node, Op};
use crate::{Image, Result};

/// From -1 to 1, and always the same for one key.
pub(super) fn noise(key: impl Hash) -> f32 {
    let mut hasher = DefaultHasher::new();
    key.hash(&mut hasher);
    (hasher.finish() % 2001) as f32 / 1000.0 - 1.0
}

/// Weights that keep activations near 1.
pub(super) fn tensors(name: &str, shape: &[usize]) -> Result<Vec<f32>> {
    let scale = (3.0 / shape[1..].iter().product::<usize>() as f32).sqrt();
    let value = |i| {
        if name.ends_with("running_var") { 1.0 + noise((name, i)) / 2.0 } else { noise((name, i)) * scale }
    };
    Ok((0..shape.iter().product()).map(value).collect())
}

pub(super) fn picture(width: u32, height: u32, channels: usize) -> Image<'static> {
    let data = (0..(width * height) as usize * channels).map(|i| (noise(i) * 127.0 + 128.0) as u8);
    Image::packed(data.collect(), width, height, channels)
}

/// The cells of `x` under a window, with their places in the window.
fn window(x: &Array3<f32>, corner: [isize; 2], size: [usize; 2]) -> Vec<([usize; 2], [usize; 2])> {
    let inside = |axis: usize, step: usize| {
        step.checked_add_signed(corner[axis]).filter(|&at| at < x.shape()[axis + 1])
    };
    let steps = (0..size[0]).flat_map(|dy| (0..size[1]).map(move |dx| [dy, dx]));
    steps.filter_map(|[dy, dx]| Some(([inside(0, dy)?, inside(1, dx)?], [dy, dx]))).collect()
}

fn naive_conv(x: &Array3<f32>, conv: &Conv) -> Array3<f32> {
    let Conv { outputs, size, stride, groups, .. } = *conv;
    let (inputs, shape) =
        (x.dim().0 / groups, (outputs, x.dim().1.div_ceil(stride), x.dim().2.div_ceil(stride)));
    let get = |name: &str, shape: &[usize]| tensors(&format!("{}.{name}", conv.name), shape).unwrap();
    let weight = get(if conv.norm { "conv.weight" } else { "weight" }, &[outputs, inputs, size, size]);
    let [bias, shift, scale, mean, variance] =
        ["bias", "norm.bias", "norm.weight", "norm.running_mean", "norm.running_var"]
            .map(|name| get(name, &[outputs]));
    Array3::from_shape_fn(shape, |(o, row, column)| {
        let mut sum = 0.0;
        for ([y, xx], [dy, dx]) in
            window(x, [row, column].map(|at| (at * stride) as isize - conv.padding() as isize), [size; 2])
        {
            for i in 0..inputs {
                sum += x[[o / (outputs / groups) * inputs + i, y, xx]]
                    * weight[((o * inputs + i) * size + dy) * size + dx];
            }
        }
        if conv.norm {
            (sum - mean[o]) / (variance[o] + NORM_EPSILON).sqrt() * scale[o] + shift[o]
        } else {
            sum + bias[o]
        }
    })
}

fn naive_sigma(point: [f32; 3]) -> f32 {
    let squared =
        |corner: usize| (0..3).map(|axis| (point[axis] - (corner >> axis & 1) as f32).powi(2)).sum::<f32>();
    let distances = ndarray::Array1::from_shape_fn(8, |corner| (squared(corner) + 1e-4).sqrt());
    4.0 * (distances.var(0.0) + 1e-4).sqrt() - 1.0
}

pub(super) fn naive(graph: &Graph, image: &Image<'_>) -> Vec<Array3<f32>> {
    let (rgb, size) = (image.to_rgb8(), [image.height as usize, image.width as usize]);
    let [height, width] = graph.padded(size);
    let mut values: Vec<Array3<f32>> = Vec::new();
    for layer in &graph.layers {
        let shape = (layer.channels, height.div_ceil(layer.stride), width.div_ceil(layer.stride));
        let x: Vec<_> = layer.inputs.iter().map(|node| &values[node.0]).collect();
        let value = match &layer.op {
            Op::Input(input) => Array3::from_shape_fn(shape, |(c, y, x)| {
                let colour = rgb
                    .get_pixel_checked(x as u32, y as u32)
                    .map_or([0.5; 3], |pixel| pixel.0.map(|value| f32::from(value) / 255.0));
                match (input, c) {
                    (Input::Sigma(_), 0) => naive_sigma(colour),
                    (Input::Sigma(_), _) => colour.iter().sum::<f32>() * 2.0 / 3.0 - 1.0,
                    _ => 2.0 * colour[c] - 1.0,
                }
            }),
            Op::Sigma => Array3::from_shape_fn(shape, |(c, y, xx)| {
                naive_sigma([0, 1, 2].map(|axis| x[0][[3 * c + axis, y, xx]]))
            }),
            Op::Dropout => x[0].clone(),
            Op::Unfold => Array3::from_shape_fn(shape, |(c, y, xx)| {
                x[0][[(y % 2 * 2 + xx % 2) * shape.0 + c, y / 2, xx / 2]]
            }),
            Op::Mix => Array3::from_shape_fn(shape, |(c, y, xx)| {
                (0..shape.2).map(|j| x[1][[j, y, xx]] * x[0][[c, y, j]]).sum()
            }),
            Op::Conv(conv) => naive_conv(x[0], conv),
            Op::Pool(pool) => Array3::from_shape_fn(shape, |(c, row, column)| {
                let corner = [0, 1]
                    .map(|axis| ([row, column][axis] * pool.stride) as isize - pool.before[axis] as isize);
                let cells = window(x[0], corner, pool.size);
                let values = cells.iter().map(|&([y, xx], _)| x[0][[c, y, xx]]);
                if pool.max {
                    values.fold(f32::MIN, f32::max)
                } else {
                    values.sum::<f32>() / cells.len() as f32
                }
            }),
            Op::Bins(bins) => {
                let (cells, bins) = ([shape.1, shape.2], [bins[0].min(shape.1), bins[1].min(shape.2)]);
                let bin = |axis: usize, i: usize| {
                    i * cells[axis] / bins[axis]..((i + 1) * cells[axis]).div_ceil(bins[axis])
                };
                Array3::from_shape_fn((shape.0, bins[0], bins[1]), |(c, y, xx)| {
                    x[0].slice(s![c, bin(0, y), bin(1, xx)]).mean().unwrap()
                })
            }
            Op::Spread => Array3::from_shape_fn(shape, |(c, y, xx)| {
                x[0][[c, y * x[0].dim().1 / shape.1, xx * x[0].dim().2 / shape.2]]
            }),
            Op::Relu => x[0].mapv(|value| value.max(0.0)),
            Op::Add => x[0] + x[1],
            Op::Concat => {
                concatenate(Axis(0), &x.iter().map(|part| part.view()).collect::<Vec<_>>()).unwrap()
            }
            Op::Slice(start) => x[0].slice(s![*start..start + layer.channels, .., ..]).to_owned(),
            Op::Upsample(factor) => {
                Array3::from_shape_fn(shape, |(c, y, xx)| x[0][[c, y / factor, xx / factor]])
            }
            Op::Shuffle => {
                Array3::from_shape_fn(shape, |(c, y, xx)| x[0][[4 * c + y % 2 * 2 + xx % 2, y / 2, xx / 2]])
            }
        };
        values.push(value);
    }
    let output = |node: &Node| {
        let [rows, columns] = size.map(|side| side.div_ceil(graph.layer(*node).stride));
        values[node.0].slice(s![.., ..rows, ..columns]).to_owned()
    };
    graph.outputs.iter().map(output).collect()
}
