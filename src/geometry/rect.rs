use rstar::primitives::{GeomWithData, Rectangle};
use rstar::{AABB, RTree};
use serde::{Deserialize, Serialize};

use super::Point;

/// An upright rectangle.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rect {
    pub(crate) left: f32,
    pub(crate) top: f32,
    pub(crate) right: f32,
    pub(crate) bottom: f32,
}

impl Rect {
    /// The rectangle with this top left corner and size.
    pub fn new(left: f32, top: f32, width: f32, height: f32) -> Self {
        Self { left, top, right: left + width, bottom: top + height }
    }

    pub(crate) fn around(points: impl IntoIterator<Item = Point>) -> Self {
        let nothing = Self { left: f32::MAX, top: f32::MAX, right: f32::MIN, bottom: f32::MIN };
        points.into_iter().fold(nothing, |rect, p| rect.union(Self::new(p.x, p.y, 0.0, 0.0)))
    }

    /// The smallest x.
    pub fn left(self) -> f32 {
        self.left
    }

    /// The smallest y.
    pub fn top(self) -> f32 {
        self.top
    }

    /// The largest x.
    pub fn right(self) -> f32 {
        self.right
    }

    /// The largest y.
    pub fn bottom(self) -> f32 {
        self.bottom
    }

    /// From left to right.
    pub fn width(self) -> f32 {
        self.right - self.left
    }

    /// From top to bottom.
    pub fn height(self) -> f32 {
        self.bottom - self.top
    }

    /// The middle.
    pub fn centre(self) -> Point {
        Point::new(self.left + self.right, self.top + self.bottom) * 0.5
    }

    /// Whether `point` is inside or on the edge.
    pub fn contains(self, point: Point) -> bool {
        (self.left..=self.right).contains(&point.x) && (self.top..=self.bottom).contains(&point.y)
    }

    /// Clockwise from the top left.
    pub fn corners(self) -> [Point; 4] {
        let Self { left, top, right, bottom } = self;
        [[left, top], [right, top], [right, bottom], [left, bottom]].map(Point::from)
    }

    pub(crate) fn area(self) -> f32 {
        self.width() * self.height()
    }

    /// In f64, for the scores of a protocol.
    pub(crate) fn exact_area(self) -> f64 {
        (f64::from(self.right) - f64::from(self.left)) * (f64::from(self.bottom) - f64::from(self.top))
    }

    pub(crate) fn moved(self, by: Point) -> Self {
        Self::new(self.left + by.x, self.top + by.y, self.width(), self.height())
    }

    pub(crate) fn grown(self, by: f32) -> Self {
        Self { left: self.left - by, top: self.top - by, right: self.right + by, bottom: self.bottom + by }
    }

    pub(crate) fn union(self, other: Self) -> Self {
        Self {
            left: self.left.min(other.left),
            top: self.top.min(other.top),
            right: self.right.max(other.right),
            bottom: self.bottom.max(other.bottom),
        }
    }

    /// What the two share, which may be empty.
    pub(crate) fn intersection(self, other: Self) -> Self {
        let (start, end) = (
            self.nearest(Point::new(other.left, other.top)),
            self.nearest(Point::new(other.right, other.bottom)),
        );
        Self { left: start.x, top: start.y, right: end.x, bottom: end.y }
    }

    pub(crate) fn is_empty(self) -> bool {
        !(self.right > self.left && self.bottom > self.top)
    }

    /// The point inside that is nearest to `point`.
    pub(crate) fn nearest(self, point: Point) -> Point {
        Point::new(point.x.max(self.left).min(self.right), point.y.max(self.top).min(self.bottom))
    }

    fn envelope(self) -> AABB<[f32; 2]> {
        AABB::from_corners([self.left, self.top], [self.right, self.bottom])
    }
}

/// Finds the finite rectangles that touch another, so that no step is quadratic in a page's words.
pub(crate) struct RectIndex(RTree<GeomWithData<Rectangle<[f32; 2]>, usize>>);

impl RectIndex {
    pub(crate) fn new(rects: impl IntoIterator<Item = Rect>) -> Self {
        let entry = |(i, rect): (usize, Rect)| GeomWithData::new(rect.envelope().into(), i);
        Self(RTree::bulk_load(rects.into_iter().enumerate().map(entry).collect()))
    }

    /// Positions in the list that the index was made from, rising.
    pub(crate) fn touching(&self, rect: Rect) -> Vec<usize> {
        let entries = self.0.locate_in_envelope_intersecting(rect.envelope());
        let mut found: Vec<_> = entries.map(|entry| entry.data).collect();
        found.sort_unstable();
        found
    }
}
