//! What cameras, scanners and light do to a picture. None of it moves the text.

use fearless_simd::{Level, dispatch};
use image::{Rgb, RgbImage, imageops};
use imageproc::drawing::draw_antialiased_line_segment_mut;
use imageproc::pixelops::interpolate;

use super::synth::canvas::colour;
use crate::geometry::Point;
use crate::net::Rng;
use crate::output::jpeg;
use crate::pixels::luma;
use crate::pixels::resized;
use crate::{Image, Result};

/// Smooth noise around 128 for each pixel of `picture`, with features about `grain` pixels wide.
pub(super) fn mottle(rng: &mut Rng, picture: &RgbImage, grain: f32, deviation: f32) -> Image<'static> {
    let size = [picture.width(), picture.height()];
    let [width, height] = size.map(|side| (side as f32 / grain) as u32 + 2);
    let knots = (0..width * height).map(|_| (128.5 + rng.normal(deviation)) as u8).collect();
    resized(&Image::packed(knots, width, height, 1), size)
}

fn sharpen(rng: &mut Rng, picture: &mut RgbImage) {
    let (soft, amount) = (imageops::blur(picture, 0.8), rng.between(0.3, 1.5));
    for (value, &soft) in picture.iter_mut().zip(soft.iter()) {
        *value = (f32::from(*value) + amount * (f32::from(*value) - f32::from(soft))) as u8;
    }
}

/// The blur of a moving camera.
fn shake(rng: &mut Rng, picture: &mut RgbImage) {
    let (still, [across, down]) = (picture.clone(), [rng.between(0.3, 1.0), rng.between(-0.6, 0.6)]);
    for (x, y, pixel) in picture.enumerate_pixels_mut() {
        let near = [-2.0_f32, -1.0, 0.0, 1.0, 2.0].map(|step| {
            let at = |at: u32, by: f32, side: u32| ((at as f32 + step * by + 0.5) as u32).min(side - 1);
            still[(at(x, across, still.width()), at(y, down, still.height()))]
        });
        pixel.0 = [0, 1, 2].map(|c| (near.iter().map(|pixel| u32::from(pixel[c])).sum::<u32>() / 5) as u8);
    }
}

fn compress(rng: &mut Rng, picture: &mut RgbImage) -> Result<()> {
    if rng.chance(0.3) {
        *picture = crate::decode(&jpeg(picture, rng.count(20, 85) as u8)?)?.to_rgb8();
    }
    Ok(())
}

/// Fences, glare, blur with a chance of `blur`, sharpening and compression.
pub(super) fn photograph(rng: &mut Rng, picture: &mut RgbImage, blur: f32) -> Result<()> {
    let (width, height) = (picture.width() as i32, picture.height() as i32);
    if rng.chance(0.04) {
        let (ink, lean) = (Rgb(colour(rng).map(|value| value as u8)), rng.between(-0.6, 0.6) * height as f32);
        for x in (-height..width + height).step_by(rng.count(14, 70)) {
            draw_antialiased_line_segment_mut(picture, (x, 0), (x + lean as i32, height), ink, interpolate);
        }
    }
    if rng.chance(0.06) {
        let light = mottle(rng, picture, 90.0, 40.0);
        for (pixel, &light) in picture.pixels_mut().zip(light.data.iter()) {
            *pixel =
                interpolate(Rgb([255; 3]), *pixel, (f32::from(light.saturating_sub(150)) / 80.0).min(0.7));
        }
    }
    if rng.chance(blur) {
        *picture = imageops::blur(picture, rng.between(0.4, 1.3));
    } else if rng.chance(0.08) {
        shake(rng, picture);
    } else if rng.chance(0.15) {
        sharpen(rng, picture);
    }
    compress(rng, picture)
}

/// Blur, sharpening and compression. If it may be `copied`, a photocopier spreads ink or breaks it up,
/// which only print that is known to be firm can stand.
pub(super) fn scan(rng: &mut Rng, picture: &mut RgbImage, copied: bool) -> Result<()> {
    if rng.chance(0.05) {
        moire(rng, picture);
    }
    if rng.chance(0.2) {
        *picture = imageops::blur(picture, rng.between(0.4, 0.8));
    } else if rng.chance(0.15) {
        sharpen(rng, picture);
    }
    // On anything but dark ink on light paper, a threshold would wipe out text.
    let is_paper = |picture: &RgbImage| {
        let bright = picture.pixels().step_by(37).filter(|pixel| luma(pixel.0) > 200).count();
        10 * 37 * bright > 8 * picture.pixels().len()
    };
    if copied && rng.chance(0.2) && is_paper(picture) {
        let (deviation, threshold, softness) =
            (rng.between(2.0, 11.0), rng.between(165.0, 195.0), rng.of(&[10.0, 40.0, 80.0]));
        let grain = mottle(rng, picture, 2.0, deviation);
        for (pixel, &grain) in picture.pixels_mut().zip(grain.data.iter()) {
            let level = f32::from(luma(pixel.0)) + f32::from(grain) - 128.0;
            pixel.0 = [(255.0 * ((level - threshold) / softness + 0.5)) as u8; 3];
        }
    }
    compress(rng, picture)
}

