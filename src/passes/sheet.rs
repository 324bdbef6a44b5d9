//! Packs many small pictures into a few, so that a scan wastes nothing on their edges.

use std::cmp::Reverse;

use crate::geometry::{Point, Rect, RectIndex};
use crate::{Candidates, Image, Word};

/// Pictures start on multiples of this many pixels across.
const COLUMN: u32 = 8;
/// The least space between two that are side by side.
const GUTTER: u32 = 8;

/// Where some pictures go.
pub(super) struct Sheet {
    pub(super) size: [u32; 2],
    /// The number of each, and its left and top.
    pub(super) places: Vec<(usize, [u32; 2])>,
}

/// Sheets that hold `pictures`, each a number and a size. One is higher than `height` only if a
/// picture is.
pub(super) fn pack(mut pictures: Vec<(usize, [u32; 2])>, height: u32, alignment: u32) -> Vec<Sheet> {
    let area: f64 =
        pictures.iter().map(|&(_, [across, down])| f64::from(across + GUTTER) * f64::from(down)).sum();
    let widest =
        pictures.iter().map(|(_, size)| size[0]).fold((area.sqrt() as u32).min(4 * height), u32::max);
    let width = widest.next_multiple_of(alignment);
    pictures.sort_by_key(|&(_, [across, down])| Reverse((across > width / 2, down)));

    let mut sheets: Vec<Sheet> = Vec::new();
    // How far down each column of the last sheet is taken.
    let mut floor = vec![height; (width + GUTTER).div_ceil(COLUMN) as usize];
    for (i, [across, down]) in pictures {
        let columns = (across + GUTTER).div_ceil(COLUMN) as usize;
        let tops = floor.windows(columns).map(|under| under.iter().fold(0, |top, &at| at.max(top)));
        let highest = tops.take(((width - across) / COLUMN + 1) as usize).zip(0..).min();
        let (top, column) = highest.filter(|(top, _)| top + down <= height).unwrap_or_else(|| {
            floor.fill(0);
            sheets.push(Sheet { size: [0; 2], places: Vec::new() });
            (0, 0)
        });
        floor[column as usize..][..columns].fill(top + down);
        let (left, sheet) = (column * COLUMN, sheets.last_mut().expect("the first picture starts a sheet"));
        sheet.places.push((i, [left, top]));
        sheet.size = [sheet.size[0].max(left + across), sheet.size[1].max(top + down)];
    }
    sheets.iter_mut().for_each(|sheet| sheet.size = sheet.size.map(|side| side.next_multiple_of(alignment)));
    sheets
}

impl Sheet {
    /// Whether the first of its `pictures` fills it.
    pub(super) fn is_one_picture(&self, pictures: &[Image<'_>]) -> bool {
        self.size == [pictures[0].width, pictures[0].height]
    }

    /// `pictures` are those of its places. What is left over has the colour of most of their corners.
    pub(super) fn draw(&self, pictures: &[Image<'_>]) -> Image<'static> {
        let (channels, [width, height]) = (pictures[0].channels, self.size);
        let mut corners: Vec<_> = pictures.iter().map(|picture| &picture.row(0)[..channels]).collect();
        let ground = corners.select_nth_unstable(pictures.len() / 2).1;
        let mut data = ground.repeat(width as usize * height as usize);
        for (&(_, [left, top]), picture) in self.places.iter().zip(pictures) {
            let rows = data.chunks_mut(width as usize * channels).skip(top as usize);
            for (row, y) in rows.zip(0..picture.height as usize) {
                row[left as usize * channels..][..picture.row(y).len()].copy_from_slice(picture.row(y));
            }
        }
        Image::packed(data, width, height, channels)
    }

    /// What was `found` on the sheet, for each of its places and in that picture's pixels.
    pub(super) fn share_out(&self, found: Candidates, sizes: &[[u32; 2]]) -> Vec<Candidates> {
        if self.places.len() == 1 {
            return vec![found];
        }
        let rect = |&(i, [left, top]): &(usize, [u32; 2])| {
            Rect::new(left as f32, top as f32, sizes[i][0] as f32, sizes[i][1] as f32)
        };
        let rects: Vec<_> = self.places.iter().map(rect).collect();
        let (index, mut shares) =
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
        found.words.into_iter().flat_map(parts).for_each(|(i, word)| shares[i].words.push(word));
        let lines = found.lines.into_iter().map(Word::from).flat_map(parts);
        lines.for_each(|(i, line)| shares[i].lines.push(line.region));
        shares
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Region;

    #[test]
    fn every_picture_has_a_place_of_its_own() {
        let sizes: Vec<_> = (0..300).map(|i| [1 + i * 397 % 1280, 1 + i * 89 % 200]).collect();
        let sheets = pack(sizes.iter().copied().enumerate().collect(), 256, 32);
        let mut placed: Vec<_> = sheets.iter().flat_map(|sheet| &sheet.places).map(|place| place.0).collect();
        placed.sort_unstable();
        assert_eq!(placed, (0..300).collect::<Vec<_>>());
        for Sheet { size, places } in &sheets {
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
        let sheet = Sheet { size: [224, 32], places: vec![(0, [0, 0]), (1, [112, 0])] };
        let line = Region::new(Rect::new(10.0, 8.0, 190.0, 16.0).into(), 0.9);
        let shares = sheet.share_out(Candidates::new(Vec::<Word>::new(), vec![line]), &[[100, 32]; 2]);
        for share in shares {
            let [line] = &share.lines[..] else { panic!("{share:?}") };
            assert!(line.bounds().left >= 0.0 && line.bounds().right <= 100.0 && line.band.length() > 75.0);
        }
    }
}
