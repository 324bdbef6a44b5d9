//! Follows a component that bends.
//!
//! The middle line comes from the kernel, which is thin and clear of any haze around the text. The
//! kernel's cells are ordered by walking it from end to end, so an arc may be more than half a turn.

use std::collections::VecDeque;

use ndarray::Array2;

use super::components::{Component, centre, row_ends};
use crate::geometry::{Band, Point, Rect, RotatedRect, Spine, polygon};

/// A kernel that fills more of its rectangle than this is straight, with no need to walk it.
const STRAIGHT_FILL: f32 = 0.7;
/// A band is used if it has at most this fraction of the rectangle's area.
const WORTH_BENDING: f32 = 0.85;
/// How much further a band may reach on one side of its kernel than on the other.
const LOPSIDED: f32 = 1.2;
/// A middle line that strays from its chord by less than this fraction of the rectangle's height is straight.
const LEAST_BOW: f32 = 0.08;
const MAX_SEGMENTS: usize = 40;

/// The band along `component`, or `None` if `rect`, the smallest around it, fits about as well.
pub(super) fn curved_band(component: &Component, rect: RotatedRect) -> Option<Band> {
    let kernel_rect = RotatedRect::smallest(&row_ends(component.kernel()));
    let filled =
        component.kernel().len() as f32 / ((kernel_rect.width() + 1.0) * (kernel_rect.height() + 1.0));
    if filled > STRAIGHT_FILL || rect.height() < 6.0 {
        return None;
    }
    let spine = kernel_spine(component)?;
    // A ragged kernel need not be a bent one.
    if spine.bow() < LEAST_BOW * rect.height() {
        return None;
    }
    let cells: Vec<_> = component.cells().map(|cell| spine.locate(centre(cell))).collect();
    let band = spine.band(typical_extent(&cells, spine.length()));
    let outline = band.polygon();
    let fits = band.area() < WORTH_BENDING * rect.area() && band.area() > 0.55 * cells.len() as f32;
    (fits && !band.is_straight() && polygon::is_simple(&outline)).then_some(band)
}

fn kernel_spine(component: &Component) -> Option<Spine> {
    let bounds = Rect::around(component.kernel().map(centre));
    let local = |[y, x]: [usize; 2]| [y - bounds.top as usize, x - bounds.left as usize];
    let mut inside = Array2::from_elem((bounds.height() as usize + 1, bounds.width() as usize + 1), false);
    component.kernel().for_each(|cell| inside[local(cell)] = true);
    let (_, start) = walk(&inside, local(component.kernel().next()?));
    let (from_start, end) = walk(&inside, start);
    let (from_end, _) = walk(&inside, end);

    let length = from_start[end] as f32;
    let height = component.cells().len() as f32 / length.max(1.0);
    let count = ((length / height).round() as usize).min(MAX_SEGMENTS);
    if count < 3 {
        return None;
    }
    let mut pieces = vec![(Point::default(), 0.0_f32); count];
    for cell in component.kernel() {
        let fraction =
            (from_start[local(cell)] as f32 - from_end[local(cell)] as f32 + length) / (2.0 * length);
        let (sum, cells) = &mut pieces[((fraction * count as f32) as usize).min(count - 1)];
        (*sum, *cells) = (*sum + (centre(cell) - bounds.centre()), *cells + 1.0);
    }
    let mut points: Vec<_> = pieces
        .iter()
        .filter(|piece| piece.1 > 0.0)
        .map(|&(sum, cells)| bounds.centre() + sum * cells.recip())
        .collect();
    if points.len() < 3 {
        return None;
    }
    // The outer points are half a piece short of the ends. The curve goes on bending as it did.
    for _end in 0..2 {
        let [a, b, c] = *points.last_chunk()?;
        points.push(c + (c - b) * 0.5 + (c - b - (b - a)) * 0.375);
        points.reverse();
    }
    Some(Spine::new(points))
}

/// The steps from `start` to every cell that is `inside`, and the farthest of them.
fn walk(inside: &Array2<bool>, start: [usize; 2]) -> (Array2<u32>, [usize; 2]) {
    let mut steps = Array2::from_elem(inside.raw_dim(), u32::MAX);
    steps[start] = 0;
    let (mut queue, mut last) = (VecDeque::from([start]), start);
    while let Some(cell) = queue.pop_front() {
        last = cell;
        let [y, x] = cell;
        for next in [[y.wrapping_sub(1), x], [y + 1, x], [y, x.wrapping_sub(1)], [y, x + 1]] {
            if inside.get(next) == Some(&true) && steps[next] == u32::MAX {
                steps[next] = steps[cell] + 1;
                queue.push_back(next);
            }
        }
    }
    (steps, last)
}

/// How far `cells`, in a spine's frame, reach along it and to either side of it.
fn typical_extent(cells: &[Point], length: f32) -> Rect {
    const SLICES: usize = 9;
    let mut reach = [[0.0_f32; SLICES]; 2];
    for cell in cells {
        let slice = &mut reach[usize::from(cell.y > 0.0)]
            [((cell.x / length * SLICES as f32) as usize).min(SLICES - 1)];
        *slice = slice.max(cell.y.abs());
    }
    let [above, below] = reach.map(|mut slices| {
        slices.sort_by(f32::total_cmp);
        slices[SLICES * 2 / 3]
    });
    // Text lies evenly about its kernel, so what is more on one side is the haze inside an arc.
    let most = LOPSIDED * above.min(below);
    let (top, bottom) = (-above.min(most), below.min(most));
    let along = Rect::around(cells.iter().copied().filter(|cell| (top..=bottom).contains(&cell.y)));
    Rect { top, bottom, ..along }
}
