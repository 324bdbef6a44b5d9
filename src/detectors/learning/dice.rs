//! The Dice loss and cross-entropy on maps of logits, fused.
//!
//! Their gradient is worked out here in two sweeps. As burn's operations they would take some thirty.

use burn::tensor::Tensor;
use fearless_simd::{Level, dispatch};

use crate::Result;
use crate::net::{Backprop, read};

/// For each cell of a map, its target and its weight.
pub(crate) type MapTargets = (Vec<f32>, Vec<f32>);

/// What one map adds to a loss.
#[derive(Clone, Copy, Default)]
pub(super) struct Terms {
    /// The factor of one less the Dice coefficient.
    pub(super) dice: f32,
    /// Added above and below in that coefficient, so that a map without text has one.
    pub(super) smoothing: f32,
    /// The factor of the sum of the cells' cross-entropies.
    pub(super) entropy: f32,
}

/// e to the power of −|`x`|, to about six digits. Unlike [`f32::exp`], it vectorises.
#[inline(always)]
fn decay(x: f32) -> f32 {
    // With this added, a float has its nearest whole number in its lowest bits.
    const SHIFT: f32 = (3 << 22) as f32;
    let power = -x.abs().min(60.0) * std::f32::consts::LOG2_E;
    let rest = (power - ((power + SHIFT) - SHIFT)) * std::f32::consts::LN_2;
    let series = [6.0, 5.0, 4.0, 3.0, 2.0, 1.0_f32].iter().fold(1.0, |sum, n| 1.0 + sum * rest * n.recip());
    f32::from_bits(series.to_bits().wrapping_add((power + SHIFT).to_bits() << 23))
}

/// ln(1 + `x`) for `x` from 0 to 1, by the series of 2 artanh.
#[inline(always)]
fn ln_1p(x: f32) -> f32 {
    let z = x / (2.0 + x);
    2.0 * z * [9.0, 7.0, 5.0, 3.0, 1.0_f32].iter().fold(0.0, |sum, n| sum * z * z + n.recip())
}

/// Turns `logits` into their gradients, and returns the loss.
#[inline(always)]
fn of_map(logits: &mut [f32], (targets, weights): &MapTargets, terms: Terms) -> f32 {
    let (mut intersection, mut total, mut entropy) = (0.0_f32, terms.smoothing, 0.0_f32);
    for ((value, target), weight) in logits.iter_mut().zip(targets).zip(weights) {
        let (logit, small) = (*value, decay(*value));
        *value = if logit > 0.0 { 1.0 } else { small } / (1.0 + small);
        intersection = intersection.algebraic_add(weight * *value * target);
        total = total.algebraic_add(weight * (*value * *value + target * target));
        entropy = entropy.algebraic_add(weight * (logit.max(0.0) - logit * target + ln_1p(small)));
    }
    let inverse = total.max(1e-9).recip();
    let coefficient = (2.0 * intersection + terms.smoothing) * inverse;
    for ((value, target), weight) in logits.iter_mut().zip(targets).zip(weights) {
        let of_dice = 2.0 * inverse * (coefficient * *value - target) * *value * (1.0 - *value);
        *value = weight * (terms.dice * of_dice + terms.entropy * (*value - target));
    }
    terms.dice * (1.0 - coefficient) + terms.entropy * entropy
}

/// The sum of the losses of `logits`, which are maps of `cells` each. `each` is given a map's number
/// and all the logits.
pub(super) fn loss<const D: usize>(
    backprop: &Backprop<'_>,
    logits: Tensor<D>,
    cells: usize,
    mut each: impl FnMut(usize, &[f32]) -> (MapTargets, Terms),
) -> Result<Tensor<1>> {
    let values = read(logits.clone().inner())?;
    let (mut gradients, mut loss) = (values.clone(), 0.0);
    for (i, map) in gradients.chunks_exact_mut(cells).enumerate() {
        let (wanted, terms) = each(i, &values);
        loss += dispatch!(Level::new(), _ => of_map(map, &wanted, terms));
    }
    // A linear function with the same value and the same gradient.
    let shape = logits.dims();
    let linear = (logits * backprop.constant(gradients, shape)).sum();
    Ok(linear.clone() - linear.detach() + loss)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_loss_and_its_gradient_are_those_of_the_formula() {
        let logits: Vec<f32> =
            (0..41).map(|i| (i as f32 - 20.0) * if i % 8 == 0 { 5.0 } else { 0.37 }).collect();
        let wanted: MapTargets = (0..41).map(|i| ([0.0, 1.0, 0.3][i % 3], (i % 4) as f32)).unzip();
        let formula = |logits: &[f64]| {
            let (mut intersection, mut total, mut entropy) = (0.0, 0.0, 0.0);
            for (i, logit) in logits.iter().enumerate() {
                let (chance, target, weight) =
                    (1.0 / (1.0 + (-logit).exp()), f64::from(wanted.0[i]), f64::from(wanted.1[i]));
                (intersection, total) = (
                    intersection + weight * chance * target,
                    total + weight * (chance * chance + target * target),
                );
                entropy += weight * (logit.exp().ln_1p() - logit * target);
            }
            0.7 * (1.0 - (2.0 * intersection + 3.0) / (total + 3.0)) + 0.01 * entropy
        };
        let (mut gradients, exact) =
            (logits.clone(), Vec::from_iter(logits.iter().map(|&logit| f64::from(logit))));
        let loss = of_map(&mut gradients, &wanted, Terms { dice: 0.7, smoothing: 3.0, entropy: 0.01 });
        assert!((f64::from(loss) - formula(&exact)).abs() < 1e-5);
        for (i, &gradient) in gradients.iter().enumerate() {
            let mut moved = exact.clone();
            moved[i] += 1e-6;
            assert!((f64::from(gradient) - (formula(&moved) - formula(&exact)) * 1e6).abs() < 1e-6, "{i}");
        }
    }
}
