//! Direct convolution, with bias, residual, ReLU and σ fused.
//!
//! A register tile is `VECTORS` vectors of output channels for each of `PIXELS` pixels. The pixels
//! need not be neighbours, so tiles run on from one row to the next and narrow maps waste nothing.
//! One flat loop walks a table of offsets that covers every tap and input channel, and each output
//! is summed in that one order however the rows are shared among threads.

use std::ops::Range;

use bytemuck::cast_slice;

use super::epilogue::Epilogue;
use super::filters::{Filters, blocks};
use super::microkernel::Microkernel;
use super::plan::GROUP;
use super::sigma::{AXES, sigma};
use super::tensor::{Layout, Source, fill_rows};

/// Tiles that are done with one block of weights before the next, so that both stay in cache.
const STRIP: usize = 8;

/// The loop in which nearly all the time goes. For each offset there is a row of `weights`, which is
/// multiplied by each window's word at that offset. Each vector reads `apart` words further on.
#[inline(always)]
pub(super) fn accumulate<M: Microkernel, const VECTORS: usize, const PIXELS: usize>(
    simd: M,
    sums: &mut [[M::Vector; VECTORS]; PIXELS],
    windows: &[&[f32]; PIXELS],
    offsets: &[u32],
    weights: &[f32],
    apart: usize,
) {
    for (&offset, row) in offsets.iter().zip(weights.chunks_exact(VECTORS * M::LANES)) {
        // Pixel by pixel, so that only one pixel's word takes a register at a time.
        let mut weights = [simd.splat(0.0); VECTORS];
        for (v, weights) in weights.iter_mut().enumerate() {
            *weights = simd.words(&row[v * M::LANES..]);
        }
        for (sums, window) in sums.iter_mut().zip(windows) {
            for v in 0..VECTORS {
                sums[v] = simd.dot(sums[v], weights[v], window[offset as usize + v * apart]);
            }
        }
    }
}

/// A source as the kernel reads it.
struct Input<'a> {
    words: &'a [f32],
    /// Words from one pixel to the next.
    step: usize,
    /// The word of each tap and input, counted from the window's top left pixel.
    offsets: Vec<u32>,
    /// One past the last offset.
    span: usize,
}

impl<'a> Input<'a> {
    fn new<M: Microkernel>(source: &Source<'a, M::Value>, filters: &Filters) -> Self {
        let step = source.layout.channels / M::PER_WORD;
        let count = if filters.grouped { GROUP } else { source.channels }.div_ceil(M::PER_WORD);
        let mut offsets = Vec::with_capacity(filters.size * filters.size * count);
        for (y, x) in (0..filters.size).flat_map(|y| (0..filters.size).map(move |x| (y, x))) {
            let first = (y * source.layout.pitch() + x) * step;
            offsets.extend(first as u32..(first + count) as u32);
        }
        let span = offsets.last().map_or(0, |&last| last as usize + 1);
        Self { words: cast_slice(source.values), step, offsets, span }
    }
}

/// Where a tile's pixels are.
#[derive(Clone, Copy)]
struct Tile<const PIXELS: usize> {
    /// The top left pixel of each one's window.
    input: [usize; PIXELS],
    addend: [usize; PIXELS],
    output: [usize; PIXELS],
}

struct Job<'a, M: Microkernel> {
    simd: M,
    filters: &'a Filters,
    inputs: Vec<Input<'a>>,
    /// Pixels from one row of the inputs to the next.
    pitch: usize,
    epilogue: Epilogue<'a, M::Value>,
    layout: Layout,
}

