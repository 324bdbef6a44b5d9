//! The losses that several detectors share.
//!
//! Whatever does not depend on the network's output is worked out on the host, so that burn has few
//! operations to record.

use burn::tensor::Tensor;
use ndarray::Array2;

use super::dice::{self, MapTargets, Terms};
use super::targets::{Targets, UNKNOWN, depths};
use crate::dataset::Truth;
use crate::detectors::design::PART;
use crate::net::Backprop;
use crate::{Image, Level, Result};

/// Cells this far around a cell tell whether it is in a thin shape or a narrow gap.
const REACH: usize = 5;

/// A loss on the logits of nested kernels.
pub(crate) type KernelLoss = fn(&Backprop<'_>, Tensor<4>, &[Targets]) -> Result<Tensor<1>>;

/// Where the map of a kernel should be set, and where that is known.
fn wanted(depths: &Array2<u8>, kernel: usize) -> MapTargets {
    let depths = depths.as_slice().unwrap_or_default();
    let set = depths.iter().map(|&depth| f32::from((depth > kernel as u8) & (depth != UNKNOWN)));
    (set.collect(), depths.iter().map(|&depth| f32::from(depth != UNKNOWN)).collect())
}

fn cells(logits: &Tensor<4>) -> usize {
    logits.dims()[2..].iter().product()
}

/// The sum of the cross-entropies of `logits`, each with its target and its weight.
pub(crate) fn entropy<const D: usize>(
    backprop: &Backprop<'_>,
    logits: Tensor<D>,
    wanted: Vec<(f32, f32)>,
) -> Result<Tensor<1>> {
    dice::loss(backprop, logits, wanted.len(), |_, _| {
        (wanted.iter().copied().unzip(), Terms { entropy: 1.0, ..Terms::default() })
    })
}

/// Dice, which is blind to how much text there is, plus cross-entropy. `each` gives what is wanted of
/// a numbered map, and its fraction of the loss.
pub(crate) fn dice_and_entropy(
    backprop: &Backprop<'_>,
    logits: Tensor<4>,
    each: impl Fn(usize) -> (MapTargets, f32),
) -> Result<Tensor<1>> {
    let cells = cells(&logits);
    dice::loss(backprop, logits, cells, |i, _| {
        let (wanted, fraction) = each(i);
        (wanted, Terms { dice: fraction, smoothing: 100.0, entropy: 2.0 * fraction / cells as f32 })
    })
}

fn only_dice(fraction: f32) -> Terms {
    Terms { dice: fraction, smoothing: 1.0, entropy: 0.0 }
}

/// Dice alone, on one mask of the words that is as large as the crops.
pub(crate) fn plain_dice(backprop: &Backprop<'_>, logits: Tensor<4>, truths: &[Truth]) -> Result<Tensor<1>> {
    let (side, terms) = (logits.dims()[2], only_dice((truths.len() as f32).recip()));
    dice::loss(backprop, logits, side * side, |i, _| {
        (wanted(&depths(&truths[i], Level::Word, side, 1, 1), 0), terms)
    })
}

/// How many of the cells up to [`REACH`] from each are `set`. Beyond the map, its edge goes on.
fn neighbours(set: &[u8], columns: usize) -> Vec<u8> {
    let (rows, mut counts) = (set.len() / columns, vec![0; set.len()]);
    let add = |sums: &mut [u8], terms: &[u8]| sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += term);
    for (y, counts) in counts.chunks_exact_mut(columns).enumerate() {
        let mut line = vec![0; columns + 2 * REACH];
        for near in y..=y + 2 * REACH {
            add(&mut line[REACH..], &set[near.saturating_sub(REACH).min(rows - 1) * columns..][..columns]);
        }
        let (first, last) = (line[REACH], line[REACH + columns - 1]);
        line[..REACH].fill(first);
        line[REACH + columns..].fill(last);
        line.windows(columns).for_each(|shifted| add(counts, shifted));
    }
    counts
}

/// Thin shapes, narrow gaps and short words count for more: they are few cells, but each decides a whole word.
fn emphasised(targets: &Targets, level: usize, kernel: usize, kernels: usize) -> MapTargets {
    let (set, mut weights) = wanted(&targets.depths[level], kernel);
    let around =
        neighbours(&Vec::from_iter(set.iter().map(|&set| u8::from(set > 0.0))), targets.depths[0].ncols());
    for ((weight, set), &around) in weights.iter_mut().zip(&set).zip(&around) {
        *weight *= 1.0 + 4.0 * (f32::from(around) * ((2 * REACH + 1).pow(2) as f32).recip() - set).abs();
    }
    if level == 0 && kernel == kernels - 1 {
        let [words, lines] = targets.depths.each_ref().map(|depths| depths.as_slice().unwrap_or_default());
        for ((weight, &word), &line) in weights.iter_mut().zip(words).zip(lines) {
            *weight += 6.0 * f32::from((line == kernels as u8) & (word < kernels as u8));
        }
    }
    // Dice goes by area, and would give up a lone digit for a slightly better edge of a long word.
    if level == 0 {
        weights
            .iter_mut()
            .zip(&targets.short)
            .for_each(|(weight, &short)| *weight *= 1.0 + 2.5 * f32::from(short));
    }
    (set, weights)
}

/// The image, the level and the kernel of map number `i`, and the fraction of the loss that the level has.
fn locate(i: usize, targets: &[Targets], kernels: usize) -> (&Targets, usize, usize, f32) {
    let level = i / kernels % 2;
    (&targets[i / kernels / 2], level, i % kernels, [0.66, 0.34][level] / targets.len() as f32)
}

