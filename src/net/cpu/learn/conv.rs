//! A convolution of any size, stride and grouping, and its two gradients.

use bytemuck::cast_slice;

use super::gemm::{Gemm, Panel, ToMaps, ToSums};
use super::maps::{Allocator, Buffer, Maps, Shape};
use super::packing::{Filters, Wiring, across_images};
use crate::net::Conv;
use crate::net::cpu::microkernel::{Microkernel, Tiled};
use crate::net::cpu::plan::GROUP;

/// Pixels that the weights' gradient sums over at a time, so that their panel stays in cache.
const PIXEL_RUN: usize = 192;

/// With a stride, only some taps reach each input pixel. The pixels of a phase share their taps.
struct Phase<V> {
    /// The row and the column of its first pixel.
    first: [usize; 2],
    taps: Vec<usize>,
    weights: Buffer<V>,
}

pub(super) struct Convolution<M: Microkernel, const VECTORS: usize, const PIXELS: usize> {
    kernels: Tiled<M, VECTORS, PIXELS>,
    pub(super) wiring: Wiring,
    size: usize,
    stride: usize,
    padding: usize,
    weights: Buffer<f32>,
    /// Empty unless the input's gradient is needed.
    phases: Vec<Phase<M::Value>>,
}

/// What `each` makes of every `step`-th row of each image from `first` on, and of how many pixels
/// of it are taken.
fn by_rows<T, I: Iterator<Item = T>>(
    shape: Shape,
    first: [usize; 2],
    step: usize,
    each: impl Fn([usize; 2], usize) -> I,
) -> Vec<T> {
    let mut all =
        Vec::with_capacity(shape.images * shape.cells[0].div_ceil(step) * shape.cells[1].div_ceil(step));
    for image in 0..shape.images {
        for y in (first[0]..shape.cells[0]).step_by(step) {
            all.extend(each([image, y], shape.cells[1].saturating_sub(first[1]).div_ceil(step)));
        }
    }
    all
}

/// The offsets of `count` words from each of `starts`.
fn offsets(starts: impl Iterator<Item = usize>, count: usize) -> Vec<u32> {
    let mut offsets = Vec::new();
    starts.for_each(|start| offsets.extend(start as u32..(start + count) as u32));
    offsets
}

impl<M: Microkernel, const VECTORS: usize, const PIXELS: usize> Convolution<M, VECTORS, PIXELS> {
    /// Packs `weights`, for the input's gradient too if `backwards`.
    pub(super) fn new(
        simd: M,
        allocator: &Allocator,
        (conv, inputs): (&Conv, usize),
        weights: &[f32],
        backwards: bool,
    ) -> Self {
        let Conv { outputs, size, stride, groups, .. } = *conv;
        let wiring = Wiring { inputs, outputs, groups, taps: size * size };
        let filters = Filters::new(simd, allocator, wiring, weights);
        let panels = |channels: usize| Tiled::<M, VECTORS, PIXELS>::panels(channels.next_multiple_of(GROUP));
        let phase = |i: usize| {
            let first = [i / stride, i % stride];
            let reaches = |tap: usize, first: usize| tap % stride == (first + conv.padding()) % stride;
            let taps =
                (0..wiring.taps).filter(|tap| reaches(tap / size, first[0]) && reaches(tap % size, first[1]));
            let taps: Vec<_> = taps.collect();
            Phase { first, weights: filters.by_output(&taps, panels(inputs)), taps }
        };
        let phases = (0..stride * stride).filter(|_| backwards).map(phase).collect();
        Self {
            kernels: Tiled(simd),
            wiring,
            size,
            stride,
            padding: conv.padding(),
            weights: filters.by_input(panels(outputs)),
            phases,
        }
    }

    /// What a tap of the first output reads in maps that have a border of half the size.
    fn place_of(&self, tap: usize) -> [usize; 3] {
        let unused = self.size / 2 - self.padding;
        [0, unused + tap / self.size, unused + tap % self.size]
    }

    /// The GEMM of `padded` activations with packed weights.
    fn multiply(
        &self,
        padded: &Maps<M::Value>,
        (rows, offsets): (&[[usize; 2]], &[u32]),
        weights: &[f32],
        columns: usize,
        mut out: ToMaps<'_, M::Value>,
    ) {
        let words: &[f32] = cast_slice(&padded.values);
        let panel = |first: usize, width: usize| Panel {
            right: &weights[first * offsets.len()..][..width * offsets.len()],
            left: &words[self.wiring.span_start(first) / M::PER_WORD..],
        };
        let grouped = self.wiring.span() == Some(GROUP);
        self.kernels.gemm(&Gemm { rows, offsets, columns, grouped, panel: &panel }, &mut out);
    }

