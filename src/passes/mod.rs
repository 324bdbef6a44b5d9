//! Makes a detector of a scan.

mod options;
mod resize;

pub use options::Options;

use crate::geometry::{Band, Point, Rect};
use crate::post::group;
use crate::{Detections, Detector, Image, Line, Region, Result, Scan};

/// Larger images are shrunk to this long side, unless an option fixes another.
const LONG_SIDE: u32 = 1280;

/// The [`Detector`] that a [`Scan`] makes. It scales the image, scans it, groups the words into
/// lines, and sees to it that every outline is simple, clockwise and inside the image.
#[derive(Debug)]
pub struct Passes<S> {
    scan: S,
    options: Options,
}

impl<S: Scan> Passes<S> {
    /// Fails if an option is out of its range.
    pub fn new(scan: S, options: &Options) -> Result<Self> {
        options.check()?;
        Ok(Self { scan, options: options.clone() })
    }

    /// The scan that this was made of.
    pub fn scan(&self) -> &S {
        &self.scan
    }

    /// The whole image as the scan is shown it, and how many of the image's pixels one of its is
    /// wide and high.
    pub(crate) fn overview<'a>(&self, image: &'a Image<'_>) -> Result<(Image<'a>, [f32; 2])> {
        let (size, long) = ([image.width, image.height].map(f64::from), image.width.max(image.height));
        let wanted = self.options.long_side.unwrap_or(long.min(LONG_SIDE));
        if wanted == long {
            return Ok((image.crop(0, 0, image.width, image.height), [1.0; 2]));
        }
        let scaled = size.map(|side| (side * f64::from(wanted) / f64::from(long)).round().max(1.0) as u32);
        let window = resize::resized(image, [0.0, 0.0, size[0], size[1]], scaled)?;
        Ok((window, [0, 1].map(|axis| size[axis] as f32 / scaled[axis] as f32)))
    }

    fn find(&self, image: &Image<'_>) -> Result<Detections> {
        let (window, [wide, high]) = self.overview(image)?;
        let candidates = self.scan.scan(&[window])?.pop().unwrap_or_default();
        let frame = Rect::new(0.0, 0.0, image.width as f32, image.height as f32);
        let place = |band: &Band| band.map(|p| Point::new(p.x * wide, p.y * high)).confined(frame);
        let lines = group(candidates, self.options.min_score.unwrap_or(self.scan.needs().min_score));
        let lines = lines.into_iter().filter_map(|line| {
            let region = Region::new(place(&line.band)?, line.score);
            Some(Line::new(region, line.words.into_iter().filter_map(|word| word.map_bands(place)).collect()))
        });
        Ok(Detections::new(image.width, image.height, lines.collect()))
    }
}

impl<S: Scan> Detector for Passes<S> {
    fn detect(&self, image: &Image<'_>) -> Result<Detections> {
        // Entering the pool once saves a sleep and a wake-up at every parallel step.
        rayon::scope(|_| self.find(image))
    }
}
