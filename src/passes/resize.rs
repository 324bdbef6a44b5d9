//! Resamples and pads images.
//!
//! `fast_image_resize` is no quicker at this, and is very slow to compile.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x4};

use crate::geometry::{Point, Rect};
use crate::{Image, parallel};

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
            let share = (first..first + taps).map(weight).sum::<f32>().recip();
            firsts.push(first);
            weights.extend((first..first + taps).map(|at| weight(at) * share));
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
    parallel::chunks(
        &mut data,
        run * row,
        1,
        &|i, out| dispatch!(Level::new(), simd => rows(simd, image, &filters, i * run, out)),
    );
    Image::packed(data, width, height, image.channels)
}

/// A `part` of `image`, made fit to be interpolated at `scale`, which would alias if it shrinks much.
/// With it comes where a point of `image` is in it.
pub(crate) fn for_sampling<'a>(
    image: &'a Image<'_>,
    part: Rect,
    scale: f32,
) -> (Image<'a>, impl Fn(Point) -> Point + use<>) {
    let part = super::frame(image).intersection(part.grown(2.0 / scale));
    let (source, corner, gain) = if scale < 0.75 && part.width().min(part.height()) >= 1.0 {
        let size = [part.width(), part.height()].map(|side| (side * scale * 1.2).ceil());
        let spans = [[part.left, part.width()], [part.top, part.height()]].map(|span| span.map(f64::from));
        let gain = [size[0] / part.width(), size[1] / part.height()];
        (resized(image, spans, size.map(|side| side as u32)), [part.left, part.top], gain)
    } else {
        (image.crop(0, 0, image.width, image.height), [0.0; 2], [1.0; 2])
    };
    (source, move |point: Point| Point::new((point.x - corner[0]) * gain[0], (point.y - corner[1]) * gain[1]))
}

/// `image` inside a border of its ground colour.
pub(super) fn bordered(image: &Image<'_>, border: u32) -> Image<'static> {
    let (channels, last) = (image.channels, image.height as usize - 1);
    // Even where ink touches all four sides, it is seldom most of what lies along the long ones.
    let mut ground: Vec<_> = if image.width >= image.height {
        [0, last].into_iter().flat_map(|y| image.row(y).chunks(channels)).collect()
    } else {
        (0..=last)
            .flat_map(|y| [image.row(y).chunks(channels).next(), image.row(y).rchunks(channels).next()])
            .flatten()
            .collect()
    };
    // It is seldom most of the inside either, and not of both at once.
    let inside = (0..=last).flat_map(|y| image.row(y).chunks(channels));
    ground.extend(inside.step_by(image.width.min(image.height) as usize / 4 + 1));
    let middle = ground.len() / 2;
    let (_, colour, _) = ground
        .select_nth_unstable_by_key(middle, |pixel| pixel.iter().map(|&value| u32::from(value)).sum::<u32>());

    let (width, height) = (image.width + 2 * border, image.height + 2 * border);
    let mut data = colour.repeat(width as usize * height as usize);
    for (y, row) in
        data.chunks_mut(width as usize * channels).skip(border as usize).take(last + 1).enumerate()
    {
        row[border as usize * channels..][..image.row(y).len()].copy_from_slice(image.row(y));
    }
    Image::packed(data, width, height, channels)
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
