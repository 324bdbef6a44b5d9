//! The two ends of a network: pixels in, and planar f32 maps out.

use bytemuck::{Zeroable, bytes_of, cast_slice_mut};
use ndarray::{Array3, ArrayView3, s};
use rayon::prelude::*;

use super::microkernel::Microkernel;
use super::plan::INPUT_CHANNELS;
use super::quantization::{INPUT_ZERO, Quantization};
use super::sigma::sigma;
use super::tensor::{Layout, Source, fill_rows};
use crate::Image;
use crate::net::{Graph, Input};

/// Pixels that are converted at a time.
const RUN: usize = 64;

/// Writes rows × columns × channels as the graph's input.
pub(super) fn import_values<M: Microkernel>(
    values: ArrayView3<'_, f32>,
    out: &mut [M::Value],
    layout: Layout,
) {
    fill_rows(out, layout, 16 * layout.channels, |rows, out| {
        for (y, line) in rows.zip(out.chunks_exact_mut(layout.pitch() * layout.channels)) {
            let row = values.slice(s![y, .., ..]);
            for (pixel, cell) in line.chunks_exact_mut(layout.channels).skip(1).zip(row.rows()) {
                let (own, padding) = pixel.split_at_mut(cell.len());
                ndarray::Zip::from(own).and(cell).for_each(|out, &value| *out = M::narrow(value));
                padding.fill(M::narrow(0.0));
            }
        }
    });
}

/// A value of an image, from -1 to 1, on the scale of the microkernel's numbers.
#[inline(always)]
fn coded<M: Microkernel>(value: f32) -> f32 {
    if M::QUANTIZED { INPUT_ZERO * value + INPUT_ZERO } else { value }
}

/// Turns pixels of RGB from -1 to 1 into their σ and their brightness, both [`coded`].
#[inline(always)]
fn shade<M: Microkernel>(simd: M, pixels: &mut [[f32; INPUT_CHANNELS]]) {
    let mut axes = [[0.0; RUN]; 3];
    for (i, pixel) in pixels.iter().enumerate() {
        for (axis, value) in axes.iter_mut().zip(pixel) {
            axis[i] = 0.5 * value + 0.5;
        }
    }
    let mut sigmas = [M::narrow(0.0); RUN];
    for at in (0..RUN).step_by(M::LANES) {
        let point = [simd.words(&axes[0][at..]), simd.words(&axes[1][at..]), simd.words(&axes[2][at..])];
        let (sigma, zero) = (sigma(simd, point), simd.splat(INPUT_ZERO));
        simd.store(if M::QUANTIZED { simd.mul_add(sigma, zero, zero) } else { sigma }, &mut sigmas[at..]);
    }
    for (pixel, sigma) in pixels.iter_mut().zip(sigmas) {
        *pixel = [M::widen(sigma), coded::<M>((pixel[0] + pixel[1] + pixel[2]) * (1.0 / 3.0)), 0.0, 0.0];
    }
}

/// Writes `image` as the graph's input, unless that is quantized RGB. Channels past the input's are filler that no weight reads.
pub(super) fn import<M: Microkernel>(
    simd: M,
    image: &Image<'_>,
    input: Input,
    out: &mut [M::Value],
    layout: Layout,
) {
    let (shaded, mut grey) = (input != Input::Rgb, [[0.0; INPUT_CHANNELS]]);
    if shaded {
        simd.enter(
            #[inline(always)]
            || shade(simd, &mut grey),
        );
    }
    fill_rows(out, layout, 64, |rows, out| {
        simd.enter(
            #[inline(always)]
            || {
                for (y, line) in rows.zip(out.chunks_exact_mut(layout.pitch() * INPUT_CHANNELS)) {
                    let pixels = if y < image.height as usize { image.row(y) } else { &[] };
                    let (inside, padding) = line[INPUT_CHANNELS..][..layout.width * INPUT_CHANNELS]
                        .split_at_mut(pixels.len() / image.channels * INPUT_CHANNELS);
                    padding.as_chunks_mut().0.fill(grey[0].map(M::narrow));
                    let mut wide = [[0; INPUT_CHANNELS]; RUN];
                    for (pixels, out) in
                        pixels.chunks(RUN * image.channels).zip(inside.chunks_mut(RUN * INPUT_CHANNELS))
                    {
                        if image.channels == 1 {
                            for (wide, &grey) in wide.iter_mut().zip(pixels) {
                                *wide = [grey; INPUT_CHANNELS];
                            }
                        } else {
                            for (wide, &[red, green, blue]) in wide.iter_mut().zip(pixels.as_chunks().0) {
                                *wide = [red, green, blue, 0];
                            }
                        }
                        let mut floats = [0.0; RUN * INPUT_CHANNELS];
                        for (float, &value) in floats.iter_mut().zip(wide.as_flattened()) {
                            *float = Graph::input_value(value);
                        }
                        if shaded {
                            shade(simd, floats.as_chunks_mut().0);
                        }
                        let whole = out.len() - out.len() % M::LANES;
                        for at in (0..whole).step_by(M::LANES) {
                            simd.store(simd.words(&floats[at..]), &mut out[at..]);
                        }
                        for (value, &float) in out[whole..].iter_mut().zip(&floats[whole..]) {
                            *value = M::narrow(float);
                        }
                    }
                }
            },
        );
    });
}

