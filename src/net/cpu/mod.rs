//! The tuned CPU path.
//!
//! `plan` fuses a graph's layers into steps and gives each a buffer. `program` runs the steps with
//! the kernels in `conv`, `pool` and `ends`, which are written once over a [`Unit`](unit::Unit):
//! an instruction set with a number format. This file chooses the unit.

#[cfg(target_arch = "x86_64")]
mod bf16;
mod conv;
mod ends;
mod plan;
mod pool;
mod program;
mod tensor;
mod unit;

use fearless_simd::Level;

use self::program::Program;
use self::unit::Float;
use super::{Graph, Network, Tensors};
use crate::Result;
use crate::names::named_enum;

named_enum! {
    /// The number format in which a network runs on the CPU.
    #[derive(Default)]
    Precision, "precision" {
        /// The fastest that the processor has: bf16 with AVX-512 BF16, and otherwise f32.
        #[default]
        Auto = "auto",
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
        /// NEON, on 64-bit Arm.
        Neon = "neon",
        /// AVX2 with FMA.
        Avx2 = "avx2",
        /// AVX-512, from Ice Lake and Zen 4 on.
        Avx512 = "avx512",
    }
}

type Load = Box<dyn Fn(Graph, &Tensors<'_>) -> Result<Box<dyn Network>>>;

/// The units that this processor has, fastest first. The numbers are each one's register tile:
/// vectors of output channels × pixels, as many as fit its registers.
fn units() -> Vec<(InstructionSet, Precision, Load)> {
    fn loader<U: unit::Unit, const VECTORS: usize, const PIXELS: usize>(unit: U) -> Load {
        Box::new(move |graph, tensors| {
            Ok(Box::new(Program::<U, VECTORS, PIXELS>::load(unit, graph, tensors)?))
        })
    }
    use InstructionSet as Set;
    let level = Level::new();
    let mut units = Vec::new();
    #[cfg(target_arch = "x86_64")]
    {
        units
            .extend(bf16::Bf16::detect().map(|unit| (Set::Avx512, Precision::Auto, loader::<_, 2, 8>(unit))));
        units.extend(
            level.as_avx512().map(|simd| (Set::Avx512, Precision::F32, loader::<_, 2, 8>(Float(simd)))),
        );
        units.extend(level.as_avx2().map(|simd| (Set::Avx2, Precision::F32, loader::<_, 2, 6>(Float(simd)))));
    }
    #[cfg(target_arch = "aarch64")]
    units.extend(level.as_neon().map(|simd| (Set::Neon, Precision::F32, loader::<_, 4, 5>(Float(simd)))));
    let portable = Float(fearless_simd::Fallback::new());
    units.push((Set::Portable, Precision::F32, loader::<_, 2, 5>(portable)));
    units
}

/// Every pair of a cap and a precision that selects different kernels on this processor.
pub fn available() -> Vec<(InstructionSet, Precision)> {
    units().into_iter().map(|(set, precision, _)| (set, precision)).collect()
}

pub(super) fn load(
    graph: Graph,
    tensors: &Tensors<'_>,
    wanted: Precision,
    cap: Option<InstructionSet>,
) -> Result<Box<dyn Network>> {
    let allowed = |&(set, precision, _): &(InstructionSet, Precision, Load)| {
        cap.is_none_or(|cap| set <= cap) && (wanted == Precision::Auto || wanted == precision)
    };
    let (.., load) = units().into_iter().find(allowed).expect("the portable unit is always allowed");
    load(graph, tensors)
}
