//! Runs a graph's layers in order, keeps what they made, and then goes back through them.

use std::collections::HashMap;
use std::sync::Arc;

use ndarray::Array4;
use rayon::prelude::*;

use super::conv::Convolution;
use super::differentiable::{Backward, Batch, ConvState, Differentiable, PackedGradients, States};
use super::elementwise::{floor, move_channels, relu_backward, zipped};
use super::maps::{Allocator, Maps, Shape};
use super::norm::{BatchNorm, inverse_deviation, sums};
use super::resample::{Windows, shuffle};
use super::special::{mix, mix_weights_gradient, sigma_backward, sigma_forward};
use crate::net::cpu::microkernel::Microkernel;
use crate::net::cpu::plan::GROUP;
use crate::net::layer::{Layer, Op};
use crate::net::params::ConvParams;
use crate::net::{Graph, Input, Node};

/// A convolution, with its normalisation folded in unless that goes by the batch.
struct Packed<M: Microkernel, const VECTORS: usize, const PIXELS: usize> {
    convolution: Convolution<M, VECTORS, PIXELS>,
    /// Padded as the outputs are.
    bias: Vec<f32>,
    state: ConvState,
}

struct Network<M: Microkernel, const VECTORS: usize, const PIXELS: usize> {
    simd: M,
    graph: Graph,
    convs: HashMap<usize, Packed<M, VECTORS, PIXELS>>,
    allocator: Allocator,
}

/// Whether each layer needs its gradient: whether it or anything before it `learns`.
fn tracked(graph: &Graph, input: bool, learns: impl Fn(usize) -> bool) -> Vec<bool> {
    let mut tracked = vec![input];
    for (i, layer) in graph.layers.iter().enumerate().skip(1) {
        tracked.push(learns(i) || layer.inputs.iter().any(|node| tracked[node.0]));
    }
    tracked
}

/// `graph` with the `states` of its convolutions, by layer.
pub(in crate::net::cpu) fn prepare<M: Microkernel, const VECTORS: usize, const PIXELS: usize>(
    simd: M,
    graph: &Graph,
    states: States,
    allocator: &Allocator,
) -> Arc<dyn Differentiable> {
    let learns = |i: usize| states.get(&i).is_some_and(|state| state.learns);
    let tracked = tracked(graph, matches!(graph.input(), Input::Values(_)), learns);
    let shapes: HashMap<_, _> = graph.convs().map(|(i, conv, shape)| (i, (conv, shape))).collect();
    let pack = |(i, state): (usize, ConvState)| {
        let ((conv, shape), input) = (shapes[&i], graph.layers[i].inputs[0]);
        let folded = (!state.batch_statistics).then(|| ConvParams::folded(shape, state.tensors.clone()));
        let (weights, mut bias) = folded
            .as_ref()
            .map_or((&state.tensors[0], Vec::new()), |folded| (&folded.weight, folded.bias.clone()));
        bias.resize(conv.outputs.next_multiple_of(GROUP), 0.0);
        let convolution =
            Convolution::new(simd, allocator, (conv, graph.channels(input)), weights, tracked[input.0]);
        (i, Packed { convolution, bias, state })
    };
    let convs = states.into_par_iter().map(pack).collect();
    Arc::new(Network::<M, VECTORS, PIXELS> {
        simd,
        graph: graph.clone(),
        convs,
        allocator: allocator.clone(),
    })
}

/// What a layer keeps for its gradient, beside the values that it read and made.
enum Saved<M: Microkernel> {
    Nothing,
    Norm(BatchNorm<M>),
    Windows(Windows),
    Mask(Maps<M::Value>),
}

/// One run of a network.
struct Tape<M: Microkernel, const VECTORS: usize, const PIXELS: usize> {
    network: Arc<Network<M, VECTORS, PIXELS>>,
    tracked: Vec<bool>,
    /// For each layer so far. A ReLU that is fused into the layer before it shares that one's.
    values: Vec<Arc<Maps<M::Value>>>,
    saved: Vec<Saved<M>>,
    gradients: Vec<Option<Maps<M::Value>>>,
}

