//! Fits a band to a component.

use super::components::{Component, row_ends};
use super::curve::curved_band;
use crate::geometry::{Band, Point, RotatedRect};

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
