//! Chooses the views to scan: an image pyramid, and of its finest level only what may have text.

use rayon::prelude::*;

use super::cover::cover;
use super::options::Options;
use super::proposer::{Proposal, Proposer, STRIDE};
use super::view::{MAX_SCALE, View};
use super::window::Window;
use crate::geometry::{Point, Rect};
use crate::{Image, Needs, Result};

/// The finest level has its long side in this range, as far as [`FINEST_SCALES`] allow.
const FINEST_SIDES: [f32; 2] = [800.0, 896.0];
/// Shrunk further, the smallest text would leave no trace. Enlarged further, sharp letters would
/// come apart.
const FINEST_SCALES: [f32; 2] = [0.7, 2.0];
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
const LEAST_ZOOM: f32 = 1.3;
const MOST_ZOOM: f32 = 2.0;

pub(super) fn propose(
    image: &Image<'_>,
    needs: &Needs,
    options: &Options,
    proposer: Option<&Proposer>,
) -> Result<Vec<View>> {
    let (long, short) = (image.width.max(image.height) as f32, image.width.min(image.height) as f32);
    if let Some(scale) = options.fixed_scale(long) {
        return Ok(vec![View::whole(image, scale)]);
    }
    let mut levels = pyramid(long, short, needs).map(|scale| View::whole(image, scale));
    let Some(finest) = levels.next() else { return Ok(Vec::new()) };
    // A small image may be all text, and its patches would have no context.
    let mut views = match proposer.filter(|_| short * finest.scale >= 8.0 * needs.margin as f32) {
        Some(proposer) => patches(image, needs, finest, proposer)?,
        None => vec![View { refinable: true, ..finest }],
    };
    views.extend(levels);
    Ok(views)
}

/// The scales of the levels, finest first.
fn pyramid(long: f32, short: f32, needs: &Needs) -> impl Iterator<Item = f32> {
    let (lowest, highest) = (*needs.heights.start(), *needs.heights.end());
    let finest = long.clamp(FINEST_SIDES[0], FINEST_SIDES[1]) / long;
    // The ranges of height that neighbouring levels serve must overlap well.
    let step = (highest / lowest / 2.0).clamp(1.5, STEP);
    // No text is higher than the short side.
    let coarser = move |&scale: &f32| (short * scale > 0.6 * highest).then_some(scale / step);
    std::iter::successors(Some(finest.clamp(FINEST_SCALES[0], FINEST_SCALES[1])), coarser)
        .filter(move |scale| short * scale >= lowest / 2.0)
}

/// Views of the parts of `level` in which there may be text.
fn patches(image: &Image<'_>, needs: &Needs, level: View, proposer: &Proposer) -> Result<Vec<View>> {
    let with_context = |tile: &Window, proposal: Proposal| {
        let context = Point::new(CONTEXT_ACROSS, CONTEXT_DOWN) * proposal.height + Point::from([CONTEXT; 2]);
        let [first, _, last, _] = proposal.cell.corners();
        let in_image = |corners: [Point; 2]| Rect::around(corners.map(|corner| tile.to_image(corner)));
        (in_image([first - context, last + context]), Proposal { cell: in_image([first, last]), ..proposal })
    };
    let of_tile = |tile: &Window| {
        let proposals = proposer.proposals(&tile.cut(image), THRESHOLD)?;
        Ok(proposals.into_iter().map(|proposal| with_context(tile, proposal)).collect())
    };
    let tiles = Window::new(image, level, 1).tiles(32);
    let proposals: Vec<Vec<_>> = tiles.par_iter().map(of_tile).collect::<Result<_>>()?;

    let lowest = *needs.heights.start();
    let view = |(area, mut proposals): (Rect, Vec<Proposal>)| {
        let score = proposals.iter().map(|proposal| proposal.score).sum::<f32>() / proposals.len() as f32;
        let middle = proposals.len() / 2;
        let height = proposals.select_nth_unstable_by(middle, |a, b| a.height.total_cmp(&b.height)).1.height;
        let zoomed = score > SURE && height < SMALL * lowest;
        let zoom = if zoomed { (CLEAR * lowest / height).clamp(LEAST_ZOOM, MOST_ZOOM) } else { 1.0 };
        // Text at the image's edge has no context there, and would run into its neighbour in a mosaic.
        let inside = level.area.grown(-1.0);
        let isolated = proposals.iter().all(|proposal| inside.union(proposal.cell) == inside);
        View { area, scale: MAX_SCALE.min(level.scale * zoom), isolated, refinable: !zoomed }
    };
    let patches = cover(proposals.into_iter().flatten().collect(), level.area, STRIDE / 2.0 / level.scale);
    Ok(patches.into_iter().map(view).collect())
}
