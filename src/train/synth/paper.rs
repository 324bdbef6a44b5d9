//! What lies on and behind a page's text, and is not to be found: the back showing through,
//! watermarks, stamps and halftone screens.

use std::f32::consts::TAU;

use super::canvas::{Canvas, Colour, colour};
use super::outline::Outline;
use super::renderer::FontLibrary;
use super::typeset::Block;
use crate::geometry::{Point, Rect};
use crate::net::Rng;
use crate::train::warp::Warp;

/// Mirrored rows, soft and faint.
pub(super) fn show_through(
    rng: &mut Rng,
    library: &FontLibrary,
    canvas: &mut Canvas,
    height: f32,
    turn: f32,
) {
    let (frame, renderer) = (canvas.frame(), library.any(rng, true));
    let rows = (frame.height() / height / 1.5).clamp(1.0, 14.0) as usize;
    let block = Block::rows(rng, &renderer, rows, (frame.width() / height).min(30.0), false);
    let Some(area) = block.bounds() else { return };
    let warp = Warp::shift(-area.centre()).scaled(-height, height).turned(turn).shifted(frame.centre());
    let shapes: Vec<_> = block.ink.into_iter().map(|shape| shape.moved(|point| warp.of(point))).collect();
    let left = 255.0 * (1.0 - rng.between(0.04, 0.17));
    canvas.tint(&canvas.cover(&shapes, true, 0.0).blurred(rng.between(0.7, 1.6)), [left; 3]);
}

/// A word across text of this `height`: large and pale, or smaller and in a coloured frame.
pub(super) fn overprint(rng: &mut Rng, library: &FontLibrary, canvas: &mut Canvas, height: f32) {
    if canvas.truth.0.is_empty() {
        return;
    }
    let (centre, renderer) = (rng.among(&canvas.truth.0).band.centre(), library.any(rng, false));
    let (block, stamp) = (Block::rows(rng, &renderer, 1, 0.5, false), rng.chance(0.55));
    let Some(area) = block.bounds() else { return };
    let size = height * if stamp { rng.between(1.8, 3.5) } else { rng.between(4.0, 9.0) };
    let warp = Warp::shift(-area.centre()).scaled(size, size).turned(rng.normal(28.0)).shifted(centre);
    let place = |shape: Outline| shape.moved(|point| warp.of(point));
    let inks: [Colour; 3] =
        [[225.0, 70.0, 75.0], [95.0, 110.0, 220.0], colour(rng).map(|value| 100.0 + 0.55 * value)];
    let ink = if stamp { rng.of(&inks) } else { [rng.between(175.0, 225.0); 3] };
    let shapes: Vec<_> = block.ink.into_iter().map(place).collect();
    canvas.tint(&canvas.cover(&shapes, true, size * rng.between(0.0, 0.07)), ink);
    if stamp {
        let round = Rect::around([area.centre()]).grown(0.5 * area.width() + 0.4);
        let frame = if rng.chance(0.5) { Outline::oval(round) } else { Outline::rect(area.grown(0.35)) };
        canvas.tint(&canvas.cover(&[place(frame)], false, size * rng.between(0.05, 0.14)), ink);
    }
}

/// Shades a band of the page with the dots of a screen or of a dither.
pub(super) fn halftone(rng: &mut Rng, canvas: &mut Canvas, height: f32) {
    let (period, level) = (rng.between(2.5, (0.3 * height).max(3.0)), rng.between(0.4, 1.5));
    let (dither, slanted) = (rng.chance(0.35).then(|| rng.between(0.08, 0.28)), f32::from(rng.chance(0.4)));
    let side = canvas.frame().height();
    let rows = rng.between(-side, 0.5 * side)..rng.between(0.5 * side, 2.0 * side);
    for (x, y, pixel) in canvas.picture.enumerate_pixels_mut().filter(|(_, y, _)| rows.contains(&(*y as f32)))
    {
        let point = Point::new(x as f32, y as f32);
        let is_dot = match dither {
            // A sequence of low discrepancy spreads dots evenly, as error diffusion does.
            Some(fraction) => point.dot(Point::new(0.754_877_7, 0.569_840_3)).fract() < fraction,
            None => {
                let phase =
                    point.lerp(point + point.turned(), slanted) * (TAU / period / (1.0 + 0.41 * slanted));
                phase.x.cos() + phase.y.cos() > level
            }
        };
        if is_dot {
            pixel.0 = [20; 3];
        }
    }
}
