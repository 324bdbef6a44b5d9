//! Gathers scattered rectangles into a few, by painting them on a grid.

use ndarray::ArrayView2;

use crate::geometry::{Point, Rect, RectIndex};
use crate::post::{Component, Components, connected};

/// Rectangles on a grid of `cell` that don't overlap, and that hold all of the `items`' rectangles that is
/// in `frame`. Each comes with its items, of which it has one or more.
pub(super) fn cover<T>(items: Vec<(Rect, T)>, frame: Rect, cell: f32) -> Vec<(Rect, Vec<T>)> {
    let cells = |length: f32| (length / cell).ceil() as usize;
    let ([rows, columns], corner) = ([cells(frame.height()), cells(frame.width())], frame.corners()[0]);
    let mut mask = vec![false; rows * columns];
    for rect in items.iter().map(|item| item.0.intersection(frame)).filter(|rect| !rect.is_empty()) {
        let rect = rect.moved(-corner);
        let span = |from: f32, to: f32, most: usize| ((from / cell) as usize).min(most)..cells(to).min(most);
        let across = span(rect.left, rect.right, columns);
        span(rect.top, rect.bottom, rows).for_each(|y| mask[y * columns..][across.clone()].fill(true));
    }
    let bounds = |component: &Component| {
        let centres = component.cells().map(|[y, x]| Point::new(x as f32 + 0.5, y as f32 + 0.5) * cell);
        Rect::around(centres).grown(cell / 2.0).moved(corner).intersection(frame)
    };
    let mask = ArrayView2::from_shape((rows, columns), &mask).expect("it has this shape");
    let (rects, index) = disjoint(Components::of(mask, 1).iter().map(bounds).collect());

    let mut covers: Vec<_> = rects.into_iter().map(|rect| (rect, Vec::new())).collect();
    for (rect, item) in items {
        if let Some(&i) = index.touching(Rect::around([frame.nearest(rect.centre())])).first() {
            covers[i].1.push(item);
        }
    }
    covers.retain(|(_, items)| !items.is_empty());
    covers
}

/// Unites those that overlap, until none do.
fn disjoint(rects: Vec<Rect>) -> (Vec<Rect>, RectIndex) {
    let index = RectIndex::new(rects.iter().copied());
    let groups = connected(rects.len(), |i| index.touching(rects[i]));
    if groups.len() == rects.len() {
        return (rects, index);
    }
    disjoint(groups.iter().filter_map(|group| group.iter().map(|&i| rects[i]).reduce(Rect::union)).collect())
}
