//! Settles by the ink itself whether text that one look saw as a word, and another as two, is one.
//!
//! Where the letters around a cut stand clear of each other, a true space is plainly wider than the
//! gaps between them. Where they don't, as in blurred or joined writing, the cut stays.

use super::merge::CERTAIN;
use super::view::Scanned as Seen;
use crate::geometry::{Band, Point, RectIndex};
use crate::{Image, Line, Region, Word};
use rayon::prelude::*;

/// Samples to a text height, along the line and across it.
const ALONG: usize = 32;
const ACROSS: usize = 14;
/// Text heights that are looked at on each side of a cut.
const REACH: f32 = 1.5;
/// A gap of more text heights than this is a space, however the letters are set.
const NARROWEST_SPACE: f32 = 0.2;

/// `lowest` is the least height of text that the scan finds. Near that, gaps are too fine to tell.
pub(super) fn mend_words(image: &Image<'_>, lines: &mut [Line], seen: &[Seen], lowest: f32) {
    let certain = seen.iter().flat_map(|seen| &seen.found[0]).filter(|word| word.score > CERTAIN);
    let wholes: Vec<_> = certain.map(|word| &word.band).collect();
    let index = RectIndex::new(wholes.iter().map(|band| band.bounds()));
    let seen_whole = |a: &Band, b: &Band| {
        let holds = |whole: &Band| {
            whole.height() < 1.5 * a.height().max(b.height())
                && [a, b].iter().all(|part| part.ioa(whole) > 0.6)
        };
        index.touching(a.bounds()).into_iter().any(|i| holds(wholes[i]))
    };
    // Ink on a plain ground gets only one look, and speaks for itself.
    let plain = RectIndex::new(seen.iter().filter(|seen| seen.view.isolated).map(|seen| seen.view.area));
    lines.par_iter_mut().with_min_len(8).for_each(|line| {
        let one_word = |a: &Word, b: &Word| {
            (!plain.touching(a.bounds()).is_empty() || seen_whole(&a.band, &b.band))
                && is_false_cut(image, &a.band, &b.band, lowest)
        };
        line.words = line.words.chunk_by(one_word).map(joined).collect();
    });
}

fn joined(parts: &[Word]) -> Word {
    let band = Band::joined(&parts.iter().map(|part| &part.band).collect::<Vec<_>>());
    let best = parts.iter().map(|part| part.score).fold(0.0, f32::max);
    Word::new(
        Region { band, score: best, ..parts[0].region },
        parts.iter().flat_map(Word::chars).cloned().collect(),
    )
}

fn is_false_cut(image: &Image<'_>, before: &Band, after: &Band, lowest: f32) -> bool {
    let (Some(end), Some(start)) = (before.middle().next_back(), after.middle().next()) else { return false };
    let (height, along) =
        (before.height().min(after.height()), (before.direction() + after.direction()).unit());
    let touching = along.dot(start - end) < 0.15 * height && along.cross(start - end).abs() < 0.25 * height;
    if !touching || height < 1.5 * lowest || !before.is_straight() || !after.is_straight() {
        return false;
    }
    let reach = |band: &Band| ((band.length() / height).min(REACH) * ALONG as f32) as usize;
    let (cut, columns) = (reach(before), reach(before) + reach(after));
    let column = |i: usize| {
        let middle = end.lerp(start, 0.5) + along * ((i as f32 - cut as f32) * height / ALONG as f32);
        let point = |j: usize| -> Point {
            middle + along.turned() * (0.8 * height * (j as f32 / (ACROSS - 1) as f32 - 0.5))
        };
        std::array::from_fn(|j| image.brightness(point(j)))
    };
    let gaps = gaps(&(0..columns).map(column).collect::<Vec<_>>());
    let at_cut = |gap: &&std::ops::Range<usize>| gap.start <= cut + ALONG / 4 && gap.end + ALONG / 4 >= cut;
    let widest = gaps.iter().filter(at_cut).map(|gap| gap.len()).max().unwrap_or(0) as f32;
    let others: Vec<_> = gaps
        .iter()
        .filter(|gap| !at_cut(gap) && gap.start > 0 && gap.end < columns)
        .map(|gap| gap.len())
        .collect();
    let usual = others.iter().sum::<usize>() as f32 / others.len() as f32;
    others.len() >= 2 && widest <= NARROWEST_SPACE * ALONG as f32 && widest <= 1.5 * usual + 1.0
}

/// The runs of columns that have no ink.
fn gaps(columns: &[[f32; ACROSS]]) -> Vec<std::ops::Range<usize>> {
    let mut edges: Vec<_> = columns.iter().flat_map(|column| [column[0], column[ACROSS - 1]]).collect();
    if edges.is_empty() {
        return Vec::new();
    }
    let ground = *edges.select_nth_unstable_by(columns.len(), f32::total_cmp).1;
    let ink: Vec<_> = columns
        .iter()
        .map(|column| column.iter().fold(0.0, |most, value| (value - ground).abs().max(most)))
        .collect();
    let level = ink.iter().copied().fold(0.0, f32::max) * 0.45;
    let mut start = 0;
    let runs = ink.chunk_by(|a, b| (*a < level) == (*b < level)).map(|run| {
        start += run.len();
        (run[0] < level).then_some(start - run.len()..start)
    });
    runs.flatten().collect()
}
