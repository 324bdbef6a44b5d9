//! Gathers scattered rectangles into a few, by painting them on a grid.

use ndarray::ArrayView2;

use crate::geometry::{Rect, RectIndex};
use crate::post::{Components, connected};

/// The rectangle around some cells of a grid.
pub(super) fn patch_bounds(cells: impl Iterator<Item = [usize; 2]>, cell: f32) -> Rect {
    let widened = |[[top, left], [bottom, right]]: [[usize; 2]; 2], [y, x]: [usize; 2]| {
        [[top.min(y), left.min(x)], [bottom.max(y + 1), right.max(x + 1)]]
    };
    let [[top, left], [bottom, right]] =
        cells.fold([[usize::MAX; 2], [0; 2]], widened).map(|corner| corner.map(|at| at as f32 * cell));
    Rect { left, top, right, bottom }
}

/// Rectangles that don't overlap and that hold all of `rects` that is in `frame`, on a grid of `cell`.
pub(super) fn cover(rects: impl Iterator<Item = Rect>, frame: Rect, cell: f32) -> Vec<Rect> {
    let cells = |length: f32| (length / cell).ceil() as usize;
    let [rows, columns] = [cells(frame.height()), cells(frame.width())];
    let mut mask = vec![false; rows * columns];
    for rect in rects.map(|rect| rect.intersection(frame)).filter(|rect| !rect.is_empty()) {
        let span = |from: f32, to: f32, most: usize| {
            let end = cells(to - 0.01 * cell).min(most);
            ((from / cell + 0.01) as usize).min(end)..end
        };
        let across = span(rect.left, rect.right, columns);
        span(rect.top, rect.bottom, rows).for_each(|y| mask[y * columns..][across.clone()].fill(true));
    }
    let patches =
        Components::of(ArrayView2::from_shape((rows, columns), &mask).expect("it has this shape"), 1);
    let mut rects: Vec<_> =
        patches.iter().map(|patch| patch_bounds(patch.cells(), cell).intersection(frame)).collect();
    // The rectangles around separate patches can overlap, so they are merged until none do.
    loop {
        let index = RectIndex::new(rects.iter().copied());
        let groups = connected(rects.len(), |i| index.touching(rects[i]));
        if groups.len() == rects.len() {
            return rects;
        }
        rects =
            groups.iter().filter_map(|group| group.iter().map(|&i| rects[i]).reduce(Rect::union)).collect();
    }
}
