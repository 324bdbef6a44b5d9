use super::{Point, Rect};

/// The middle line of a run of text, as a frame of reference that bends with it: x is the distance
/// along the line and y the distance below it. Both ends go on straight for ever.
pub(crate) struct Spine {
    points: Vec<Point>,
    /// The direction from each point to the next.
    directions: Vec<Point>,
    /// The distance along the line to each point.
    distances: Vec<f32>,
}

impl Spine {
    /// `points` must be two or more.
    pub(crate) fn new(points: Vec<Point>) -> Self {
        let steps = || points.windows(2).map(|pair| pair[1] - pair[0]);
        let mut distances = vec![0.0];
        for step in steps() {
            distances.push(distances[distances.len() - 1] + step.length());
        }
        Self { directions: steps().map(Point::unit).collect(), distances, points }
    }

    pub(crate) fn length(&self) -> f32 {
        self.distances[self.distances.len() - 1]
    }

    /// How far the line strays from the straight one between its ends.
    pub(crate) fn bow(&self) -> f32 {
        let chord = (self.points[self.points.len() - 1] - self.points[0]).unit();
        self.points.iter().map(|&point| chord.cross(point - self.points[0]).abs()).fold(0.0, f32::max)
    }

    /// `point` in this frame.
    pub(crate) fn locate(&self, point: Point) -> Point {
        let last = self.directions.len() - 1;
        let mut best = (f32::INFINITY, Point::default());
        for (i, &direction) in self.directions.iter().enumerate() {
            let offset = point - self.points[i];
            let (along, aside) = (direction.dot(offset), direction.cross(offset));
            let within = along.max(0.0).min(self.distances[i + 1] - self.distances[i]);
            let distance = (along - within).powi(2) + aside * aside;
            if distance < best.0 {
                let past_an_end = (i == 0 && along < 0.0) || (i == last && along > 0.0);
                let along = if past_an_end { along } else { within };
                best = (distance, Point::new(self.distances[i] + along, aside));
            }
        }
        best.1
    }

    /// The rectangle of this frame that holds `points`.
    pub(crate) fn extent(&self, points: impl IntoIterator<Item = Point>) -> Rect {
        Rect::around(points.into_iter().map(|point| self.locate(point)))
    }

    fn segment_at(&self, along: f32) -> usize {
        self.distances[1..self.directions.len()].partition_point(|&distance| distance < along)
    }

    /// The segment that is at a distance along the line, and the fraction of it that comes before.
    pub(crate) fn segment(&self, along: f32) -> (usize, f32) {
        let i = self.segment_at(along);
        (i, (along - self.distances[i]) / (self.distances[i + 1] - self.distances[i]).max(1e-6))
    }

    /// The point at a distance along the line, and the line's direction there.
    pub(crate) fn at(&self, along: f32) -> (Point, Point) {
        let i = self.segment_at(along);
        (self.points[i] + self.directions[i] * (along - self.distances[i]), self.directions[i])
    }

    /// The line's direction where it passes `point`.
    pub(crate) fn direction_near(&self, point: Point) -> Point {
        self.at(self.locate(point).x).1
    }

    /// The point and the direction at `from`, at each bend that is `clear` of both ends, and at `to`.
    pub(super) fn stations(&self, from: f32, to: f32, clear: f32) -> impl Iterator<Item = (Point, Point)> {
        let between = from + clear..to - clear;
        let bends = (1..self.directions.len()).filter(move |&i| between.contains(&self.distances[i]));
        let bends = bends.map(|i| (self.points[i], (self.directions[i - 1] + self.directions[i]).unit()));
        [self.at(from)].into_iter().chain(bends).chain([self.at(to)])
    }
}
