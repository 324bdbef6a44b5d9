//! Makes one result of the overlapping tiles of a view.
//!
//! Candidates of different tiles that lie on each other are the same text. Of each such group, the
//! tile that saw it all with most room around it is believed. If no tile saw it all, it is longer
//! than the overlap, and its pieces are joined.

use super::view::{EDGE, Scanned, View};
use crate::geometry::{Band, Rect, RectIndex};
use crate::post::connected;
use crate::{Region, Word};

/// What the `tiles` of `whole` found, as if it had been scanned in one piece.
pub(super) fn stitch(mut tiles: Vec<Scanned>, whole: View) -> Scanned {
    if tiles.len() == 1 {
        return tiles.remove(0);
    }
    let views: Vec<_> = tiles.iter().map(|tile| tile.view).collect();
    let seams = Seams { index: RectIndex::new(views.iter().map(|view| view.area)), views, whole: whole.area };
    let level = |level: usize| {
        let each = tiles.iter_mut().map(|tile| std::mem::take(&mut tile.found[level])).enumerate();
        seams.level(each.flat_map(|(tile, words)| words.into_iter().map(move |word| (tile, word))).collect())
    };
    Scanned { view: whole, found: [0, 1].map(level) }
}

struct Seams {
    views: Vec<View>,
    index: RectIndex,
    whole: Rect,
}

impl Seams {
    /// The room around `rect` in a tile, in the tile's pixels.
    fn room(&self, rect: Rect, tile: usize) -> f32 {
        self.views[tile].clearance(rect, self.whole)
    }

    /// Whether another tile has all of `rect`, and more room around it.
    fn better_seen_elsewhere(&self, tile: usize, rect: Rect) -> bool {
        let own = self.room(rect, tile).max(EDGE);
        self.index.touching(rect).into_iter().any(|other| self.room(rect, other) > own)
    }

    fn same_text(&self, (tile, word): &(usize, Word), (other_tile, other): &(usize, Word)) -> bool {
        let shared = self.views[*tile].area.intersection(self.views[*other_tile].area);
        let parts = word.band.part_in(shared).zip(other.band.part_in(shared));
        parts.is_some_and(|(a, b)| a.ioa(&b).max(b.ioa(&a)) > 0.4)
    }

    fn level(&self, mut found: Vec<(usize, Word)>) -> Vec<Word> {
        // A sliver of a row along a tile's edge could link texts that have nothing in common.
        let is_sliver = |(tile, word): &(usize, Word)| {
            let centre = Rect::around([word.band.centre()]);
            self.room(word.bounds(), *tile) < EDGE && self.room(centre, *tile) < 2.0 * EDGE
        };
        found.retain(|entry| !is_sliver(entry));
        let index = RectIndex::new(found.iter().map(|(_, word)| word.bounds()));
        let links = |i: usize| {
            let mut near = index.touching(found[i].1.bounds());
            near.retain(|&j| found[j].0 > found[i].0 && self.same_text(&found[i], &found[j]));
            near
        };
        let groups = connected(found.len(), links).into_iter();
        groups.flat_map(|group| self.settle(group.into_iter().map(|i| &found[i]).collect())).collect()
    }

    fn settle(&self, group: Vec<&(usize, Word)>) -> Vec<Word> {
        if let [(tile, word)] = group[..] {
            // A scrap at the edge, in which the tile with the better view saw nothing.
            let scrap =
                self.room(word.bounds(), *tile) < EDGE && self.better_seen_elsewhere(*tile, word.bounds());
            return if scrap { Vec::new() } else { vec![word.clone()] };
        }
        let bounds = Rect::around(group.iter().flat_map(|(_, word)| word.band.points()));
        let rooms = group.iter().map(|&&(tile, _)| (tile, self.room(bounds, tile)));
        match rooms.max_by(|a, b| a.1.total_cmp(&b.1)) {
            Some((best, room)) if room >= EDGE => {
                group.into_iter().filter(|(tile, _)| *tile == best).map(|(_, word)| word.clone()).collect()
            }
            _ => vec![self.join(&group)],
        }
    }

    fn join(&self, pieces: &[&(usize, Word)]) -> Word {
        let bands: Vec<_> = pieces.iter().map(|(_, word)| &word.band).collect();
        let length: f32 = bands.iter().map(|band| band.length()).sum();
        let score = pieces.iter().map(|(_, word)| word.score * word.band.length() / length).sum();
        let band = Band::joined(&bands);
        let own_chars = pieces.iter().flat_map(|(tile, word)| {
            word.chars.iter().filter(|&char| !self.better_seen_elsewhere(*tile, char.bounds()))
        });
        let chars = band.in_order(own_chars.cloned(), Region::band);
        let direction_score = pieces.iter().map(|(_, word)| word.direction_score).fold(1.0, f32::min);
        Word::new(Region { band, score, direction_score }, chars)
    }
}
