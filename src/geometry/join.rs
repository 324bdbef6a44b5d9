//! Bands as parts of longer ones.

use super::{Band, Point, Rect, RotatedRect, Spine, polygon};

impl Band {
    /// `parts` in the order in which they lie along this band.
    pub(crate) fn in_order<T>(
        &self,
        parts: impl IntoIterator<Item = T>,
        band: impl Fn(&T) -> &Self,
    ) -> Vec<T> {
        let spine = self.spine();
        let mut placed: Vec<_> =
            parts.into_iter().map(|part| (spine.locate(band(&part).centre()).x, part)).collect();
        placed.sort_by(|a, b| a.0.total_cmp(&b.0));
        placed.into_iter().map(|(_, part)| part).collect()
    }

    /// The stretch of the band whose middle line is in `rect`, or close to it.
    pub(crate) fn part_in(&self, rect: Rect) -> Option<Self> {
        const STEPS: usize = 128;
        let (spine, half) = (self.spine(), self.height() / 2.0);
        let distances = (0..=STEPS).map(|i| spine.length() * i as f32 / STEPS as f32);
        let mut inside = distances.filter(|&along| rect.grown(half / 2.0).contains(spine.at(along).0));
        let (left, right) = (inside.next()?, inside.next_back()?);
        Some(spine.band(Rect { left, top: -half, right, bottom: half }))
    }

    /// The way that most of the length of `bands` reads.
    pub(crate) fn common_direction(bands: &[&Self]) -> Point {
        bands.iter().fold(Point::default(), |sum, band| sum + band.direction() * band.length()).unit()
    }

    /// The band that holds all of `parts`, which are one or more: a rectangle if they lie straight.
    pub(crate) fn joined(parts: &[&Self]) -> Self {
        /// How much higher than its highest part a straight band may be.
        const SLACK: f32 = 1.6;
        if let [only] = parts {
            return (*only).clone();
        }
        let points: Vec<_> = parts.iter().flat_map(|part| part.points()).collect();
        let direction = Self::common_direction(parts);
        let rect = RotatedRect::smallest(&points).facing(direction);
        let straight = Self::from_quad(rect.corners());
        let height = parts.iter().map(|part| part.height()).fold(0.0, f32::max);
        if rect.height() <= SLACK * height {
            return straight;
        }
        let mut middle: Vec<_> = parts.iter().flat_map(|part| part.middle()).collect();
        middle.sort_by(|a, b| a.dot(rect.direction()).total_cmp(&b.dot(rect.direction())));
        middle.dedup_by(|next, kept| (*next - *kept).dot(rect.direction()) < 1.5 * height);
        if middle.len() < 3 {
            return straight;
        }
        let spine = Spine::new(middle);
        let curved = spine.band(spine.extent(points));
        if curved.area() < 0.85 * rect.area() && polygon::is_simple(&curved.polygon()) {
            curved
        } else {
            straight
        }
    }
}
