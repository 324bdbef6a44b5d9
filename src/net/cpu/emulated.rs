//! bf16 in plain arithmetic, so that its kernels are tested on processors that lack it.

use std::array::from_fn;

use super::microkernel::{Lanes, Microkernel, Number};

/// As wide as AVX-512, and it rounds where that does.
#[derive(Clone, Copy)]
pub(super) struct Bf16;

type Vector = [f32; 16];

impl Lanes for Bf16 {
    type Vector = Vector;
    const LANES: usize = 16;

    fn splat(self, value: f32) -> Vector {
        [value; 16]
    }

    fn words(self, words: &[f32]) -> Vector {
        from_fn(|i| words[i])
    }

    #[cfg(feature = "train")]
    fn store_words(self, vector: Vector, words: &mut [f32]) {
        words[..Self::LANES].copy_from_slice(&vector);
    }

    fn add(self, a: Vector, b: Vector) -> Vector {
        from_fn(|i| a[i] + b[i])
    }

    fn mul(self, a: Vector, b: Vector) -> Vector {
        from_fn(|i| a[i] * b[i])
    }

    fn mul_add(self, a: Vector, b: Vector, c: Vector) -> Vector {
        from_fn(|i| a[i] * b[i] + c[i])
    }

    fn max(self, a: Vector, b: Vector) -> Vector {
        from_fn(|i| a[i].max(b[i]))
    }

    fn sqrt(self, a: Vector) -> Vector {
        a.map(f32::sqrt)
    }
}

impl Microkernel for Bf16 {
    type Value = u16;

    fn enter(self, work: impl FnOnce()) {
        work();
    }

    fn load(self, values: &[u16]) -> Vector {
        from_fn(|i| Self::widen(values[i]))
    }

    fn store(self, vector: Vector, values: &mut [u16]) {
        values[..Self::LANES].copy_from_slice(&vector.map(Number::narrow));
    }

    #[inline(always)]
    fn dot(self, sum: Vector, weights: Vector, word: f32) -> Vector {
        let halves = |word: f32| [word.to_bits() << 16, word.to_bits() & 0xffff_0000].map(f32::from_bits);
        let [low, high] = halves(word);
        from_fn(|i| sum[i] + halves(weights[i])[0] * low + halves(weights[i])[1] * high)
    }
}
