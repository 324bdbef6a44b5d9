//! Lays weights and activations out as the GEMMs read them.

use std::ops::Range;

use bytemuck::{Zeroable, cast_slice};

use super::maps::{Allocator, Buffer, Maps, Shape};
use crate::net::cpu::microkernel::{Microkernel, Number};
use crate::net::cpu::plan::GROUP;

/// A first column and a width.
pub(super) type Block = (usize, usize);

/// How a convolution's weights, outputs × inputs of one group × taps, join its channels.
#[derive(Clone, Copy)]
pub(super) struct Wiring {
    pub(super) inputs: usize,
    pub(super) outputs: usize,
    pub(super) groups: usize,
    pub(super) taps: usize,
}

impl Wiring {
    /// The runs of channels that the GEMMs keep apart, if any: a power of two. A run may hold
    /// several groups, with zero weights between them.
    pub(super) fn span(self) -> Option<usize> {
        let own = self.inputs / self.groups;
        let span = own.next_power_of_two().max(GROUP);
        let fits = span.is_multiple_of(own) && self.inputs.is_multiple_of(span);
        (self.groups > 1 && self.inputs == self.outputs && fits).then_some(span)
    }

    /// The first channel of the span that has this one.
    pub(super) fn span_start(self, channel: usize) -> usize {
        self.span().map_or(0, |span| channel / span * span)
    }

    /// The inputs of an output's group, counted within its span.
    fn group(self, output: usize) -> Range<usize> {
        let own = self.inputs / self.groups;
        let first = output / (self.outputs / self.groups) * own - self.span_start(output);
        first..first + own
    }

    /// From taps × inputs of a span × padded outputs to the order of the weights.
    pub(super) fn unpacked(self, sums: &[f32]) -> Vec<f32> {
        let (depth, columns) = (self.span().unwrap_or(self.inputs), self.outputs.next_multiple_of(GROUP));
        let length = self.inputs / self.groups * self.taps;
        let mut weights = vec![0.0; self.outputs * length];
        // A cache line of outputs at a time, so that both sides of the transposition stay in cache.
        for (first, filters) in (0..).step_by(GROUP).zip(weights.chunks_mut(GROUP * length)) {
            let lines = sums.chunks_exact(columns).map(|row| &row[first..]);
            let lines: Vec<_> = lines.filter_map(|row| row.first_chunk::<GROUP>().copied()).collect();
            for (lane, filter) in filters.chunks_exact_mut(length).enumerate() {
                for (tap, lines) in lines.chunks_exact(depth).enumerate() {
                    let own = filter[tap..].chunks_mut(self.taps).zip(&lines[self.group(first + lane)]);
                    own.for_each(|(weight, line)| weight[0] = line[lane]);
                }
            }
        }
        weights
    }
}

/// Padded outputs × taps × padded inputs of a span, with zeros where nothing is joined.
pub(super) struct Filters<M: Microkernel> {
    simd: M,
    wiring: Wiring,
    values: Buffer<M::Value>,
    depth: usize,
}

impl<M: Microkernel> Filters<M> {
    pub(super) fn new(simd: M, allocator: &Allocator, wiring: Wiring, weights: &[f32]) -> Self {
        let (depth, taps) = (wiring.span().unwrap_or(wiring.inputs).next_multiple_of(GROUP), wiring.taps);
        let mut values = allocator.buffer(wiring.outputs.next_multiple_of(GROUP) * taps * depth);
        bytemuck::fill_zeroes(&mut values[wiring.outputs * taps * depth..]);
        let (filters, mut row) = (weights.chunks_exact(weights.len() / wiring.outputs), vec![0.0; depth]);
        let rows = values.chunks_exact_mut(taps * depth);
        simd.enter(
            #[inline(always)]
            || {
                for (output, (filter, out)) in filters.zip(rows).enumerate() {
                    let group = wiring.group(output);
                    row.fill(0.0);
                    for (tap, out) in out.chunks_exact_mut(depth).enumerate() {
                        for (value, weights) in row[group.clone()].iter_mut().zip(filter[tap..].chunks(taps))
                        {
                            *value = weights[0];
                        }
                        for (out, row) in out.chunks_exact_mut(M::LANES).zip(row.chunks_exact(M::LANES)) {
                            simd.store(simd.words(row), out);
                        }
                    }
                }
            },
        );
        Self { simd, wiring, values, depth }
    }

    /// The right matrix of the forward GEMM: a row for each tap and word of inputs.
    pub(super) fn by_input(&self, panels: impl Iterator<Item = Block>) -> Buffer<f32> {
        let (wiring, words) = (self.wiring, cast_slice::<_, f32>(&self.values));
        let (used, depth) =
            (wiring.span().unwrap_or(wiring.inputs).div_ceil(M::PER_WORD), self.depth / M::PER_WORD);
        let mut matrix = self.values.allocator.buffer(words.len() / depth * used);
        for (first, width) in panels {
            let panel = &mut matrix[first * wiring.taps * used..][..width * wiring.taps * used];
            for (tap, rows) in panel.chunks_exact_mut(width * used).enumerate() {
                for column in 0..width {
                    let words = &words[((first + column) * wiring.taps + tap) * depth..];
                    rows.chunks_exact_mut(width).zip(words).for_each(|(row, &word)| row[column] = word);
                }
            }
        }
        matrix
    }

