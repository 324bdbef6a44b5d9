//! High recall: adds doubtful text to the usual result, and takes nothing from that.

use super::merge::{SAME_SIZE, merge};
use super::options::Options;
use super::view::Scanned;
use crate::geometry::RectIndex;
use crate::pixels::has_plain_background;
use crate::post::group;
use crate::{Image, Line, Needs, Word};

const LARGE_HEIGHT: f32 = 6.0;
const FIGURE_LABELS: f32 = 3.0;
/// The share of a scan's least score that is enough.
const ENOUGH: f32 = 0.2;
/// The same for small text on a plain ground, where little else looks like it and a false alarm costs little.
const ENOUGH_IF_PLAIN: f32 = 0.1;
/// The same for large text there, if the image has no labels that would make it a figure.
const ENOUGH_IF_LARGE: f32 = 0.7;
/// Text is small up to this multiple of the scan's least height.
const SMALL_HEIGHT: f32 = 2.0;
/// The share of the image that a candidate must have to count as large, besides the height.
const LARGE_AREA: f32 = 0.015;
/// A candidate that is this many times the greatest height that is asked for will not be reported.
const TOO_HIGH: f32 = 1.5;
/// A doubtful word adds nothing if the usual ones have this share of it.
const KNOWN: f32 = 0.8;

/// Every word of `usual` just as it is, in lines with the doubtful words around it.
pub(super) fn with_doubtful_text(
    image: &Image<'_>,
    needs: &Needs,
    options: &Options,
    scanned: &[Scanned],
    usual: Vec<Line>,
) -> Vec<Line> {
    let plain = has_plain_background(image);
    let sure: Vec<_> = usual.into_iter().flat_map(|line| line.words).collect();
    let labels = sure.iter().filter(|word| word.band.height() < LARGE_HEIGHT * needs.heights.start()).count();
    let large_score = needs.min_score * if (labels as f32) < FIGURE_LABELS { ENOUGH_IF_LARGE } else { 1.0 };
    let min_score = needs.min_score * if plain { ENOUGH_IF_PLAIN } else { ENOUGH };
    let admit = |word: &Word, score: f32| {
        let (height, area) = (word.band.height().min(2.0 * word.band.length()), word.band.area());
        // Large text on a plain ground is the easiest of all, so what is doubtful there is a drawing.
        // The larger a candidate is, the higher it must score.
        let by_height = (height / needs.heights.start() - SMALL_HEIGHT) / (LARGE_HEIGHT - SMALL_HEIGHT);
        let largeness = by_height.min(area / (LARGE_AREA * image.bounds().area())).min(1.0);
        let needed = min_score + largeness * (large_score - min_score);
        let is_drawing = plain && largeness > 0.0 && score < needed;
        // Nor may what is left out in the end take the place of the words that lie under it.
        let too_high = options.max_height.is_some_and(|most| height > TOO_HIGH * most);
        !is_drawing && !too_high
    };
    let mut candidates = merge(image, needs, scanned, min_score, admit);

    let index = RectIndex::new(sure.iter().map(|word| word.bounds()));
    let is_new = |word: &Word| {
        let near = index.touching(word.bounds()).into_iter().map(|i| &sure[i].band);
        let alike = near.filter(|other| other.height() < SAME_SIZE * word.band.height());
        alike.map(|other| word.band.ioa(other)).sum::<f32>() < KNOWN
    };
    candidates.words.retain(is_new);
    candidates.words.extend(sure);
    group(candidates, min_score, options.max_gap)
}