impl<M: Microkernel, const VECTORS: usize, const PIXELS: usize> Differentiable
    for Network<M, VECTORS, PIXELS>
{
    fn forward(
        self: Arc<Self>,
        batch: Batch<'_>,
        dropout: &mut dyn FnMut() -> f32,
    ) -> (Vec<Array4<f32>>, Backward) {
        let (input, wanted) = match batch {
            Batch::Images(images) => (Maps::of_images(&self.allocator, images), false),
            Batch::Values(planes, wanted) => (Maps::of_planes(&self.allocator, &planes), wanted),
        };
        let mut tape = Tape {
            tracked: tracked(&self.graph, wanted, |i| {
                self.convs.get(&i).is_some_and(|conv| conv.state.learns)
            }),
            values: vec![Arc::new(input)],
            saved: vec![Saved::Nothing],
            gradients: self.graph.layers.iter().map(|_| None).collect(),
            network: Arc::clone(&self),
        };
        let fused = self.graph.fused_relus(|op| matches!(op, Op::Conv(_) | Op::Add));
        for (i, layer) in self.graph.layers.iter().enumerate().skip(1) {
            let (value, saved) = if fused[i - 1] {
                (Arc::clone(&tape.values[i - 1]), Saved::Nothing)
            } else {
                let (value, saved) = tape.forward(i, layer, floor(fused[i]), dropout);
                (Arc::new(value), saved)
            };
            tape.values.push(value);
            tape.saved.push(saved);
        }
        let outputs = self.graph.outputs.iter().map(|node| tape.values[node.0].to_planes()).collect();
        (outputs, Box::new(|gradients| tape.backward(gradients)))
    }

    fn unpack(&self, layer: usize, mut packed: Vec<Vec<f32>>) -> Vec<Vec<f32>> {
        let Packed { convolution, state, .. } = &self.convs[&layer];
        packed[0] = convolution.wiring.unpacked(&packed[0]);
        // The chain rule through the folding: the kernels saw each filter times its scale over its
        // deviation, and the bias less the mean times the same.
        if let ([weights, _, scale, mean, variance], [filters, bias]) = (&state.tensors[..], &mut packed[..])
        {
            let length = weights.len() / scale.len();
            let each = |(c, (filter, weights)): (usize, (&mut [f32], &[f32]))| {
                let inverse = inverse_deviation(variance[c]);
                let sum = filter.iter().zip(weights).map(|(a, b)| a * b).fold(0.0, f32::algebraic_add);
                filter.iter_mut().for_each(|value| *value *= scale[c] * inverse);
                (sum - mean[c] * bias[c]) * inverse
            };
            let of_scale = filters
                .chunks_exact_mut(length)
                .zip(weights.chunks_exact(length))
                .enumerate()
                .map(each)
                .collect();
            packed.push(of_scale);
        }
        packed
    }
}