/// With [`AXES`] vectors, the results go through ReLU and σ before `epilogue`.
pub(super) fn convolve<M: Microkernel, const VECTORS: usize, const PIXELS: usize>(
    simd: M,
    filters: &Filters,
    sources: &[Source<'_, M::Value>],
    epilogue: Epilogue<'_, M::Value>,
    out: &mut [M::Value],
    layout: Layout,
) {
    let inputs = sources.iter().map(|source| Input::new::<M>(source, filters)).collect();
    let job = Job { simd, filters, inputs, pitch: sources[0].layout.pitch(), epilogue, layout };
    let work = filters.depth * M::PER_WORD * filters.bias.len();
    fill_rows(out, layout, work, |rows, out| job.rows::<VECTORS, PIXELS>(rows, out));
}

impl<M: Microkernel> Job<'_, M> {
    fn rows<const VECTORS: usize, const PIXELS: usize>(&self, rows: Range<usize>, out: &mut [M::Value]) {
        let Filters { stride, padding, grouped, .. } = *self.filters;
        let (width, inset) = (self.layout.width, 1 - padding);
        let mut tiles = [Tile { input: [0; PIXELS], addend: [0; PIXELS], output: [0; PIXELS] }; STRIP];
        let (channels, addend) = (self.layout.channels, self.epilogue.addend.as_ref());
        let (shift, addend_step) = addend.map_or((0, 0), |(source, shift)| (*shift, source.layout.channels));
        let row_starts = |y: usize| {
            let output = ((y - rows.start) * self.layout.pitch() + 1) * channels;
            [(y * stride + inset) * self.pitch + inset, self.epilogue.addend_at(y, 0), output]
        };
        let (mut y, mut x, mut starts) = (rows.start, 0, row_starts(rows.start));
        let mut left = (rows.len() * width).div_ceil(PIXELS);
        while left > 0 {
            let tiles = &mut tiles[..left.min(STRIP)];
            left -= tiles.len();
            for tile in tiles.iter_mut() {
                if x + PIXELS < width {
                    let [input, addend, output] = starts;
                    for p in 0..PIXELS {
                        tile.input[p] = input + (x + p) * stride;
                        tile.addend[p] = addend + ((x + p) >> shift) * addend_step;
                        tile.output[p] = output + (x + p) * channels;
                    }
                    x += PIXELS;
                    continue;
                }
                for p in 0..PIXELS {
                    tile.input[p] = starts[0] + x * stride;
                    tile.addend[p] = starts[1] + (x >> shift) * addend_step;
                    tile.output[p] = starts[2] + x * channels;
                    // The last tile is filled up by doing the last pixel again.
                    if x + 1 < width {
                        x += 1;
                    } else if y + 1 < rows.end {
                        (y, x, starts) = (y + 1, 0, row_starts(y + 1));
                    }
                }
            }
            for (first, vectors) in blocks::<M>(self.filters.bias.len(), VECTORS) {
                if const { VECTORS == AXES } {
                    self.block::<VECTORS, PIXELS, false>(tiles, first, out);
                } else if vectors < VECTORS {
                    self.block::<1, PIXELS, false>(tiles, first, out);
                } else if grouped && VECTORS * M::LANES > GROUP {
                    self.block::<VECTORS, PIXELS, true>(tiles, first, out);
                } else {
                    self.block::<VECTORS, PIXELS, false>(tiles, first, out);
                }
            }
        }
    }

    /// Computes the outputs from `first` on for `tiles`. With `APART`, each vector is a group and
    /// reads its own inputs. Kept out of line so that the hot loop has the registers to itself.
    #[inline(never)]
    fn block<const VECTORS: usize, const PIXELS: usize, const APART: bool>(
        &self,
        tiles: &[Tile<PIXELS>],
        first: usize,
        out: &mut [M::Value],
    ) {
        let (simd, filters, epilogue) = (self.simd, self.filters, self.epilogue);
        let width = VECTORS * M::LANES;
        let weights = &filters.weights.values::<f32>()[first * filters.depth..][..width * filters.depth];
        let group_start = if filters.grouped { first / GROUP * GROUP / M::PER_WORD } else { 0 };
        simd.enter(
            #[inline(always)]
            || {
                // In here it is a constant. Captured, it would be a variable of the hot loop.
                let apart = if APART { GROUP / M::PER_WORD } else { 0 };
                let tile_epilogue =
                    if VECTORS == AXES { None } else { Some(epilogue.of::<M, VECTORS>(simd, first)) };
                for tile in tiles {
                    let mut bias = [simd.splat(0.0); VECTORS];
                    for (v, bias) in bias.iter_mut().enumerate().filter(|_| !M::QUANTIZED) {
                        *bias = simd.words(&filters.bias[first + v * M::LANES..]);
                    }
                    let mut sums = [bias; PIXELS];
                    let mut weights = weights;
                    for input in &self.inputs {
                        // Windows of one length, so that one bounds check serves all the pixels.
                        let mut windows = [&input.words[..0]; PIXELS];
                        for (window, pixel) in windows.iter_mut().zip(&tile.input) {
                            *window = &input.words[pixel * input.step + group_start..]
                                [..input.span + apart * (VECTORS - 1)];
                        }
                        let (own, rest) = weights.split_at(input.offsets.len() * width);
                        weights = rest;
                        accumulate(simd, &mut sums, &windows, &input.offsets, own, apart);
                    }
                    let Some(tile_epilogue) = &tile_epilogue else {
                        // Copied, since σ's loop is too long to unroll and would keep the sums in memory.
                        let mut points = [[simd.splat(0.0); AXES]; PIXELS];
                        for (point, sums) in points.iter_mut().zip(&sums) {
                            for (v, (axis, &(mut sum))) in point.iter_mut().zip(sums).enumerate() {
                                if M::QUANTIZED {
                                    let at = first + v * M::LANES;
                                    sum = simd.mul_add(
                                        simd.total(sum),
                                        simd.words(&filters.gains[at..]),
                                        simd.words(&filters.bias[at..]),
                                    );
                                }
                                *axis = simd.max(sum, *axis);
                            }
                        }
                        let epilogue = epilogue.of::<M, 1>(simd, first / AXES);
                        for (&point, &at) in points.iter().zip(&tile.output) {
                            epilogue.store([sigma(simd, point)], 0, &mut out[at + first / AXES..]);
                        }
                        continue;
                    };
                    for (p, &(mut sums)) in sums.iter().enumerate() {
                        for sum in &mut sums {
                            *sum = simd.total(*sum);
                        }
                        tile_epilogue.store(sums, tile.addend[p], &mut out[tile.output[p] + first..]);
                    }
                }
            },
        );
    }
}
