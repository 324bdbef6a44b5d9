//! Chooses views of small and of doubtful text, at a larger scale than that at which it was found.

use super::cover::cover;
use super::view::{MAX_SCALE, Scanned, View};
use crate::geometry::Rect;
use crate::{Image, Needs, Word};

const LEAST_ZOOM: f32 = 1.5;
const MOST_ZOOM: f32 = 2.2;
/// Multiples of the scan's least height. Text under the first is always refined, and is brought to
/// the second. Text under the third is refined if it is doubtful.
const SMALL: f32 = 1.6;
const COMFORTABLE: f32 = 2.8;
const MEDIUM: f32 = 4.0;
/// Scores between these are doubtful.
const HOPELESS: f32 = 0.1;
const SETTLED: f32 = 0.85;
/// The context around a candidate, as a fraction of the scan's margin.
const CONTEXT: f32 = 0.4;
/// The side, in a view's pixels, of the cells on which areas are gathered.
const CELL: f32 = 8.0;

pub(super) fn refine(image: &Image<'_>, needs: &Needs, scanned: &[Scanned]) -> Vec<View> {
    // They are all of the finest level.
    let refinable = || scanned.iter().filter(|scanned| scanned.view.refinable);
    let Some(scale) = refinable().map(|scanned| scanned.view.scale).reduce(f32::max) else {
        return Vec::new();
    };
    // The lowest text that could be found there, in the image's pixels.
    let lowest = needs.heights.start() / scale;
    let unsettled = |word: &&Word| {
        let limit = if word.score < SETTLED { MEDIUM } else { SMALL };
        word.score > HOPELESS && word.band.height() < limit * lowest
    };
    let with_context =
        |word: &Word| (word.bounds().grown(CONTEXT * needs.margin as f32 / scale), word.band.height());
    let wanted = refinable().flat_map(|scanned| scanned.found.iter().flatten()).filter(unsettled);

    let view = |(area, mut heights): (Rect, Vec<f32>)| {
        let quartile = heights.len() / 4;
        let zoom = COMFORTABLE * lowest / *heights.select_nth_unstable_by(quartile, f32::total_cmp).1;
        let scale = MAX_SCALE.min(scale * zoom.clamp(LEAST_ZOOM, MOST_ZOOM));
        View { area, scale, isolated: false, refinable: false }
    };
    cover(wanted.map(with_context).collect(), image.bounds(), CELL / scale).into_iter().map(view).collect()
}
