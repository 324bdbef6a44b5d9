use serde::{Deserialize, Serialize};

use super::{Point, Rect, polygon};

/// A rectangle at any angle. Its width lies along the text and its height across.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct RotatedRect {
    centre: Point,
    along: Point,
    width: f32,
    height: f32,
}

impl RotatedRect {
    /// The tightest rectangle around `points` whose width lies along `direction`.
    pub(crate) fn along(points: &[Point], direction: Point) -> Self {
        let (along, origin) = (direction.unit(), points.first().copied().unwrap_or_default());
        let local = |&p: &Point| Point::new(along.dot(p - origin), along.cross(p - origin));
        let extent = Rect::around(points.iter().map(local));
        let centre = origin + along * extent.centre().x + along.turned() * extent.centre().y;
        Self { centre, along, width: extent.width(), height: extent.height() }
    }

    /// The rectangle of least area around `points`, with its longer side as the width.
    pub(crate) fn smallest(points: &[Point]) -> Self {
        let hull = polygon::hull(points);
        let sides = hull.iter().zip(hull.iter().cycle().skip(1));
        let rect = sides
            .map(|(&a, &b)| Self::along(&hull, b - a))
            .min_by(|a, b| a.area().total_cmp(&b.area()))
            .unwrap_or_else(|| Self::along(&[Point::default()], Point::RIGHT));
        if rect.width < rect.height { rect.turned() } else { rect }
    }

    /// The same shape, described from the side that runs most nearly in `direction`.
    pub(crate) fn facing(self, direction: Point) -> Self {
        let across = self.along.cross(direction).abs() > self.along.dot(direction).abs();
        let rect = if across { self.turned() } else { self };
        if rect.along.dot(direction) < 0.0 { rect.turned().turned() } else { rect }
    }

    fn turned(self) -> Self {
        Self { along: self.along.turned(), width: self.height, height: self.width, ..self }
    }

    pub(crate) fn direction(self) -> Point {
        self.along
    }

    pub(crate) fn area(self) -> f32 {
        self.width * self.height
    }

    /// The middle.
    pub fn centre(self) -> Point {
        self.centre
    }

    /// The side along the text.
    pub fn width(self) -> f32 {
        self.width
    }

    /// The side across the text.
    pub fn height(self) -> f32 {
        self.height
    }

    /// The direction of the width, in degrees clockwise from the x axis.
    pub fn angle(self) -> f32 {
        self.along.degrees()
    }

    /// Clockwise from the text's own top left.
    pub fn corners(self) -> [Point; 4] {
        let right = self.along * (self.width / 2.0);
        let down = self.along.turned() * (self.height / 2.0);
        [-right - down, right - down, right + down, down - right].map(|offset| self.centre + offset)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_smallest_rectangle_is_not_rounded_to_pixels() {
        let points = [[0.5, 0.0], [8.5, 6.0], [7.0, 8.0], [-1.0, 2.0], [4.0, 4.0]].map(Point::from);
        let rect = RotatedRect::smallest(&points).facing(Point::RIGHT);
        assert!((rect.width() - 10.0).abs() < 1e-4 && (rect.height() - 2.5).abs() < 1e-4);
        assert!((rect.angle() - 36.87).abs() < 0.01);
        for (corner, point) in rect.corners().into_iter().zip(points) {
            assert!((corner - point).length() < 1e-4);
        }
    }
}
