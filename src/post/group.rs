//! Puts words into lines.
//!
//! Each word goes to the line candidate that holds it, and a word that none holds stands alone.
//! These pieces are the nodes of a graph, in which two are linked if one follows on from the other.
//! Each connected component is a line.

use rayon::prelude::*;

use super::links::connected;
use crate::geometry::{Band, Rect, RectIndex};
use crate::{Candidates, Line, Region, Word};

/// How unlike two pieces of one line may be.
#[derive(Clone, Copy)]
struct Leeway {
    /// Between them, in text heights.
    gap: f32,
    /// The higher's height over the lower's.
    ratio: f32,
}

/// For two words that are in no line candidate.
const LOOSE: Leeway = Leeway { gap: 1.2, ratio: 2.2 };
/// Beside a line candidate, whose ends the method has already judged.
const FIRM: Leeway = Leeway { gap: 0.4, ratio: 1.4 };
/// The shortest stretch of a line without words that counts as a word, in text heights.
const MIN_STRETCH: f32 = 2.0;

/// A line candidate with its words, or a word alone.
struct Piece {
    line: Option<Region>,
    words: Vec<Word>,
}

impl Piece {
    fn band(&self) -> &Band {
        self.line.as_ref().map_or_else(|| self.words[0].band(), Region::band)
    }

    fn leeway(&self, other: &Self) -> Leeway {
        if self.line.is_none() && other.line.is_none() { LOOSE } else { FIRM }
    }
}

/// The lines that `candidates` make, from those that score at least `min_score`.
///
/// Every such word is in exactly one line, and every line has a word. Text that was found at only
/// one of the two levels is given at both.
///
/// `max_gap` is the widest gap between the words of a line, in text heights. With `None`, the line
/// candidates decide.
pub fn group(candidates: Candidates, min_score: f32, max_gap: Option<f32>) -> Vec<Line> {
    let pieces = pieces(candidates, min_score);
    let index = RectIndex::new(pieces.iter().map(|piece| piece.band().bounds()));
    let leeway = |a: &Piece, b: &Piece| max_gap.map_or(a.leeway(b), |gap| Leeway { gap, ..LOOSE });
    let links = |i: usize| {
        let (piece, band) = (&pieces[i], pieces[i].band());
        let reach = band.direction() * (leeway(piece, piece).gap * band.height());
        let mut near =
            index.touching(Rect::around(band.points().flat_map(|point| [point - reach, point + reach])));
        near.retain(|&j| j != i && follows(band, pieces[j].band(), leeway(piece, &pieces[j])));
        near
    };
    let lines_of = |members: Vec<usize>| {
        let line = assemble(members.into_iter().map(|i| &pieces[i]));
        let Some(gap) = max_gap else { return vec![line] };
        let (spine, widest) = (line.band.spine(), gap * line.band.height());
        line.split(
            |_| true,
            |a, b| spine.extent(b.band.points()).left - spine.extent(a.band.points()).right > widest,
        )
    };
    connected(pieces.len(), links).into_par_iter().with_min_len(16).flat_map_iter(lines_of).collect()
}

fn pieces(candidates: Candidates, min_score: f32) -> Vec<Piece> {
    let Candidates { mut words, mut lines } = candidates;
    let usable = |region: &Region| region.score.is_finite() && region.band.area().is_finite();
    words.retain(|word| usable(word) && word.score >= min_score);
    // A doubtful line still tells which sure words belong together.
    lines.retain(usable);

    let index = RectIndex::new(lines.iter().map(Region::bounds));
    let homes: Vec<_> = words.par_iter().with_min_len(32).map(|word| home(word, &lines, &index)).collect();

    let index = RectIndex::new(words.iter().map(|word| word.bounds()));
    let with_bare_stretches = |line: Region| {
        let near = index.touching(line.bounds()).into_iter().map(|i| &words[i].band);
        let bands = if line.score >= min_score { bare_stretches(&line.band, near) } else { Vec::new() };
        let words = bands.into_iter().map(|band| Region { band, ..line }.into()).collect();
        Piece { line: Some(line), words }
    };
    let mut pieces: Vec<_> = lines.into_par_iter().with_min_len(16).map(with_bare_stretches).collect();
    for (word, home) in words.into_iter().zip(homes) {
        match home {
            Some(line) => pieces[line].words.push(word),
            None => pieces.push(Piece { line: None, words: vec![word] }),
        }
    }
    pieces.retain(|piece| !piece.words.is_empty());
    pieces
}

