use serde::{Deserialize, Serialize};

use super::{Point, Rect, RotatedRect, Spine, polygon};

/// The strip that text lies on: a top edge and a bottom edge, both in reading direction and with
/// the same number of points. Straight text has two points on each.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Edges")]
pub struct Band {
    top: Vec<Point>,
    bottom: Vec<Point>,
}

#[derive(Deserialize)]
struct Edges {
    top: Vec<Point>,
    bottom: Vec<Point>,
}

impl TryFrom<Edges> for Band {
    type Error = &'static str;

    fn try_from(edges: Edges) -> Result<Self, Self::Error> {
        Self::new(edges.top, edges.bottom).ok_or("a band's edges need equal numbers of points, at least two")
    }
}

impl Band {
    /// `None` unless both edges have the same number of points, and at least two.
    pub fn new(top: Vec<Point>, bottom: Vec<Point>) -> Option<Self> {
        (top.len() >= 2 && top.len() == bottom.len()).then_some(Self { top, bottom })
    }

    /// A straight band from its corners, clockwise from the text's own top left.
    pub fn from_quad([a, b, c, d]: [Point; 4]) -> Self {
        Self::from_ribs([[a, d], [b, c]])
    }

    /// From two or more pairs of a top point and the bottom point under it.
    pub(crate) fn from_ribs(ribs: impl IntoIterator<Item = [Point; 2]>) -> Self {
        let (top, bottom) = ribs.into_iter().map(|[top, bottom]| (top, bottom)).unzip();
        Self { top, bottom }
    }

    pub(crate) fn ribs(&self) -> impl DoubleEndedIterator<Item = [Point; 2]> {
        self.top.iter().zip(&self.bottom).map(|(&top, &bottom)| [top, bottom])
    }

    /// The edge above the letters.
    pub fn top(&self) -> &[Point] {
        &self.top
    }

    /// The edge below the letters.
    pub fn bottom(&self) -> &[Point] {
        &self.bottom
    }

    pub(crate) fn is_straight(&self) -> bool {
        self.top.len() == 2
    }

    pub(crate) fn is_finite(&self) -> bool {
        self.points().all(Point::is_finite)
    }

    pub(crate) fn points(&self) -> impl Iterator<Item = Point> {
        self.top.iter().chain(self.bottom.iter().rev()).copied()
    }

    /// The outline, clockwise on screen from the text's own top left.
    pub fn polygon(&self) -> Vec<Point> {
        self.points().collect()
    }

    /// Four corners, clockwise from the text's own top left: the band itself if it is straight,
    /// and otherwise those of [`rotated_rect`](Self::rotated_rect).
    pub fn quad(&self) -> [Point; 4] {
        self.polygon().try_into().unwrap_or_else(|_| self.rotated_rect().corners())
    }

    /// The smallest rectangle at any angle that holds the band. It may reach outside the image.
    pub fn rotated_rect(&self) -> RotatedRect {
        RotatedRect::smallest(&self.polygon()).facing(self.direction())
    }

    /// The smallest upright rectangle that holds the band.
    pub fn bounds(&self) -> Rect {
        Rect::around(self.points())
    }

    /// The reading direction from start to end, in degrees clockwise from the x axis: above -180
    /// and up to 180.
    pub fn angle(&self) -> f32 {
        self.direction().degrees()
    }

    /// The mean distance from the top edge to the bottom edge.
    pub fn height(&self) -> f32 {
        self.ribs().map(|[top, bottom]| (bottom - top).length()).sum::<f32>() / self.top.len() as f32
    }

    /// The length of the middle line.
    pub fn length(&self) -> f32 {
        self.middle().zip(self.middle().skip(1)).map(|(a, b)| (b - a).length()).sum()
    }

    /// The area inside the outline.
    pub fn area(&self) -> f32 {
        polygon::signed_area(&self.polygon()).abs()
    }

    /// The band with every point moved, as from a map's cells to an image's pixels.
    pub fn map(&self, moved: impl Fn(Point) -> Point) -> Self {
        Self::from_ribs(self.ribs().map(|rib| rib.map(&moved)))
    }

    /// The band with `margin` pixels added on every side.
    pub fn grown(&self, margin: f32) -> Self {
        let last = self.top.len() - 1;
        Self::from_ribs(self.ribs().enumerate().map(|(i, [top, bottom])| {
            let across = bottom - top;
            let down = if across.length() > 0.0 { across.unit() } else { self.direction().turned() };
            let outwards = down.turned() * (f32::from(i == 0) - f32::from(i == last));
            [top + (outwards - down) * margin, bottom + (outwards + down) * margin]
        }))
    }

    pub(crate) fn middle(&self) -> impl DoubleEndedIterator<Item = Point> {
        self.ribs().map(|[top, bottom]| top.lerp(bottom, 0.5))
    }

    pub(crate) fn spine(&self) -> Spine {
        Spine::new(self.middle().collect())
    }

    /// The point halfway along the middle line.
    pub(crate) fn centre(&self) -> Point {
        let spine = self.spine();
        spine.at(spine.length() / 2.0).0
    }

    pub(crate) fn direction(&self) -> Point {
        let last = self.top.len() - 1;
        (self.top[last] - self.top[0] + (self.bottom[last] - self.bottom[0])).unit()
    }

    /// The same shape read from its other end, upside down.
    pub(crate) fn reversed(&self) -> Self {
        Self::from_ribs(self.ribs().rev().map(|[top, bottom]| [bottom, top]))
    }

