//! Quantization of activations and weights to int8.
//!
//! An activation is its channel's scale × (its byte − the zero point). The zero point is 0 in a buffer
//! that can't be negative, and 128 in others. A filter takes in the scales of its inputs, and is then
//! rounded on a scale of its own. Every int8 microkernel gets the same integers, and so the same results.

use super::microkernel::rounded;
use super::plan::{Plan, View, Work};
use crate::net::{Graph, Input, Tensors};

/// What the bytes of a buffer, or of some of its channels, stand for.
#[derive(Clone)]
pub(super) struct Quantization {
    pub(super) scales: Vec<f32>,
    pub(super) zero_point: f32,
    /// Each channel's mean over the pictures of the calibration.
    pub(super) means: Vec<f32>,
}

/// The zero point of an image, whose values are from -1 to 1.
pub(super) const INPUT_ZERO: f32 = 127.5;

/// What the names of a calibration's tensors start with.
pub(in crate::net) const RANGES: &str = "ranges.";

/// The name of the tensor that has a layer's calibration: the max magnitude that each
/// channel is to hold, and below that the channels' means.
pub(super) fn tensor_name(layer: usize) -> String {
    format!("{RANGES}{layer}")
}

/// The zero point in each of a plan's buffers, or `None` if it has steps that need floats.
pub(super) fn zero_points(graph: &Graph, plan: &Plan) -> Option<Vec<f32>> {
    let mut zero_points = (!matches!(graph.input(), Input::Values(_))).then(|| vec![INPUT_ZERO])?;
    for step in &plan.steps {
        let signed = match step.work {
            Work::Conv(_) | Work::ConvSigma(_) => true,
            Work::Pool(_) | Work::Upsample(..) => step.views().any(|view| zero_points[view.buffer] > 0.0),
            Work::Mix => return None,
        };
        zero_points.push(if signed && !step.relu { 128.0 } else { 0.0 });
    }
    Some(zero_points)
}

impl Quantization {
    /// One for each of a plan's buffers, or `None` if the tensors have no calibration for it.
    pub(super) fn of_buffers(graph: &Graph, plan: &Plan, tensors: &Tensors<'_>) -> Option<Vec<Self>> {
        let (zero_points, channels) = (zero_points(graph, plan)?, plan.buffers[0].channels);
        // A pixel's bytes are its quantized values.
        let mut quantizations = vec![Self {
            scales: vec![2.0 / 255.0; channels],
            zero_point: zero_points[0],
            means: vec![0.0; channels],
        }];
        for ((step, buffer), &zero_point) in plan.steps.iter().zip(&plan.buffers[1..]).zip(&zero_points[1..])
        {
            if let Work::Upsample(_, unfold) = step.work {
                if unfold {
                    quantizations[step.sources[0].buffer].level_runs(step.sources[0].start, buffer.channels);
                }
                quantizations.push(Self::of(&quantizations, step.sources[0], buffer.channels));
                continue;
            }
            let channels = graph.layers[buffer.layer].channels;
            let mut ranges = tensors(&tensor_name(buffer.layer), &[2, channels]).ok()?;
            let means = ranges.split_off(channels);
            let scales = ranges.iter().map(|range| range / (255.0 - zero_point)).collect();
            ranges.iter().all(|&range| range > 0.0).then_some(())?;
            quantizations.push(Self { scales, zero_point, means }.padded(buffer.channels));
        }
        Some(quantizations)
    }

    /// Gives the four runs of `channels` from `start` one scale for each, so that they can be unfolded as bytes.
    fn level_runs(&mut self, start: usize, channels: usize) {
        for channel in start..start + channels {
            let places = [0, 1, 2, 3].map(|run| channel + run * channels);
            let largest = places.iter().map(|&at| self.scales[at]).fold(0.0, f32::max);
            places.iter().for_each(|&at| self.scales[at] = largest);
        }
    }

    fn padded(mut self, channels: usize) -> Self {
        self.scales.resize(channels, 1.0);
        self.means.resize(channels, 0.0);
        self
    }

