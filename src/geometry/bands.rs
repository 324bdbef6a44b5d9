use std::ops::Index;

use super::{Band, RectIndex};

/// Bands, with a way to find those at a place.
pub(crate) struct Bands(Vec<Band>, RectIndex);

impl Bands {
    pub(crate) fn new(bands: Vec<Band>) -> Self {
        let index = RectIndex::new(bands.iter().map(Band::bounds));
        Self(bands, index)
    }

    /// Those that lie mostly in `outer`.
    pub(crate) fn inside(&self, outer: &Band) -> Vec<usize> {
        let mut near = self.1.touching(outer.bounds());
        near.retain(|&i| self.0[i].ioa(outer) > 0.6);
        near
    }

    /// Those that `point` lies in.
    pub(crate) fn around(&self, point: super::Point) -> Vec<usize> {
        let mut near = self.1.touching(super::Rect::around([point]));
        near.retain(|&i| super::polygon::contains(&self.0[i].polygon(), point));
        near
    }
}

impl Index<usize> for Bands {
    type Output = Band;

    fn index(&self, i: usize) -> &Band {
        &self.0[i]
    }
}
