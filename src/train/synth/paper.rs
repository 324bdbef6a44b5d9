//! What lies on and behind a page's text, and is not to be found: the back showing through,
//! watermarks, stamps and halftone screens.

use std::f32::consts::TAU;

use super::canvas::{Canvas, Colour, colour};
use super::hand::Hands;
use super::outline::Outline;
use super::typeset::Block;
use crate::geometry::{Point, Rect};
use crate::net::Dice;
use crate::train::warp::Warp;

/// Mirrored rows, soft and faint.
pub(super) fn show_through(dice: &mut Dice, hands: &Hands, canvas: &mut Canvas, height: f32, turn: f32) {
    let (frame, hand) = (canvas.frame(), hands.any(dice, true));
    let rows = (frame.height() / height / 1.5).clamp(1.0, 14.0) as usize;
    let block = Block::rows(dice, &hand, rows, (frame.width() / height).min(30.0), false);
    let Some(area) = block.bounds() else { return };
    let warp = Warp::shift(-area.centre()).scaled(-height, height).turned(turn).shifted(frame.centre());
    let shapes: Vec<_> = block.ink.into_iter().map(|shape| shape.moved(|point| warp.of(point))).collect();
    let left = 255.0 * (1.0 - dice.between(0.04, 0.17));
    canvas.tint(&canvas.cover(&shapes, true, 0.0).blurred(dice.between(0.7, 1.6)), [left; 3]);
}

/// A word across text of this `height`: large and pale, or smaller and in a coloured frame.
pub(super) fn overprint(dice: &mut Dice, hands: &Hands, canvas: &mut Canvas, height: f32) {
    if canvas.truth.0.is_empty() {
        return;
    }
    let (centre, hand) = (dice.among(&canvas.truth.0).band.centre(), hands.any(dice, false));
    let (block, stamp) = (Block::rows(dice, &hand, 1, 0.5, false), dice.chance(0.55));
    let Some(area) = block.bounds() else { return };
    let size = height * if stamp { dice.between(1.8, 3.5) } else { dice.between(4.0, 9.0) };
    let warp = Warp::shift(-area.centre()).scaled(size, size).turned(dice.normal(28.0)).shifted(centre);
    let place = |shape: Outline| shape.moved(|point| warp.of(point));
    let inks: [Colour; 3] =
        [[225.0, 70.0, 75.0], [95.0, 110.0, 220.0], colour(dice).map(|value| 100.0 + 0.55 * value)];
    let ink = if stamp { dice.of(&inks) } else { [dice.between(175.0, 225.0); 3] };
    let shapes: Vec<_> = block.ink.into_iter().map(place).collect();
    canvas.tint(&canvas.cover(&shapes, true, size * dice.between(0.0, 0.07)), ink);
    if stamp {
        let round = Rect::around([area.centre()]).grown(0.5 * area.width() + 0.4);
        let frame = if dice.chance(0.5) { Outline::oval(round) } else { Outline::rect(area.grown(0.35)) };
        canvas.tint(&canvas.cover(&[place(frame)], false, size * dice.between(0.05, 0.14)), ink);
    }
}

/// Shades a band of the page with the dots of a screen or of a dither.
pub(super) fn halftone(dice: &mut Dice, canvas: &mut Canvas, height: f32) {
    let (period, level) = (dice.between(2.5, (0.3 * height).max(3.0)), dice.between(0.4, 1.5));
    let (dither, slanted) =
        (dice.chance(0.35).then(|| dice.between(0.08, 0.28)), f32::from(dice.chance(0.4)));
    let side = canvas.frame().height();
    let rows = dice.between(-side, 0.5 * side)..dice.between(0.5 * side, 2.0 * side);
    for (x, y, pixel) in canvas.picture.enumerate_pixels_mut().filter(|(_, y, _)| rows.contains(&(*y as f32)))
    {
        let point = Point::new(x as f32, y as f32);
        let is_dot = match dither {
            // A sequence of low discrepancy spreads dots evenly, as error diffusion does.
            Some(share) => point.dot(Point::new(0.754_877_7, 0.569_840_3)).fract() < share,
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
