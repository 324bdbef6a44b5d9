//! The number formats and instruction sets that a user can choose.

use crate::macros::named_enum;

named_enum! {
    /// The number format in which a network runs on the CPU.
    #[derive(Default, PartialOrd, Ord)]
    Precision, "precision" {
        /// The fastest that the processor has: int8 if the weights are calibrated, then bf16, then f32.
        #[default]
        Auto = "auto",
        /// int8, or else an error. It needs [calibrated](crate::Kind::calibrate) weights, the native
        /// executor, and a processor with AVX2, Arm's dot products or WebAssembly's SIMD.
        Int8 = "int8",
        /// bf16 with AVX-512 BF16, and otherwise f32.
        Bf16 = "bf16",
        /// f32 on every processor.
        F32 = "f32",
    }
}

named_enum! {
    /// A family of vector instructions. As a cap, it also allows those listed before it.
    #[derive(PartialOrd, Ord)]
    InstructionSet, "instruction set" {
        /// What every processor of the target has.
        Portable = "portable",
        /// WebAssembly's SIMD, which is chosen when the module is built.
        Simd128 = "simd128",
        /// NEON, on 64-bit Arm.
        Neon = "neon",
        /// AVX2 with FMA.
        Avx2 = "avx2",
        /// AVX2 with the dot products of AVX-VNNI.
        AvxVnni = "avx-vnni",
        /// AVX-512.
        Avx512 = "avx512",
    }
}
