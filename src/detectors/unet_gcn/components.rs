//! From the heat map to characters.

use ndarray::{ArrayView3, Axis};

use super::map;
use crate::geometry::{Band, Point, Rect};
use crate::post::{Component, Components, sigmoid, threshold};

/// Pixels to a cell of the maps.
pub(super) const STRIDE: f32 = 2.0;
/// The logit above which a cell is part of a character's centre.
const HEAT: f32 = -0.7;
/// How far from its peak a character takes cells, as a fraction of its width and of its height.
const REACH: [f32; 2] = [0.62, 0.7];
/// What is left of a component is no character unless it covers this fraction of one's box.
const SCRAP: f32 = 0.12;

/// In the window's pixels.
#[derive(Clone, Copy, Debug)]
pub(super) struct Character {
    pub(super) centre: Point,
    pub(super) width: f32,
    pub(super) height: f32,
    /// The reading direction, which is shorter than 1 where the network is unsure.
    pub(super) direction: Point,
    pub(super) heat: f32,
}

impl Character {
    /// `point` along and below the character's own middle.
    pub(super) fn locate(&self, point: Point) -> Point {
        let (along, offset) = (self.direction.unit(), point - self.centre);
        Point::new(along.dot(offset), along.cross(offset))
    }

    /// The opposite of [`Self::locate`].
    pub(super) fn place(&self, offset: Point) -> Point {
        let along = self.direction.unit();
        self.centre + along * offset.x + along.turned() * offset.y
    }

    pub(super) fn band(&self) -> Band {
        Band::from(Rect::new(-self.width / 2.0, -self.height / 2.0, self.width, self.height))
            .map(|offset| self.place(offset))
    }
}

fn middle([y, x]: [usize; 2]) -> Point {
    Point::new(x as f32 + 0.5, y as f32 + 0.5) * STRIDE
}

fn at(maps: &ArrayView3<'_, f32>, [y, x]: [usize; 2]) -> Character {
    let value = |channel: usize| maps[[channel, y, x]];
    let size = |channel: usize| map::UNIT * value(channel).clamp(-3.0, 4.0).exp();
    let direction = Point::new(value(map::DIRECTION), value(map::DIRECTION + 1));
    Character {
        centre: middle([y, x]),
        height: size(map::SIZE),
        width: size(map::SIZE + 1),
        direction,
        heat: sigmoid(value(map::HEAT)),
    }
}

/// One character at the centroid of `component`, or several if it is longer than the network says
/// that a character is there. The hottest cell takes those around it, then the hottest of the rest.
fn split(maps: &ArrayView3<'_, f32>, component: &Component) -> Vec<Character> {
    let mut cells: Vec<_> =
        component.cells().map(|cell| (maps[[map::HEAT, cell[0], cell[1]]], cell)).collect();
    cells.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut characters = Vec::new();
    while let Some(&(_, peak)) = cells.first() {
        let (character, mut sum, mut total) = (at(maps, peak), Point::default(), 0.0);
        let (along, before) = (character.direction.unit(), cells.len());
        cells.retain(|&(logit, cell)| {
            let offset = middle(cell) - character.centre;
            let within = |distance: f32, size: f32| distance.abs() <= size.max(STRIDE);
            let taken = cell == peak
                || (within(along.dot(offset), REACH[0] * character.width)
                    && within(along.cross(offset), REACH[1] * character.height));
            if taken {
                (sum, total) = (sum + offset * (logit - HEAT), total + logit - HEAT);
            }
            !taken
        });
        let area = (before - cells.len()) as f32 * STRIDE * STRIDE;
        if characters.is_empty() || area > SCRAP * character.width * character.height {
            characters.push(Character { centre: character.centre + sum * total.recip(), ..character });
        }
    }
    characters
}

pub(super) fn characters(maps: ArrayView3<'_, f32>) -> Vec<Character> {
    let components = Components::of(threshold(maps.index_axis(Axis(0), map::HEAT), HEAT).view(), 1);
    let mut characters: Vec<_> = components.iter().flat_map(|component| split(&maps, component)).collect();
    characters.retain(|character| {
        character.centre.is_finite()
            && (character.width + character.height + character.direction.length()).is_finite()
    });
    characters
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_component_that_is_longer_than_its_character_is_split() {
        // A ridge with peaks 16 pixels apart, where characters are said to be 16 pixels wide.
        let maps = ndarray::Array3::from_shape_fn((map::COUNT, 9, 30), |(channel, y, x)| match channel {
            map::HEAT if (1..8).contains(&y) && (2..23).contains(&x) => {
                2.0 - 0.5 * (x % 8).abs_diff(4) as f32
            }
            map::HEAT => -5.0,
            2 => 0.5_f32.ln(),
            map::DIRECTION => 1.0,
            _ => 0.0,
        });
        let mut places: Vec<_> =
            characters(maps.view()).iter().map(|character| (character.centre.x / 16.0) as u32).collect();
        places.sort();
        assert_eq!(places, [0, 1, 2]);
    }
}