    /// The same shape with its reading direction as near to `direction` as its sides allow.
    pub(crate) fn facing(&self, direction: Point) -> Self {
        let own = self.direction();
        let mut band = self.clone();
        if self.is_straight() && own.cross(direction).abs() > own.dot(direction).abs() {
            let [a, b, c, d] = self.quad();
            band = Self::from_quad([b, c, d, a]);
        }
        if band.direction().dot(direction) < 0.0 { band.reversed() } else { band }
    }

    /// Intersection over area: about what fraction of this band's area lies inside `other`. It is
    /// sampled on a fixed grid, which is much quicker than clipping.
    pub(crate) fn ioa(&self, other: &Self) -> f32 {
        const ALONG: usize = 16;
        const ACROSS: usize = 6;
        let (outline, spine, height) = (other.polygon(), self.spine(), self.height());
        let fraction = |i: usize, of: usize| (i as f32 + 0.5) / of as f32;
        let mut samples = [[Point::default(); ACROSS]; ALONG];
        for (i, rib) in samples.iter_mut().enumerate() {
            let (point, direction) = spine.at(spine.length() * fraction(i, ALONG));
            *rib =
                std::array::from_fn(|j| point + direction.turned() * (height * (fraction(j, ACROSS) - 0.5)));
        }
        let inside = polygon::contains_each::<{ ALONG * ACROSS }>(&outline, samples.as_flattened());
        inside.into_iter().filter(|&inside| inside).count() as f32 / (ALONG * ACROSS) as f32
    }

    /// The top and bottom points at each of some fractions of the band's length.
    pub(crate) fn ribs_at(
        &self,
        fractions: impl IntoIterator<Item = f32>,
    ) -> impl Iterator<Item = [Point; 2]> {
        let spine = self.spine();
        fractions.into_iter().map(move |fraction| {
            let (i, within) = spine.segment(fraction * spine.length());
            [&self.top, &self.bottom].map(|edge| edge[i].lerp(edge[i + 1], within))
        })
    }

    /// The band inside `frame`, to a tenth of a pixel, with a simple and clockwise outline.
    /// A band that would cross itself becomes a rectangle. `None` if nothing is left of it.
    pub(crate) fn confined(&self, frame: Rect) -> Option<Self> {
        if !self.is_finite() {
            return None;
        }
        let tenth = |value: f32| ((f64::from(value) * 10.0).round() / 10.0) as f32 + 0.0;
        let confine = |band: &Self| {
            let band = band.map(|p| frame.nearest(Point::new(tenth(p.x), tenth(p.y))));
            let outline = band.polygon();
            (polygon::signed_area(&outline) >= 0.5 && polygon::is_simple(&outline)).then_some(band)
        };
        confine(self)
            .or_else(|| confine(&Self::from_quad(self.rotated_rect().corners())))
            .or_else(|| confine(&Self::from(self.bounds()).facing(self.direction())))
    }
}

impl Spine {
    /// A rectangle of this frame, as a band in the image.
    pub(crate) fn band(&self, extent: Rect) -> Band {
        // A bend close to an end would fold the band's inner edge.
        let stations = self.stations(extent.left, extent.right, extent.height() / 4.0);
        Band::from_ribs(stations.map(|(point, direction)| {
            [extent.top, extent.bottom].map(|aside| point + direction.turned() * aside)
        }))
    }
}

impl From<Rect> for Band {
    /// A band that reads from left to right.
    fn from(rect: Rect) -> Self {
        Self::from_quad(rect.corners())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn word() -> Band {
        Rect::new(10.0, 20.0, 100.0, 30.0).into()
    }

    #[test]
    fn measures() {
        let band = word().grown(5.0);
        assert_eq!(band.bounds(), Rect::new(5.0, 15.0, 110.0, 40.0));
        assert_eq!((band.length(), band.height(), band.area(), band.angle()), (110.0, 40.0, 4400.0, 0.0));
        assert_eq!(word().ioa(&Rect::new(0.0, 0.0, 60.0, 99.0).into()), 0.5);
    }

    #[test]
    fn the_first_corner_turns_with_the_text() {
        for (direction, angle, first) in [
            ([0.0, 1.0], 90.0, [110.0, 20.0]),
            ([-1.0, 0.0], 180.0, [110.0, 50.0]),
            ([0.0, -1.0], -90.0, [10.0, 50.0]),
        ] {
            let band = word().facing(direction.into());
            assert_eq!((band.angle(), band.quad()[0]), (angle, first.into()));
            assert!(polygon::signed_area(&band.polygon()) > 0.0);
        }
    }

    #[test]
    fn confining_clips_repairs_or_drops() {
        let frame = Rect::new(0.0, 0.0, 60.0, 60.0);
        assert_eq!(word().confined(frame), Some(Rect::new(10.0, 20.0, 50.0, 30.0).into()));
        assert_eq!(word().map(|p| p + Point::new(60.0, 0.0)).confined(frame), None);
        assert_eq!(word().map(|p| p * f32::NAN).confined(frame), None);
        let [a, b, c, d] = Rect::new(1.0, 1.0, 40.0, 10.0).corners();
        assert_eq!(Band::from_quad([a, c, b, d]).confined(frame), Some(Band::from_quad([a, b, c, d])));
    }

    #[test]
    fn unequal_edges_do_not_deserialise() {
        assert!(serde_json::from_str::<Band>(r#"{"top":[[0,0],[1,0]],"bottom":[[0,1]]}"#).is_err());
    }
}
