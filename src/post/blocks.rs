//! Links lines into blocks: paragraphs, headings, captions and the cells of tables.
//!
//! A line goes on in the one under it if they are alike and set close, unless the lower one starts a
//! paragraph or a row of a table. Lengths and distances are in text heights.

use std::collections::HashMap;

use super::links::connected;
use crate::Line;
use crate::geometry::{Band, Point, Rect, RectIndex};

/// From one line's middle to the next one's: the most for short lines, or where no prose shows the
/// leading, and the most at all.
const TIGHT: f32 = 1.12;
const LOOSE: f32 = 2.5;
/// Where prose of about that size does show it, the most as a multiple of that leading.
const LEADING: f32 = 1.2;
/// From one class of sizes to the next.
const SIZE_STEP: f32 = 1.16;
/// The higher line's height over the lower one's.
const ALIKE: f32 = 1.5;
/// A line of prose is longer than the first, and the one after it differs by less than the second.
const PROSE: f32 = 9.0;
const RAGGED: f32 = 3.0;
/// A line that is longer than this may have been wrapped.
const WRAPPED: f32 = 16.0;
/// A cell is shorter than this.
const CELL: f32 = 8.0;
/// How far the cells of one row are looked for.
const ROW: f32 = 40.0;
/// The indent of a paragraph's first line.
const INDENT: std::ops::Range<f32> = 0.5..4.0;

/// A line as a straight strip.
#[derive(Clone, Copy)]
struct Strip {
    centre: Point,
    direction: Point,
    length: f32,
    height: f32,
}

impl Strip {
    /// Where the middle of `other` is, along and below, by the direction of the longer one.
    fn offset(self, other: Self) -> Point {
        let along = if self.length > other.length { self.direction } else { other.direction };
        Point::new(along.dot(other.centre - self.centre), along.cross(other.centre - self.centre))
    }

    fn reach(self, along: f32, below: f32) -> Rect {
        let (along, below) = (self.direction * (self.length / 2.0 + along), self.direction.turned() * below);
        Rect::around([along, -along, along + below, below - along].map(|corner| self.centre + corner))
    }

    fn is_level_with(self, other: Self) -> bool {
        self.offset(other).y.abs() < 0.3 * self.height.max(other.height)
    }

    fn size_class(self, next: Self) -> i32 {
        ((self.height + next.height) / 2.0).log(SIZE_STEP).round() as i32
    }

    fn is_like(self, other: Self) -> bool {
        self.height.max(other.height) < ALIKE * self.height.min(other.height)
    }

    fn is_full_beside(self, next: Self) -> bool {
        self.is_like(next)
            && self.length > PROSE * self.height
            && (self.length - next.length).abs() < RAGGED * self.height
    }
}

struct Page {
    strips: Vec<Strip>,
    index: RectIndex,
    /// For each line, those right under it.
    under: Vec<Vec<usize>>,
    /// And those right above it.
    over: Vec<Vec<usize>>,
    /// For each class of sizes, the pitches of full lines of about that size, rising.
    pitches: HashMap<i32, Vec<f32>>,
}

/// The numbers of the lines of each block.
pub(super) fn blocks(lines: &[Line], right_to_left: bool) -> Vec<Vec<usize>> {
    let page = Page::new(lines);
    let links =
        |i: usize| page.under[i].iter().copied().filter(|&j| page.goes_on(i, j, right_to_left)).collect();
    connected(lines.len(), links)
}

