//! What cameras, scanners and light do to a picture. None of it moves the text.

use image::{Rgb, RgbImage, imageops};
use imageproc::drawing::draw_antialiased_line_segment_mut;
use imageproc::pixelops::interpolate;

use super::synth::colour;
use crate::dice::Dice;
use crate::output::jpeg;
use crate::passes::resized;
use crate::pixels::luma;
use crate::{Image, Result};

/// Smooth noise around 128 for each pixel of `picture`, with features about `grain` pixels wide.
pub(super) fn mottle(dice: &mut Dice, picture: &RgbImage, grain: f32, deviation: f32) -> Image<'static> {
    let size = [picture.width(), picture.height()];
    let [width, height] = size.map(|side| (side as f32 / grain) as u32 + 2);
    let knots = (0..width * height).map(|_| (128.5 + dice.normal(deviation)) as u8).collect();
    resized(
        &Image::packed(knots, width, height, 1),
        [width, height].map(|side| [0.5, f64::from(side - 1)]),
        size,
    )
}

fn sharpen(dice: &mut Dice, picture: &mut RgbImage) {
    let (soft, amount) = (imageops::blur(picture, 0.8), dice.between(0.3, 1.5));
    for (value, &soft) in picture.iter_mut().zip(soft.iter()) {
        *value = (f32::from(*value) + amount * (f32::from(*value) - f32::from(soft))) as u8;
    }
}

/// The blur of a moving camera.
fn shake(dice: &mut Dice, picture: &mut RgbImage) {
    let (still, [across, down]) = (picture.clone(), [dice.between(0.3, 1.0), dice.between(-0.6, 0.6)]);
    for (x, y, pixel) in picture.enumerate_pixels_mut() {
        let near = [-2.0_f32, -1.0, 0.0, 1.0, 2.0].map(|step| {
            let at = |at: u32, by: f32, side: u32| ((at as f32 + step * by + 0.5) as u32).min(side - 1);
            still[(at(x, across, still.width()), at(y, down, still.height()))]
        });
        pixel.0 = [0, 1, 2].map(|c| (near.iter().map(|pixel| u32::from(pixel[c])).sum::<u32>() / 5) as u8);
    }
}

fn compress(dice: &mut Dice, picture: &mut RgbImage) -> Result<()> {
    if dice.chance(0.3) {
        *picture = crate::decode(&jpeg(picture, dice.count(20, 85) as u8)?)?.to_rgb8();
    }
    Ok(())
}

/// Fences, glare, blur with a chance of `blur`, sharpening and compression.
pub(super) fn photograph(dice: &mut Dice, picture: &mut RgbImage, blur: f32) -> Result<()> {
    let (width, height) = (picture.width() as i32, picture.height() as i32);
    if dice.chance(0.04) {
        let (ink, lean) =
            (Rgb(colour(dice).map(|value| value as u8)), dice.between(-0.6, 0.6) * height as f32);
        for x in (-height..width + height).step_by(dice.count(14, 70)) {
            draw_antialiased_line_segment_mut(picture, (x, 0), (x + lean as i32, height), ink, interpolate);
        }
    }
    if dice.chance(0.06) {
        let light = mottle(dice, picture, 90.0, 40.0);
        for (pixel, &light) in picture.pixels_mut().zip(light.data.iter()) {
            *pixel =
                interpolate(Rgb([255; 3]), *pixel, (f32::from(light.saturating_sub(150)) / 80.0).min(0.7));
        }
    }
    if dice.chance(blur) {
        *picture = imageops::blur(picture, dice.between(0.4, 1.3));
    } else if dice.chance(0.08) {
        shake(dice, picture);
    } else if dice.chance(0.15) {
        sharpen(dice, picture);
    }
    compress(dice, picture)
}

/// Blur, sharpening, compression, and a photocopier that spreads ink or breaks it up.
pub(super) fn scan(dice: &mut Dice, picture: &mut RgbImage) -> Result<()> {
    if dice.chance(0.25) {
        *picture = imageops::blur(picture, dice.between(0.4, 0.8));
    } else if dice.chance(0.15) {
        sharpen(dice, picture);
    }
    let brightness: Vec<_> = picture.pixels().map(|pixel| luma(pixel.0)).collect();
    let bright = brightness.iter().filter(|&&value| value > 200).count();
    // On anything but dark ink on light paper, a threshold would wipe out text.
    if 10 * bright > 8 * brightness.len() && dice.chance(0.35) {
        let (deviation, threshold, softness) =
            (dice.between(2.0, 11.0), dice.between(165.0, 195.0), dice.of(&[10.0, 40.0, 80.0]));
        let grain = mottle(dice, picture, 2.0, deviation);
        for ((pixel, value), &grain) in picture.pixels_mut().zip(brightness).zip(grain.data.iter()) {
            let level = f32::from(value) + f32::from(grain) - 128.0;
            pixel.0 = [(255.0 * ((level - threshold) / softness + 0.5)) as u8; 3];
        }
    }
    compress(dice, picture)
}

/// Changes the colours, the contrast and the light, and adds noise.
pub(super) fn recolour(dice: &mut Dice, picture: &mut RgbImage) {
    let order = dice.weighted(&[(72.0, [0, 1, 2]), (15.0, [2, 1, 0]), (13.0, [2, 0, 1])]);
    let saturation = if dice.chance(0.1) { 0.0 } else { dice.between(0.5, 1.5) };
    let (inverted, strength) = (dice.chance(0.08), dice.between(-0.2, 1.0).max(0.0));
    let [gamma, contrast] =
        [(-0.6, 0.6), (-0.9, 0.4)].map(|(low, high)| (strength * dice.between(low, high)).exp());
    let gains = [(); 3].map(|()| (strength * dice.between(-0.15, 0.15)).exp());
    let (level, noise) =
        (127.5 + 255.0 * strength * dice.between(-0.2, 0.2), dice.between(-10.0, 10.0).max(0.0));
    let curve: [f32; 256] = std::array::from_fn(|value| 255.0 * (value as f32 / 255.0).powf(gamma));
    let grains: [f32; 256] = std::array::from_fn(|_| dice.normal(noise));
    let lights = mottle(dice, picture, 128.0, 20.0 * strength);
    for (pixel, &light) in picture.pixels_mut().zip(lights.data.iter()) {
        let values = order.map(|c| f32::from(if inverted { 255 - pixel[c] } else { pixel[c] }));
        let (grey, chances) = (values.iter().sum::<f32>() / 3.0, dice.count(0, 0xff_ffff));
        pixel.0 = [0, 1, 2].map(|c| {
            let value = curve[usize::from((grey + (values[c] - grey) * saturation + 0.5) as u8)];
            let lit = value * gains[c] * f32::from(light) / 128.0;
            ((lit - 127.5) * contrast + level + grains[chances >> (8 * c) & 255] + 0.5) as u8
        });
    }
}
