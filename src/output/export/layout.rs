//! Blocks, lines and words as the formats for documents want them: in whole pixels, and each inside its parent.

use crate::geometry::{Point, Rect, polygon};
use crate::{Block, Detections, Line, Region, Word};

/// A block, a line or a word.
pub(super) struct Element {
    pub(super) outline: Vec<Point>,
    pub(super) score: f32,
    /// Its lines or its words, in reading order.
    pub(super) parts: Vec<Element>,
}

impl Element {
    /// Its outline is its own if that holds its parts, and otherwise the hull of all.
    fn new(region: &Region, parts: Vec<Self>, frame: Rect) -> Self {
        let own = outline(&region.polygon(), frame);
        let inner: Vec<_> = parts.iter().flat_map(|part| part.outline.iter().copied()).collect();
        let held = region.band.is_straight() && inner.iter().all(|&corner| polygon::contains(&own, corner));
        let outline = match parts.len() {
            1 => inner,
            count if count == 0 || held => own,
            _ => Some(polygon::hull(&[&own[..], &inner].concat()))
                .filter(|hull| hull.len() >= 3)
                .unwrap_or(own),
        };
        Self { outline, score: region.score.clamp(0.0, 1.0), parts }
    }

    pub(super) fn bounds(&self) -> Rect {
        Rect::around(self.outline.iter().copied())
    }

    /// Its parts, numbered from 1.
    pub(super) fn numbered(&self) -> impl Iterator<Item = (usize, &Self)> {
        (1..).zip(&self.parts)
    }
}

pub(super) fn blocks(found: &Detections) -> Vec<Element> {
    let frame = found.frame();
    let word = |word: &Word| Element::new(word, Vec::new(), frame);
    let line = |line: &Line| Element::new(line, line.words.iter().map(word).collect(), frame);
    let block = |block: Block<'_>| Element::new(&block, block.lines().iter().map(line).collect(), frame);
    found.blocks().map(block).collect()
}

/// In whole pixels, and without crossing itself.
fn outline(corners: &[Point], frame: Rect) -> Vec<Point> {
    let whole =
        |corner: &Point| frame.nearest(Point::new(corner.x.round(), corner.y.round())) + Point::default();
    let rounded: Vec<_> = corners.iter().map(whole).collect();
    let hull = Some(polygon::hull(&rounded)).filter(|hull| hull.len() >= 3 && !polygon::is_simple(&rounded));
    hull.unwrap_or(rounded)
}
