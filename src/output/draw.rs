//! Outlines drawn over the image.

use image::{Rgb, RgbImage};

use crate::input::Frame;
use crate::pixels::canvas::{circle, paint, stroke};
use crate::{Detections, Image, Level, Region};

const OUTLINE: Rgb<u8> = Rgb([0, 230, 70]);
const SHADOW: Rgb<u8> = Rgb([0, 50, 20]);
const START: Rgb<u8> = Rgb([255, 40, 120]);

/// A copy of `image` with the regions of one level outlined, and a dot on each one's own top left.
#[doc(alias("visualize", "overlay"))]
pub fn draw(image: &Image<'_>, found: &Detections, level: Level) -> RgbImage {
    let mut canvas = image.to_rgb8();
    let regions = found.regions(level);
    // Thick enough to see when the picture is shrunk to a screen, but not so that it hides the text.
    let height = regions.iter().map(|region| region.band.height()).sum::<f32>() / regions.len().max(1) as f32;
    let radius = (height / 30.0).min(image.width.max(image.height) as f32 / 900.0).floor() + 0.6;
    for (colour, extra) in [(SHADOW, 1.0), (OUTLINE, 0.0)] {
        regions
            .iter()
            .for_each(|region| paint(&mut canvas, &stroke(&region.polygon(), radius + extra), colour));
    }
    let starts: Vec<_> =
        regions.iter().map(|region| circle(region.band.top()[0], 2.0 * radius + 1.5)).collect();
    paint(&mut canvas, &starts, START);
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
        frame.planes().zip(colour).for_each(|(mut plane, value)| plane.fill(&outline, value as u8));
    }
}
