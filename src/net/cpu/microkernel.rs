//! The microkernel: the few vector operations that every kernel is written in.

use std::marker::PhantomData;

use bytemuck::Pod;
use fearless_simd::prelude::*;

/// Vectors of f32 on an instruction set. To hold one is proof that the processor has it.
pub(super) trait Lanes: Copy + Send + Sync + 'static {
    type Vector: Copy;
    const LANES: usize;

    fn splat(self, value: f32) -> Self::Vector;
    /// The first `LANES` of `words`, bit for bit: f32 values, or weights for [`Microkernel::dot`].
    fn words(self, words: &[f32]) -> Self::Vector;
    /// Writes the first `LANES` of `words`.
    #[cfg(feature = "train")]
    fn store_words(self, vector: Self::Vector, words: &mut [f32]);
    fn add(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    fn mul(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    /// `a` × `b` + `c`.
    fn mul_add(self, a: Self::Vector, b: Self::Vector, c: Self::Vector) -> Self::Vector;
    fn max(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    fn sqrt(self, a: Self::Vector) -> Self::Vector;
}

/// A number format.
pub(super) trait Number: Pod + Send + Sync {
    fn narrow(value: f32) -> Self;
    fn widen(self) -> f32;
}

impl Number for f32 {
    #[inline(always)]
    fn narrow(value: f32) -> f32 {
        value
    }

    #[inline(always)]
    fn widen(self) -> f32 {
        self
    }
}

/// bf16: the upper half of an f32.
impl Number for u16 {
    #[inline(always)]
    fn narrow(value: f32) -> u16 {
        half::bf16::from_f32(value).to_bits()
    }

    #[inline(always)]
    fn widen(self) -> f32 {
        f32::from_bits(u32::from(self) << 16)
    }
}

/// A quantized activation.
impl Number for u8 {
    #[inline(always)]
    fn narrow(value: f32) -> u8 {
        rounded(value.clamp(0.0, 255.0)) as u8
    }

    #[inline(always)]
    fn widen(self) -> f32 {
        self.into()
    }
}

/// An instruction set with a number format.
///
/// Activations and weights are stored as [`Microkernel::Value`]s, and multiplied a 32-bit word at a time:
/// one f32, or two bf16 or four bytes of neighbouring channels.
pub(super) trait Microkernel: Lanes {
    type Value: Number;
    const PER_WORD: usize = size_of::<u32>() / size_of::<Self::Value>();
    /// Whether activations are [quantized](super::quantization) from 0 to 255, and weights are `i8`.
    const QUANTIZED: bool = size_of::<Self::Value>() == 1;

    #[inline(always)]
    fn narrow(value: f32) -> Self::Value {
        Number::narrow(value)
    }

    #[inline(always)]
    fn widen(value: Self::Value) -> f32 {
        value.widen()
    }

    /// Runs `work` with the instruction set enabled. Everything that it calls must be inlined.
    fn enter(self, work: impl FnOnce());

    /// The first `LANES` of `values`.
    fn load(self, values: &[Self::Value]) -> Self::Vector;
    /// Writes the first `LANES` of `values`. Quantized values are rounded, and must not be below 0.
    fn store(self, vector: Self::Vector, values: &mut [Self::Value]);

    /// Adds to each lane of `sum` the dot product of that lane's word of `weights` with `word`.
    /// Sums in int8 have the bits of an `i32`.
    fn dot(self, sum: Self::Vector, weights: Self::Vector, word: f32) -> Self::Vector;

    /// A sum that [`Microkernel::dot`] made, as f32.
    #[inline(always)]
    fn total(self, sum: Self::Vector) -> Self::Vector {
        sum
    }
}

/// The nearest whole number, for values far from f32's limits. Unlike [`f32::round`], it vectorises
/// on every processor.
#[inline(always)]
pub(super) fn rounded(value: f32) -> i32 {
    const SHIFT: f32 = (3 << 22) as f32;
    (value + SHIFT).to_bits().wrapping_sub(SHIFT.to_bits()) as i32
}

/// An instruction set of `fearless_simd`, with the number format `F`.
#[derive(Clone, Copy)]
pub(super) struct On<S, F = f32>(pub(super) S, PhantomData<F>);

impl<S, F> On<S, F> {
    pub(super) fn new(simd: S) -> Self {
        Self(simd, PhantomData)
    }
}

impl<S: Simd, F: Copy + Send + Sync + 'static> Lanes for On<S, F> {
    type Vector = S::f32s;
    const LANES: usize = S::f32s::LEN;

    #[inline(always)]
    fn splat(self, value: f32) -> S::f32s {
        S::f32s::splat(self.0, value)
    }

    #[inline(always)]
    fn words(self, words: &[f32]) -> S::f32s {
        S::f32s::from_slice(self.0, &words[..Self::LANES])
    }

    #[cfg(feature = "train")]
    #[inline(always)]
    fn store_words(self, vector: S::f32s, words: &mut [f32]) {
        vector.store_slice(&mut words[..Self::LANES]);
    }

    #[inline(always)]
    fn add(self, a: S::f32s, b: S::f32s) -> S::f32s {
        a + b
    }

    #[inline(always)]
    fn mul(self, a: S::f32s, b: S::f32s) -> S::f32s {
        a * b
    }

    #[inline(always)]
    fn mul_add(self, a: S::f32s, b: S::f32s, c: S::f32s) -> S::f32s {
        a.mul_add(b, c)
    }

    #[inline(always)]
    fn max(self, a: S::f32s, b: S::f32s) -> S::f32s {
        a.max(b)
    }

    #[inline(always)]
    fn sqrt(self, a: S::f32s) -> S::f32s {
        a.sqrt()
    }
}

impl<S: Simd> Microkernel for On<S> {
    type Value = f32;

    #[inline(always)]
    fn enter(self, work: impl FnOnce()) {
        self.0.vectorize(work);
    }

    #[inline(always)]
    fn load(self, values: &[f32]) -> S::f32s {
        self.words(values)
    }

    #[inline(always)]
    fn store(self, vector: S::f32s, values: &mut [f32]) {
        vector.store_slice(&mut values[..Self::LANES]);
    }

    #[inline(always)]
    fn dot(self, sum: S::f32s, weights: S::f32s, word: f32) -> S::f32s {
        weights.mul_add(self.splat(word), sum)
    }
}

/// A microkernel with its register tile: vectors of output channels × pixels, as many as fit its registers.
pub(super) struct Tiled<M, const VECTORS: usize, const PIXELS: usize>(pub(super) M);
