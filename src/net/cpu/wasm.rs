//! int8 on WebAssembly's SIMD, with the dot product of relaxed SIMD if the module is built with that.

use std::arch::wasm32::*;

use bytemuck::pod_read_unaligned;
use fearless_simd::prelude::*;
use fearless_simd::{WasmSimd128, f32x4};

use super::microkernel::{Lanes, Microkernel, Number, On};

/// An activation is stored with the bits of `FLIP` flipped: with 0x80, it is less 128 as a signed byte.
#[derive(Clone, Copy)]
pub(super) struct Bytes<const FLIP: u8>;

type Vector = f32x4<WasmSimd128>;

/// The microkernel, if `FLIP` suits this engine's dot product. That of relaxed SIMD takes its second
/// operand as unsigned on x86 and as signed on Arm. The standard lets it do either, but always the same.
pub(super) fn bytes<const FLIP: u8>(simd: WasmSimd128) -> Option<On<WasmSimd128, Bytes<FLIP>>> {
    let [ones, highest] = std::hint::black_box([u8x16_splat(1), u8x16_splat(0xff)]);
    let is_signed = i32x4_extract_lane::<0>(dot(u8x16_splat(0), ones, highest)) < 0;
    (is_signed == (FLIP != 0)).then(|| On::new(simd))
}

#[cfg(target_feature = "relaxed-simd")]
#[inline(always)]
fn dot(sum: v128, weights: v128, bytes: v128) -> v128 {
    // Pairs may saturate at 16 bits. `quantization` keeps the weights small enough for that.
    i32x4_relaxed_dot_i8x16_i7x16_add(weights, bytes, sum)
}

/// Plain SIMD's one dot product is of 16-bit pairs. Each side is widened once for a whole tile, since
/// the compiler sees the repeats.
#[cfg(not(target_feature = "relaxed-simd"))]
#[inline(always)]
fn dot(sum: v128, weights: v128, bytes: v128) -> v128 {
    let even = i32x4_dot_i16x8(i16x8_shr(i16x8_shl(weights, 8), 8), v128_and(bytes, u16x8_splat(0xff)));
    let odd = i32x4_dot_i16x8(i16x8_shr(weights, 8), u16x8_shr(bytes, 8));
    i32x4_add(sum, i32x4_add(even, odd))
}

impl<const FLIP: u8> Microkernel for On<WasmSimd128, Bytes<FLIP>> {
    type Value = u8;

    #[inline(always)]
    fn narrow(value: f32) -> u8 {
        u8::narrow(value) ^ FLIP
    }

    #[inline(always)]
    fn widen(value: u8) -> f32 {
        (value ^ FLIP).into()
    }

    #[inline(always)]
    fn enter(self, work: impl FnOnce()) {
        work();
    }

    #[inline(always)]
    fn load(self, values: &[u8]) -> Vector {
        let bytes =
            u32x4_splat(pod_read_unaligned::<u32>(&values[..Self::LANES]) ^ u32::from_ne_bytes([FLIP; 4]));
        f32x4_convert_i32x4(u32x4_extend_low_u16x8(u16x8_extend_low_u8x16(bytes))).simd_into(self.0)
    }

    #[inline(always)]
    fn store(self, vector: Vector, values: &mut [u8]) {
        // The sum has the rounded value in its lowest byte.
        let shifted = f32x4_add(f32x4_pmin(vector.into(), f32x4_splat(255.0)), f32x4_splat((1 << 23) as f32));
        let bytes = u8x16_shuffle::<0, 4, 8, 12, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0>(shifted, shifted);
        values[..Self::LANES]
            .copy_from_slice(&(u32x4_extract_lane::<0>(bytes) ^ u32::from_ne_bytes([FLIP; 4])).to_le_bytes());
    }

    #[inline(always)]
    fn dot(self, sum: Vector, weights: Vector, word: f32) -> Vector {
        dot(sum.into(), weights.into(), u32x4_splat(word.to_bits())).simd_into(self.0)
    }

    #[inline(always)]
    fn total(self, sum: Vector) -> Vector {
        f32x4_convert_i32x4(sum.into()).simd_into(self.0)
    }
}
