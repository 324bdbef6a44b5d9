//! The shapes that formats describe, as polygons.

use std::f32::consts::PI;

use crate::geometry::{Point, Rect, polygon};

pub(super) fn points(numbers: &[f32]) -> Vec<Point> {
    numbers.as_chunks::<2>().0.iter().map(|&pair| pair.into()).collect()
}

/// [`points`] for numbers that have not been counted.
pub(super) fn pairs(numbers: &[f32]) -> Result<Vec<Point>, String> {
    if numbers.len() % 2 == 1 {
        Err("a polygon has an odd count of numbers".into())
    } else {
        Ok(points(numbers))
    }
}

/// The upright box around some pairs of coordinates.
pub(super) fn upright(numbers: &[f32]) -> Vec<Point> {
    Rect::around(points(numbers)).corners().into()
}

/// `corners` turned clockwise about `pivot`.
pub(super) fn turned(corners: &[Point], pivot: Point, radians: f32) -> Vec<Point> {
    if radians == 0.0 {
        return corners.into();
    }
    let along = Point::new(radians.cos(), radians.sin());
    let place = |offset: Point| pivot + along * offset.x + along.turned() * offset.y;
    corners.iter().map(|&corner| place(corner - pivot)).collect()
}

/// A box turned clockwise about its centre.
pub(super) fn turned_box(rect: Rect, radians: f32) -> Vec<Point> {
    turned(&rect.corners(), rect.centre(), radians)
}

/// A polygon whose sides touch an ellipse from outside.
pub(super) fn ellipse(centre: Point, [across, down]: [f32; 2], radians: f32) -> Vec<Point> {
    const SIDES: usize = 24;
    let half = PI / SIDES as f32;
    let angles = (0..SIDES).map(|i| PI + (2 * i + 1) as f32 * half);
    let corner =
        |angle: f32| centre + Point::new(across * angle.cos(), down * angle.sin()) * half.cos().recip();
    turned(&Vec::from_iter(angles.map(corner)), centre, radians)
}

/// Points along a cubic Bézier curve.
pub(super) fn bezier([a, b, c, d]: [Point; 4]) -> [Point; 8] {
    std::array::from_fn(|i| {
        let t = i as f32 / 7.0;
        let middle = b.lerp(c, t);
        a.lerp(b, t).lerp(middle, t).lerp(middle.lerp(c.lerp(d, t), t), t)
    })
}

/// Whether the corners are more than a point or a straight line.
pub(super) fn has_area(corners: &[Point]) -> bool {
    polygon::hull(corners).len() >= 3
}
