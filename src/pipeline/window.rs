//! A view in whole pixels, as a network is shown it, and its tiles.

use super::view::{Levels, View};
use crate::geometry::{Point, Rect};
use crate::pixels::{bordered, resized};
use crate::{Candidates, Image, Needs, Word};

/// The longest side of a tile, unless the overlap needs more.
const MAX_WINDOW: u32 = 1280;

/// One axis of a window: whole pixels of the image, and how many of the window's they become.
#[derive(Clone, Copy, Debug)]
struct Axis {
    start: u32,
    length: u32,
    scaled: u32,
}

impl Axis {
    /// From `from` to `to` of an image's `side`, widened to a multiple of `alignment` if there is room.
    fn new([from, to]: [f32; 2], side: u32, scale: f32, alignment: u32) -> Self {
        let whole = |length: f64| length.round().max(1.0) as u32;
        let [wanted, most] = [f64::from(to - from), side.into()].map(|own| whole(own * f64::from(scale)));
        let scaled = wanted.checked_next_multiple_of(alignment).unwrap_or(wanted).min(most);
        let length =
            if scaled == most { side } else { whole(f64::from(scaled) / f64::from(scale)).min(side) };
        let start = ((f64::from(from) + f64::from(to) - f64::from(length)) / 2.0).round() as u32;
        Self { start: start.min(side - length), length, scaled }
    }

    /// The image's pixels to one of the window's.
    fn pixel(self) -> f64 {
        f64::from(self.length) / f64::from(self.scaled)
    }

    /// Parts of about equal length that cover it, each sharing `overlap` with the next.
    fn tiles(self, overlap: u32) -> Vec<Self> {
        let longest = MAX_WINDOW.max(4 * overlap);
        // Networks agree best with themselves between windows that start on the same coarse grid.
        let steps = self.scaled.saturating_sub(overlap).div_ceil(overlap);
        let count = if self.scaled <= longest { 1 } else { steps.div_ceil(longest / overlap - 1) };
        let edge = |i: u32| (u64::from(i) * u64::from(steps) / u64::from(count)) as u32 * overlap;
        let tile = |i| {
            let [from, to] = [edge(i), self.scaled.min(edge(i + 1) + overlap)];
            let [start, end] = [from, to].map(|at| (f64::from(at) * self.pixel()).round() as u32);
            Self { start: self.start + start, length: end - start, scaled: to - from }
        };
        (0..count).map(tile).collect()
    }
}

/// Part of the image as the scan is shown it.
pub(super) struct Window {
    /// Across, then down.
    axes: [Axis; 2],
    /// Pixels of background that are put around it.
    border: u32,
}

impl Window {
    pub(super) fn new(image: &Image<'_>, View { area, scale, .. }: View, alignment: u32) -> Self {
        let sides = [([area.left, area.right], image.width), ([area.top, area.bottom], image.height)];
        Self { axes: sides.map(|(span, side)| Axis::new(span, side, scale, alignment)), border: 0 }
    }

    /// With a border if the whole image is so small here that text may fill it from edge to edge.
    pub(super) fn bordered(self, image: &Image<'_>, needs: &Needs) -> Self {
        let short = image.width.min(image.height) as f32 / self.pixel()[0];
        Self { border: if short < (4 * needs.margin) as f32 { needs.margin / 2 } else { 0 }, ..self }
    }

    pub(super) fn tiles(&self, overlap: u32) -> Vec<Self> {
        let [columns, rows] = self.axes.map(|axis| axis.tiles(overlap));
        let row = |&row| columns.iter().map(move |&column| Self { axes: [column, row], ..*self });
        rows.iter().flat_map(row).collect()
    }

    pub(super) fn pixel(&self) -> [f32; 2] {
        self.axes.map(|axis| axis.pixel() as f32)
    }

    pub(super) fn to_image(&self, point: Point) -> Point {
        let at = |axis: Axis, at: f32| (f64::from(axis.start) + f64::from(at) * axis.pixel()) as f32;
        Point::new(at(self.axes[0], point.x), at(self.axes[1], point.y))
    }

    pub(super) fn area(&self) -> Rect {
        let [across, down] = self.axes;
        Rect::new(across.start as f32, down.start as f32, across.length as f32, down.length as f32)
    }

    pub(super) fn size(&self) -> [u32; 2] {
        self.axes.map(|axis| axis.scaled + 2 * self.border)
    }

    /// What was found in the window, in the image's pixels.
    pub(super) fn place(&self, candidates: Candidates) -> Levels {
        // Nothing that a scan can have seen reaches far outside its window.
        let (area, border) = (self.area(), Point::from([self.border as f32; 2]));
        let reach = area.grown(area.width().max(area.height()));
        let place = |word: Word| {
            let word = word.map_bands(|band| Some(band.map(|point| self.to_image(point - border))))?;
            (word.score >= 0.0
                && word.band.points().all(|point| reach.contains(point))
                && word.band.area() > 0.0)
                .then_some(word)
        };
        let lines = candidates.lines.into_iter().map(Word::from).collect();
        [candidates.words, lines].map(|level| level.into_iter().filter_map(place).collect())
    }

    pub(super) fn cut<'a>(&self, image: &'a Image<'_>) -> Image<'a> {
        let [across, down] = self.axes;
        let part = image.crop(across.start, down.start, across.length, down.length);
        let cut = if self.pixel() == [1.0; 2] { part } else { resized(&part, [across.scaled, down.scaled]) };
        if self.border > 0 { bordered(&cut, self.border) } else { cut }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tiles_cover_any_length_with_the_overlap() {
        for length in (1..6000).step_by(7).chain([1280, 1281, 2432, 2433, 300_000]) {
            let tiles = Axis { start: 5, length, scaled: length }.tiles(128);
            let end = |tile: &Axis| tile.start + tile.length;
            assert_eq!((tiles[0].start, tiles.last().map(end)), (5, Some(5 + length)));
            assert!(tiles.iter().all(|tile| tile.scaled <= MAX_WINDOW), "{tiles:?}");
            assert!(tiles.windows(2).all(|pair| end(&pair[0]) == pair[1].start + 128), "{tiles:?}");
        }
    }
}
