//! Shapes as curves, which can be bent and seen from aside before they become pixels.

use std::f32::consts::TAU;

use skrifa::outline::OutlinePen;
use tiny_skia::{Path, PathBuilder};

use crate::geometry::{Point, Rect};

#[derive(Clone, Copy)]
enum Verb {
    Move,
    Line,
    Quad,
    Cubic,
    Close,
}

#[derive(Clone, Default)]
pub(super) struct Outline {
    verbs: Vec<Verb>,
    points: Vec<Point>,
}

impl Outline {
    /// An open line through `points`.
    pub(super) fn line(points: impl IntoIterator<Item = Point>) -> Self {
        let points: Vec<_> = points.into_iter().collect();
        Self {
            verbs: (0..points.len()).map(|i| if i == 0 { Verb::Move } else { Verb::Line }).collect(),
            points,
        }
    }

    pub(super) fn polygon(corners: impl IntoIterator<Item = Point>) -> Self {
        let mut outline = Self::line(corners);
        outline.close();
        outline
    }

    /// With enough points on its long sides that it can be bent.
    pub(super) fn rect(rect: Rect) -> Self {
        let [a, b, c, d] = rect.corners();
        let side = |from: Point, to: Point| (0..=24).map(move |i| from.lerp(to, i as f32 / 24.0));
        Self::polygon(side(a, b).chain(side(c, d)))
    }

    /// The ellipse that fills `rect`, with each of its `corners` drawn in by the fraction that `pull` gives.
    pub(super) fn round(rect: Rect, corners: usize, pull: impl Fn(usize) -> f32) -> Self {
        Self::polygon((0..corners).map(|i| {
            let (sine, cosine) = (TAU * i as f32 / corners as f32).sin_cos();
            rect.centre() + Point::new(sine * rect.width(), -cosine * rect.height()) * (0.5 - 0.5 * pull(i))
        }))
    }

    pub(super) fn oval(rect: Rect) -> Self {
        Self::round(rect, 48, |_| 0.0)
    }

    pub(super) fn add(&mut self, other: Self) {
        self.verbs.extend(other.verbs);
        self.points.extend(other.points);
    }

    pub(super) fn moved(mut self, to: impl Fn(Point) -> Point) -> Self {
        self.points.iter_mut().for_each(|point| *point = to(*point));
        self
    }

    pub(super) fn points(&self) -> &[Point] {
        &self.points
    }

    /// `None` if it has no points. Curves' control points count, and in fonts those are at the extremes.
    pub(super) fn bounds(&self) -> Option<Rect> {
        (!self.points.is_empty()).then(|| Rect::around(self.points.iter().copied()))
    }

    pub(super) fn path(&self) -> Option<Path> {
        let (mut path, mut rest) =
            (PathBuilder::with_capacity(self.verbs.len(), self.points.len()), &self.points[..]);
        for verb in &self.verbs {
            let used = match (verb, rest) {
                (Verb::Move, [a, ..]) => (path.move_to(a.x, a.y), 1),
                (Verb::Line, [a, ..]) => (path.line_to(a.x, a.y), 1),
                (Verb::Quad, [a, b, ..]) => (path.quad_to(a.x, a.y, b.x, b.y), 2),
                (Verb::Cubic, [a, b, c, ..]) => (path.cubic_to(a.x, a.y, b.x, b.y, c.x, c.y), 3),
                _ => (path.close(), 0),
            };
            rest = &rest[used.1..];
        }
        path.finish()
    }

    /// Fonts have y going up.
    fn push<const N: usize>(&mut self, verb: Verb, points: [[f32; 2]; N]) {
        self.verbs.push(verb);
        self.points.extend(points.map(|[x, y]| Point::new(x, -y)));
    }
}

impl FromIterator<Self> for Outline {
    fn from_iter<I: IntoIterator<Item = Self>>(shapes: I) -> Self {
        let mut all = Self::default();
        shapes.into_iter().for_each(|shape| all.add(shape));
        all
    }
}

impl OutlinePen for Outline {
    fn move_to(&mut self, x: f32, y: f32) {
        self.push(Verb::Move, [[x, y]]);
    }

    fn line_to(&mut self, x: f32, y: f32) {
        self.push(Verb::Line, [[x, y]]);
    }

    fn quad_to(&mut self, ax: f32, ay: f32, x: f32, y: f32) {
        self.push(Verb::Quad, [[ax, ay], [x, y]]);
    }

    fn curve_to(&mut self, ax: f32, ay: f32, bx: f32, by: f32, x: f32, y: f32) {
        self.push(Verb::Cubic, [[ax, ay], [bx, by], [x, y]]);
    }

    fn close(&mut self) {
        self.push(Verb::Close, []);
    }
}
