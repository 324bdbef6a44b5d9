//! How the letters of a sign are painted.

use super::canvas::{Canvas, Colour, against, slope};
use super::outline::Outline;
use crate::geometry::Point;
use crate::net::Rng;

fn shifted(words: &[Outline], by: Point) -> Vec<Outline> {
    words.iter().map(|word| word.clone().moved(|point| point + by)).collect()
}

/// Letters of the background's own colour, which show only by the light on their edges.
pub(super) fn emboss(rng: &mut Rng, canvas: &mut Canvas, words: &[Outline], height: f32) {
    let light =
        Point::from(<[f32; 2]>::from(rng.between(0.0, 7.0).sin_cos())) * (height * rng.between(0.015, 0.04));
    let (softness, strength) = ((height * rng.between(0.015, 0.04)).max(0.5), rng.between(40.0, 120.0));
    let weight = height * rng.between(0.0, 0.05);
    for side in [1.0, -1.0] {
        let cover = canvas.cover(&shifted(words, light * side), true, weight).blurred(softness);
        canvas.lighten(&cover, strength * side);
    }
}

/// Letters with a rim that sets them off from any background, as subtitles have. They may be hollow.
pub(super) fn subtitle(rng: &mut Rng, canvas: &mut Canvas, words: &[Outline], height: f32) {
    let (pen, weight) = (height * rng.between(0.08, 0.2), height * rng.between(0.0, 0.05));
    let inks = [[250.0; 3], [250.0; 3], [250.0, 240.0, 30.0]];
    let (ink, rim, flat) = (rng.of(&inks), [rng.between(0.0, 40.0); 3], Point::default());
    let inside = canvas.cover(words, true, weight);
    if height > 20.0 && rng.chance(0.3) {
        let rim = if rng.chance(0.7) { rim } else { ink };
        canvas.paint(&canvas.cover(words, true, weight + 0.7 * pen).without(&inside), rim, flat);
    } else {
        canvas.paint(&canvas.cover(words, true, weight + pen), rim, flat);
        canvas.paint(&inside, ink, flat);
    }
}

/// Paints `words` with whatever befalls them: weight, shadow, outline, glow, blur and wear.
pub(super) fn paint(
    rng: &mut Rng,
    canvas: &mut Canvas,
    words: &[Outline],
    [mut ink, background]: [Colour; 2],
    height: f32,
) {
    let (large, flat) = (height > 24.0, Point::default());
    let weight = if large && rng.chance(0.2) { height * rng.between(0.02, 0.06) } else { 0.0 };
    if rng.chance(0.15) {
        let (shade, step) =
            (against(rng, ink), (rng.point(Point::new(0.1, 0.1)) - Point::new(0.05, 0.05)) * height);
        canvas.fill(&[shifted(words, step), shifted(words, step * 2.0)].concat(), shade, flat);
    }
    if height > 16.0 && rng.chance(0.15) {
        let hollow = large && rng.chance(0.25);
        let rim = canvas.cover(words, true, weight + height * rng.between(0.04, 0.16));
        canvas.paint(&rim, if hollow { ink } else { against(rng, ink) }, flat);
        ink = if hollow { background } else { ink };
    }
    let mut cover = canvas.cover(words, true, weight);
    if rng.chance(0.06) {
        canvas.paint(&cover.blurred((0.12 * height).min(4.0)), ink, flat);
    }
    if large && weight > 0.0 && rng.chance(0.15) {
        let pitch = (height as u32 / 10).max(3);
        cover = cover.worn(|x, y| f32::from(x % pitch > 0 && y % pitch > 0));
    }
    if rng.chance(0.45) {
        cover = cover.blurred(rng.between(0.3, (0.3 + 0.04 * height).min(2.2)));
    }
    if rng.chance(0.12) {
        let wear: Vec<_> = (0..1021).map(|_| rng.between(0.4, 1.5)).collect();
        cover = cover.worn(|x, y| wear[(x / 3 + y / 3 * 89) as usize % wear.len()]);
    }
    let spread = rng.of(&[0.0, 8.0, 20.0]);
    canvas.paint(&cover, ink, slope(rng, spread));
}
