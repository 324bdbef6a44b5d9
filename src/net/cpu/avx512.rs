//! bf16 and int8 on AVX-512, which `fearless_simd` does not cover.
//!
//! Every `unsafe` block here calls intrinsics, and has the same justification: an [`Avx512`] exists
//! only on a processor that has their features. None of them touches memory.
#![allow(unsafe_code)]

use std::arch::x86_64::*;
use std::marker::PhantomData;

use bytemuck::{cast, cast_slice, pod_read_unaligned};
use half::bf16;

use super::microkernel::{Lanes, Microkernel};

#[derive(Clone, Copy)]
pub(super) struct Avx512<F>(PhantomData<F>);

impl<F> Avx512<F> {
    fn with(extension: bool) -> Option<Self> {
        let base = is_x86_feature_detected!("avx512bw")
            && is_x86_feature_detected!("avx512dq")
            && is_x86_feature_detected!("avx512vl");
        (base && extension).then_some(Self(PhantomData))
    }
}

pub(super) fn bf16() -> Option<Avx512<bf16>> {
    Avx512::with(is_x86_feature_detected!("avx512bf16"))
}

pub(super) fn vnni() -> Option<Avx512<u8>> {
    Avx512::with(is_x86_feature_detected!("avx512vnni"))
}

impl<F: Copy + Send + Sync + 'static> Lanes for Avx512<F> {
    type Vector = __m512;
    const LANES: usize = 16;

    #[inline(always)]
    fn splat(self, value: f32) -> __m512 {
        unsafe { _mm512_set1_ps(value) }
    }

    #[inline(always)]
    fn words(self, words: &[f32]) -> __m512 {
        pod_read_unaligned(cast_slice(&words[..Self::LANES]))
    }

    #[cfg(feature = "train")]
    #[inline(always)]
    fn store_words(self, vector: __m512, words: &mut [f32]) {
        words[..Self::LANES].copy_from_slice(&cast::<_, [f32; 16]>(vector));
    }

    #[inline(always)]
    fn add(self, a: __m512, b: __m512) -> __m512 {
        unsafe { _mm512_add_ps(a, b) }
    }

    #[inline(always)]
    fn mul(self, a: __m512, b: __m512) -> __m512 {
        unsafe { _mm512_mul_ps(a, b) }
    }

    #[inline(always)]
    fn mul_add(self, a: __m512, b: __m512, c: __m512) -> __m512 {
        unsafe { _mm512_fmadd_ps(a, b, c) }
    }

    #[inline(always)]
    fn max(self, a: __m512, b: __m512) -> __m512 {
        unsafe { _mm512_max_ps(a, b) }
    }

    /// To 14 bits, which is more than bf16 holds, and for values above 0.
    #[inline(always)]
    fn sqrt(self, a: __m512) -> __m512 {
        unsafe { _mm512_mul_ps(a, _mm512_rsqrt14_ps(a)) }
    }
}

impl Microkernel for Avx512<bf16> {
    type Value = u16;

    #[inline(always)]
    fn enter(self, work: impl FnOnce()) {
        #[target_feature(enable = "avx512bf16,avx512bw,avx512dq,avx512vl")]
        fn enabled(work: impl FnOnce()) {
            work();
        }
        unsafe { enabled(work) }
    }

    #[inline(always)]
    fn load(self, values: &[u16]) -> __m512 {
        let halves = pod_read_unaligned(cast_slice(&values[..Self::LANES]));
        cast(unsafe { _mm512_slli_epi32::<16>(_mm512_cvtepu16_epi32(halves)) })
    }

    #[inline(always)]
    fn store(self, vector: __m512, values: &mut [u16]) {
        let halves: [u16; 16] = cast(unsafe { _mm512_cvtneps_pbh(vector) });
        values[..Self::LANES].copy_from_slice(&halves);
    }

    #[inline(always)]
    fn dot(self, sum: __m512, weights: __m512, word: f32) -> __m512 {
        unsafe { _mm512_dpbf16_ps(sum, cast(weights), cast(self.splat(word))) }
    }
}

impl Microkernel for Avx512<u8> {
    type Value = u8;

    #[inline(always)]
    fn enter(self, work: impl FnOnce()) {
        #[target_feature(enable = "avx512vnni,avx512bw,avx512dq,avx512vl")]
        fn enabled(work: impl FnOnce()) {
            work();
        }
        unsafe { enabled(work) }
    }

    #[inline(always)]
    fn load(self, values: &[u8]) -> __m512 {
        let bytes = pod_read_unaligned(&values[..Self::LANES]);
        unsafe { _mm512_cvtepi32_ps(_mm512_cvtepu8_epi32(bytes)) }
    }

    #[inline(always)]
    fn store(self, vector: __m512, values: &mut [u8]) {
        let bytes: [u8; 16] = cast(unsafe { _mm512_cvtusepi32_epi8(_mm512_cvtps_epi32(vector)) });
        values[..Self::LANES].copy_from_slice(&bytes);
    }

    #[inline(always)]
    fn dot(self, sum: __m512, weights: __m512, word: f32) -> __m512 {
        cast(unsafe { _mm512_dpbusd_epi32(cast(sum), cast(self.splat(word)), cast(weights)) })
    }

    #[inline(always)]
    fn total(self, sum: __m512) -> __m512 {
        unsafe { _mm512_cvtepi32_ps(cast(sum)) }
    }
}
