//! Packs a convolution's weights in the order in which the kernel reads them: block of outputs,
//! source, tap, word of inputs, output in the block, input in the word.

use bytemuck::{Zeroable, cast_slice_mut};

use super::microkernel::Microkernel;
use super::plan::{GROUP, View};
use super::quantization::{Quantization, quantize_filter};
use super::tensor::Aligned;
use crate::net::Conv;
use crate::net::params::ConvParams;

pub(super) struct Filters {
    pub(super) weights: Aligned,
    pub(super) bias: Vec<f32>,
    /// For int8: what each output's sum is multiplied by before its bias is added.
    pub(super) gains: Vec<f32>,
    pub(super) size: usize,
    pub(super) stride: usize,
    pub(super) padding: usize,
    pub(super) grouped: bool,
    /// The words of input that each output sums.
    pub(super) depth: usize,
}

/// The first output and the number of vectors of each block: whole tiles, then single vectors.
pub(super) fn blocks<M: Microkernel>(outputs: usize, vectors: usize) -> impl Iterator<Item = (usize, usize)> {
    let whole = outputs - outputs % (vectors * M::LANES);
    let tiles = (0..whole).step_by(vectors * M::LANES).map(move |first| (first, vectors));
    tiles.chain((whole..outputs).step_by(M::LANES).map(|first| (first, 1)))
}

/// Copies a filter from the file's order into `row`, which has a run for each source and tap.
/// `sources` are the channels of each, and the length of its runs.
fn reorder(mut filter: &[f32], sources: &[[usize; 2]], taps: usize, mut row: &mut [f32]) {
    for &[channels, run] in sources {
        let own = filter.split_off(..channels * taps).unwrap_or_default();
        let row = row.split_off_mut(..run * taps).unwrap_or_default();
        if taps == 1 {
            row[..channels].copy_from_slice(own);
            continue;
        }
        for (tap, run) in row.chunks_exact_mut(run).enumerate() {
            run.iter_mut().zip(own.chunks_exact(taps)).for_each(|(value, taps)| *value = taps[tap]);
        }
    }
}

impl Filters {
    /// `outputs` includes padding. `quantizations` are those of all the buffers, if the microkernel is int8.
    pub(super) fn pack<M: Microkernel>(
        simd: M,
        (conv, params): (&Conv, ConvParams),
        (views, quantizations): (&[View], &[Quantization]),
        outputs: usize,
        vectors: usize,
    ) -> Self {
        let ConvParams { shape, weight, mut bias } = params;
        let (taps, grouped) = (conv.size * conv.size, conv.groups > 1);
        // The last word of a source may be short.
        let runs = |channels: usize| [channels, channels.next_multiple_of(M::PER_WORD)];
        let sources: Vec<_> =
            views.iter().map(|view| runs(if grouped { GROUP } else { view.channels })).collect();
        let quantization = |(&view, &[_, run]): (&View, &[usize; 2])| {
            (Quantization::of(quantizations, view, view.channels.max(run)), run)
        };
        let quantizations: Vec<_> =
            views.iter().zip(&sources).filter(|_| M::QUANTIZED).map(quantization).collect();
        let length = taps * sources.iter().map(|[_, run]| run).sum::<usize>();
        let (mut weights, mut gains, depth) = (Aligned::default(), vec![0.0; outputs], length / M::PER_WORD);
        let packed = weights.reserve::<u32>(outputs * depth);
        let (mut row, mut words, mut carried) = (vec![0.0; length], vec![0_u32; depth], Vec::new());
        bias.resize(outputs, 0.0);
        for (first, vectors) in blocks::<M>(outputs, vectors) {
            let width = vectors * M::LANES;
            for (i, filter) in weight.chunks_exact(shape[1] * taps).enumerate().skip(first).take(width) {
                reorder(filter, &sources, taps, &mut row);
                simd.enter(
                    #[inline(always)]
                    || {
                        if M::QUANTIZED {
                            let inputs =
                                (&quantizations[..], if grouped { i / GROUP * GROUP } else { 0 }, taps);
                            let (shift, out) = (M::widen(Zeroable::zeroed()), cast_slice_mut(&mut words));
                            let [gain, offset] = quantize_filter(&mut row, inputs, shift, &mut carried, out);
                            (gains[i], bias[i]) = (gain, bias[i] + offset);
                        } else {
                            let values: &mut [M::Value] = cast_slice_mut(&mut words);
                            values
                                .iter_mut()
                                .zip(&row)
                                .for_each(|(value, &weight)| *value = M::narrow(weight));
                        }
                    },
                );
                let block = packed[first * depth..][..width * depth].chunks_exact_mut(width);
                block.zip(&words).for_each(|(row, &word)| row[i - first] = word);
            }
        }
        Self {
            weights,
            bias,
            gains,
            size: conv.size,
            stride: conv.stride,
            padding: conv.padding(),
            grouped,
            depth,
        }
    }
}
