//! Layers that move values between cells: pooling, upsampling and pixel shuffling.

use std::ops::Range;

use super::maps::{Maps, Shape};
use crate::net::Pool;
use crate::net::cpu::microkernel::{Microkernel, Number};
use crate::net::layer::Op;

/// For each row and each column of a layer's output, those of its input that it is made of.
/// Upsampling is the mean over a window of one cell.
pub(super) struct Windows {
    spans: [Vec<Range<usize>>; 2],
    max: bool,
}

impl Windows {
    /// For an input of `from` cells. `cells` are those of a map at the layer's stride.
    pub(super) fn new(op: &Op, from: [usize; 2], cells: [usize; 2]) -> Self {
        let spans = |axis: usize| {
            let (length, count) = (from[axis], cells[axis]);
            let count = if let Op::Bins(bins) = op { bins[axis].min(length) } else { count };
            let span = |i: usize| match *op {
                Op::Pool(Pool { size, stride, before, .. }) => {
                    (i * stride).saturating_sub(before[axis])
                        ..length.min(i * stride + size[axis] - before[axis])
                }
                Op::Bins(_) => i * length / count..((i + 1) * length).div_ceil(count),
                Op::Upsample(factor) => i / factor..i / factor + 1,
                _ => i * length / count..i * length / count + 1,
            };
            (0..count).map(span).collect()
        };
        Self { spans: [0, 1].map(spans), max: matches!(op, Op::Pool(Pool { max: true, .. })) }
    }

    /// Calls `work` with the start of each output pixel, and those of its input pixels.
    #[inline(always)]
    fn each(&self, from: Shape, mut work: impl FnMut(usize, &[usize])) {
        let (mut at, mut window) = (0, Vec::new());
        for image in 0..from.images {
            for rows in &self.spans[0] {
                for columns in &self.spans[1] {
                    window.clear();
                    for y in rows.clone() {
                        columns.clone().for_each(|x| window.push(from.at([image, y, x]) * from.pitch));
                    }
                    work(at, &window);
                    at += from.pitch;
                }
            }
        }
    }

    pub(super) fn forward<M: Microkernel>(&self, simd: M, input: &Maps<M::Value>) -> Maps<M::Value> {
        let (from, values) = (input.shape, &*input.values);
        let mut output =
            Maps::new(input.allocator(), Shape { cells: self.spans.each_ref().map(Vec::len), ..from });
        let out = &mut *output.values;
        simd.enter(
            #[inline(always)]
            || {
                self.each(
                    from,
                    #[inline(always)]
                    |at, window| {
                        let fraction = simd.splat(if self.max { 1.0 } else { (window.len() as f32).recip() });
                        for c in (0..from.pitch).step_by(M::LANES) {
                            let mut all = simd.load(&values[window[0] + c..]);
                            for cell in &window[1..] {
                                let value = simd.load(&values[cell + c..]);
                                all = if self.max { simd.max(all, value) } else { simd.add(all, value) };
                            }
                            simd.store(simd.mul(all, fraction), &mut out[at + c..]);
                        }
                    },
                )
            },
        );
        output
    }

    /// Adds the input's gradient to `result`.
    pub(super) fn backward<M: Microkernel>(
        &self,
        simd: M,
        [input, output, gradient]: [&Maps<M::Value>; 3],
        result: &mut Maps<M::Value>,
    ) {
        let (from, out) = (result.shape, &mut *result.values);
        let (input, output, gradient) = (&*input.values, &*output.values, &*gradient.values);
        let mut left = vec![0.0; from.pitch];
        simd.enter(
            #[inline(always)]
            || {
                self.each(
                    from,
                    #[inline(always)]
                    |at, window| {
                        let gradient = &gradient[at..][..from.pitch];
                        if self.max {
                            // Of equal values, the first takes all the gradient.
                            left.iter_mut().zip(gradient).for_each(|(left, value)| *left = value.widen());
                            for &cell in window {
                                let values = input[cell..].iter().zip(&output[at..]);
                                for ((left, out), (a, b)) in left.iter_mut().zip(&mut out[cell..]).zip(values)
                                {
                                    let taken = if a.widen() == b.widen() { *left } else { 0.0 };
                                    (*left, *out) = (*left - taken, M::narrow(out.widen() + taken));
                                }
                            }
                            return;
                        }
                        let fraction = simd.splat((window.len() as f32).recip());
                        for &cell in window {
                            let out = out[cell..].chunks_exact_mut(M::LANES);
                            for (out, gradient) in out.zip(gradient.chunks_exact(M::LANES)) {
                                simd.store(simd.mul_add(simd.load(gradient), fraction, simd.load(out)), out);
                            }
                        }
                    },
                )
            },
        );
    }
}

/// Calls `work` with the place of each value in `coarse` maps, and with its place in the `fine`
/// ones that [`Op::Shuffle`] or [`Op::Unfold`] makes of them.
#[inline(always)]
pub(super) fn shuffle(op: &Op, [coarse, fine]: [Shape; 2], mut work: impl FnMut(usize, usize)) {
    let [by_place, by_channel] = if let Op::Shuffle = op { [1, 4] } else { [fine.channels, 1] };
    for row in 0..coarse.images * coarse.cells[0] {
        for (place, channel) in
            (0..4).flat_map(|place| (0..fine.channels).map(move |channel| (place, channel)))
        {
            let from = row * coarse.cells[1] * coarse.pitch + place * by_place + channel * by_channel;
            let to = fine.at([0, 2 * row + place / 2, place % 2]) * fine.pitch + channel;
            (0..coarse.cells[1]).for_each(|x| work(from + x * coarse.pitch, to + 2 * x * fine.pitch));
        }
    }
}
