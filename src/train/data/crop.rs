//! Cuts a training crop from a labelled picture, as detection would show it to the network.

use image::imageops::replace;

use crate::Image;
use crate::dataset::{Mark, Truth};
use crate::geometry::{Band, Point, Rect};
use crate::net::Rng;
use crate::train::synth::canvas::Canvas;
use crate::train::warp::Warp;

/// A larger picture is usually shrunk to about this long side, so that a crop has some context.
const SEEN: f32 = 1100.0;
/// Text that is lower than this is only a texture, and a block of it must not be taken for a word.
const TEXTURE: f32 = 2.5;

/// A picture and its truth.
#[derive(Clone, Copy)]
pub(super) struct Labelled<'a> {
    pub(super) image: &'a Image<'a>,
    pub(super) truth: &'a Truth,
    /// Whether it is a scan or a screen, which is seen head on and whose text is seldom large.
    pub(super) flat: bool,
}

impl<'a> Labelled<'a> {
    fn extent(self) -> Point {
        Point::new(self.image.width as f32, self.image.height as f32)
    }

    fn usual_scale(self) -> f32 {
        (SEEN / self.extent().x.max(self.extent().y)).min(1.0)
    }

    fn any_text(self, rng: &mut Rng) -> Option<&'a Band> {
        let texts: Vec<&Mark> = self.truth.0.iter().filter(|mark| mark.known).collect();
        (!texts.is_empty()).then(|| &rng.among(&texts).band)
    }

    /// The scale at which `band` has this height, within reason.
    fn scale_for(self, band: &Band, height: f32) -> f32 {
        (height / band.height().min(band.length()).max(1.0)).clamp(0.2 * self.usual_scale(), 2.8)
    }

    /// Draws it on `canvas`, and labels that. `scale` is about how much `warp` enlarges.
    fn draw(self, warp: Warp, scale: f32, mirrored: bool, canvas: &mut Canvas) {
        warp.draw(self.image, scale, &mut canvas.picture);
        let mut truth = self.truth.within(warp.source(canvas.frame())).moved(|point| warp.of(point));
        truth.0.retain(|mark| mark.band.height() >= TEXTURE);
        for mark in truth.0.iter_mut().filter(|_| mirrored) {
            // It runs the other way, so that it still winds clockwise.
            mark.band = Band::from_ribs(mark.band.ribs().rev());
            mark.directed = false;
        }
        canvas.label(truth);
    }

    /// Draws part of it on `canvas`, turned by `turn` degrees. With `on_text`, the part has some of
    /// the picture's text in it, often at a size chosen for that text.
    pub(super) fn cut(self, rng: &mut Rng, turn: f32, on_text: bool, canvas: &mut Canvas) {
        let (frame, extent) = (canvas.frame(), self.extent());
        let zoom = if self.flat { rng.factor(0.65, 2.0) } else { rng.factor(0.5, 2.0) };
        let (side, mut scale, mut centre) = (frame.width(), self.usual_scale() * zoom, rng.point(extent));
        if let Some(band) = self.any_text(rng).filter(|_| on_text) {
            if rng.chance(0.55) {
                let height = if rng.chance(if self.flat { 0.85 } else { 0.55 }) {
                    rng.factor(10.0, 30.0)
                } else {
                    rng.factor(30.0, 190.0).min(0.45 * side)
                };
                scale = self.scale_for(band, height);
            }
            centre =
                band.centre() + (rng.point(Point::new(0.84, 0.84)) - Point::new(0.42, 0.42)) * (side / scale);
        }
        let within = |at: f32, extent: f32| {
            let margin = (0.45 * side / scale).min(extent / 2.0);
            at.clamp(margin, extent - margin)
        };
        let head_on = self.flat && turn == 0.0;
        let (stretch, mirrored) =
            if head_on { (rng.factor(0.93, 1.08), false) } else { (rng.factor(0.8, 1.25), rng.chance(0.07)) };
        let warp = Warp::shift(-Point::new(within(centre.x, extent.x), within(centre.y, extent.y)));
        let mut warp =
            warp.scaled(scale * stretch * if mirrored { -1.0 } else { 1.0 }, scale / stretch).turned(turn);
        if !head_on && rng.chance(0.4) {
            warp = warp.leaning(rng, 0.07, 0.15 / side);
        }
        self.draw(warp.shifted(frame.centre()), scale, mirrored, canvas);
    }

    /// A part to pack, and its scale: the whole picture from afar, or a patch around some text.
    fn patch(self, rng: &mut Rng, afar: bool, side: f32) -> (Rect, f32) {
        let whole = Rect::around([Point::default(), self.extent()]);
        let Some(band) = self.any_text(rng).filter(|_| !afar) else {
            return (whole, side * rng.factor(0.25, 1.2) / whole.width().max(whole.height()));
        };
        let (ink, height) = (band.bounds(), band.height());
        let room = Point::new(rng.factor(0.6, 3.0), rng.factor(0.25, 2.0)) * height;
        let area = Rect::around([ink.corners()[0] - room, ink.corners()[2] + room]).intersection(whole);
        (area, self.scale_for(band, rng.factor(13.0, 30.0)))
    }
}

/// Packs parts of pictures side by side in rows, as detection packs windows into a mosaic. `next`
/// calls back with a picture. With `afar`, each is whole and small, as at the top of the pyramid.
pub(super) fn mosaic(
    rng: &mut Rng,
    afar: bool,
    canvas: &mut Canvas,
    mut next: impl FnMut(&mut Rng, &mut dyn FnMut(&mut Rng, Labelled<'_>)) -> crate::Result<()>,
) -> crate::Result<()> {
    const LEAST: u32 = 24;
    let (side, [mut left, mut top, mut bottom]) = (canvas.picture.width(), [0; 3]);
    while top + LEAST < side {
        next(rng, &mut |rng, picture| {
            let (area, scale) = picture.patch(rng, afar, side as f32);
            let fitted = |length: f32, from: u32| ((length * scale) as u32).clamp(8, side - from);
            let size = [fitted(area.width(), left), fitted(area.height(), top)];
            let mut tile = Canvas::plain(size, [128.0; 3]);
            picture.draw(Warp::shift(-area.corners()[0]).scaled(scale, scale), scale, false, &mut tile);
            if [left, top] == [0; 2] {
                *canvas = Canvas::plain([side; 2], tile.picture[(0, 0)].0.map(f32::from));
            }
            replace(&mut canvas.picture, &tile.picture, left.into(), top.into());
            let (corner, frame) = (Point::new(left as f32, top as f32), tile.frame());
            // What is cut short may seem to go on in the next tile, and is neither asked for nor punished.
            for mark in &mut tile.truth.0 {
                mark.known &=
                    mark.band.points().all(|point| frame.grown(0.3 * mark.band.height()).contains(point));
            }
            canvas.label(tile.truth.cut_to(frame).moved(|point| point + corner));
            (left, bottom) = (left + size[0] + rng.count(8, 15) as u32, bottom.max(top + size[1]));
        })?;
        if left + LEAST >= side {
            (left, top) = (0, bottom);
        }
    }
    Ok(())
}
