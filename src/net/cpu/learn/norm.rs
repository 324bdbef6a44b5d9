//! Batch normalisation and its gradients (Ioffe and Szegedy, section 3).

use super::maps::Maps;
use crate::net::cpu::microkernel::Microkernel;
use crate::net::params::NORM_EPSILON;

/// Pixels that are summed in f32 before the sum is carried on in f64.
const RUN: usize = 64;

pub(super) fn inverse_deviation(variance: f32) -> f32 {
    (variance + NORM_EPSILON).sqrt().recip()
}

/// For each channel, the sum of `a` and that of `a` times `b`.
pub(super) fn sums<M: Microkernel>(simd: M, a: &Maps<M::Value>, b: &Maps<M::Value>) -> [Vec<f64>; 2] {
    let pitch = a.shape.pitch;
    let (mut totals, mut run) = (vec![0.0_f64; 2 * pitch], vec![0.0; 2 * pitch]);
    simd.enter(
        #[inline(always)]
        || {
            for (a, b) in a.values.chunks(RUN * pitch).zip(b.values.chunks(RUN * pitch)) {
                for channel in (0..pitch).step_by(M::LANES) {
                    let (mut sum, mut products) = (simd.splat(0.0), simd.splat(0.0));
                    for (a, b) in a.chunks_exact(pitch).zip(b.chunks_exact(pitch)) {
                        let a = simd.load(&a[channel..]);
                        (sum, products) =
                            (simd.add(sum, a), simd.mul_add(a, simd.load(&b[channel..]), products));
                    }
                    simd.store_words(sum, &mut run[channel..]);
                    simd.store_words(products, &mut run[pitch + channel..]);
                }
                for (total, &sum) in totals.iter_mut().zip(&run) {
                    *total += f64::from(sum);
                }
            }
        },
    );
    [0, pitch].map(|start| totals[start..][..a.shape.channels].into())
}

/// `a` and `b`, each times a factor for each channel, plus a shift, and at least `floor`.
fn affine<M: Microkernel>(
    simd: M,
    [a, b]: [&Maps<M::Value>; 2],
    terms: impl Fn(usize) -> [f32; 3],
    floor: f32,
) -> Maps<M::Value> {
    let (shape, mut out) = (a.shape, Maps::new(a.allocator(), a.shape));
    let term =
        |i: usize| (0..shape.pitch).map(|c| if c < shape.channels { terms(c)[i] } else { 0.0 }).collect();
    let [of_a, of_b, shift]: [Vec<f32>; 3] = [0, 1, 2].map(term);
    let run = RUN * shape.pitch;
    let runs = out.values.chunks_mut(run).zip(a.values.chunks(run).zip(b.values.chunks(run)));
    simd.enter(
        #[inline(always)]
        || {
            for (out, (a, b)) in runs {
                for c in (0..shape.pitch).step_by(M::LANES) {
                    let (of_a, of_b, shift) =
                        (simd.words(&of_a[c..]), simd.words(&of_b[c..]), simd.words(&shift[c..]));
                    let pixels = a.chunks_exact(shape.pitch).zip(b.chunks_exact(shape.pitch));
                    for (out, (a, b)) in out.chunks_exact_mut(shape.pitch).zip(pixels) {
                        let sum = simd.mul_add(
                            simd.load(&a[c..]),
                            of_a,
                            simd.mul_add(simd.load(&b[c..]), of_b, shift),
                        );
                        simd.store(simd.max(simd.splat(floor), sum), &mut out[c..]);
                    }
                }
            }
        },
    );
    out
}

/// One normalisation of one batch, by that batch's statistics.
pub(super) struct BatchNorm<M: Microkernel> {
    input: Maps<M::Value>,
    mean: Vec<f32>,
    variance: Vec<f32>,
    /// The scale over the deviation.
    factor: Vec<f32>,
}

impl<M: Microkernel> BatchNorm<M> {
    /// Also returns the output, which is at least `floor`.
    pub(super) fn forward(
        simd: M,
        input: Maps<M::Value>,
        [bias, scale]: [&[f32]; 2],
        floor: f32,
    ) -> (Self, Maps<M::Value>) {
        let ([sums, squares], count) = (sums(simd, &input, &input), input.shape.pixels() as f64);
        let moments = sums.iter().zip(squares).map(|(sum, squares)| {
            ((sum / count) as f32, (squares / count - (sum / count).powi(2)).max(0.0) as f32)
        });
        let (mean, variance): (Vec<_>, Vec<_>) = moments.unzip();
        let factor: Vec<_> = scale
            .iter()
            .zip(&variance)
            .map(|(scale, &variance)| scale * inverse_deviation(variance))
            .collect();
        let output = affine(simd, [&input; 2], |c| [factor[c], 0.0, bias[c] - mean[c] * factor[c]], floor);
        (Self { input, mean, variance, factor }, output)
    }

    /// The input's gradient, and then those of the bias and the scale, the mean and the variance.
    pub(super) fn backward(self, simd: M, gradient: &Maps<M::Value>) -> (Maps<M::Value>, [Vec<f32>; 4]) {
        let Self { input, mean, variance, factor } = self;
        let ([sums, products], count) = (sums(simd, gradient, &input), input.shape.pixels() as f32);
        let of_scale =
            |c: usize| (products[c] - sums[c] * f64::from(mean[c])) as f32 * inverse_deviation(variance[c]);
        let of_scale: Vec<_> = (0..sums.len()).map(of_scale).collect();
        let of_bias: Vec<_> = sums.into_iter().map(|sum| sum as f32).collect();
        let terms = |c: usize| {
            let slope = factor[c] / count * of_scale[c] * inverse_deviation(variance[c]);
            [factor[c], -slope, slope * mean[c] - factor[c] / count * of_bias[c]]
        };
        (affine(simd, [gradient, &input], terms, f32::NEG_INFINITY), [of_bias, of_scale, mean, variance])
    }
}
