//! High recall: adds doubtful text to the usual result, and takes nothing from that.

use super::merge::{SAME_SIZE, apparent_height, merge};
use super::options::Options;
use super::view::Scanned;
use crate::geometry::RectIndex;
use crate::pixels::has_plain_background;
use crate::post::group;
use crate::{Image, Line, Needs, Word};

/// The fraction of a scan's threshold that is enough.
const ENOUGH: f32 = 0.2;
/// The same for small text on a plain background, where little else looks like it.
const ENOUGH_IF_PLAIN: f32 = 0.1;
/// The same for large text there. That is the easiest of all, so what is doubtful is a drawing.
const ENOUGH_IF_LARGE: f32 = 0.7;
/// Multiples of the scan's least height: text is small up to the first, and large from the second.
const SMALL_HEIGHT: f32 = 2.0;
const LARGE_HEIGHT: f32 = 6.0;
/// The fraction of the image that a candidate must have to count as large, besides the height.
const LARGE_AREA: f32 = 0.015;
/// A candidate that is this many times the greatest height that is asked for will not be reported.
const TOO_HIGH: f32 = 1.5;
/// A doubtful word adds nothing if the usual ones have this fraction of it.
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
    let min_score = needs.min_score * if plain { ENOUGH_IF_PLAIN } else { ENOUGH };
    let admit = |word: &Word, score: f32| {
        let height = apparent_height(word);
        let by_height = (height / needs.heights.start() - SMALL_HEIGHT) / (LARGE_HEIGHT - SMALL_HEIGHT);
        let largeness = by_height.min(word.band.area() / (LARGE_AREA * image.bounds().area())).min(1.0);
        let needed = min_score + largeness * (ENOUGH_IF_LARGE * needs.min_score - min_score);
        let is_drawing = plain && largeness > 0.0 && score < needed;
        // What is left out in the end must not take the place of the words that lie under it.
        let too_high = options.max_height.is_some_and(|most| height > TOO_HIGH * most);
        !is_drawing && !too_high
    };
    let mut candidates = merge(image, needs, scanned, min_score, admit);

    let sure: Vec<_> = usual.into_iter().flat_map(|line| line.words).collect();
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
