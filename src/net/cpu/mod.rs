//! The tuned CPU path.
//!
//! `plan` fuses a graph's layers into steps and gives each a buffer. `program` runs the steps with
//! the kernels in `conv`, `pool`, `cells` and `ends`, which are written once over a [`Unit`](unit::Unit):
//! an instruction set with a number format. `coding` and `calibrate` are what int8 adds, and `learn`
//! has the kernels for training. This file chooses the unit.

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
mod calibrate;
mod cells;
mod coding;
mod conv;
#[cfg(all(test, feature = "train"))]
mod emulated;
mod ends;
mod filters;
mod finish;
#[cfg(feature = "train")]
pub(super) mod learn;
#[cfg(target_arch = "aarch64")]
mod neon;
mod plan;
mod pool;
mod program;
mod sigma;
mod tensor;
mod unit;
#[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
mod wasm;

use std::sync::Arc;

pub(super) use self::calibrate::calibration;
#[cfg(test)]
pub(super) use self::calibrate::{ranges, with_ranges};
pub(super) use self::coding::RANGES;
use self::program::Program;
use self::unit::{On, Unit};
use super::{Graph, Network, Tensors};
use crate::Result;
use crate::macros::named_enum;

named_enum! {
    /// The number format in which a network runs on the CPU.
    #[derive(Default, PartialOrd, Ord)]
    Precision, "precision" {
        /// The fastest that the processor has: int8 if the weights are calibrated, then bf16, then f32.
        #[default]
        Auto = "auto",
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

/// A unit with its register tile: vectors of output channels × pixels, as many as fit its registers.
struct Tiled<U, const VECTORS: usize, const PIXELS: usize>(U);

/// The kernels of one [`Tiled`] unit.
pub(super) trait Kernels: Send + Sync {
    /// `None` if the unit has codes, and the network is not calibrated for them.
    fn load(&self, graph: &Graph, tensors: &Tensors<'_>) -> Result<Option<Box<dyn Network>>>;

    /// `graph` with the `states` of its convolutions, ready to learn. Only for the units of floats.
    #[cfg(feature = "train")]
    fn prepare(
        &self,
        graph: &Graph,
        states: learn::States,
        allocator: &learn::Allocator,
    ) -> Arc<dyn learn::Differentiable>;
}

impl<U: Unit, const VECTORS: usize, const PIXELS: usize> Kernels for Tiled<U, VECTORS, PIXELS> {
    fn load(&self, graph: &Graph, tensors: &Tensors<'_>) -> Result<Option<Box<dyn Network>>> {
        Ok(Program::<U, VECTORS, PIXELS>::load(self.0, graph, tensors)?.map(|program| Box::new(program) as _))
    }

    #[cfg(feature = "train")]
    fn prepare(
        &self,
        graph: &Graph,
        states: learn::States,
        allocator: &learn::Allocator,
    ) -> Arc<dyn learn::Differentiable> {
        if const { U::CODED } {
            unreachable!("training is in floats")
        } else {
            learn::prepare::<U, VECTORS, PIXELS>(self.0, graph, states, allocator)
        }
    }
}

type Choice = (InstructionSet, Precision, Arc<dyn Kernels>);

/// The units that this processor has, fastest first.
fn units() -> Vec<Choice> {
    fn tiled<U: Unit, const VECTORS: usize, const PIXELS: usize>(
        set: InstructionSet,
        unit: Option<U>,
    ) -> Option<Choice> {
        let precision = [Precision::F32, Precision::Bf16, Precision::Auto][U::PER_WORD.ilog2() as usize];
        Some((set, precision, Arc::new(Tiled::<U, VECTORS, PIXELS>(unit?))))
    }
    use InstructionSet as Set;
    #[allow(unused_variables, reason = "some targets have only the portable unit")]
    let level = fearless_simd::Level::new();
    let units = [
        #[cfg(target_arch = "x86_64")]
        tiled::<_, 2, 8>(Set::Avx512, avx512::vnni()),
        #[cfg(target_arch = "x86_64")]
        tiled::<_, 2, 8>(Set::Avx512, avx512::bf16()),
        #[cfg(target_arch = "x86_64")]
        tiled::<_, 2, 8>(Set::Avx512, level.as_avx512().map(On::<_>::new)),
        #[cfg(target_arch = "x86_64")]
        tiled::<_, 2, 5>(Set::AvxVnni, level.as_avx2().and_then(avx2::vnni)),
        #[cfg(target_arch = "x86_64")]
        tiled::<_, 2, 5>(Set::Avx2, level.as_avx2().map(avx2::plain)),
        #[cfg(target_arch = "x86_64")]
        tiled::<_, 2, 6>(Set::Avx2, level.as_avx2().map(On::<_>::new)),
        #[cfg(target_arch = "aarch64")]
        tiled::<_, 4, 5>(Set::Neon, level.as_neon().and_then(neon::dotprod)),
        #[cfg(target_arch = "aarch64")]
        tiled::<_, 4, 5>(Set::Neon, level.as_neon().map(On::<_>::new)),
        #[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
        tiled::<_, 2, 4>(Set::Simd128, level.as_wasm_simd128().map(On::<_, wasm::Bytes>::new)),
        #[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
        tiled::<_, 2, 5>(Set::Simd128, level.as_wasm_simd128().map(On::<_>::new)),
        #[cfg(all(test, feature = "train"))]
        tiled::<_, 2, 8>(Set::Portable, Some(emulated::Bf16)),
        tiled::<_, 2, 5>(Set::Portable, Some(On::<_>::new(fearless_simd::Fallback::new()))),
    ];
    units.into_iter().flatten().collect()
}

/// Every pair of a cap and a precision that selects different kernels on this processor.
pub fn available() -> Vec<(InstructionSet, Precision)> {
    units().into_iter().map(|(set, precision, _)| (set, precision)).collect()
}

/// The kernels that are allowed, fastest first. The portable ones always are.
pub(super) fn kernels(
    wanted: Precision,
    cap: Option<InstructionSet>,
) -> impl Iterator<Item = Arc<dyn Kernels>> {
    let allowed =
        move |&(set, precision, _): &Choice| cap.is_none_or(|cap| set <= cap) && precision >= wanted;
    units().into_iter().filter(allowed).map(|choice| choice.2)
}

/// `graph` on the fastest of the allowed kernels that can run it.
pub(super) fn load(
    graph: &Graph,
    tensors: &Tensors<'_>,
    wanted: Precision,
    cap: Option<InstructionSet>,
) -> Result<Box<dyn Network>> {
    let mut networks = kernels(wanted, cap).filter_map(|kernels| kernels.load(graph, tensors).transpose());
    networks.next().expect("the portable kernels need no calibration")
}