impl<M: Microkernel, const VECTORS: usize, const PIXELS: usize> Tape<M, VECTORS, PIXELS> {
    /// Layer number `i`. `floor` is its least result.
    fn forward(
        &self,
        i: usize,
        layer: &Layer,
        floor: f32,
        dropout: &mut dyn FnMut() -> f32,
    ) -> (Maps<M::Value>, Saved<M>) {
        let (Network { simd, convs, allocator, .. }, input) =
            (&*self.network, |k: usize| &*self.values[layer.inputs[k].0]);
        let (simd, x) = (*simd, input(0));
        let blank = |cells| Maps::new(allocator, Shape::new(x.shape.images, cells, layer.channels));
        let output = match &layer.op {
            Op::Input(_) => unreachable!("only the first layer is an input"),
            Op::Conv(_)
                if let Packed { convolution, bias, state } = &convs[&i]
                    && state.batch_statistics =>
            {
                let y = convolution.forward(x, bias, f32::NEG_INFINITY);
                let (norm, y) = BatchNorm::forward(simd, y, [&state.tensors[1], &state.tensors[2]], floor);
                return (y, Saved::Norm(norm));
            }
            Op::Conv(_) => convs[&i].convolution.forward(x, &convs[&i].bias, floor),
            Op::Relu => zipped(
                simd,
                [x; 2],
                #[inline(always)]
                |x, _| simd.max(simd.splat(0.0), x),
            ),
            Op::Add => zipped(
                simd,
                [x, input(1)],
                #[inline(always)]
                |a, b| simd.max(simd.splat(floor), simd.add(a, b)),
            ),
            Op::Concat => {
                let (mut joined, mut place) = (blank(x.shape.cells), 0);
                for part in (0..layer.inputs.len()).map(input) {
                    move_channels::<M, false>(simd, (part, 0), (&mut joined, place), part.shape.channels);
                    place += part.shape.channels;
                }
                joined
            }
            Op::Slice(start) => self.sliced(x, *start, layer.channels),
            Op::Pool(_) | Op::Upsample(_) | Op::Bins(_) | Op::Spread => {
                let cells = self.values[0].shape.cells.map(|side| side.div_ceil(layer.stride));
                let windows = Windows::new(&layer.op, x.shape.cells, cells);
                return (windows.forward(simd, x), Saved::Windows(windows));
            }
            Op::Shuffle | Op::Unfold => {
                let mut fine = blank(x.shape.cells.map(|side| 2 * side));
                let (shapes, from, to) = ([x.shape, fine.shape], &*x.values, &mut *fine.values);
                shuffle(&layer.op, shapes, |coarse, fine| to[fine] = from[coarse]);
                fine
            }
            Op::Sigma => sigma_forward(simd, x),
            Op::Mix => mix(simd, x, input(1), false),
            Op::Dropout => {
                let mut mask = blank(x.shape.cells);
                mask.values.fill_with(|| M::narrow(dropout()));
                return (self.masked(x, &mask), Saved::Mask(mask));
            }
        };
        (output, Saved::Nothing)
    }

    fn sliced(&self, maps: &Maps<M::Value>, start: usize, count: usize) -> Maps<M::Value> {
        let mut part = Maps::new(maps.allocator(), Shape::new(maps.shape.images, maps.shape.cells, count));
        move_channels::<M, false>(self.network.simd, (maps, start), (&mut part, 0), count);
        part
    }

    fn masked(&self, maps: &Maps<M::Value>, mask: &Maps<M::Value>) -> Maps<M::Value> {
        let simd = self.network.simd;
        zipped(
            simd,
            [maps, mask],
            #[inline(always)]
            |value, mask| simd.mul(value, mask),
        )
    }

    /// Adds to the gradient of `node`, if that is needed.
    fn add(&mut self, node: Node, gradient: impl FnOnce(&Self) -> Maps<M::Value>) {
        if self.tracked[node.0] {
            let gradient = gradient(self);
            match &mut self.gradients[node.0] {
                Some(sum) => move_channels::<M, true>(
                    self.network.simd,
                    (&gradient, 0),
                    (sum, 0),
                    gradient.shape.pitch,
                ),
                none => *none = Some(gradient),
            }
        }
    }

    /// The gradient of `node` so far, to be added to.
    fn sum(&mut self, node: Node) -> &mut Maps<M::Value> {
        self.gradients[node.0]
            .get_or_insert_with(|| Maps::zeros(&self.network.allocator, self.values[node.0].shape))
    }

