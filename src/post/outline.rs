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
    /// `direction` is roughly the way that the text reads, with a length of 1 if that is sure and
    /// less if not. Without it, the text is taken to read rightwards, or else downwards.
    pub fn outline(&self, direction: Option<Point>) -> Band {
        /// How much larger than the smallest rectangle one may be that lies the expected way.
        const SLACK: f32 = 1.1;
        let direction = direction.filter(|direction| direction.length().is_normal());
        let lengthwise = |band: Band| {
            if band.direction().dot(direction.unwrap_or(Point::new(1.0, 0.2))) < 0.0 {
                band.reversed()
            } else {
                band
            }
        };
        let ends = row_ends(self.cells());
        let smallest = RotatedRect::smallest(&ends);
        if let Some(band) = curved_band(self, smallest) {
            return lengthwise(band);
        }
        // Only a lone letter is read across its length, and then there is no doubt of the direction.
        let unsure = direction.is_some_and(|direction| direction.length() < 0.85);
        if smallest.width() + 1.0 > (smallest.height() + 1.0) * if unsure { 1.8 } else { 3.0 } {
            return lengthwise(Band::from_quad(smallest.corners()));
        }
        // The smallest rectangle around a short, round shape, such as a digit, lies at any angle.
        let direction = direction.unwrap_or(Point::RIGHT).unit();
        let level = RotatedRect::along(&ends, Point::RIGHT).facing(direction);
        let expected = [level, RotatedRect::along(&ends, direction)].into_iter();
        let mut fitting = expected
            .filter(|rect| rect.direction().dot(direction) > 0.97 && rect.area() <= SLACK * smallest.area());
        Band::from_quad(fitting.next().unwrap_or(smallest.facing(direction)).corners())
    }
}
