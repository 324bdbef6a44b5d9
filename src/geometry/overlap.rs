//! Exact areas of overlap, and intersection over union.

use i_overlay::core::fill_rule::FillRule;
use i_overlay::core::overlay_rule::OverlayRule;
use i_overlay::float::simplify::SimplifyShape;
use i_overlay::float::single::SingleFloatOverlay;

use super::{Band, Point, Rect, polygon};

/// Outlines have a positive area, and holes a negative one.
type Contours = Vec<Vec<[f64; 2]>>;

/// Intersection over union of the outlines of two bands, from 0 to 1.
///
/// It is exact for curved text too, and is what the protocols of [`eval`](crate::eval) match by. It is
/// 0 if either band has no area, or has a point that is not finite.
///
/// ```
/// use scenetext::geometry::{Band, Rect, iou};
///
/// let [a, b] = [0.0, 20.0].map(|left| Band::from(Rect::new(left, 0.0, 60.0, 10.0)));
/// assert_eq!(iou(&a, &b), 0.5);
/// ```
#[doc(alias = "jaccard", alias = "overlap")]
pub fn iou(a: &Band, b: &Band) -> f32 {
    if !(a.is_finite() && b.is_finite()) {
        return 0.0;
    }
    Shape::new(&a.polygon()).iou(&Shape::new(&b.polygon())) as f32
}

/// A polygon that is ready to be clipped by many others.
pub(crate) struct Shape {
    contours: Contours,
    is_upright_box: bool,
    pub(crate) bounds: Rect,
    pub(crate) area: f64,
}

fn area(contours: &Contours) -> f64 {
    let twice = |contour: &Vec<[f64; 2]>| {
        let next = contour.iter().cycle().skip(1);
        contour.iter().zip(next).map(|(a, b)| a[0] * b[1] - a[1] * b[0]).sum::<f64>()
    };
    contours.iter().map(twice).sum::<f64>().abs() / 2.0
}

fn combine(a: &Contours, b: &Contours, rule: OverlayRule) -> Contours {
    a.overlay(b, rule, FillRule::NonZero).concat()
}

impl Shape {
    /// `corners` are finite. Where the polygon crosses itself, the even-odd rule says what is inside.
    pub(crate) fn new(corners: &[Point]) -> Self {
        let mut contours = vec![corners.iter().map(|p| [p.x, p.y].map(f64::from)).collect::<Vec<_>>()];
        if corners.len() != 4 || !polygon::is_simple(corners) {
            contours = contours.simplify_shape(FillRule::EvenOdd).concat();
        }
        let (bounds, area) = (Rect::around(corners.iter().copied()), area(&contours));
        Self { is_upright_box: area == bounds.exact_area(), contours, bounds, area }
    }

    /// The area that is in both.
    pub(crate) fn intersection(&self, other: &Self) -> f64 {
        let of_bounds = self.bounds.intersection(other.bounds).exact_area();
        if of_bounds == 0.0 || self.area == 0.0 || other.area == 0.0 {
            0.0
        } else if self.is_upright_box && other.is_upright_box {
            of_bounds
        } else {
            let both = combine(&self.contours, &other.contours, OverlayRule::Intersect);
            area(&both).min(self.area).min(other.area)
        }
    }

    /// The IoU of two shapes whose `intersection` is known already.
    pub(crate) fn over_union(&self, other: &Self, intersection: f64) -> f64 {
        if intersection > 0.0 { intersection / (self.area + other.area - intersection) } else { 0.0 }
    }

    pub(crate) fn iou(&self, other: &Self) -> f64 {
        self.over_union(other, self.intersection(other))
    }

    /// The area that is in none of `others`.
    pub(crate) fn area_outside<'a>(&self, others: impl Iterator<Item = &'a Self>) -> f64 {
        let without = |rest: Contours, other: &Self| combine(&rest, &other.contours, OverlayRule::Difference);
        area(&others.fold(self.contours.clone(), without))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_turned_square_is_clipped_exactly() {
        let square = Band::from(Rect::new(0.0, 0.0, 10.0, 10.0));
        let diamond = Band::from_quad([[5.0, 0.0], [10.0, 5.0], [5.0, 10.0], [0.0, 5.0]].map(Point::from));
        assert!((iou(&square, &diamond) - 0.5).abs() < 1e-6);
        assert!((iou(&diamond, &diamond) - 1.0).abs() < 1e-6);
    }

    #[test]
    fn a_band_without_an_area_overlaps_nothing() {
        let square = Band::from(Rect::new(0.0, 0.0, 10.0, 10.0));
        for factor in [0.0, f32::NAN, f32::INFINITY] {
            let band = square.map(|point| point * factor);
            assert_eq!([iou(&band, &square), iou(&band, &band)], [0.0; 2]);
        }
    }
}
