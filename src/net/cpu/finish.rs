//! What happens to a step's sums before they are stored.

use super::coding::Recoding;
use super::tensor::Source;
use super::unit::Unit;

#[derive(Clone, Copy)]
pub(super) struct Finish<'a, T> {
    /// Values to add, and the base-2 logarithm of how much they are enlarged.
    pub(super) addend: Option<(Source<'a, T>, u32)>,
    pub(super) relu: bool,
    /// Empty unless the unit has codes.
    pub(super) recoding: &'a Recoding,
}

/// A [`Finish`] for a run of `N` vectors of channels.
#[derive(Clone, Copy)]
pub(super) struct Finisher<'a, U: Unit, const N: usize> {
    unit: U,
    addend: Option<&'a [U::Value]>,
    floor: U::Vector,
    /// For each vector: its gain, its offset and the addend's gain.
    recoding: [[U::Vector; 3]; N],
}

impl<'a, T> Finish<'a, T> {
    /// Where the addend has an output pixel.
    #[inline(always)]
    pub(super) fn addend_at(&self, y: usize, x: usize) -> usize {
        self.addend.as_ref().map_or(0, |(source, shift)| source.layout.at(y >> shift, x >> shift))
    }

    /// For the channels from `first` on.
    #[inline(always)]
    pub(super) fn of<U: Unit<Value = T>, const N: usize>(&self, unit: U, first: usize) -> Finisher<'a, U, N> {
        let floor = unit.splat(if U::CODED || self.relu { 0.0 } else { f32::NEG_INFINITY });
        let mut recoding = [[floor; 3]; N];
        if U::CODED {
            let Recoding { gains, offsets, addend_gains } = self.recoding;
            for (i, own) in recoding.iter_mut().enumerate() {
                let at = first + i * U::LANES;
                *own =
                    [unit.words(&gains[at..]), unit.words(&offsets[at..]), unit.words(&addend_gains[at..])];
            }
        }
        let addend = self.addend.as_ref().map(|(source, _)| &source.values[first..]);
        Finisher { unit, addend, floor, recoding }
    }
}

impl<U: Unit, const N: usize> Finisher<'_, U, N> {
    /// Finishes `sums`, whose addends' pixel is at `at`, and stores them at the start of `out`.
    #[inline(always)]
    pub(super) fn store(&self, mut sums: [U::Vector; N], at: usize, out: &mut [U::Value]) {
        let unit = self.unit;
        if U::CODED {
            for (sum, &[gain, offset, _]) in sums.iter_mut().zip(&self.recoding) {
                *sum = unit.mul_add(*sum, gain, offset);
            }
        }
        if let Some(values) = self.addend {
            let values = &values[at..at + N * U::LANES];
            for (i, sum) in sums.iter_mut().enumerate() {
                let value = unit.load(&values[i * U::LANES..]);
                *sum = if U::CODED {
                    unit.mul_add(value, self.recoding[i][2], *sum)
                } else {
                    unit.add(*sum, value)
                };
            }
        }
        let out = &mut out[..N * U::LANES];
        for (i, &sum) in sums.iter().enumerate() {
            unit.store(unit.max(sum, self.floor), &mut out[i * U::LANES..]);
        }
    }
}
