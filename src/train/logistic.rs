//! Logistic regression, with a prior towards coefficients that are known to work.

use std::array::from_fn;

/// The prior counts as this many samples. They are like the real ones, but their targets are what the
/// old coefficients say, so its pull does not depend on the features' units.
const PRIOR_SAMPLES: f64 = 300.0;
/// An L2 penalty on the change, for features that hardly vary among the samples.
const RIDGE: f64 = 1.0;
const MAX_STEPS: usize = 2000;
/// A step that moves no coefficient further than this is the last.
const SETTLED: f64 = 1e-5;

fn dot<const N: usize>(a: &[f64; N], b: &[f64; N]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

fn sigmoid(logit: f64) -> f64 {
    1.0 / (1.0 + (-logit).exp())
}

/// Gauss-Jordan elimination. `matrix` is positive definite, so it needs no pivoting.
fn solve<const N: usize>(mut matrix: [[f64; N]; N], mut values: [f64; N]) -> [f64; N] {
    for pivot in 0..N {
        for row in (0..N).filter(|&row| row != pivot) {
            let factor = matrix[row][pivot] / matrix[pivot][pivot];
            matrix[row] = from_fn(|column| matrix[row][column] - factor * matrix[pivot][column]);
            values[row] -= factor * values[pivot];
        }
    }
    from_fn(|i| values[i] / matrix[i][i])
}

/// The coefficients that best tell each sample's target from its features. With few samples they stay
/// close to `prior`. Samples that are not finite are left out.
pub(super) fn fit<const N: usize>(samples: &[([f32; N], bool)], prior: [f32; N]) -> [f32; N] {
    let prior = prior.map(f64::from);
    let finite = samples.iter().filter(|(features, _)| features.iter().all(|value| value.is_finite()));
    let count = finite.clone().count() as f64;
    let softened = |&(features, target): &([f32; N], bool)| {
        let features = features.map(f64::from);
        let old = sigmoid(dot(&features, &prior));
        (features, (count * f64::from(target) + PRIOR_SAMPLES * old) / (count + PRIOR_SAMPLES))
    };
    let samples: Vec<_> = finite.map(softened).collect();

    // The loss's curvature is never above this, so unlike Newton's steps these can't overshoot.
    let curvature = |i: usize, j: usize| {
        let products: f64 = samples.iter().map(|(features, _)| features[i] * features[j]).sum();
        products / 4.0 + if i == j { RIDGE } else { 0.0 }
    };
    let bound: [[f64; N]; N] = from_fn(|i| from_fn(|j| curvature(i, j)));

    let mut coefficients = prior;
    for _ in 0..MAX_STEPS {
        let mut gradient: [f64; N] = from_fn(|i| RIDGE * (coefficients[i] - prior[i]));
        for (features, target) in &samples {
            let error = sigmoid(dot(features, &coefficients)) - target;
            gradient = from_fn(|i| gradient[i] + error * features[i]);
        }
        let step = solve(bound, gradient);
        coefficients = from_fn(|i| coefficients[i] - step[i]);
        if step.iter().all(|change| change.abs() < SETTLED) {
            break;
        }
    }
    coefficients.map(|value| value as f32)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn many_samples_give_the_coefficients_that_made_them() {
        let mut rng = fastrand::Rng::with_seed(1);
        let sample = |_| {
            let x = 6.0 * rng.f32();
            ([x, 1.0], rng.f64() < sigmoid(f64::from(2.0 * x - 5.0)))
        };
        let [slope, intercept] = fit(&Vec::from_iter((0..50_000).map(sample)), [1.0, -1.0]);
        assert!((slope - 2.0).abs() < 0.1 && (intercept + 5.0).abs() < 0.25, "{slope} {intercept}");
    }

    #[test]
    fn a_few_samples_change_little() {
        let prior = [1.0, -1.0];
        assert_eq!(fit(&[], prior), prior);
        assert_eq!(fit(&[([f32::NAN, 1.0], true)], prior), prior);
        let contrary = [([4.0, 1.0], false), ([-3.0, 1.0], true), ([5.0, 1.0], false)];
        let [slope, intercept] = fit(&contrary, prior);
        assert!((0.8..1.0).contains(&slope) && (intercept + 1.0).abs() < 0.1, "{slope} {intercept}");
    }
}