    fn backward(mut self, outputs: Vec<Array4<f32>>) -> (Option<Array4<f32>>, PackedGradients) {
        let (network, mut found) = (Arc::clone(&self.network), Vec::new());
        for (&node, planes) in network.graph.outputs.iter().zip(&outputs) {
            self.add(node, |_| Maps::of_planes(&network.allocator, planes));
        }
        for (i, layer) in network.graph.layers.iter().enumerate().skip(1).rev() {
            let (output, saved) = self.values.pop().zip(self.saved.pop()).expect("each layer has both");
            let Some(gradient) = self.gradients[i].take() else { continue };
            match network.convs.get(&i) {
                Some(conv) => found
                    .extend(self.through_conv(conv, layer.inputs[0], saved, gradient).map(|own| (i, own))),
                None => self.through(layer, &output, saved, gradient),
            }
        }
        (self.gradients[0].as_ref().map(Maps::to_planes), found)
    }

    /// Passes `gradient` on to `node`, and returns those of the convolution's tensors if it learns.
    fn through_conv(
        &mut self,
        Packed { convolution, state, .. }: &Packed<M, VECTORS, PIXELS>,
        node: Node,
        saved: Saved<M>,
        gradient: Maps<M::Value>,
    ) -> Option<Vec<Vec<f32>>> {
        let (simd, input) = (self.network.simd, &*self.values[node.0]);
        let (gradient, others) = if let Saved::Norm(norm) = saved {
            let (gradient, others) = norm.backward(simd, &gradient);
            (gradient, others.into())
        } else {
            let [of_bias, _] = sums(simd, &gradient, &gradient);
            (gradient, vec![of_bias.into_iter().map(|sum| sum as f32).collect()])
        };
        let (so_far, wanted) = (self.gradients[node.0].take(), self.tracked[node.0]);
        let of_weights;
        (self.gradients[node.0], of_weights) = rayon::join(
            || wanted.then(|| convolution.input_gradient(&gradient, input.shape, so_far)),
            || state.learns.then(|| convolution.weight_gradient(&gradient, input)),
        );
        Some([of_weights?].into_iter().chain(others).collect())
    }

    /// Passes the `gradient` of a layer without weights on to its inputs.
    fn through(
        &mut self,
        layer: &Layer,
        output: &Maps<M::Value>,
        saved: Saved<M>,
        mut gradient: Maps<M::Value>,
    ) {
        let (simd, node) = (self.network.simd, layer.inputs[0]);
        let x = Arc::clone(&self.values[node.0]);
        match (&layer.op, saved) {
            (_, Saved::Windows(windows)) => windows.backward(simd, [&x, output, &gradient], self.sum(node)),
            (_, Saved::Mask(mask)) => self.add(node, |tape| tape.masked(&gradient, &mask)),
            (Op::Relu, _) => {
                relu_backward(simd, output, &mut gradient);
                self.add(node, |_| gradient);
            }
            (Op::Add, _) => {
                self.add(layer.inputs[1], |_| gradient.copy());
                self.add(node, |_| gradient);
            }
            (Op::Concat, _) => {
                let mut start = 0;
                for &part in &layer.inputs {
                    let count = self.network.graph.channels(part);
                    self.add(part, |tape| tape.sliced(&gradient, start, count));
                    start += count;
                }
            }
            (Op::Slice(start), _) => {
                move_channels::<M, true>(simd, (&gradient, 0), (self.sum(node), *start), layer.channels)
            }
            (Op::Shuffle | Op::Unfold, _) => {
                let mut coarse = Maps::new(x.allocator(), x.shape);
                let (from, to) = (&*gradient.values, &mut *coarse.values);
                shuffle(&layer.op, [x.shape, gradient.shape], |coarse, fine| to[coarse] = from[fine]);
                self.add(node, |_| coarse);
            }
            (Op::Sigma, _) => self.add(node, |_| sigma_backward(simd, &x, &gradient)),
            (Op::Mix, _) => {
                let weights = Arc::clone(&self.values[layer.inputs[1].0]);
                self.add(node, |_| mix(simd, &gradient, &weights, true));
                self.add(layer.inputs[1], |_| mix_weights_gradient(&x, &gradient, weights.shape));
            }
            _ => unreachable!("the other layers have weights or save something"),
        }
    }
}
