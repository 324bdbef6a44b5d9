//! Closed polygons, given as their corners in order.

use std::array::from_fn;

use super::Point;

pub(crate) fn edges(polygon: &[Point]) -> impl Iterator<Item = (Point, Point)> {
    polygon.iter().copied().zip(polygon.iter().copied().cycle().skip(1))
}

/// Twice the area of a triangle, positive if it is clockwise on screen. It is computed in f64 so
/// that its sign can be trusted far from the origin.
fn turn(a: Point, b: Point, c: Point) -> f64 {
    let from_a = |p: Point| (f64::from(p.x) - f64::from(a.x), f64::from(p.y) - f64::from(a.y));
    let (b, c) = (from_a(b), from_a(c));
    b.0 * c.1 - b.1 * c.0
}

/// Positive if the polygon is clockwise on screen.
pub(crate) fn signed_area(polygon: &[Point]) -> f32 {
    (edges(polygon).map(|(a, b)| turn(polygon[0], a, b)).sum::<f64>() / 2.0) as f32
}

/// Reverses the polygon if need be, keeping its first corner.
pub(crate) fn make_clockwise(polygon: &mut [Point]) {
    if signed_area(polygon) < 0.0 {
        polygon[1..].reverse();
    }
}

/// Whether each of the first `N` of `points` is inside. It goes edge by edge, which vectorises.
pub(crate) fn contains_each<const N: usize>(polygon: &[Point], points: &[Point]) -> [bool; N] {
    let [xs, ys]: [[f32; N]; 2] = [from_fn(|i| points[i].x), from_fn(|i| points[i].y)];
    let mut crossings = [0_u32; N];
    for (a, b) in edges(polygon) {
        let slope = (b.x - a.x) / (b.y - a.y);
        for i in 0..N {
            crossings[i] ^=
                u32::from(((a.y > ys[i]) != (b.y > ys[i])) & (xs[i] - a.x < (ys[i] - a.y) * slope));
        }
    }
    crossings.map(|odd| odd == 1)
}

pub(crate) fn contains(polygon: &[Point], point: Point) -> bool {
    contains_each::<1>(polygon, &[point])[0]
}

/// Calls `run` with each row and run of columns whose middles are inside, on a grid of this size.
pub(crate) fn fill(
    polygon: &[Point],
    [rows, columns]: [usize; 2],
    mut run: impl FnMut(usize, std::ops::Range<usize>),
) {
    let cell = |at: f32, cells: usize| ((at - 0.5).ceil() as usize).min(cells);
    let (bounds, mut crossings) = (super::Rect::around(polygon.iter().copied()), Vec::new());
    for row in cell(bounds.top, rows)..cell(bounds.bottom, rows) {
        let y = row as f32 + 0.5;
        let crossing = edges(polygon).filter(|(a, b)| (a.y > y) != (b.y > y));
        crossings.clear();
        crossings.extend(crossing.map(|(a, b)| cell(a.lerp(b, (y - a.y) / (b.y - a.y)).x, columns)));
        crossings.sort_unstable();
        crossings.as_chunks().0.iter().for_each(|&[from, to]| run(row, from..to));
    }
}

/// Whether no two edges meet, other than neighbours at their common corner.
pub(crate) fn is_simple(polygon: &[Point]) -> bool {
    // An edge this close to another could cross it once the corners are printed as decimals.
    const CLEARANCE: f32 = 0.02;
    let sides: Vec<_> = edges(polygon).collect();
    let count = sides.len();
    sides.iter().enumerate().all(|(i, &(a, b))| {
        (2..count).map(|step| sides[(i + step) % count]).all(|(c, d)| {
            let cross = turn(a, b, c) * turn(a, b, d) < 0.0 && turn(c, d, a) * turn(c, d, b) < 0.0;
            !cross && distance_to_segment(c, a, b) > CLEARANCE
        })
    })
}

fn distance_to_segment(point: Point, a: Point, b: Point) -> f32 {
    let along = (point - a).dot((b - a).unit()).max(0.0).min((b - a).length());
    (point - a - (b - a).unit() * along).length()
}

/// The convex hull, clockwise on screen.
pub(crate) fn hull(points: &[Point]) -> Vec<Point> {
    let mut sorted = points.to_vec();
    sorted.sort_by(|a, b| a.y.total_cmp(&b.y).then(a.x.total_cmp(&b.x)));
    sorted.dedup();
    if sorted.len() < 3 {
        return sorted;
    }
    let mut hull: Vec<Point> = Vec::new();
    for _side in 0..2 {
        let start = hull.len();
        for &point in &sorted {
            while let [.., a, b] = hull[start..]
                && turn(a, b, point) <= 0.0
            {
                hull.pop();
            }
            hull.push(point);
        }
        hull.pop();
        sorted.reverse();
    }
    hull
}

#[cfg(test)]
mod tests {
    use super::*;

    fn polygon<const N: usize>(corners: [[i16; 2]; N]) -> [Point; N] {
        corners.map(|corner| corner.map(f32::from).into())
    }

    #[test]
    fn clockwise_on_screen_is_positive() {
        assert_eq!(signed_area(&polygon([[0, 0], [4, 0], [4, 3], [0, 3]])), 12.0);
        assert_eq!(signed_area(&polygon([[0, 3], [4, 3], [4, 0], [0, 0]])), -12.0);
    }

    #[test]
    fn a_notch_is_outside() {
        let notched = polygon([[0, 0], [8, 0], [8, 8], [4, 2], [0, 8]]);
        assert!(contains(&notched, Point::new(1.0, 4.0)));
        assert!(!contains(&notched, Point::new(4.0, 4.0)));
        assert!(!contains(&notched, Point::new(-1.0, 4.0)));
    }

    #[test]
    fn crossing_touching_and_doubling_back_are_not_simple() {
        assert!(is_simple(&polygon([[0, 0], [2, 0], [4, 0], [4, 3], [0, 3]])));
        assert!(!is_simple(&polygon([[0, 0], [4, 3], [4, 0], [0, 3]])));
        assert!(!is_simple(&polygon([[0, 0], [4, 0], [4, 3], [2, 0], [0, 3]])));
        assert!(!is_simple(&polygon([[0, 0], [4, 0], [2, 0], [0, 3]])));
        assert!(!is_simple(&polygon([[0, 0], [4, 0], [4, 0], [0, 3]])));
    }

    #[test]
    fn the_hull_drops_inner_and_collinear_points() {
        let points = polygon([[4, 3], [2, 0], [0, 0], [1, 1], [4, 0], [0, 3], [0, 0]]);
        assert_eq!(hull(&points), polygon([[0, 0], [4, 0], [4, 3], [0, 3]]));
    }
}