    /// `bias` is padded as the outputs are, and `floor` is the least result.
    pub(super) fn forward(&self, input: &Maps<M::Value>, bias: &[f32], floor: f32) -> Maps<M::Value> {
        let Self { wiring, size, stride, .. } = *self;
        let padded = (size > 1).then(|| input.padded(size / 2));
        let padded = padded.as_ref().unwrap_or(input);
        let (from, step) = (padded.shape, input.shape.pitch / M::PER_WORD);
        let to = Shape::new(from.images, input.shape.cells.map(|side| side.div_ceil(stride)), wiring.outputs);
        let rows = by_rows(to, [0; 2], 1, |[image, y], count| {
            let (start, place) = (from.at([image, y * stride, 0]), to.at([image, y, 0]));
            (0..count).map(move |x| [(start + x * stride) * step, (place + x) * to.pitch])
        });
        let taps = (0..wiring.taps).map(|tap| from.at(self.place_of(tap)) * step);
        let offsets = offsets(taps, wiring.span().unwrap_or(wiring.inputs).div_ceil(M::PER_WORD));
        let mut output = Maps::new(input.allocator(), to);
        let out = ToMaps { out: &mut output.values, bias: Some(bias), floor };
        self.multiply(padded, (&rows, &offsets), &self.weights, to.pitch, out);
        output
    }

    /// The gradient of an input of shape `to`, added to the one `so_far`.
    pub(super) fn input_gradient(
        &self,
        gradient: &Maps<M::Value>,
        to: Shape,
        so_far: Option<Maps<M::Value>>,
    ) -> Maps<M::Value> {
        let (&Self { wiring, size, stride, padding, .. }, border) = (self, self.size / 2);
        let padded = (size > 1).then(|| gradient.padded(border));
        let padded = padded.as_ref().unwrap_or(gradient);
        let (from, step) = (padded.shape, padded.shape.pitch / M::PER_WORD);
        let zeros = so_far.is_none().then(|| vec![0.0; to.pitch]);
        let mut result = so_far.unwrap_or_else(|| Maps::new(gradient.allocator(), to));
        for Phase { first, taps, weights } in &self.phases {
            let rows = by_rows(to, *first, stride, |[image, y], count| {
                let (start, place) = (from.at([image, y / stride, 0]), to.at([image, y, first[1]]));
                (0..count).map(move |x| [(start + x) * step, (place + x * stride) * to.pitch])
            });
            let source = |first: usize, tap: usize| (first + padding + border * stride - tap) / stride;
            let taps = taps.iter().map(|tap| [0, source(first[0], tap / size), source(first[1], tap % size)]);
            let count = wiring.span().unwrap_or(wiring.outputs).div_ceil(M::PER_WORD);
            let offsets = offsets(taps.map(|tap| from.at(tap) * step), count);
            let out = ToMaps { out: &mut result.values, bias: zeros.as_deref(), floor: f32::NEG_INFINITY };
            self.multiply(padded, (&rows, &offsets), cast_slice(weights), to.pitch, out);
        }
        result
    }

    /// The gradient of the weights, as [`Wiring::unpacked`] takes it. It is the forward GEMM with
    /// pixels and taps in each other's places.
    pub(super) fn weight_gradient(&self, gradient: &Maps<M::Value>, input: &Maps<M::Value>) -> Vec<f32> {
        let (&Self { wiring, size, stride, .. }, simd, columns) =
            (self, self.kernels.0, gradient.shape.pitch);
        // In blocks of two groups, so that a row's words are close together from pixel to pixel.
        let block = input.shape.pitch.min(2 * GROUP);
        let blocks: Vec<_> = (0..input.shape.pitch).step_by(block).map(|first| (first, block)).collect();
        let (left, from) = across_images(simd, input, &blocks, size / 2);
        let (right, to) =
            across_images(simd, gradient, &Vec::from_iter(Tiled::<M, VECTORS, PIXELS>::panels(columns)), 0);
        let (left, right): (&[f32], &[f32]) = (cast_slice(&left), cast_slice(&right));
        let channel = |channel: usize| channel / block * block * from.pixels() + channel % block;

        let channels: Vec<_> = (0..wiring.span().unwrap_or(wiring.inputs)).map(channel).collect();
        let taps = (0..wiring.taps).map(|tap| from.at(self.place_of(tap)) * block);
        let starts = taps.flat_map(|tap| channels.iter().map(move |channel| tap + channel));
        let rows: Vec<_> = starts.enumerate().map(|(i, start)| [start, i * columns]).collect();
        let pixels = by_rows(to, [0; 2], 1, |[image, y], count| {
            let start = from.at([image, y * stride, 0]);
            (0..count).map(move |x| ((start + x * stride) * block) as u32)
        });
        let mut sums = vec![0.0; rows.len() * columns];
        for (run, offsets) in pixels.chunks(PIXEL_RUN).enumerate() {
            let panel = |first: usize, width: usize| Panel {
                right: &right[first * to.pixels() + run * PIXEL_RUN * width..][..offsets.len() * width],
                left: &left[channel(wiring.span_start(first))..],
            };
            let grouped = wiring.span() == Some(GROUP);
            self.kernels.gemm(
                &Gemm { rows: &rows, offsets, columns, grouped, panel: &panel },
                &mut ToSums(&mut sums),
            );
        }
        sums
    }
}