    /// That of a view, padded to `channels`.
    pub(super) fn of(quantizations: &[Self], view: View, channels: usize) -> Self {
        let (Self { scales, zero_point, means }, own) =
            (&quantizations[view.buffer], view.start..view.start + view.channels);
        Self { scales: scales[own.clone()].into(), zero_point: *zero_point, means: means[own].into() }
            .padded(channels)
    }
}

/// For each output, what turns a step's sum and its addend into a byte: the sum times its gain, plus
/// its offset, plus the addend times a gain of its own.
#[derive(Default)]
pub(super) struct Requantization {
    pub(super) gains: Vec<f32>,
    pub(super) offsets: Vec<f32>,
    pub(super) addend_gains: Vec<f32>,
}

impl Requantization {
    /// `sums` has the gain and the offset that give the true value of each output's sum.
    pub(super) fn new(
        sums: impl Iterator<Item = [f32; 2]>,
        addend: Option<Quantization>,
        output: &Quantization,
    ) -> Self {
        let mut requantization = Self::default();
        for (i, ([gain, offset], scale)) in sums.zip(&output.scales).enumerate() {
            let (addend_gain, addend_zero_point) =
                addend.as_ref().map_or((0.0, 0.0), |addend| (addend.scales[i] / scale, addend.zero_point));
            requantization.gains.push(gain / scale);
            requantization.offsets.push(offset / scale + output.zero_point - addend_gain * addend_zero_point);
            requantization.addend_gains.push(addend_gain);
        }
        requantization
    }
}

/// Rounds one output's `filter` into `out`. Both have, for each of `sources` in turn, a run of its
/// channels from `first` on for each of the `taps`; a source comes with the length of those runs.
/// A microkernel's products are of the bytes less `shift`. Returns the gain and the offset of its sums.
#[inline(always)]
pub(super) fn quantize_filter(
    filter: &mut [f32],
    (sources, first, taps): (&[(Quantization, usize)], usize, usize),
    shift: f32,
    carried: &mut Vec<f32>,
    out: &mut [i8],
) -> [f32; 2] {
    /// Plain AVX2 adds each two products in 16 bits, so two weights may come to 128. Rounding takes 2.
    const MOST: f32 = 126.0;
    let mut rest = &mut *filter;
    for (quantization, run) in sources {
        for weights in rest.split_off_mut(..taps * run).unwrap_or_default().chunks_exact_mut(*run) {
            weights
                .iter_mut()
                .zip(&quantization.scales[first..])
                .for_each(|(weight, scale)| *weight *= scale);
        }
    }
    // Floats that are not negative are in the order of their bits, and integers vectorise.
    let size = |&[a, b]: &[f32; 2]| a.abs().to_bits().max(b.abs().to_bits()).max((a + b).abs().to_bits());
    let max = filter.as_chunks().0.iter().map(size).fold(1e-30_f32.to_bits(), u32::max);
    let gain = f32::from_bits(max) / MOST;
    let (mut runs, mut offset) = ((&*filter, out), 0.0);
    for (quantization, run) in sources {
        let filter = runs.0.split_off(..taps * run).unwrap_or_default();
        let out = runs.1.split_off_mut(..taps * run).unwrap_or_default();
        // Neighbouring pixels are alike, so a tap makes up for the error of the one before it.
        carried.clear();
        carried.resize(*run, 0.0);
        let inverse = gain.recip();
        for (weights, out) in filter.chunks_exact(*run).zip(out.chunks_exact_mut(*run)) {
            for ((weight, out), error) in weights.iter().zip(out).zip(&mut *carried) {
                let wanted = weight * inverse + *error;
                let whole = rounded(wanted);
                (*out, *error) = (whole as i8, wanted - whole as f32);
            }
        }
        // The bias makes up for what error is left, as far as it can: at the inputs' means.
        let mut lost = [0.0; 4];
        let [means, scales] =
            [&quantization.means, &quantization.scales].map(|all| all[first..].as_chunks::<4>().0);
        for ((errors, means), scales) in carried.as_chunks::<4>().0.iter().zip(means).zip(scales) {
            (0..4).for_each(|i| lost[i] += errors[i] * means[i] / scales[i]);
        }
        let sum: i32 = out.iter().map(|&weight| i32::from(weight)).sum();
        offset += lost.iter().sum::<f32>() + (shift - quantization.zero_point) * sum as f32;
    }
    [gain, offset * gain]
}