/// The line that holds most of `word`, if one that it could be part of holds a fair part.
fn home(word: &Region, lines: &[Region], index: &RectIndex) -> Option<usize> {
    let word = &word.band;
    // A column of words is not a line of them, however like one it looks from afar.
    let suits = |line: &Band| {
        let along = line.spine().direction_near(word.centre());
        word.length() < 1.5 * word.height()
            || (along.dot(word.direction()).abs() > 0.7 && line.height() < 3.0 * word.height())
    };
    let overlaps = index.touching(word.bounds()).into_iter().map(|i| (i, word.ioa(&lines[i].band)));
    let homes = overlaps.filter(|&(i, inside)| inside >= 0.3 && suits(&lines[i].band));
    homes.max_by(|a, b| a.1.total_cmp(&b.1)).map(|(i, _)| i)
}

/// Whether two bands are of about one size and lie end to end.
fn follows(a: &Band, b: &Band, Leeway { gap, ratio }: Leeway) -> bool {
    let (tall, short) = (a.height().max(b.height()), a.height().min(b.height()));
    let direction = if a.length() > b.length() { a.direction() } else { b.direction() };
    let offset = b.centre() - a.centre();
    let apart = direction.dot(offset).abs() - (a.length() + b.length()) / 2.0;
    // Between the ends that face each other, since a lone ascender can tilt a word's outline.
    let reach = |band: &Band| band.direction() * (band.length() / 2.0).copysign(band.direction().dot(offset));
    let aside = direction.cross(offset - reach(a) - reach(b)).abs();
    tall < ratio * short
        && a.direction().dot(b.direction()).abs() > 0.94
        && aside < 0.45 * tall
        && apart < gap * (tall + short) / 2.0
}

/// The parts of `line` that none of `words` lies on, where they are long enough to be words.
fn bare_stretches<'a>(line: &Band, words: impl Iterator<Item = &'a Band>) -> Vec<Band> {
    let (spine, half) = (line.spine(), line.height() / 2.0);
    let on_the_line = |extent: &Rect| {
        let shared = extent.bottom.min(half) - extent.top.max(-half);
        shared > 0.5 * half.min(extent.height()) && extent.right > 0.0 && extent.left < spine.length()
    };
    let mut covered: Vec<_> = words.map(|word| spine.extent(word.points())).filter(on_the_line).collect();
    if covered.is_empty() {
        return vec![line.clone()];
    }
    covered.sort_by(|a, b| a.left.total_cmp(&b.left));
    covered.push(Rect::new(spine.length(), 0.0, 0.0, 0.0));
    let (mut stretches, mut left) = (Vec::new(), 0.0_f32);
    for extent in covered {
        if extent.left - left > MIN_STRETCH * 2.0 * half.max(1.0) {
            stretches.push(spine.band(Rect { left, top: -half, right: extent.left, bottom: half }));
        }
        left = left.max(extent.right);
    }
    stretches
}

/// One line of `pieces`, with the outlines of their candidates as far as those hold the words.
fn assemble<'a>(pieces: impl Iterator<Item = &'a Piece>) -> Line {
    let (mut parts, mut words, mut best) = (Vec::new(), Vec::<&Word>::new(), 0.0_f32);
    for Piece { line, words: own } in pieces {
        let outside = |word: &&Word| line.as_ref().is_none_or(|line| word.band.ioa(&line.band) < 0.6);
        parts.extend(line.iter().map(Region::band).chain(own.iter().filter(outside).map(|word| &word.band)));
        words.extend(own);
        best = best.max(line.as_ref().map_or(0.0, Region::score));
    }
    let band = Band::joined(&parts);
    let score = best.max(words.iter().map(|word| word.score).sum::<f32>() / words.len() as f32);

    // A whole line shows which way up it is better than any one word does.
    let spine = band.spine();
    let words = band.in_order(words, |word| &word.band).into_iter().filter_map(|word| {
        let direction = spine.direction_near(word.band.centre());
        word.clone().map_bands(|band| Some(band.facing(direction)))
    });
    Line::new(Region::new(band, score), words.collect())
}
