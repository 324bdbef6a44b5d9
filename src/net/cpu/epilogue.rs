//! The epilogue: requantization, residual and ReLU, applied to a step's sums before they are stored.

use super::microkernel::Microkernel;
use super::quantization::Requantization;
use super::tensor::Source;

#[derive(Clone, Copy)]
pub(super) struct Epilogue<'a, T> {
    /// Values to add, and the base-2 logarithm of how much they are upsampled.
    pub(super) addend: Option<(Source<'a, T>, u32)>,
    pub(super) relu: bool,
    /// Empty unless the microkernel is int8.
    pub(super) requantization: &'a Requantization,
}

/// An [`Epilogue`] for a run of `N` vectors of channels.
#[derive(Clone, Copy)]
pub(super) struct TileEpilogue<'a, M: Microkernel, const N: usize> {
    simd: M,
    addend: Option<&'a [M::Value]>,
    floor: M::Vector,
    /// For each vector: its gain, its offset and the addend's gain.
    requantization: [[M::Vector; 3]; N],
}

impl<'a, T> Epilogue<'a, T> {
    /// Where the addend has an output pixel.
    #[inline(always)]
    pub(super) fn addend_at(&self, y: usize, x: usize) -> usize {
        self.addend.as_ref().map_or(0, |(source, shift)| source.layout.at(y >> shift, x >> shift))
    }

    /// For the channels from `first` on.
    #[inline(always)]
    pub(super) fn of<M: Microkernel<Value = T>, const N: usize>(
        &self,
        simd: M,
        first: usize,
    ) -> TileEpilogue<'a, M, N> {
        let floor = simd.splat(if M::QUANTIZED || self.relu { 0.0 } else { f32::NEG_INFINITY });
        let mut requantization = [[floor; 3]; N];
        if M::QUANTIZED {
            let Requantization { gains, offsets, addend_gains } = self.requantization;
            for (i, own) in requantization.iter_mut().enumerate() {
                let at = first + i * M::LANES;
                *own =
                    [simd.words(&gains[at..]), simd.words(&offsets[at..]), simd.words(&addend_gains[at..])];
            }
        }
        let addend = self.addend.as_ref().map(|(source, _)| &source.values[first..]);
        TileEpilogue { simd, addend, floor, requantization }
    }
}

impl<M: Microkernel, const N: usize> TileEpilogue<'_, M, N> {
    /// Applies it to `sums`, whose addends' pixel is at `at`, and stores them at the start of `out`.
    #[inline(always)]
    pub(super) fn store(&self, mut sums: [M::Vector; N], at: usize, out: &mut [M::Value]) {
        let simd = self.simd;
        if M::QUANTIZED {
            for (sum, &[gain, offset, _]) in sums.iter_mut().zip(&self.requantization) {
                *sum = simd.mul_add(*sum, gain, offset);
            }
        }
        if let Some(values) = self.addend {
            let values = &values[at..at + N * M::LANES];
            for (i, sum) in sums.iter_mut().enumerate() {
                let value = simd.load(&values[i * M::LANES..]);
                *sum = if M::QUANTIZED {
                    simd.mul_add(value, self.requantization[i][2], *sum)
                } else {
                    simd.add(*sum, value)
                };
            }
        }
        let out = &mut out[..N * M::LANES];
        for (i, &sum) in sums.iter().enumerate() {
            simd.store(simd.max(sum, self.floor), &mut out[i * M::LANES..]);
        }
    }
}
