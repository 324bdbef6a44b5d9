//! Cuts a training crop from a labelled picture.

use crate::Image;
use crate::dataset::Truth;
use crate::dice::Dice;
use crate::geometry::{Band, Point};
use crate::train::synth::Canvas;
use crate::train::warp::Warp;

/// Draws part of `image` on `canvas`, turned by `turn` degrees, and labels it. With `on_text`, the
/// part has some of the picture's text in it, often at a size chosen for that text.
pub(super) fn cut(
    dice: &mut Dice,
    image: &Image<'_>,
    truth: &Truth,
    turn: f32,
    on_text: bool,
    canvas: &mut Canvas,
) {
    /// A larger picture is usually shrunk to about this long side, so that a crop has some context.
    const SEEN: f32 = 1100.0;
    let (frame, extent) = (canvas.frame(), Point::new(image.width as f32, image.height as f32));
    let (side, usual) = (frame.width(), (SEEN / extent.x.max(extent.y)).min(1.0));
    let (mut scale, mut centre) = (usual * dice.factor(0.5, 2.0), dice.point(extent));
    let texts: Vec<_> = truth.0.iter().filter(|mark| mark.known).collect();
    if on_text && !texts.is_empty() {
        let band = &dice.among(&texts).band;
        if dice.chance(0.55) {
            let height = if dice.chance(0.55) {
                dice.factor(10.0, 30.0)
            } else {
                dice.factor(30.0, 190.0).min(0.4 * side)
            };
            scale = (height / band.height().min(band.length()).max(1.0)).clamp(0.2 * usual, 2.8);
        }
        centre =
            band.centre() + (dice.point(Point::new(0.84, 0.84)) - Point::new(0.42, 0.42)) * (side / scale);
    }
    let within = |at: f32, extent: f32| {
        let margin = (0.45 * side / scale).min(extent / 2.0);
        at.clamp(margin, extent - margin)
    };
    let (stretch, mirrored) = (dice.factor(0.8, 1.25), dice.chance(0.1));
    let warp = Warp::shift(-Point::new(within(centre.x, extent.x), within(centre.y, extent.y)));
    let mut warp =
        warp.scaled(scale * stretch * if mirrored { -1.0 } else { 1.0 }, scale / stretch).turned(turn);
    if dice.chance(0.4) {
        warp = warp.leaning(dice, 0.07, 0.15 / side);
    }
    let warp = warp.shifted(frame.centre());
    warp.draw(image, scale, &mut canvas.picture);
    let mut truth = truth.within(warp.source(frame)).moved(|point| warp.of(point));
    for mark in truth.0.iter_mut().filter(|_| mirrored) {
        // It runs the other way, so that it still winds clockwise.
        mark.band = Band::from_ribs(mark.band.ribs().rev());
        mark.directed = false;
    }
    canvas.label(truth);
}
