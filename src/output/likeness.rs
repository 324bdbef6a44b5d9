//! Tells whether a text is still the same, by normalised cross-correlation of thumbnails.

use crate::Image;
use crate::geometry::{Band, Point};
use crate::pixels::straightened;

const ROWS: u32 = 8;
/// Different texts of one font and size correlate less than this.
const SAME: f32 = 0.6;

/// What a text looked like.
#[derive(Clone, Debug)]
pub(super) struct Thumbnail {
    band: Band,
    /// Of length 1. Each row is less its mean, which is much the same for any line of print.
    values: Vec<f32>,
}

impl Thumbnail {
    pub(super) fn of(image: &Image<'_>, band: Band) -> Self {
        let columns = ((6.0 * band.length() / band.height()) as u32).clamp(ROWS, 256).next_power_of_two();
        let grey = straightened(image, &band, [columns, ROWS]).to_luma8();
        let centred = |row: &[u8]| {
            let mean = row.iter().map(|&value| f32::from(value)).sum::<f32>() / columns as f32;
            Vec::from_iter(row.iter().map(|&value| f32::from(value) - mean))
        };
        let values: Vec<_> = grey.chunks(columns as usize).flat_map(centred).collect();
        let length = values.iter().map(|value| value * value).sum::<f32>().sqrt().max(1.0);
        Self { band, values: values.iter().map(|value| value / length).collect() }
    }

    fn is_like(&self, other: &Self) -> bool {
        self.values.len() == other.values.len()
            && self.values.iter().zip(&other.values).map(|(a, b)| a * b).sum::<f32>() > SAME
    }

    /// Whether `image`, which has `now`, still shows this text. Outlines differ from frame to frame, so
    /// the old one is tried too: where it was, where the picture's `motion` takes it, and on the new one.
    pub(super) fn is_still_in(&self, image: &Image<'_>, now: &Self, motion: Point) -> bool {
        let steps = [Point::default(), motion, now.band.centre() - self.band.centre()];
        self.is_like(now)
            || steps.iter().any(|&step| self.is_like(&Self::of(image, self.band.map(|point| point + step))))
    }
}
