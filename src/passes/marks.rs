//! Finds small, sharp marks that stand alone on a quiet ground.
//!
//! A network can overlook such a mark altogether when it is a short word at the limit of its range,
//! since nothing around it suggests text. This costs almost nothing, and tells where to look closer.

use ndarray::{Array2, Axis};

use super::grid::patch_bounds;
use crate::geometry::Rect;
use crate::post::{Components, threshold};
use crate::{Image, parallel};

/// Pixels to a side of a cell.
const CELL: usize = 8;
/// Edges with up to this many cells between them are one mark, so a texture's specks aren't alone.
const REACH: usize = 3;
/// The greatest step of a quiet ground and the least of a mark on it: for faint print on a plain
/// ground, and for firm print on a grainy one.
const CONTRASTS: [[u8; 2]; 2] = [[4, 10], [20, 64]];

/// The marks that are at most `size` pixels high or wide, and no longer than a few words.
pub(super) fn lone_marks(image: &Image<'_>, size: f32) -> Vec<Rect> {
    let steps = greatest_steps(image);
    let word_like = |mark: &Rect| {
        let (short, long) = (mark.width().min(mark.height()), mark.width().max(mark.height()));
        short <= size + CELL as f32 && long > CELL as f32 && long <= 12.0 * size
    };
    let marks = |[quiet, firm]: [u8; 2]| {
        let patches = Components::of(spread(threshold(steps.view(), quiet)).view(), 1);
        let firm =
            patches.iter().filter(|patch| patch.cells().filter(|&cell| steps[cell] >= firm).count() >= 2);
        let marks =
            firm.map(|patch| patch_bounds(patch.cells().filter(|&cell| steps[cell] > quiet), CELL as f32));
        marks.filter(word_like).collect::<Vec<_>>()
    };
    parallel::map(CONTRASTS, 1, marks).concat()
}

/// For each cell, the greatest step in any channel from one row of pixels to the next.
fn greatest_steps(image: &Image<'_>) -> Array2<u8> {
    let (width, height) = (image.width as usize, image.height as usize);
    let mut cells = Array2::zeros((height.div_ceil(CELL), width.div_ceil(CELL)));
    parallel::chunks(cells.as_slice_mut().unwrap_or_default(), width.div_ceil(CELL), 16, &|row, cells| {
        let mut steps = vec![0_u8; width * image.channels];
        for y in (row * CELL).max(1)..height.min((row + 1) * CELL) {
            let pairs = image.row(y).iter().zip(image.row(y - 1));
            steps.iter_mut().zip(pairs).for_each(|(step, (a, b))| *step = a.abs_diff(*b).max(*step));
        }
        for (cell, steps) in cells.iter_mut().zip(steps.chunks(CELL * image.channels)) {
            *cell = steps.iter().fold(0, |most, &step| step.max(most));
        }
    });
    cells
}

/// `mask` smeared downwards and rightwards by [`REACH`].
fn spread(mut mask: Array2<bool>) -> Array2<bool> {
    for axis in [Axis(0), Axis(1)] {
        let (before, length) = (mask.clone(), mask.len_of(axis));
        for shift in 1..=REACH.min(length) {
            let from = before.slice_axis(axis, (..length - shift).into());
            mask.slice_axis_mut(axis, (shift..).into()).zip_mut_with(&from, |cell, other| *cell |= other);
        }
    }
    mask
}