impl Page {
    fn new(lines: &[Line]) -> Self {
        let strip = |band: &Band| Strip {
            centre: band.centre(),
            direction: band.direction(),
            length: band.length(),
            height: band.height(),
        };
        let strips: Vec<_> = lines.iter().map(|line| strip(&line.band)).collect();
        let index = RectIndex::new(strips.iter().map(|strip| strip.reach(0.0, 0.0)));
        let under = |&own: &Strip| {
            let pitch = |j: usize| own.offset(strips[j]).y;
            let mut near = index.touching(own.reach(0.0, LOOSE * own.height));
            near.retain(|&j| {
                own.direction.dot(strips[j].direction) > 0.97
                    && own.offset(strips[j]).x.abs() < (own.length + strips[j].length) / 2.0
                    && pitch(j) > 0.5 * own.height.min(strips[j].height)
            });
            let nearest = near.iter().map(|&j| pitch(j)).fold(LOOSE * own.height, f32::min);
            near.retain(|&j| pitch(j) < nearest + 0.4 * own.height);
            near
        };
        let (under, mut over): (Vec<_>, _) =
            (strips.iter().map(under).collect(), vec![Vec::new(); lines.len()]);
        let mut pitches = HashMap::<_, Vec<_>>::new();
        for (i, j) in under.iter().enumerate().flat_map(|(i, under)| under.iter().map(move |&j| (i, j))) {
            over[j].push(i);
            let (upper, lower) = (strips[i], strips[j]);
            for near in (-1..=1).filter(|_| upper.is_full_beside(lower)) {
                pitches
                    .entry(upper.size_class(lower).saturating_add(near))
                    .or_default()
                    .push(upper.offset(lower).y);
            }
        }
        pitches.values_mut().for_each(|pitches| pitches.sort_by(f32::total_cmp));
        Self { strips, index, under, over, pitches }
    }

    fn goes_on(&self, i: usize, j: usize, right_to_left: bool) -> bool {
        let (upper, lower) = (self.strips[i], self.strips[j]);
        let (offset, height) = (upper.offset(lower), upper.height.max(lower.height));
        // How much further in the lower line starts, and how much further out it ends.
        let shift = if right_to_left { -offset.x } else { offset.x };
        let [start, end] = [-0.5, 0.5].map(|side| (shift + side * (lower.length - upper.length)) / height);
        let aligned = [start, end, shift / height].into_iter().any(|apart| apart.abs() < INDENT.end);
        let indented = INDENT.contains(&start) && end > 1.0;
        let is_prose = self.is_prose(i, j);
        let close = match self.pitches.get(&upper.size_class(lower)) {
            Some(pitches) if pitches.len() >= 2 && (is_prose || upper.length > WRAPPED * height) => {
                offset.y <= LEADING * pitches[pitches.len() / 5]
            }
            _ => is_prose || offset.y <= TIGHT * (upper.height + lower.height) / 2.0,
        };
        upper.is_like(lower) && aligned && !indented && close && (is_prose || !self.starts_a_row(i, j))
    }

    /// Whether the two are of three evenly spaced lines, of which the first two fill a column.
    fn is_prose(&self, i: usize, j: usize) -> bool {
        let even = |lines: [usize; 3]| {
            let [first, second, third] = lines.map(|i| self.strips[i]);
            first.is_full_beside(second)
                && (first.offset(second).y / second.offset(third).y - 1.0).abs() < 0.1
        };
        self.over[i].iter().any(|&h| even([h, i, j])) || self.under[j].iter().any(|&k| even([i, j, k]))
    }

    /// Whether the two have another such pair beside them, and one of the pairs is short.
    fn starts_a_row(&self, i: usize, j: usize) -> bool {
        let strips = &self.strips;
        let are_cells = |pair: [usize; 2]| pair.iter().all(|&i| strips[i].length < CELL * strips[i].height);
        let row = strips[i].reach(ROW * strips[i].height, 0.0).grown(strips[i].height / 2.0);
        let mut beside =
            self.index.touching(row).into_iter().filter(|&a| a != i && strips[i].is_level_with(strips[a]));
        beside.any(|a| {
            let mut level = self.under[a].iter().filter(|&&b| b != j && strips[j].is_level_with(strips[b]));
            level.any(|&b| are_cells([i, j]) || are_cells([a, b]))
        })
    }
}
