//! int8 on WebAssembly's SIMD, whose one dot product is of 16-bit pairs.

use std::arch::wasm32::*;

use bytemuck::pod_read_unaligned;
use fearless_simd::prelude::*;
use fearless_simd::{WasmSimd128, f32x4};

use super::microkernel::{Lanes, Microkernel, On};

#[derive(Clone, Copy)]
pub(super) struct Bytes;

type Vector = f32x4<WasmSimd128>;

impl Microkernel for On<WasmSimd128, Bytes> {
    type Value = u8;

    #[inline(always)]
    fn enter(self, work: impl FnOnce()) {
        work();
    }

    #[inline(always)]
    fn load(self, values: &[u8]) -> Vector {
        let bytes = u32x4_splat(pod_read_unaligned(&values[..Self::LANES]));
        f32x4_convert_i32x4(u32x4_extend_low_u16x8(u16x8_extend_low_u8x16(bytes))).simd_into(self.0)
    }

    #[inline(always)]
    fn store(self, vector: Vector, values: &mut [u8]) {
        // The sum has the rounded value in its lowest byte.
        let shifted = f32x4_add(f32x4_pmin(vector.into(), f32x4_splat(255.0)), f32x4_splat((1 << 23) as f32));
        let bytes = u8x16_shuffle::<0, 4, 8, 12, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0>(shifted, shifted);
        values[..Self::LANES].copy_from_slice(&u32x4_extract_lane::<0>(bytes).to_le_bytes());
    }

    #[inline(always)]
    fn dot(self, sum: Vector, weights: Vector, word: f32) -> Vector {
        // Each side is widened once for a whole tile, since the compiler sees the repeats.
        let (weights, word): (v128, _) = (weights.into(), u32x4_splat(word.to_bits()));
        let even = i32x4_dot_i16x8(i16x8_shr(i16x8_shl(weights, 8), 8), v128_and(word, u16x8_splat(0xff)));
        let odd = i32x4_dot_i16x8(i16x8_shr(weights, 8), u16x8_shr(word, 8));
        i32x4_add(sum.into(), i32x4_add(even, odd)).simd_into(self.0)
    }

    #[inline(always)]
    fn total(self, sum: Vector) -> Vector {
        f32x4_convert_i32x4(sum.into()).simd_into(self.0)
    }
}
