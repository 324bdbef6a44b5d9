//! Backgrounds without text, and things that detectors mistake for it.

use super::canvas::{Canvas, colour, slope};
use super::outline::Outline;
use crate::Image;
use crate::geometry::{Point, Rect};
use crate::net::Rng;
use crate::train::augment::mottle;
use crate::train::warp::Warp;

/// Part of one of the user's pictures, large enough to fill the canvas.
pub(super) fn photograph(rng: &mut Rng, image: &Image<'_>, size: [u32; 2]) -> Canvas {
    let mut canvas = Canvas::plain(size, colour(rng));
    let (frame, extent) = (canvas.frame(), Point::new(image.width as f32, image.height as f32));
    let least = (frame.width() / extent.x).max(frame.height() / extent.y);
    let scale = least * rng.factor(1.0, (1.5 / least).max(1.5));
    let slack = extent - frame.corners()[2] * scale.recip();
    let mirror = rng.of(&[1.0, -1.0]);
    let warp = Warp::shift(-((extent - slack) * 0.5 + rng.point(slack))).scaled(scale * mirror, scale);
    warp.shifted(frame.centre()).draw(image, scale, &mut canvas.picture);
    canvas
}

/// Shapes of all sizes that hide each other, under a mottle. That has the edges and the spectrum of a
/// photograph.
pub(super) fn procedural(rng: &mut Rng, size: [u32; 2]) -> Canvas {
    let palette = [(); 3].map(|()| colour(rng));
    let mut canvas = Canvas::plain(size, palette[0]);
    let (frame, long) = (canvas.frame(), size[0].max(size[1]) as f32);
    for i in 0..rng.of(&[0, 3, 12, 40, 120]) {
        let side = long * rng.between(0.3, 1.0) / (1.0 + i as f32).powf(0.7);
        let shape = Outline::round(
            Rect::new(0.0, 0.0, side, side * rng.factor(0.15, 2.0)),
            rng.of(&[3, 4, 4, 4, 6, 24]),
            |_| 0.0,
        );
        let turns = [45.0, rng.between(0.0, 360.0)];
        let warp = Warp::shift(Point::new(-0.5, -0.5) * side)
            .turned(rng.of(&turns))
            .shifted(rng.point(frame.corners()[2]));
        let light = rng.normal(30.0);
        canvas.fill(
            &[shape.moved(|point| warp.of(point))],
            rng.of(&palette).map(|value| value + light),
            slope(rng, 30.0),
        );
    }
    for grain in [0.4 * long, rng.factor(2.0, 30.0)] {
        let strength = rng.between(-6.0, if grain > 30.0 { 25.0 } else { 12.0 });
        if strength > 0.0 {
            let noise = mottle(rng, &canvas.picture, grain, strength);
            for (pixel, &noise) in canvas.picture.pixels_mut().zip(noise.data.iter()) {
                pixel.0 = pixel.0.map(|value| value.saturating_add_signed(noise.wrapping_sub(128) as i8));
            }
        }
    }
    canvas
}

/// Curls, and rows of bars, windows and buttons.
pub(super) fn clutter(rng: &mut Rng, canvas: &mut Canvas) {
    let corner = canvas.frame().corners()[2];
    for _ in 0..rng.of(&[0, 0, 2, 6]) {
        let (centre, radius, start) = (rng.point(corner), rng.factor(15.0, 120.0), rng.between(0.0, 7.0));
        let (sweep, decay) = (rng.between(3.0, 14.0), rng.between(0.0, 0.25));
        let angles = (0..60).map(|i| sweep * i as f32 / 60.0);
        let curl = angles.map(|angle| {
            centre
                + Point::from(<[f32; 2]>::from((start + angle).sin_cos())) * (radius * (-decay * angle).exp())
        });
        canvas.stroke(&[Outline::line(curl)], colour(rng), rng.between(1.0, 5.0));
    }
    for _ in 0..rng.count(1, 3) {
        let (step, kind, filled) = (rng.factor(5.0, 50.0), rng.count(0, 3), rng.between(0.15, 0.8));
        let (tall, rows, turns) =
            (step * rng.factor(0.6, 6.0), rng.of(&[1, 1, 2, 5]), [0.0, 0.0, rng.between(-90.0, 90.0)]);
        let warp = Warp::shift(Point::default()).turned(rng.of(&turns)).shifted(rng.point(corner));
        let cell = |i: usize| {
            let width = step * if kind == 1 { rng.between(0.1, 0.8) } else { filled };
            let cell = Rect::new(
                (i / rows) as f32 * step,
                (i % rows) as f32 * tall * 1.4,
                width,
                if kind == 2 { width } else { tall },
            );
            if kind == 2 { Outline::oval(cell) } else { Outline::polygon(cell.corners()) }
                .moved(|point| warp.of(point))
        };
        let cells: Vec<_> = (0..rows * (3 + step as usize % 16)).map(cell).collect();
        if kind == 3 {
            canvas.stroke(&cells, colour(rng), 1.0)
        } else {
            canvas.fill(&cells, colour(rng), Point::default())
        }
    }
}
