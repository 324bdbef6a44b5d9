//! Fits a band to a component.

use super::Component;
use super::curve::curved_band;
use crate::geometry::{Band, Point, RotatedRect};

/// The middle of the cell at a row and a column.
pub(super) fn centre([y, x]: [usize; 2]) -> Point {
    Point::new(x as f32 + 0.5, y as f32 + 0.5)
}

/// The first and the last cell of each row, which have the same convex hull as all the cells.
pub(super) fn row_ends(cells: impl Iterator<Item = [usize; 2]> + Clone) -> Vec<Point> {
    let (top, bottom) =
        cells.clone().fold((usize::MAX, 0), |(top, bottom), [y, _]| (top.min(y), bottom.max(y)));
    let mut rows = vec![(usize::MAX, 0); (bottom + 1).saturating_sub(top)];
    for [y, x] in cells {
        let (first, last) = &mut rows[y - top];
        (*first, *last) = (x.min(*first), x.max(*last));
    }
    rows.into_iter().zip(top..).flat_map(|((first, last), y)| [[y, first], [y, last]].map(centre)).collect()
}

impl Component {
    /// The band that the component lies on: a rectangle, or a strip that follows it if it bends.
    ///
    /// It is in cells, where the first cell reaches from (0, 0) to (1, 1), and its edges pass through
    /// the middles of the outermost cells: [`Band::grown`] by 0.5 holds the cells whole.
    ///
    /// `direction` is roughly the way that the text reads. Without it, the text is taken to run
    /// along the longer side, rightwards or else downwards.
    pub fn outline(&self, direction: Option<Point>) -> Band {
        /// A rectangle this many times as long as it is high can only be read lengthwise.
        const LONG: f32 = 3.0;
        let ends = row_ends(self.cells());
        let smallest = RotatedRect::smallest(&ends);
        let long = smallest.width() + 1.0 > LONG * (smallest.height() + 1.0);
        let direction = direction.filter(|direction| direction.length().is_normal());
        let along = |band: Band| {
            let usual = Point::new(1.0, 0.2);
            let hint = direction.map_or(usual, |direction| direction.unit() + usual * 0.2);
            if band.direction().dot(hint) < 0.0 { band.reversed() } else { band }
        };
        if let Some(band) = curved_band(self, smallest) {
            return along(band);
        }
        // The smallest rectangle around a short, round shape, such as a digit, lies at any angle.
        let direction = direction.unwrap_or(Point::RIGHT);
        let level = RotatedRect::along(&ends, Point::RIGHT).facing(direction);
        let aligned = RotatedRect::along(&ends, direction);
        let rect = if long {
            return along(Band::from_quad(smallest.corners()));
        } else if level.direction().dot(direction.unit()) > 0.97 && level.area() <= 1.1 * smallest.area() {
            level
        } else if aligned.area() <= 1.1 * smallest.area() {
            aligned
        } else {
            smallest.facing(direction)
        };
        Band::from_quad(rect.corners())
    }
}
