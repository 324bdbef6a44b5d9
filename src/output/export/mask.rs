//! Text as a binary mask.

use image::GrayImage;

use crate::pixels::canvas::Canvas;
use crate::{Detections, Level, Region};

/// A picture that is 255 in the regions of one level, and 0 elsewhere.
pub fn mask(found: &Detections, level: Level) -> GrayImage {
    let (mut mask, size) = (GrayImage::new(found.width(), found.height()), [found.width(), found.height()]);
    let outlines: Vec<_> = found.regions(level).into_iter().map(Region::polygon).collect();
    Canvas { data: &mut mask, size, channels: 1, scale: [1.0; 2] }.fill(&outlines, 255);
    mask
}
