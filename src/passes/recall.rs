//! High recall: adds doubtful text to the usual result, and takes nothing from that.

use super::Options;
use super::fuse::{Evidence, SAME_SIZE, Verdict};
use crate::geometry::RectIndex;
use crate::post::group;
use crate::{Line, Word};

/// The share of a scan's least score that is enough.
const ENOUGH: f32 = 0.2;
/// The same for small text on a plain ground, where little else looks like it and a false alarm costs little.
const ENOUGH_IF_PLAIN: f32 = 0.1;
/// Multiples of the scan's least height. A candidate is small up to the first, and large from the second
/// if it also has this share of the image.
const SMALL_HEIGHT: f32 = 2.0;
const LARGE_HEIGHT: f32 = 6.0;
const LARGE_AREA: f32 = 0.015;
/// A candidate that is this many times the greatest height that is asked for will not be reported.
const TOO_HIGH: f32 = 1.5;
/// A doubtful word adds nothing if the usual ones have this share of it.
const KNOWN: f32 = 0.8;

/// Every word of `usual` just as it is, in lines with the doubtful words around it.
pub(super) fn with_doubtful_text(usual: Vec<Line>, evidence: Evidence<'_>, options: &Options) -> Vec<Line> {
    let Evidence { frame, needs, plain, .. } = evidence;
    let min_score = needs.min_score * if plain { ENOUGH_IF_PLAIN } else { ENOUGH };
    let admit = |Verdict { score, height, area }| {
        // Large text on a plain ground is the easiest of all, so what is doubtful there is a drawing.
        // The larger a candidate is, the nearer it must come to the usual score.
        let by_height = (height / needs.heights.start() - SMALL_HEIGHT) / (LARGE_HEIGHT - SMALL_HEIGHT);
        let largeness = by_height.min(area / (LARGE_AREA * frame.area())).min(1.0);
        let needed = min_score + largeness * (needs.min_score - min_score);
        let is_drawing = plain && largeness > 0.0 && score < needed;
        // Nor may what is left out in the end take the place of the words that lie under it.
        let too_high = options.max_height.is_some_and(|most| height > TOO_HIGH * most);
        !is_drawing && !too_high
    };
    let mut candidates = evidence.fuse(min_score, &admit);

    let sure: Vec<_> = usual.into_iter().flat_map(|line| line.words).collect();
    let index = RectIndex::new(sure.iter().map(|word| word.bounds()));
    let is_new = |word: &Word| {
        let near = index.touching(word.bounds()).into_iter().map(|i| &sure[i].band);
        let alike = near.filter(|other| other.height() < SAME_SIZE * word.band.height());
        alike.map(|other| word.band.share_in(other)).sum::<f32>() < KNOWN
    };
    candidates.words.retain(is_new);
    candidates.words.extend(sure);
    group(candidates, min_score, options.max_gap)
}
