//! Skyline bin packing of many small pictures into a few, so that a scan wastes nothing on their edges.

use std::cmp::Reverse;

use rayon::prelude::*;

use crate::geometry::{Point, Rect, RectIndex};
use crate::pixels::on_background;
use crate::{Candidates, Image, Word};

/// Pictures start on multiples of this many pixels across.
const COLUMN: u32 = 8;
/// The least space between two that are side by side.
const GUTTER: u32 = 8;

/// Where some pictures go.
pub(super) struct Mosaic {
    pub(super) size: [u32; 2],
    /// The number of each, and its left and top.
    pub(super) places: Vec<(usize, [u32; 2])>,
}

/// A mosaic that is being filled.
struct Open {
    mosaic: Mosaic,
    size: [u32; 2],
    /// How far down each of its columns is taken.
    skyline: Vec<u32>,
}

impl Open {
    fn new(size: [u32; 2]) -> Self {
        let skyline = vec![0; (size[0] + GUTTER).div_ceil(COLUMN) as usize];
        Self { mosaic: Mosaic { size: [0; 2], places: Vec::new() }, size, skyline }
    }

    /// Puts a picture as high as it will go, if there is room.
    fn place(&mut self, i: usize, [across, down]: [u32; 2]) -> Option<()> {
        let (columns, slack) =
            ((across + GUTTER).div_ceil(COLUMN) as usize, self.size[0].checked_sub(across)?);
        let tops = self.skyline.windows(columns).map(|under| under.iter().fold(0, |top, &at| at.max(top)));
        let (top, column) =
            tops.zip(0..=slack / COLUMN).min().filter(|(top, _)| top + down <= self.size[1])?;
        self.skyline[column as usize..][..columns].fill(top + down);
        let (left, Mosaic { size, places }) = (column * COLUMN, &mut self.mosaic);
        places.push((i, [left, top]));
        *size = [size[0].max(left + across), size[1].max(top + down)];
        Some(())
    }
}

/// Mosaics that hold `pictures`, each a number and a size. One is higher than `height` only if a
/// picture is.
pub(super) fn pack(mut pictures: Vec<(usize, [u32; 2])>, height: u32, alignment: u32) -> Vec<Mosaic> {
    /// Only so many of the last mosaics are tried, so that the time does not grow with their number.
    const TRIED: usize = 16;
    // Each mosaic is as wide as its first picture, unless that is narrow, and the rest fill the holes.
    pictures.sort_by_key(|&(_, [across, down])| Reverse((down > height, across.div_ceil(height), down)));
    let mut open: Vec<Open> = Vec::new();
    for (i, size) in pictures {
        let first = open.len().saturating_sub(TRIED);
        if open[first..].iter_mut().find_map(|mosaic| mosaic.place(i, size)).is_none() {
            let room = if size[1] > height { size } else { [size[0].max(2 * height), height] };
            let mut mosaic = Open::new(room.map(|side| side.next_multiple_of(alignment)));
            mosaic.place(i, size).expect("it is made to fit");
            open.push(mosaic);
        }
    }
    let aligned = |Open { mosaic, .. }| Mosaic {
        size: mosaic.size.map(|side| side.next_multiple_of(alignment)),
        ..mosaic
    };
    open.into_iter().map(aligned).collect()
}

impl Mosaic {
    /// `picture` gives the one of a number. What is left over has the first one's background.
    pub(super) fn draw<'a>(&self, picture: impl Fn(usize) -> Image<'a> + Sync) -> Image<'a> {
        let mut pictures: Vec<_> = self.places.par_iter().map(|place| picture(place.0)).collect();
        if self.size == [pictures[0].width, pictures[0].height] {
            return pictures.remove(0);
        }
        on_background(self.size, &pictures, self.places.iter().map(|place| place.1))
    }

    /// What was `found` on the mosaic, for each of its places and in that picture's pixels.
    pub(super) fn unpack(&self, found: Candidates, sizes: &[[u32; 2]]) -> Vec<Candidates> {
        if self.places.len() == 1 {
            return vec![found];
        }
        let rect = |&(i, [left, top]): &(usize, [u32; 2])| {
            Rect::new(left as f32, top as f32, sizes[i][0] as f32, sizes[i][1] as f32)
        };
        let rects: Vec<_> = self.places.iter().map(rect).collect();
        let (index, mut unpacked) =
            (RectIndex::new(rects.iter().copied()), vec![Candidates::default(); rects.len()]);
        let parts = |word: Word| {
            let mut homes = index.touching(Rect::around(word.band.middle()));
            let inside =
                |&i: &usize| word.band.middle().all(|point| rects[i].grown(GUTTER as f32).contains(point));
            let home = homes.iter().copied().find(|i| inside(i) && rects[*i].contains(word.band.centre()));
            homes.retain(|&i| home.is_none_or(|home| home == i));
            let part = |i: usize| {
                let mut word = word.clone();
                // Text that ran on into a neighbour is cut back to each picture.
                if home.is_none() {
                    word.region.band = word.band.part_in(rects[i].grown(-word.band.height() / 2.0))?;
                    word.chars.retain(|char| rects[i].contains(char.band.centre()));
                }
                let corner = Point::new(rects[i].left, rects[i].top);
                Some((i, word.map_bands(|band| Some(band.map(|point| point - corner)))?))
            };
            homes.into_iter().filter_map(part).collect::<Vec<_>>()
        };
        found.words.into_iter().flat_map(parts).for_each(|(i, word)| unpacked[i].words.push(word));
        let lines = found.lines.into_iter().map(Word::from).flat_map(parts);
        lines.for_each(|(i, line)| unpacked[i].lines.push(line.region));
        unpacked
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Region;

    #[test]
    fn every_picture_has_a_place_of_its_own() {
        let sizes: Vec<_> = (0..300).map(|i| [1 + i * 397 % 1280, 1 + i * 89 % 200]).collect();
        let mosaics = pack(sizes.iter().copied().enumerate().collect(), 256, 32);
        let mut placed: Vec<_> =
            mosaics.iter().flat_map(|mosaic| &mosaic.places).map(|place| place.0).collect();
        placed.sort_unstable();
        assert_eq!(placed, (0..300).collect::<Vec<_>>());
        for Mosaic { size, places } in &mosaics {
            let end = |&(i, at): &(usize, [u32; 2])| [0, 1].map(|axis| at[axis] + sizes[i][axis]);
            assert!(size[0] <= 1280 && size[1] <= 256);
            for (n, a) in places.iter().enumerate() {
                assert!(end(a)[0] <= size[0] && end(a)[1] <= size[1]);
                let apart =
                    |b: &(usize, [u32; 2])| (0..2).any(|k| end(a)[k] <= b.1[k] || end(b)[k] <= a.1[k]);
                assert!(places[..n].iter().all(apart));
            }
        }
    }

    #[test]
    fn a_line_across_two_pictures_is_parted() {
        let mosaic = Mosaic { size: [224, 32], places: vec![(0, [0, 0]), (1, [112, 0])] };
        let line = Region::new(Rect::new(10.0, 8.0, 190.0, 16.0).into(), 0.9);
        let unpacked = mosaic.unpack(Candidates::new(Vec::<Word>::new(), vec![line]), &[[100, 32]; 2]);
        for part in unpacked {
            let [line] = &part.lines[..] else { panic!("{part:?}") };
            assert!(line.bounds().left >= 0.0 && line.bounds().right <= 100.0 && line.band.length() > 75.0);
        }
    }
}
