//! Resizes images with a triangle filter, straight from rows of any stride.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x4};
use rayon::prelude::*;

use super::image::Image;

/// The work, in values read, that is worth a thread.
const TASK: usize = 1 << 16;

/// How the pixels along one axis are made: by a triangle that is as wide as two of the larger pixels.
struct Filter {
    /// The pixels that each one is made of, which is the same for all.
    taps: usize,
    firsts: Vec<usize>,
    weights: Vec<f32>,
}

impl Filter {
    fn new([start, length]: [f64; 2], side: u32, count: u32) -> Self {
        let (step, side) = (length / f64::from(count), side as usize);
        let radius = step.max(1.0);
        let taps = ((2.0 * radius).ceil() as usize).min(side);
        let (mut firsts, mut weights) = (Vec::new(), Vec::with_capacity(taps * count as usize));
        for i in 0..count {
            let centre = (start + (f64::from(i) + 0.5) * step - 0.5).clamp(0.0, (side - 1) as f64);
            let first = ((centre - radius + 1.0) as usize).min(side - taps);
            let weight = |at: usize| (radius - (at as f64 - centre).abs()).max(0.0) as f32;
            let scale = (first..first + taps).map(weight).sum::<f32>().recip();
            firsts.push(first);
            weights.extend((first..first + taps).map(|at| weight(at) * scale));
        }
        Self { taps, firsts, weights }
    }
}

/// One row of the result from `line`, whose pixels start with the filter's first.
#[inline(always)]
fn across<S: Simd>(simd: S, filter: &Filter, taps: usize, channels: usize, line: &[f32], out: &mut [f32]) {
    let pixels =
        filter.firsts.iter().map(|first| first - filter.firsts[0]).zip(filter.weights.chunks_exact(taps));
    if channels == 1 {
        for (out, (first, weights)) in out.iter_mut().zip(pixels) {
            *out = weights.iter().zip(&line[first..][..taps]).map(|(weight, value)| weight * value).sum();
        }
        return;
    }
    // A pixel is a vector, whose fourth lane is written over by the next.
    for (x, (first, weights)) in pixels.enumerate() {
        let (values, mut sum) = (&line[3 * first..][..3 * taps + 1], f32x4::splat(simd, 0.0));
        for (tap, &weight) in weights.iter().enumerate() {
            sum += f32x4::from_slice(simd, &values[3 * tap..][..4]) * weight;
        }
        sum.store_slice(&mut out[3 * x..][..4]);
    }
}

/// The rows of the result from `top` on.
#[inline(always)]
fn rows<S: Simd>(simd: S, image: &Image<'_>, [columns, down]: &[Filter; 2], top: usize, out: &mut [u8]) {
    let (channels, width) = (image.channels, columns.firsts.len());
    let used = columns.firsts[0] * channels..(columns.firsts[width - 1] + columns.taps) * channels;
    let (mut line, mut sums) = (vec![0.0; used.len() + 1], vec![0.0; width * channels + 1]);
    for (y, out) in (top..).zip(out.chunks_exact_mut(width * channels)) {
        line.fill(0.0);
        for (row, &weight) in (down.firsts[y]..).zip(&down.weights[y * down.taps..][..down.taps]) {
            for (sum, &value) in line.iter_mut().zip(&image.row(row)[used.clone()]) {
                *sum += weight * f32::from(value);
            }
        }
        // The usual numbers of taps are unrolled.
        match columns.taps {
            2 => across(simd, columns, 2, channels, &line, &mut sums),
            3 => across(simd, columns, 3, channels, &line, &mut sums),
            taps => across(simd, columns, taps, channels, &line, &mut sums),
        }
        // With 2²³ added, a float has its nearest whole number in its lowest bits.
        out.iter_mut().zip(&sums).for_each(|(out, sum)| *out = (sum + (1 << 23) as f32).to_bits() as u8);
    }
}

/// A part of `image`, given as a start and a length across and down, resampled to a size that is
/// not empty.
pub(crate) fn resized(image: &Image<'_>, part: [[f64; 2]; 2], [width, height]: [u32; 2]) -> Image<'static> {
    let filters = [Filter::new(part[0], image.width, width), Filter::new(part[1], image.height, height)];
    let row = width as usize * image.channels;
    let run = TASK.div_ceil(row * filters[0].taps * filters[1].taps).max(4);
    let mut data = vec![0; row * height as usize];
    let fill = |(i, out)| dispatch!(Level::new(), simd => rows(simd, image, &filters, i * run, out));
    data.par_chunks_mut(run * row).enumerate().for_each(fill);
    Image::packed(data, width, height, image.channels)
}

#[cfg(test)]
mod tests {
    use image::imageops::{FilterType, resize};

    use super::*;

    #[test]
    fn it_agrees_with_the_image_crate() {
        for (channels, size) in [1, 3]
            .into_iter()
            .flat_map(|channels| [[37, 23], [26, 17], [90, 51], [5, 3], [1, 1]].map(|size| (channels, size)))
        {
            let image = Image::packed(
                (0..37 * 23 * channels).map(|i| (i * i % 256) as u8).collect(),
                37,
                23,
                channels,
            );
            let ours = resized(&image, [[0.0, 37.0], [0.0, 23.0]], size).to_rgb8();
            let theirs = resize(&image.to_rgb8(), size[0], size[1], FilterType::Triangle);
            assert!(ours.iter().zip(theirs.iter()).all(|(a, b)| a.abs_diff(*b) <= 1), "{channels} {size:?}");
        }
    }

    #[test]
    fn a_part_is_what_the_whole_has_there() {
        let image = Image::packed((0..40 * 30).map(|i| (i * 37) as u8).collect(), 40, 30, 1);
        let whole = resized(&image, [[0.0, 40.0], [0.0, 30.0]], [80, 60]);
        let part = resized(&image, [[10.0, 30.0], [5.5, 10.0]], [60, 20]);
        assert_eq!(part.to_luma8(), whole.crop(20, 11, 60, 20).to_luma8());
    }
}
