//! Where to look, and at which scale.

use super::frame;
use super::grid::cover;
use super::ink::{Patch, patches};
use super::look::{Look, Seen};
use super::marks::lone_marks;
use crate::geometry::{Rect, RectIndex};
use crate::sorting::SortByFloat;
use crate::{Image, Needs, Word};

/// The first look brings the long side into this range, as far as [`FIRST_SCALES`] allow.
const FIRST_SIDES: [f32; 2] = [800.0, 896.0];
/// Shrunk further, the smallest text would leave no trace. Enlarged further, sharp letters would
/// come apart.
const FIRST_SCALES: [f32; 2] = [0.7, 2.0];
/// From one look at the whole image to the next, further away.
const STEP_BACK: f32 = 3.0;

/// How much closer than the first look a closer one is.
const ZOOMS: [f32; 2] = [1.5, 2.2];
/// No look enlarges the image more than this: there is no more to see.
const MAX_SCALE: f32 = 3.0;
/// Multiples of the scan's least height. Text under the first always gets a closer look, which aims
/// at the second. Text under the third gets one if it is doubtful.
const SMALL: f32 = 1.6;
const COMFORTABLE: f32 = 2.8;
const MEDIUM: f32 = 4.0;
/// The same aim and zooms for ink on a plain ground, which is easier to see.
const CLEAR: f32 = 1.8;
const INK_ZOOMS: [f32; 2] = [1.3, 2.0];
/// Scores between these are doubtful.
const DOUBTFUL: [f32; 2] = [0.1, 0.85];
/// The side, in a window's pixels, of the cells on which areas are gathered.
const CELL: f32 = 8.0;

/// The scales at which all of an image is seen, finest first.
pub(super) fn survey_scales(frame: Rect, needs: &Needs) -> Vec<f32> {
    let (long, short) = (frame.width().max(frame.height()), frame.width().min(frame.height()));
    let (lowest, highest) = (*needs.heights.start(), *needs.heights.end());
    let first = (long.clamp(FIRST_SIDES[0], FIRST_SIDES[1]) / long).clamp(FIRST_SCALES[0], FIRST_SCALES[1]);
    // The ranges of height that neighbouring looks serve must overlap well.
    let step = (highest / lowest / 2.0).clamp(1.5, STEP_BACK);
    // No text is higher than the short side.
    let further = |&scale: &f32| (short * scale > 0.6 * highest).then_some(scale / step);
    std::iter::successors(Some(first), further).filter(|scale| short * scale >= lowest / 2.0).collect()
}

/// In place of a first look at `scale`, on a plain ground that has room: looks at the ink alone, and
/// from close at once where it is small.
pub(super) fn inked(image: &Image<'_>, scale: f32, needs: &Needs) -> Option<Vec<Look>> {
    let lowest = needs.heights.start() / scale;
    let look = |Patch { area, height }| {
        let zoom = if height < SMALL * lowest {
            (CLEAR * lowest / height).clamp(INK_ZOOMS[0], INK_ZOOMS[1])
        } else {
            1.0
        };
        Look { area, scale: MAX_SCALE.min(scale * zoom), alone: true }
    };
    let roomy = image.width.min(image.height) as f32 * scale >= 8.0 * needs.margin as f32;
    roomy.then(|| patches(image, lowest).into_iter().map(look).collect())
}

/// Looks at the small and the doubtful text that the first looks saw, and at marks that they missed.
pub(super) fn closer_looks(image: &Image<'_>, first: &[&Seen], needs: &Needs) -> Vec<Look> {
    let Some(scale) = first.first().map(|seen| seen.look.scale) else { return Vec::new() };
    // The lowest text that the first looks could find, in the image's pixels.
    let lowest = needs.heights.start() / scale;
    let candidates = || first.iter().flat_map(|seen| seen.found.iter().flatten());
    let unsettled = |word: &&Word| {
        let limit = if word.score < DOUBTFUL[1] { MEDIUM } else { SMALL };
        word.score > DOUBTFUL[0] && word.band.height() < limit * lowest
    };
    let mut wanted: Vec<_> =
        candidates().filter(unsettled).map(|word| (word.bounds(), word.band.height())).collect();

    let known =
        RectIndex::new(candidates().filter(|word| word.score >= needs.min_score).map(|word| word.bounds()));
    let missed = |mark: &Rect| {
        first.iter().any(|seen| seen.look.area.contains(mark.centre())) && known.touching(*mark).is_empty()
    };
    wanted.extend(lone_marks(image, SMALL * lowest).into_iter().filter(missed).map(|mark| (mark, lowest)));

    let index = RectIndex::new(wanted.iter().map(|&(bounds, _)| bounds));
    let look = |area: Rect| {
        let mut heights: Vec<_> = index.touching(area).into_iter().map(|i| wanted[i].1).collect();
        heights.sort_by_float(|&value| value);
        let zoom = (COMFORTABLE * lowest / heights.get(heights.len() / 4)?).clamp(ZOOMS[0], ZOOMS[1]);
        Some(Look::new(area, MAX_SCALE.min(scale * zoom)))
    };
    let grown = wanted.iter().map(|(bounds, _)| bounds.grown(needs.margin as f32 * 0.75 / scale));
    cover(grown, frame(image), CELL / scale).into_iter().filter_map(look).collect()
}