/// The loss of the built-in networks.
pub(crate) fn gap_weighted(
    backprop: &Backprop<'_>,
    logits: Tensor<4>,
    targets: &[Targets],
) -> Result<Tensor<1>> {
    let kernels = logits.dims()[1] / 2;
    let mut fractions = vec![0.14 / kernels.saturating_sub(2).max(1) as f32; kernels];
    (fractions[kernels - 1], fractions[0]) = (0.48, 0.38);
    dice_and_entropy(backprop, logits, |i| {
        let (targets, level, kernel, fraction) = locate(i, targets, kernels);
        (emphasised(targets, level, kernel, kernels), fraction * fractions[kernel])
    })
}

/// The same for one map of each level: the second of two kernels.
pub(crate) fn smallest_kernels(
    backprop: &Backprop<'_>,
    logits: Tensor<4>,
    targets: &[Targets],
) -> Result<Tensor<1>> {
    dice_and_entropy(backprop, logits, |i| {
        (emphasised(&targets[i / 2], i % 2, 1, 2), 0.5 / targets.len() as f32)
    })
}

/// PSENet's loss. The whole text has Dice over its cells and the three times as many others that
/// are most like text. The kernels have Dice over the cells that are taken for text.
pub(crate) fn mined_dice(
    backprop: &Backprop<'_>,
    logits: Tensor<4>,
    targets: &[Targets],
) -> Result<Tensor<1>> {
    const BALANCE: f32 = 0.7;
    let (kernels, cells) = (logits.dims()[1] / 2, cells(&logits));
    dice::loss(backprop, logits, cells, |i, values| {
        let (targets, level, kernel, fraction) = locate(i, targets, kernels);
        let (set, mut weights) = wanted(&targets.depths[level], kernel);
        let text = &values[(i - kernel) * cells..][..cells];
        let balance = if kernel == 0 {
            keep_hardest(text, &set, &mut weights);
            BALANCE
        } else {
            weights.iter_mut().zip(text).for_each(|(weight, &logit)| *weight *= f32::from(logit >= 0.0));
            (1.0 - BALANCE) / (kernels - 1) as f32
        };
        ((set, weights), only_dice(fraction * balance))
    })
}

/// Runs a network that ends in the kernel head, and returns its loss on the maps and the direction.
pub(crate) fn of_kernel_head(
    backprop: &mut Backprop<'_>,
    crops: &[Image<'_>],
    truths: &[Truth],
    of_maps: KernelLoss,
) -> Result<Tensor<1>> {
    let [logits, direction] = backprop.run(PART, crops)?.try_into().expect("the head has two outputs");
    let (side, kernels) = (crops[0].width as usize, logits.dims()[1] / 2);
    let targets: Vec<_> = truths.iter().map(|truth| Targets::new(truth, side, kernels)).collect();
    Ok(of_maps(backprop, logits, &targets)? + direction_loss(backprop, direction, &targets) * 0.2)
}

/// Online hard example mining: clears `weight` for all but the hardest cells without text.
fn keep_hardest(logits: &[f32], set: &[f32], weight: &mut [f32]) {
    const RATIO: usize = 3;
    let wanted = RATIO * set.iter().filter(|&&set| set > 0.0).count();
    let mut others: Vec<_> = (0..set.len()).filter(|&i| set[i] == 0.0 && weight[i] > 0.0).collect();
    if wanted > 0 && wanted < others.len() {
        others.select_nth_unstable_by(wanted, |&a, &b| logits[b].total_cmp(&logits[a]));
        others[wanted..].iter().for_each(|&i| weight[i] = 0.0);
    }
}

/// The squared error of the direction's cosine and sine, where it is known.
fn direction_loss(backprop: &Backprop<'_>, direction: Tensor<4>, targets: &[Targets]) -> Tensor<1> {
    let (mut wanted, mut weights) = (Vec::new(), Vec::new());
    for Targets { direction, .. } in targets {
        // With few known cells, an image counts for less.
        let fraction = 1.0 / ((direction.iter().flatten().count() + 20) * targets.len()) as f32;
        for axis in 0..2 {
            wanted.extend(direction.iter().map(|cell| <[f32; 2]>::from(cell.unwrap_or_default())[axis]));
            weights.extend(direction.iter().map(|cell| fraction * f32::from(cell.is_some())));
        }
    }
    let shape = direction.dims();
    ((direction - backprop.constant(wanted, shape)).square() * backprop.constant(weights, shape)).sum()
}

#[cfg(test)]
mod tests {
    #[test]
    fn neighbours_are_counted_as_a_box_filter_does() {
        let set: Vec<_> = (0..23 * 14).map(|i| u8::from(i * i % 7 < 3)).collect();
        let picture = image::GrayImage::from_vec(23, 14, set.iter().map(|set| 242 * set).collect()).unwrap();
        let means = imageproc::filter::box_filter(&picture, 5, 5);
        assert!(
            super::neighbours(&set, 23)
                .iter()
                .zip(means.iter())
                .all(|(count, mean)| (2 * count).abs_diff(*mean) <= 1)
        );
    }

    #[test]
    fn mining_keeps_three_hard_cells_for_each_of_text() {
        let logits = [-5.0, 3.0, -1.0, 2.0, -2.0, 9.0, 0.0];
        let mut weight = [1.0, 1.0, 1.0, 1.0, 1.0, 0.0, 1.0];
        super::keep_hardest(&logits, &[1.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0], &mut weight);
        assert_eq!(weight, [1.0, 1.0, 0.0, 1.0, 0.0, 0.0, 1.0]);
    }
}
