//! A seeded random number generator, with the distributions that training draws from.

use std::f32::consts::TAU;

use crate::geometry::Point;

pub(crate) struct Rng(fastrand::Rng);

impl Rng {
    /// The stream that `keys` name. Each crop has its own, so that no result depends on the threads
    /// or on where a run was resumed.
    pub(crate) fn new<const N: usize>(keys: [u64; N]) -> Self {
        let seed = keys.into_iter().fold(0, |seed, key| fastrand::Rng::with_seed(seed ^ key).u64(..));
        Self(fastrand::Rng::with_seed(seed))
    }

    pub(crate) fn chance(&mut self, probability: f32) -> bool {
        self.0.f32() < probability
    }

    pub(crate) fn between(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * self.0.f32()
    }

    /// Evenly on a logarithmic scale.
    pub(crate) fn factor(&mut self, low: f32, high: f32) -> f32 {
        self.between(low.ln(), high.ln()).exp()
    }

    /// From `low` to `high`, both included.
    pub(crate) fn count(&mut self, low: usize, high: usize) -> usize {
        self.0.u32(low as u32..=high as u32) as usize
    }

    pub(crate) fn normal(&mut self, deviation: f32) -> f32 {
        deviation * (-2.0 * (1.0 - self.0.f32()).ln()).sqrt() * (TAU * self.0.f32()).cos()
    }

    /// Somewhere from the origin to `corner`.
    pub(crate) fn point(&mut self, corner: Point) -> Point {
        Point::new(self.between(0.0, corner.x), self.between(0.0, corner.y))
    }

    /// One of `items`, which must not be empty.
    pub(crate) fn of<T: Copy>(&mut self, items: &[T]) -> T {
        *self.among(items)
    }

    pub(crate) fn among<'a, T>(&mut self, items: &'a [T]) -> &'a T {
        &items[self.count(0, items.len() - 1)]
    }

    /// One of `items`, each as often as its weight says.
    pub(crate) fn weighted<T: Copy>(&mut self, items: &[(f32, T)]) -> T {
        let mut left = self.between(0.0, items.iter().map(|item| item.0).sum());
        let found = items.iter().find(|(weight, _)| {
            left -= weight;
            left < 0.0
        });
        found.unwrap_or(&items[0]).1
    }

    pub(crate) fn shuffle<T>(&mut self, items: &mut [T]) {
        self.0.shuffle(items);
    }

    /// The angle of a whole picture in degrees: mostly near upright.
    pub(crate) fn turn(&mut self) -> f32 {
        let quarters = self.of(&[90.0, 180.0, 180.0, 270.0]) + self.normal(4.0);
        let turns = [
            (30.0, 0.0),
            (40.0, self.normal(7.0)),
            (13.0, self.between(-45.0, 45.0)),
            (11.0, quarters),
            (6.0, self.between(0.0, 360.0)),
        ];
        self.weighted(&turns)
    }
}
