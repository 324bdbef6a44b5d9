//! int8 on NEON with the dot-product extension.
//!
//! Every `unsafe` block here runs one of its instructions, and has the same justification: this microkernel
//! exists only on a processor that has them. None of them touches memory.
#![allow(unsafe_code)]

use std::arch::aarch64::*;
use std::arch::{asm, is_aarch64_feature_detected};

use bytemuck::{cast, pod_read_unaligned};
use fearless_simd::prelude::*;
use fearless_simd::{Neon, f32x4};

use super::microkernel::{Lanes, Microkernel, Number, On};

/// `sdot` takes signed bytes on both sides, so an activation is stored less 128: with this bit flipped.
const SIGN: u8 = 0x80;

#[derive(Clone, Copy)]
pub(super) struct Bytes;

pub(super) fn dotprod(simd: Neon) -> Option<On<Neon, Bytes>> {
    is_aarch64_feature_detected!("dotprod").then(|| On::new(simd))
}

/// The intrinsic is not stable.
#[inline]
#[target_feature(enable = "dotprod")]
fn sdot(mut sum: float32x4_t, a: float32x4_t, b: float32x4_t) -> float32x4_t {
    unsafe {
        asm!(
            "sdot {0:v}.4s, {1:v}.16b, {2:v}.16b",
            inout(vreg) sum, in(vreg) a, in(vreg) b,
            options(pure, nomem, nostack, preserves_flags),
        );
    }
    sum
}

impl Microkernel for On<Neon, Bytes> {
    type Value = u8;

    #[inline(always)]
    fn narrow(value: f32) -> u8 {
        u8::narrow(value) ^ SIGN
    }

    #[inline(always)]
    fn widen(value: u8) -> f32 {
        (value ^ SIGN).into()
    }

    #[inline(always)]
    fn enter(self, work: impl FnOnce()) {
        #[target_feature(enable = "dotprod")]
        fn enabled(work: impl FnOnce()) {
            work();
        }
        unsafe { enabled(work) }
    }

    #[inline(always)]
    fn load(self, values: &[u8]) -> f32x4<Neon> {
        let codes = pod_read_unaligned::<u32>(&values[..Self::LANES]) ^ u32::from_ne_bytes([SIGN; 4]);
        unsafe { vcvtq_f32_u32(vmovl_u16(vget_low_u16(vmovl_u8(cast([codes; 2]))))) }.simd_into(self.0)
    }

    #[inline(always)]
    fn store(self, vector: f32x4<Neon>, values: &mut [u8]) {
        let bytes: [u8; 8] = cast(unsafe {
            let halves = vqmovn_u32(vcvtnq_u32_f32(vector.into()));
            veor_u8(vqmovn_u16(vcombine_u16(halves, halves)), vdup_n_u8(SIGN))
        });
        values[..Self::LANES].copy_from_slice(&bytes[..Self::LANES]);
    }

    #[inline(always)]
    fn dot(self, sum: f32x4<Neon>, weights: f32x4<Neon>, word: f32) -> f32x4<Neon> {
        unsafe { sdot(sum.into(), weights.into(), self.splat(word).into()) }.simd_into(self.0)
    }

    #[inline(always)]
    fn total(self, sum: f32x4<Neon>) -> f32x4<Neon> {
        unsafe { vcvtq_f32_s32(vreinterpretq_s32_f32(sum.into())) }.simd_into(self.0)
    }
}
