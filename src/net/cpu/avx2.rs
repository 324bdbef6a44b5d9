//! int8 on AVX2, with AVX-VNNI or without.
//!
//! Every `unsafe` block here calls intrinsics, and has the same justification: these microkernels exist
//! only on a processor that has their features. None of them touches memory.
#![allow(unsafe_code)]

use std::arch::x86_64::*;

use bytemuck::{cast, pod_read_unaligned};
use fearless_simd::prelude::*;
use fearless_simd::{Avx2, f32x8};

use super::microkernel::{Lanes, Microkernel, On};

#[derive(Clone, Copy)]
pub(super) struct Bytes<const VNNI: bool>;

pub(super) fn plain(simd: Avx2) -> On<Avx2, Bytes<false>> {
    On::new(simd)
}

pub(super) fn vnni(simd: Avx2) -> Option<On<Avx2, Bytes<true>>> {
    is_x86_feature_detected!("avxvnni").then(|| On::new(simd))
}

#[inline(always)]
fn bits(vector: f32x8<Avx2>) -> __m256i {
    cast(__m256::from(vector))
}

impl<const VNNI: bool> Microkernel for On<Avx2, Bytes<VNNI>> {
    type Value = u8;

    #[inline(always)]
    fn enter(self, work: impl FnOnce()) {
        #[target_feature(enable = "avxvnni,avx2,fma,bmi1,bmi2,cmpxchg16b,f16c,fxsr,lzcnt,movbe,popcnt,xsave")]
        fn enabled(work: impl FnOnce()) {
            work();
        }
        if VNNI { unsafe { enabled(work) } } else { self.0.vectorize(work) }
    }

    #[inline(always)]
    fn load(self, values: &[u8]) -> f32x8<Avx2> {
        let bytes = cast([pod_read_unaligned::<u64>(&values[..Self::LANES]), 0]);
        unsafe { _mm256_cvtepi32_ps(_mm256_cvtepu8_epi32(bytes)) }.simd_into(self.0)
    }

    #[inline(always)]
    fn store(self, vector: f32x8<Avx2>, values: &mut [u8]) {
        let bytes: [u8; 16] = cast(unsafe {
            let [low, high]: [__m128i; 2] = cast(_mm256_cvtps_epi32(vector.into()));
            let halves = _mm_packs_epi32(low, high);
            _mm_packus_epi16(halves, halves)
        });
        values[..Self::LANES].copy_from_slice(&bytes[..Self::LANES]);
    }

    #[inline(always)]
    fn dot(self, sum: f32x8<Avx2>, weights: f32x8<Avx2>, word: f32) -> f32x8<Avx2> {
        let (sum, weights, word) = (bits(sum), bits(weights), bits(self.splat(word)));
        let sum: __m256 = cast(unsafe {
            if VNNI {
                _mm256_dpbusd_avx_epi32(sum, word, weights)
            } else {
                // The pairs' sums are 16 bits. `quantization` keeps the weights small enough for that.
                let pairs = _mm256_maddubs_epi16(word, weights);
                _mm256_add_epi32(sum, _mm256_madd_epi16(pairs, _mm256_set1_epi16(1)))
            }
        });
        sum.simd_into(self.0)
    }

    #[inline(always)]
    fn total(self, sum: f32x8<Avx2>) -> f32x8<Avx2> {
        unsafe { _mm256_cvtepi32_ps(bits(sum)) }.simd_into(self.0)
    }
}
