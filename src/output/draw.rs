//! Outlines drawn over the image.

use image::{Rgb, RgbImage};
use imageproc::drawing::{BresenhamLineIter, draw_filled_circle_mut};

use super::canvas::{planes, stroke};
use crate::geometry::{Point, Rect};
use crate::input::Frame;
use crate::{Detections, Image, Level, Region};

const OUTLINE: Rgb<u8> = Rgb([0, 230, 70]);
const SHADOW: Rgb<u8> = Rgb([0, 50, 20]);
const START: Rgb<u8> = Rgb([255, 40, 120]);

/// A copy of `image` with the regions of one level outlined, and a dot on each one's own top left.
pub fn draw(image: &Image<'_>, found: &Detections, level: Level) -> RgbImage {
    let mut canvas = image.to_rgb8();
    let frame = Rect::new(0.0, 0.0, (image.width - 1) as f32, (image.height - 1) as f32);
    let pixel = |point: Point| (frame.nearest(point).x.round(), frame.nearest(point).y.round());
    let regions = found.regions(level);
    // Thick enough to see when the picture is shrunk to a screen, but not so that it hides the text.
    let height = regions.iter().map(|region| region.band.height()).sum::<f32>() / regions.len().max(1) as f32;
    let radius = (height / 30.0).min(frame.width().max(frame.height()) / 900.0) as i32;
    for (colour, extra) in [(SHADOW, 1), (OUTLINE, 0)] {
        for region in &regions {
            let (polygon, radius) = (region.polygon(), radius + extra);
            for (&from, &to) in polygon.iter().zip(polygon.iter().cycle().skip(1)) {
                BresenhamLineIter::new(pixel(from), pixel(to))
                    .for_each(|at| draw_filled_circle_mut(&mut canvas, at, radius, colour));
            }
        }
    }
    for region in regions {
        let (x, y) = pixel(region.band.top()[0]);
        draw_filled_circle_mut(&mut canvas, (x as i32, y as i32), 2 * radius + 2, START);
    }
    canvas
}

/// Outlines `regions` in a frame of video, each in a colour that goes with its one of `ids`.
pub fn draw_tracks(frame: &mut Frame, regions: &[&Region], ids: &[u64]) {
    /// The golden angle, which keeps the hues of nearby ids far apart.
    const TURN: f32 = 2.4;
    let radius = (frame.width().max(frame.height()) as f32 / 900.0).max(1.0);
    for (region, id) in regions.iter().zip(ids) {
        let (outline, (sin, cos)) = (stroke(&region.polygon(), radius), ((id % 360) as f32 * TURN).sin_cos());
        let colour = [150.0, 128.0 + 100.0 * cos, 128.0 + 100.0 * sin];
        planes(frame).zip(colour).for_each(|(mut plane, value)| plane.fill(&outline, value as u8));
    }
}
