//! Paints shapes on rows of pixels, whether an image's or one plane of a frame's.

use std::ops::Range;

use image::{Rgb, RgbImage};

use super::image::Image;
use crate::geometry::{Band, Point, polygon};

pub(crate) struct Canvas<'a> {
    pub(crate) data: &'a mut [u8],
    pub(crate) size: [u32; 2],
    pub(crate) channels: usize,
    /// Its pixels to one of the image's, across and down.
    pub(crate) scale: [f32; 2],
}

/// Polygons that may overlap.
pub(crate) type Shape = Vec<Vec<Point>>;

/// All that is within `radius` of the outline of `corners`, with square corners.
pub(crate) fn stroke(corners: &[Point], radius: f32) -> Shape {
    let around = |(a, b)| Band::from_ribs([[a; 2], [b; 2]]).grown(radius).polygon();
    polygon::edges(corners).filter(|(a, b)| a != b).map(around).collect()
}

impl Canvas<'_> {
    pub(crate) fn place(&self, point: Point) -> Point {
        Point::new(point.x * self.scale[0], point.y * self.scale[1])
    }

    pub(crate) fn image(&self) -> Image<'_> {
        let ([width, height], channels) = (self.size, self.channels);
        Image { data: self.data[..].into(), width, height, channels, stride: width as usize * channels }
    }

    /// Calls `paint` with each row, run of columns and their values that `shape` covers.
    pub(crate) fn runs(
        &mut self,
        shape: &[Vec<Point>],
        mut paint: impl FnMut(usize, Range<usize>, &mut [u8]),
    ) {
        let ([width, height], channels) = (self.size.map(|side| side as usize), self.channels);
        for corners in shape {
            let corners: Vec<_> = corners.iter().map(|&corner| self.place(corner)).collect();
            polygon::fill(&corners, [height, width], |y, run| {
                if run.is_empty() {
                    return;
                }
                paint(
                    y,
                    run.clone(),
                    &mut self.data[(y * width + run.start) * channels..][..run.len() * channels],
                )
            });
        }
    }

    /// Gives every channel this value.
    pub(crate) fn fill(&mut self, shape: &[Vec<Point>], value: u8) {
        self.runs(shape, |_, _, values| values.fill(value));
    }

    /// A canvas of one channel takes the first of `colour`.
    pub(crate) fn paint(&mut self, shape: &[Vec<Point>], colour: [u8; 3]) {
        match self.channels {
            3 if colour != [colour[0]; 3] => {
                self.runs(shape, |_, _, values| values.as_chunks_mut().0.fill(colour))
            }
            _ => self.fill(shape, colour[0]),
        }
    }
}

/// Paints `shape` on a picture in one colour.
pub(crate) fn paint(picture: &mut RgbImage, shape: &[Vec<Point>], Rgb(colour): Rgb<u8>) {
    let size = [picture.width(), picture.height()];
    Canvas { data: picture, size, channels: 3, scale: [1.0; 2] }.paint(shape, colour);
}

/// The corners of what passes for a circle.
pub(crate) fn circle(centre: Point, radius: f32) -> Vec<Point> {
    let angles = (0..20).map(|i| i as f32 * std::f32::consts::TAU / 20.0);
    angles.map(|angle| centre + Point::new(angle.cos(), angle.sin()) * radius).collect()
}