    /// The right matrix of the input's gradient: a row for each of `taps` and word of outputs.
    pub(super) fn by_output(&self, taps: &[usize], panels: impl Iterator<Item = Block>) -> Buffer<M::Value> {
        let (wiring, values) = (self.wiring, &*self.values);
        let used = wiring.span().unwrap_or(wiring.outputs).next_multiple_of(M::PER_WORD);
        let mut matrix =
            self.values.allocator.buffer(wiring.inputs.next_multiple_of(GROUP) * taps.len() * used);
        for (first, width) in panels.filter(|_| !taps.is_empty()) {
            let panel = &mut matrix[first * taps.len() * used..][..width * taps.len() * used];
            for column in (0..width).step_by(M::LANES) {
                let start = wiring.span_start(first + column);
                self.simd.enter(
                    #[inline(always)]
                    || {
                        for (tap, rows) in taps.iter().zip(panel.chunks_exact_mut(width * used)) {
                            for (word, row) in rows.chunks_exact_mut(width * M::PER_WORD).enumerate() {
                                let run = |output: usize| {
                                    let filter = (start + word * M::PER_WORD + output) * wiring.taps + tap;
                                    &values[filter * self.depth + first + column - start..][..M::LANES]
                                };
                                interleave::<M>(
                                    run(0),
                                    run(M::PER_WORD - 1),
                                    &mut row[column * M::PER_WORD..],
                                );
                            }
                        }
                    },
                );
            }
        }
        matrix
    }
}

/// Makes a word of each value of `a` and, if a word has two, of `b`.
#[inline(always)]
fn interleave<M: Microkernel>(a: &[M::Value], b: &[M::Value], out: &mut [M::Value]) {
    #[inline(always)]
    fn each<V: Number>(a: &[V], b: &[V], out: &mut [V], per_word: usize) {
        for ((word, &a), &b) in out.chunks_exact_mut(per_word).zip(a).zip(b) {
            (word[per_word - 1], word[0]) = (b, a);
        }
    }
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<GROUP>(), b.as_chunks::<GROUP>());
    let (out, out_rest) = out.split_at_mut(a.len() * GROUP * M::PER_WORD);
    for ((out, &a), &b) in out.chunks_exact_mut(GROUP * M::PER_WORD).zip(a).zip(b) {
        each(&a, &b, out, M::PER_WORD);
    }
    each(a_rest, b_rest, out_rest, M::PER_WORD);
}

/// `maps` for a GEMM that sums over pixels, so that a word has one channel of several images.
/// Each of `blocks` of channels is a batch of its own inside a `border` of zeros, and has the
/// shape that is returned.
pub(super) fn across_images<M: Microkernel>(
    simd: M,
    maps: &Maps<M::Value>,
    blocks: &[Block],
    border: usize,
) -> (Buffer<M::Value>, Shape) {
    let Shape { images, cells: [rows, columns], pitch, .. } = maps.shape;
    let shape = Shape { images: images.div_ceil(M::PER_WORD), ..maps.shape.padded(border) };
    let channels = blocks.last().map_or(0, |(first, width)| first + width);
    let mut buffer = maps.allocator().buffer(shape.pixels() * channels * M::PER_WORD);
    let (values, zeros) = (&*maps.values, vec![M::Value::zeroed(); columns * pitch]);
    let row = |image: usize, y: usize| {
        values.get(maps.shape.at([image, y, 0]) * pitch..(maps.shape.at([image, y, 0]) + columns) * pitch)
    };
    for &(first, width) in blocks {
        let (step, count) = (width * M::PER_WORD, width.min(pitch - first));
        let out = &mut buffer[first * M::PER_WORD * shape.pixels()..][..step * shape.pixels()];
        simd.enter(
            #[inline(always)]
            || {
                let mut done = 0;
                for i in 0..shape.images * rows {
                    let (pair, y) = (i / rows, i % rows);
                    let a = row(pair * M::PER_WORD, y).unwrap_or(&zeros);
                    let b = row((pair + 1) * M::PER_WORD - 1, y).unwrap_or(&zeros);
                    let start = shape.at([pair, y + border, border]) * step;
                    bytemuck::fill_zeroes(&mut out[done..start]);
                    done = start + columns * step;
                    if count == pitch {
                        interleave::<M>(a, b, &mut out[start..done]);
                        continue;
                    }
                    let pixels = a.chunks_exact(pitch).zip(b.chunks_exact(pitch));
                    for ((a, b), out) in pixels.zip(out[start..done].chunks_exact_mut(step)) {
                        interleave::<M>(&a[first..][..count], &b[first..][..count], out);
                    }
                }
                bytemuck::fill_zeroes(&mut out[done..]);
            },
        );
    }
    (buffer, shape)
}