/// The coloured bands of a photograph of a screen.
fn moire(rng: &mut Rng, picture: &mut RgbImage) {
    let (width, depth) = (picture.width() as usize, rng.between(0.05, 0.22));
    let (centre, period) =
        (rng.point(Point::new(1600.0, 1600.0)) - Point::new(650.0, 650.0), rng.factor(6.0, 90.0));
    let (bend, fringe) = (64.0 / (period * (2.0 * centre.length() + 300.0)), rng.count(0, 16));
    let wave: [f32; 64] =
        std::array::from_fn(|i| 1.0 - depth + depth * (i as f32 * std::f32::consts::TAU / 64.0).sin());
    for (i, pixel) in picture.as_chunks_mut::<3>().0.iter_mut().enumerate() {
        let from = Point::new((i % width) as f32, (i / width) as f32) - centre;
        let phase = (from.dot(from) * bend) as usize;
        (0..3).for_each(|c| pixel[c] = (f32::from(pixel[c]) * wave[(phase + c * fringe) % 64]) as u8);
    }
}

/// Changes the colours, the contrast and the light, and adds noise.
pub(super) fn recolour(rng: &mut Rng, picture: &mut RgbImage) {
    let order = rng.weighted(&[(72.0, [0, 1, 2]), (15.0, [2, 1, 0]), (13.0, [2, 0, 1])]);
    let saturation = if rng.chance(0.1) { 0.0 } else { rng.between(0.5, 1.5) };
    let (inverted, strength) = (rng.chance(0.08), rng.between(-0.3, 1.0).max(0.0));
    let [gamma, contrast] =
        [(-0.6, 0.6), (-0.9, 0.4)].map(|(low, high)| (strength * rng.between(low, high)).exp());
    let gains = [(); 3].map(|()| contrast * (strength * rng.between(-0.15, 0.15)).exp() / 128.0);
    let level = 127.5 * (1.0 - contrast) + 255.0 * strength * rng.between(-0.2, 0.2);
    let (noise, width) = (rng.between(-12.0, 10.0).max(0.0), picture.width() as usize);
    let curve: [u8; 256] = std::array::from_fn(|value| {
        (255.0 * (if inverted { 255 - value } else { value } as f32 / 255.0).powf(gamma) + 0.5) as u8
    });
    // Each channel of the result is a mixture of the three, by the order and the saturation.
    let mixture = |c: usize| {
        [0, 1, 2].map(|from| gains[c] * ((1.0 - saturation) / 3.0 + saturation * f32::from(from == order[c])))
    };
    let (mixtures, normals) = ([0, 1, 2].map(mixture), [(); 128].map(|()| level + rng.normal(noise)));
    // Each row of each channel takes its noise from somewhere in here.
    let grains: Vec<_> = (0..width + 1024).map(|_| rng.of(&normals)).collect();
    let lights = mottle(rng, picture, 128.0, 20.0 * strength);
    for (y, row) in picture.chunks_exact_mut(3 * width).enumerate() {
        row.iter_mut().for_each(|value| *value = curve[usize::from(*value)]);
        let grains = [(); 3].map(|()| &grains[rng.count(0, 1024)..][..width]);
        dispatch!(Level::new(), _ => relight(row.as_chunks_mut().0, lights.row(y), &mixtures, grains));
    }
}

#[inline(always)]
fn relight(row: &mut [[u8; 3]], lights: &[u8], mixtures: &[[f32; 3]; 3], [a, b, c]: [&[f32]; 3]) {
    for ((pixel, &light), ((a, b), c)) in row.iter_mut().zip(lights).zip(a.iter().zip(b).zip(c)) {
        let (red, green, blue) = (f32::from(pixel[0]), f32::from(pixel[1]), f32::from(pixel[2]));
        for ((value, mixture), grain) in pixel.iter_mut().zip(mixtures).zip([a, b, c]) {
            let lit = (mixture[0] * red + mixture[1] * green + mixture[2] * blue) * f32::from(light) + grain;
            // With 2²³ added, a float has its nearest whole number in its lowest bits.
            *value = (lit.clamp(0.0, 255.0) + (1 << 23) as f32).to_bits() as u8;
        }
    }
}
