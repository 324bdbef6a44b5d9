//! From a labelled polygon to a band, and from a band to its parts.

use super::{Band, Point, RotatedRect, Spine, polygon};

/// A polygon is thinned to this many corners before its ends are looked for.
const MAX_CORNERS: usize = 32;

/// How far along `line` each of its points is, from 0 to 1.
fn fractions(line: &[Point]) -> Vec<f32> {
    let mut distances = vec![0.0];
    line.windows(2)
        .for_each(|pair| distances.push(distances[distances.len() - 1] + (pair[1] - pair[0]).length()));
    let length = distances[distances.len() - 1].max(f32::MIN_POSITIVE);
    distances.into_iter().map(|distance| distance / length).collect()
}

/// The band whose ribs join the points that are each of `fractions` along both edges.
fn between(edges: [Vec<Point>; 2], fractions: impl IntoIterator<Item = f32>) -> Band {
    let edges = edges.map(Spine::new);
    Band::from_ribs(
        fractions
            .into_iter()
            .map(|fraction| edges.each_ref().map(|edge| edge.at(fraction * edge.length()).0)),
    )
}

/// Without the corners that matter least to its area.
fn thinned(polygon: &[Point]) -> Vec<Point> {
    let mut corners: Vec<_> =
        polygon.iter().copied().step_by(polygon.len().div_ceil(8 * MAX_CORNERS)).collect();
    corners.dedup();
    while corners.len() > MAX_CORNERS {
        let loss =
            |i: usize| polygon::signed_area(&[0, 1, 2].map(|k| corners[(i + k) % corners.len()])).abs();
        let least = (0..corners.len()).min_by(|&a, &b| loss(a).total_cmp(&loss(b))).unwrap_or(0);
        corners.remove((least + 1) % corners.len());
    }
    corners
}

impl Band {
    /// The band that a clockwise polygon outlines, bends and all. Four corners are taken as they are.
    ///
    /// Of more, the two sides that are the ends are those that leave the shortest ribs between the
    /// others. The top edge is the one that the polygon comes to first.
    pub(crate) fn of_polygon(polygon: &[Point]) -> Self {
        let mut corners = thinned(polygon);
        if corners.len() > 1 && corners.first() == corners.last() {
            corners.pop();
        }
        if let Ok(quad) = corners[..].try_into() {
            return Self::from_quad(quad);
        }
        let count = corners.len();
        // The ends are the sides that lead to the corners `first` and `second`.
        let edges = |[first, second]: [usize; 2]| {
            let bottom = (second..first + count).rev().map(|i| corners[i % count]);
            [corners[first..second].to_vec(), bottom.collect()]
        };
        let cost = |ends: [usize; 2]| between(edges(ends), (0..=8).map(|i| i as f32 / 8.0)).height();
        let pairs = (0..count)
            .flat_map(|first| (first + 2..count.min(first + count - 1)).map(move |second| [first, second]));
        let Some((_, ends)) = pairs.map(|ends| (cost(ends), ends)).min_by(|a, b| a.0.total_cmp(&b.0)) else {
            return Self::from_quad(RotatedRect::smallest(polygon).facing(Point::RIGHT).corners());
        };
        let edges = edges(ends);
        let mut stations: Vec<_> = edges
            .iter()
            .flat_map(|edge| fractions(edge))
            .filter(|fraction| (0.02..0.98).contains(fraction))
            .chain([0.0, 1.0])
            .collect();
        stations.sort_by(f32::total_cmp);
        stations.dedup_by(|next, kept| *next - *kept < 0.02);
        between(edges, stations)
    }

    /// The stretch between two fractions of its length.
    #[cfg(any(test, feature = "train"))]
    pub(crate) fn part(&self, from: f32, to: f32) -> Self {
        let ribs = self.ribs().zip(fractions(&self.middle().collect::<Vec<_>>()));
        let inner = ribs.filter(|&(_, distance)| from < distance && distance < to).map(|(rib, _)| rib);
        Self::from_ribs(self.ribs_at([from]).chain(inner).chain(self.ribs_at([to])))
    }

    /// PSENet's kernel at `scale`: every side moves in by area × (1 − scale²) / perimeter.
    #[cfg(any(test, feature = "train"))]
    pub(crate) fn kernel(&self, scale: f32) -> Self {
        let (length, height) = (self.length() + 1e-3, self.height() + 1e-3);
        let inset = length * height * (1.0 - scale * scale) / (2.0 * (length + height));
        let part = self.part(inset / length, 1.0 - inset / length);
        Self::from_ribs(
            part.ribs()
                .map(|[top, bottom]| [top.lerp(bottom, inset / height), bottom.lerp(top, inset / height)]),
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geometry::Rect;

    /// Most of half a ring, 20 high, with different numbers of corners on its two edges.
    fn arc(outer: usize, inner: usize) -> Vec<Point> {
        let edge = |radius: f32, count: usize| {
            (0..count)
                .map(move |i| 0.2 + 2.7 * i as f32 / (count - 1) as f32)
                .map(move |angle| Point::new(-angle.cos(), -angle.sin()) * radius)
        };
        edge(100.0, outer).chain(edge(80.0, inner).rev()).collect()
    }

    #[test]
    fn an_arc_stays_an_arc_wherever_its_polygon_starts() {
        for mut polygon in [arc(7, 7), arc(9, 6), arc(400, 300)] {
            for _ in 0..4 {
                let band = Band::of_polygon(&polygon);
                assert!((band.height() - 20.0).abs() < 2.5, "{}", band.height());
                assert!((band.area() / polygon::signed_area(&polygon) - 1.0).abs() < 0.05);
                polygon.rotate_left(5);
            }
        }
        assert!(Band::of_polygon(&arc(7, 7)).direction().x > 0.99);
    }

    #[test]
    fn a_triangle_or_a_point_becomes_a_rectangle() {
        assert_eq!(Band::of_polygon(&[[0.0, 0.0], [40.0, 0.0], [40.0, 5.0]].map(Point::from)).top().len(), 2);
        assert_eq!(Band::of_polygon(&[Point::new(3.0, 4.0)]).area(), 0.0);
    }

    #[test]
    fn parts_and_kernels() {
        let band = Band::from(Rect::new(0.0, 0.0, 120.0, 40.0));
        assert_eq!(band.part(0.25, 0.5).bounds(), Rect::new(30.0, 0.0, 30.0, 40.0));
        // 4800 × 0.75 / 320
        assert!((band.kernel(0.5).bounds().top() - 11.25).abs() < 0.01);
        assert!((band.kernel(0.5).length() - 97.5).abs() < 0.01);
    }
}
