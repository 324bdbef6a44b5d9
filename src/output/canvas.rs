//! Paints shapes on rows of pixels, whether an image's or one plane of a frame's.

use std::ops::Range;

use crate::geometry::{Band, Point, Rect, polygon};
use crate::passes::resized;
use crate::{Image, Result};

pub(super) struct Canvas<'a> {
    pub(super) data: &'a mut [u8],
    pub(super) size: [u32; 2],
    pub(super) channels: usize,
    /// Its pixels to one of the image's, across and down.
    pub(super) scale: [f32; 2],
}

/// Polygons that may overlap.
pub(super) type Shape = Vec<Vec<Point>>;

/// All that is within `radius` of the outline of `corners`, with square corners.
pub(super) fn stroke(corners: &[Point], radius: f32) -> Shape {
    let around = |(a, b)| Band::from_ribs([[a; 2], [b; 2]]).grown(radius).polygon();
    polygon::edges(corners).filter(|(a, b)| a != b).map(around).collect()
}

impl Canvas<'_> {
    fn place(&self, point: Point) -> Point {
        Point::new(point.x * self.scale[0], point.y * self.scale[1])
    }

    /// Calls `paint` with each row, run of columns and their values that `shape` covers.
    fn runs(&mut self, shape: &[Vec<Point>], mut paint: impl FnMut(usize, Range<usize>, &mut [u8])) {
        let ([width, height], channels) = (self.size.map(|side| side as usize), self.channels);
        for corners in shape {
            let corners: Vec<_> = corners.iter().map(|&corner| self.place(corner)).collect();
            polygon::fill(&corners, [height, width], |y, run| {
                paint(
                    y,
                    run.clone(),
                    &mut self.data[(y * width + run.start) * channels..][..run.len() * channels],
                )
            });
        }
    }

    /// Gives every channel this value.
    pub(super) fn fill(&mut self, shape: &[Vec<Point>], value: u8) {
        self.runs(shape, |_, _, values| values.fill(value));
    }

    /// Leaves no detail that is finer than `cell` of the image's pixels.
    pub(super) fn blur(&mut self, shape: &[Vec<Point>], cell: f32) -> Result<()> {
        let ([width, height], channels) = (self.size, self.channels);
        let bounds = Rect::around(shape.iter().flatten().map(|&corner| self.place(corner)));
        let part = Rect::new(0.0, 0.0, width as f32, height as f32).intersection(bounds.grown(1.0));
        if part.width().min(part.height()) < 1.0 {
            return Ok(());
        }
        let spans = [[part.left, part.width()], [part.top, part.height()]];
        let cells = [0, 1].map(|axis| (spans[axis][1] / (cell * self.scale[axis]).max(2.0)).ceil());
        let image =
            Image { data: self.data[..].into(), width, height, channels, stride: width as usize * channels };
        let coarse = resized(&image, spans.map(|span| span.map(f64::from)), cells.map(|count| count as u32))?;
        let at = |axis: usize, at: usize| (at as f32 + 0.5 - spans[axis][0]) * cells[axis] / spans[axis][1];
        self.runs(shape, |y, run, values| {
            for (x, pixel) in run.zip(values.chunks_exact_mut(channels)) {
                let colour = coarse.sample(Point::new(at(0, x), at(1, y)), |colour| colour);
                pixel.iter_mut().zip(colour).for_each(|(value, mean)| *value = (mean + 0.5) as u8);
            }
        });
        Ok(())
    }
}

/// The planes of a frame: its brightness, and then its two of colour if it has them.
pub(super) fn planes(frame: &mut crate::input::Frame) -> impl Iterator<Item = Canvas<'_>> {
    frame.planes_mut().map(|(data, size, shrunk)| Canvas {
        data,
        size,
        channels: 1,
        scale: shrunk.map(|times| 1.0 / times as f32),
    })
}
