//! Chooses the views to scan: an image pyramid, and of its larger levels only what may have text.

use super::cover::cover;
use super::options::Options;
use super::proposer::{Proposal, Proposer, STRIDE};
use super::view::{MAX_SCALE, View};
use crate::geometry::{Point, Rect};
use crate::{Image, Needs, Request, Result};

/// The finest level has its long side between these, as far as the next two scales allow.
const SHORTEST: f32 = 800.0;
const LONGEST: f32 = 896.0;
/// Shrunk further, the smallest text would leave no trace. Enlarged further, sharp letters would
/// come apart.
const LEAST_SCALE: f32 = 0.7;
const MOST_SCALE: f32 = 2.0;
/// The proposal network notices smaller text than a scan can outline.
const LEAST_PROPOSAL_SCALE: f32 = 0.5;
/// From one level to the next.
const STEP: f32 = 3.0;

/// A cell is proposed from this score.
const THRESHOLD: f32 = 0.3;
/// The context around a cell: some of the level's pixels, and some text heights across and down.
const CONTEXT: f32 = 4.0;
const CONTEXT_ACROSS: f32 = 0.5;
const CONTEXT_DOWN: f32 = 0.25;
/// A patch with this mean score is surely text, and is enlarged at once if that is small.
const SURE: f32 = 0.8;
/// Multiples of the scan's least height: text under the first is small, and is brought to the second.
const SMALL: f32 = 1.6;
const CLEAR: f32 = 2.0;
/// A patch is shrunk until all but a tail of its text has this multiple.
const AMPLE: f32 = 5.5;
const TAIL: f32 = 0.1;
const MOST_SHRUNK: f32 = 0.4;
const LEAST_ZOOM: f32 = 1.3;
const MOST_ZOOM: f32 = 2.0;

pub(super) fn propose(
    image: &Image<'_>,
    needs: &Needs,
    options: &Options,
    proposer: Option<&Proposer>,
    request: &Request,
) -> Result<Vec<View>> {
    let (long, short) = (image.width.max(image.height) as f32, image.width.min(image.height) as f32);
    let areas = if request.areas.is_empty() { &[image.bounds()][..] } else { &request.areas };
    let areas = areas.iter().map(|&area| image.bounds().intersection(area)).filter(|area| !area.is_empty());
    if let Some(scale) = options.fixed_scale(long) {
        return Ok(areas.map(|area| View::of(area, scale)).collect());
    }
    let fitting = long.clamp(SHORTEST, LONGEST) / long;
    let finest = fitting.clamp(LEAST_SCALE, MOST_SCALE);
    let mut views = Vec::new();
    for level in areas.flat_map(|area| pyramid(area, finest, needs)) {
        // A small image may be all text, and its patches would have no context.
        let Some(proposer) = proposer.filter(|_| short * level.scale >= 8.0 * needs.margin as f32) else {
            views.push(level);
            continue;
        };
        let seen = View { scale: level.scale.min(fitting.max(LEAST_PROPOSAL_SCALE)), ..level };
        views.extend(patches(level, proposer.proposals(image, seen, THRESHOLD, &request.cancel)?, needs));
    }
    Ok(views)
}

/// The levels for `area`, finest first.
fn pyramid(area: Rect, finest: f32, needs: &Needs) -> impl Iterator<Item = View> {
    let (lowest, highest) = (*needs.heights.start(), *needs.heights.end());
    // The ranges of height that neighbouring levels serve must overlap well.
    let step = (highest / lowest / 2.0).clamp(1.5, STEP);
    // No text is higher than the short side.
    let short = area.width().min(area.height());
    let coarser =
        move |view: &View| (short * view.scale > 0.6 * highest).then_some(View::of(area, view.scale / step));
    std::iter::successors(Some(View { refinable: true, ..View::of(area, finest) }), coarser)
        .filter(move |view| short * view.scale >= lowest / 2.0)
}

/// Views of the parts of `level` that have `proposals`.
fn patches(level: View, proposals: Vec<Proposal>, needs: &Needs) -> impl Iterator<Item = View> {
    // The lowest text that could be found there, in the image's pixels.
    let lowest = needs.heights.start() / level.scale;
    let with_context = |proposal: Proposal| {
        let context = Point::new(CONTEXT_ACROSS, CONTEXT_DOWN) * proposal.height
            + Point::from([CONTEXT / level.scale; 2]);
        let [first, _, last, _] = proposal.cell.corners();
        (Rect::around([first - context, last + context]), proposal)
    };
    let view = move |(area, mut proposals): (Rect, Vec<Proposal>)| {
        let score = proposals.iter().map(|proposal| proposal.score).sum::<f32>() / proposals.len() as f32;
        proposals.sort_unstable_by(|a, b| a.height.total_cmp(&b.height));
        let [least, usual] =
            [TAIL, 0.5].map(|part| proposals[(part * proposals.len() as f32) as usize].height / lowest);
        let zoomed = level.refinable && score > SURE && usual < SMALL;
        let zoom = if zoomed {
            (CLEAR / usual).clamp(LEAST_ZOOM, MOST_ZOOM)
        } else {
            (AMPLE / least).clamp(MOST_SHRUNK, 1.0)
        };
        // Text at the image's edge has no context there, and would run into its neighbour in a mosaic.
        let inside = level.area.grown(-1.0);
        let isolated = proposals.iter().all(|proposal| inside.union(proposal.cell) == inside);
        View {
            area,
            scale: MAX_SCALE.min(level.scale * zoom),
            isolated,
            refinable: level.refinable && !zoomed,
        }
    };
    cover(proposals.into_iter().map(with_context).collect(), level.area, STRIDE / 2.0 / level.scale)
        .into_iter()
        .map(view)
}
