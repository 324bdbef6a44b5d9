//! A cheap look for the ink on a plain ground, such as a page's or a screen's.
//!
//! The image is cut into narrow upright strips. A letter shows in its strip as a run of rows in
//! which the colour steps from left to right, and the run is about as long as the letter is high.
//! Level rules and specks make no runs.

use ndarray::{Array2, ArrayView1, Axis};

use super::frame;
use super::grid::cover;
use crate::geometry::{Rect, RectIndex};
use crate::{Image, parallel};

/// Pixels across a strip.
const STRIP: usize = 8;
/// The greatest step that is not ink.
const QUIET: u8 = 3;
/// The ground is plain if this share of the strips' rows has no step at all, which in a photograph
/// is seldom so.
const PLAIN: f32 = 0.55;
/// A word is about this much higher than its typical run.
const HEIGHT: f32 = 1.45;
/// The room that is left beside a run and above and below it, in its lengths.
const ROOM: [f32; 2] = [1.2, 0.5];
/// A run of more than this many times the least height is an upright rule, or part of a letter that
/// a look from further off sees whole.
const LONGEST: f32 = 12.0;

/// Some ink, with plain ground all round it.
pub(super) struct Patch {
    pub(super) area: Rect,
    /// The likely height of its text.
    pub(super) height: f32,
}

/// The greatest step from one pixel to the next in each strip of a row.
fn steps<const CHANNELS: usize>(row: &[u8], strips: &mut [u8]) {
    let mut each = Vec::with_capacity(strips.len() * STRIP * CHANNELS);
    each.extend(row.iter().zip(&row[CHANNELS..]).map(|(a, b)| a.abs_diff(*b)));
    each.resize(strips.len() * STRIP * CHANNELS, 0);
    for (strip, steps) in strips.iter_mut().zip(each.as_chunks::<CHANNELS>().0.as_chunks::<STRIP>().0) {
        *strip = steps.as_flattened().iter().fold(0, |most, &step| step.max(most));
    }
}

/// [`steps`] for every `every`th row.
fn rows_of_steps(image: &Image<'_>, every: usize) -> Array2<u8> {
    let strips = (image.width as usize).div_ceil(STRIP);
    let mut all = Array2::zeros(((image.height as usize).div_ceil(every), strips));

    let steps = if image.channels == 1 { steps::<1> } else { steps::<3> };
    parallel::chunks(all.as_slice_mut().unwrap_or_default(), strips, 128, &|y, strips| {
        steps(image.row(y * every), strips)
    });
    all
}

/// The start and the length of each run of `steps` that are above `level`.
fn above(steps: &[u8], level: u8) -> impl Iterator<Item = (usize, usize)> {
    let mut at = 0;
    std::iter::from_fn(move || {
        let start = at + steps[at..].iter().position(|&step| step > level)?;
        at = start + steps[start..].iter().take_while(|&&step| step > level).count();
        Some((start, at - start))
    })
}

/// The runs of one strip. Beside firm ink, the ripples of a JPEG don't count.
fn runs(strip: usize, steps: ArrayView1<'_, u8>, shortest: usize) -> Vec<Rect> {
    let steps = steps.to_vec();
    let firm = |(start, length): (usize, usize)| {
        let steps = &steps[start..start + length];
        let level = QUIET.max(steps.iter().max().map_or(0, |most| most / 4));
        above(steps, level).map(move |(more, length)| (start + more, length))
    };
    let long = |run: &(usize, usize)| run.1 >= shortest;
    let rect = |(top, length)| Rect::new((strip * STRIP) as f32, top as f32, STRIP as f32, length as f32);
    above(&steps, QUIET).filter(long).flat_map(firm).filter(long).map(rect).collect()
}

/// Whether the image is like a page, a screen or a chart, and not like a photograph.
pub(super) fn has_plain_ground(image: &Image<'_>) -> bool {
    let sample = rows_of_steps(image, 13);
    sample.iter().filter(|&&step| step == 0).count() as f32 >= PLAIN * sample.len() as f32
}

/// All that could be text of `lowest` pixels or more, on a plain ground.
pub(super) fn patches(image: &Image<'_>, lowest: f32) -> Vec<Patch> {
    let (steps, shortest) = (rows_of_steps(image, 1), (0.4 * lowest).clamp(2.0, 4.0) as usize);

    let mut runs =
        parallel::map(0..steps.ncols(), 32, |i| runs(i, steps.index_axis(Axis(1), i), shortest)).concat();
    runs.retain(|run| run.height() < LONGEST * lowest);
    let with_room = |run: &Rect| {
        let length = if run.height() < LONGEST / 2.0 * lowest { run.height() } else { 0.0 }.max(0.7 * lowest);
        let [beside, over] = ROOM.map(|share| share * length);
        Rect {
            left: run.left - beside,
            top: run.top - over,
            right: run.right + beside,
            bottom: run.bottom + over,
        }
    };
    let areas = cover(runs.iter().map(with_room), frame(image), (lowest / 3.0).max(2.0));
    let (index, mut lengths) = (RectIndex::new(areas.iter().copied()), vec![Vec::new(); areas.len()]);
    for run in &runs {
        index.touching(*run).into_iter().take(1).for_each(|i| lengths[i].push(run.height()));
    }
    let patch = |(area, mut lengths): (Rect, Vec<f32>)| {
        let middle = lengths.len().checked_sub(1)? / 2;
        Some(Patch { area, height: HEIGHT * *lengths.select_nth_unstable_by(middle, f32::total_cmp).1 })
    };
    areas.into_iter().zip(lengths).filter_map(patch).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_faint_stroke_is_ink_and_rules_and_specks_are_not() {
        let stroke = Rect::new(100.0, 50.0, 2.0, 9.0);
        let others = [
            Rect::new(20.0, 200.0, 300.0, 1.0),
            Rect::new(380.0, 10.0, 1.0, 280.0),
            Rect::new(30.0, 90.0, 2.0, 2.0),
        ];
        let shade = |i: u32| match [i % 400, i / 400].map(|at| at as f32 + 0.5).into() {
            point if stroke.contains(point) => 249,
            point if others.iter().any(|mark| mark.contains(point)) => 0,
            _ => 255,
        };
        let page = Image::packed((0..400 * 300).map(shade).collect(), 400, 300, 1);
        assert!(has_plain_ground(&page));
        let [patch] = &patches(&page, 10.0)[..] else { panic!("there is not one patch") };
        assert_eq!(patch.area.union(stroke.grown(4.0)), patch.area);
        assert!(patch.area.width() < 50.0 && (patch.height - 13.0).abs() < 1.0);
    }

    #[test]
    fn grain_is_no_plain_ground() {
        let grain = (0..400 * 300_u32).map(|i| 120 + (i % 7 * 2) as u8).collect();
        assert!(!has_plain_ground(&Image::packed(grain, 400, 300, 1)));
    }
}
