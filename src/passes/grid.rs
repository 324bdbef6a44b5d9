//! Gathers scattered rectangles into a few, by painting them on a grid.

use ndarray::{Array2, s};

use crate::geometry::{Point, Rect};
use crate::post::Components;

/// The rectangle around some cells of a grid.
pub(super) fn patch_bounds(cells: impl Iterator<Item = [usize; 2]>, cell: f32) -> Rect {
    let corners =
        |[y, x]: [usize; 2]| [0.0, 1.0].map(|end| Point::new(x as f32 + end, y as f32 + end) * cell);
    Rect::around(cells.flat_map(corners))
}

/// Rectangles that don't overlap and that hold all of `rects` that is in `frame`, on a grid of `cell`.
pub(super) fn cover(rects: impl Iterator<Item = Rect>, frame: Rect, cell: f32) -> Vec<Rect> {
    let cells = |length: f32| (length / cell).ceil() as usize;
    let mut mask = Array2::from_elem((cells(frame.height()), cells(frame.width())), false);
    let mut rects: Vec<_> =
        rects.map(|rect| rect.intersection(frame)).filter(|rect| !rect.is_empty()).collect();
    // The rectangles around separate patches can overlap, so they are painted again until none do.
    let mut count = usize::MAX;
    while rects.len() < count {
        count = rects.len();
        for rect in &rects {
            let rows = (rect.top / cell + 0.01) as usize..cells(rect.bottom - 0.01 * cell).min(mask.nrows());
            let columns =
                (rect.left / cell + 0.01) as usize..cells(rect.right - 0.01 * cell).min(mask.ncols());
            if !rows.is_empty() && !columns.is_empty() {
                mask.slice_mut(s![rows, columns]).fill(true);
            }
        }
        let patches = Components::of(mask.view(), 1);
        rects = patches.iter().map(|patch| patch_bounds(patch.cells(), cell).intersection(frame)).collect();
    }
    rects
}
