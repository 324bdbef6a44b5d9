//! A view in whole pixels, as a network is shown it, and its tiles.

use super::view::{Levels, View};
use crate::geometry::{Point, Rect};
use crate::pixels::{bordered, resized};
use crate::{Candidates, Image, Needs, Word};

/// The longest side of a tile, unless the overlap needs more.
const MAX_WINDOW: u32 = 1280;

/// A stretch of one axis of the scaled image.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Span {
    start: u32,
    length: u32,
}

/// Spans of about equal length that cover `whole`, each sharing `overlap` with the next.
fn spans(whole: Span, overlap: u32) -> Vec<Span> {
    let longest = MAX_WINDOW.max(4 * overlap);
    if whole.length <= longest {
        return vec![whole];
    }
    // Networks agree best with themselves between windows that start on the same coarse grid.
    let steps = (whole.length - overlap).div_ceil(overlap);
    let count = steps.div_ceil(longest / overlap - 1);
    let start = |i: u32| (u64::from(i) * u64::from(steps) / u64::from(count)) as u32 * overlap;
    let span = |i| Span {
        start: whole.start + start(i),
        length: whole.length.min(start(i + 1) + overlap) - start(i),
    };
    (0..count).map(span).collect()
}

/// Part of the image as the scan is shown it.
pub(super) struct Window {
    /// Across, then down.
    spans: [Span; 2],
    /// The image's pixels to one of the window's, across and down.
    pixel: [f64; 2],
    /// Pixels of background that are put around it.
    border: u32,
}

impl Window {
    /// All of a view, widened to multiples of `alignment` where the image has room.
    pub(super) fn new(image: &Image<'_>, view: View, alignment: u32) -> Self {
        let Rect { left, top, right, bottom } = view.area;
        let axis = |side: u32, from: f32, to: f32| {
            let scaled = (f64::from(side) * f64::from(view.scale)).round().max(1.0) as u32;
            let pixel = f64::from(side) / f64::from(scaled);
            let [from, to] = [from, to].map(|at| ((f64::from(at) / pixel).round() as u32).min(scaled));
            let wanted = to.saturating_sub(from).max(1);
            let length = wanted.checked_next_multiple_of(alignment).unwrap_or(wanted).min(scaled);
            (Span { start: from.saturating_sub((length - wanted) / 2).min(scaled - length), length }, pixel)
        };
        let (across, down) = (axis(image.width, left, right), axis(image.height, top, bottom));
        Self { spans: [across.0, down.0], pixel: [across.1, down.1], border: 0 }
    }

    /// With a border if the whole image is so small here that text may fill it from edge to edge.
    pub(super) fn bordered(self, image: &Image<'_>, needs: &Needs) -> Self {
        let short = (f64::from(image.width) / self.pixel[0]).min(f64::from(image.height) / self.pixel[1]);
        Self { border: if short < f64::from(4 * needs.margin) { needs.margin / 2 } else { 0 }, ..self }
    }

    pub(super) fn tiles(&self, overlap: u32) -> Vec<Self> {
        let [columns, rows] = self.spans.map(|whole| spans(whole, overlap));
        rows.iter()
            .flat_map(|&row| columns.iter().map(move |&column| Self { spans: [column, row], ..*self }))
            .collect()
    }

    pub(super) fn pixel(&self) -> [f32; 2] {
        self.pixel.map(|side| side as f32)
    }

    pub(super) fn to_image(&self, point: Point) -> Point {
        let at = |axis: usize, at: f32| {
            ((f64::from(self.spans[axis].start) + f64::from(at)) * self.pixel[axis]) as f32
        };
        Point::new(at(0, point.x), at(1, point.y))
    }

    pub(super) fn area(&self) -> Rect {
        Rect::around(
            [[0.0; 2], self.spans.map(|span| span.length as f32)].map(|corner| self.to_image(corner.into())),
        )
    }

    pub(super) fn size(&self) -> [u32; 2] {
        self.spans.map(|span| span.length + 2 * self.border)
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
        let [across, down] = self.spans;
        let source = |span: Span, pixel: f64| [span.start, span.length].map(|count| f64::from(count) * pixel);
        let cut = if self.pixel == [1.0; 2] {
            image.crop(across.start, down.start, across.length, down.length)
        } else {
            resized(
                image,
                [source(across, self.pixel[0]), source(down, self.pixel[1])],
                [across.length, down.length],
            )
        };
        if self.border > 0 { bordered(&cut, self.border) } else { cut }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spans_cover_any_length_with_the_overlap() {
        for length in (1..6000).step_by(7).chain([1280, 1281, 2432, 2433, 300_000]) {
            let spans = spans(Span { start: 5, length }, 128);
            let end = |span: &Span| span.start + span.length;
            assert_eq!((spans[0].start, spans.last().map(end)), (5, Some(5 + length)));
            assert!(spans.iter().all(|span| span.length <= MAX_WINDOW), "{spans:?}");
            assert!(spans.windows(2).all(|pair| end(&pair[0]) == pair[1].start + 128), "{spans:?}");
        }
    }
}