/// Writes `image` as quantized values, which are its own bytes.
pub(super) fn import_quantized<M: Microkernel>(
    simd: M,
    image: &Image<'_>,
    out: &mut [M::Value],
    layout: Layout,
) {
    fill_rows(out, layout, 32, |rows, out| {
        simd.enter(
            #[inline(always)]
            || {
                let flip = u32::from_ne_bytes([bytes_of(&M::narrow(0.0))[0]; 4]);
                for (y, line) in rows.zip(cast_slice_mut::<_, u32>(out).chunks_exact_mut(layout.pitch())) {
                    let pixels = if y < image.height as usize { image.row(y) } else { &[] };
                    let (inside, padding) = line[1..].split_at_mut(pixels.len() / image.channels);
                    padding.fill(u32::from_ne_bytes([layout.zero; 4]));
                    if image.channels == 1 {
                        for (word, &grey) in inside.iter_mut().zip(pixels) {
                            *word = (u32::from(grey) * 0x0101_0101) ^ flip;
                        }
                    } else {
                        for (word, &[red, green, blue]) in inside.iter_mut().zip(pixels.as_chunks().0) {
                            *word = u32::from_ne_bytes([red, green, blue, 0]) ^ flip;
                        }
                    }
                }
            },
        );
    });
}

/// The top left `size` cells of `source` as planes. With a `FACTOR` of 2, they are shuffled first.
pub(super) fn export<M: Microkernel, const FACTOR: usize>(
    simd: M,
    source: Source<'_, M::Value>,
    quantization: Option<Quantization>,
    [height, width]: [usize; 2],
) -> Array3<f32> {
    let (layout, channels) = (source.layout, source.channels / (FACTOR * FACTOR));
    let mut planes = vec![0.0; channels * height * width];
    // All the rows that come from one row of the source are written together, while it is in cache.
    let mut rows: Vec<Vec<&mut [f32]>> =
        (0..height.div_ceil(FACTOR)).map(|_| Vec::with_capacity(channels)).collect();
    for plane in planes.chunks_exact_mut(height * width) {
        rows.iter_mut().zip(plane.chunks_mut(FACTOR * width)).for_each(|(row, part)| row.push(part));
    }
    let write = |y: usize, parts: Vec<&mut [f32]>, gathered: &mut [[M::Value; FACTOR]]| {
        let pixels = source.values[layout.at(y, 0)..].chunks_exact(layout.channels);
        simd.enter(
            #[inline(always)]
            || {
                for (channel, part) in parts.into_iter().enumerate() {
                    for (down, line) in part.chunks_exact_mut(width).enumerate() {
                        // Gathering can't be vectorised, so it is kept apart from the rest, which can.
                        let first = (channel * FACTOR + down) * FACTOR;
                        for (cell, pixel) in gathered.iter_mut().zip(pixels.clone()) {
                            cell.copy_from_slice(&pixel[first..first + FACTOR]);
                        }
                        let (scales, zero_point) =
                            quantization.as_ref().map_or(([1.0; FACTOR], 0.0), |quantization| {
                                (
                                    std::array::from_fn(|right| quantization.scales[first + right]),
                                    quantization.zero_point,
                                )
                            });
                        let value = |stored, scale: f32| {
                            if M::QUANTIZED {
                                (M::widen(stored) - zero_point) * scale
                            } else {
                                M::widen(stored)
                            }
                        };
                        let (cells, odd) = line.as_chunks_mut::<FACTOR>();
                        if let [last] = odd {
                            *last = value(gathered[cells.len()][0], scales[0]);
                        }
                        for (cell, values) in cells.iter_mut().zip(&*gathered) {
                            for right in 0..FACTOR {
                                cell[right] = value(values[right], scales[right]);
                            }
                        }
                    }
                }
            },
        );
    };
    let run = 4096_usize.div_ceil(width);
    rows.par_chunks_mut(run).enumerate().for_each(|(i, rows)| {
        let mut gathered = vec![[Zeroable::zeroed(); FACTOR]; width.div_ceil(FACTOR)];
        (i * run..).zip(rows).for_each(|(y, parts)| write(y, std::mem::take(parts), &mut gathered));
    });
    Array3::from_shape_vec((channels, height, width), planes).expect("the planes have this shape")
}
