//! Chooses the kernels for this processor at run time.

use std::sync::Arc;

#[cfg(feature = "train")]
use super::learn;
use super::microkernel::{Microkernel, On, Tiled};
use super::plan::Plan;
use super::precision::{InstructionSet, Precision};
use super::program::Program;
use super::quantization::zero_points;
use crate::net::{Graph, Network, Tensors};
use crate::{Error, Result};

/// The kernels of one [`Tiled`] microkernel.
pub(in crate::net) trait Kernels: Send + Sync {
    /// `None` if the microkernel is int8, and the network is not calibrated for that.
    fn load(&self, graph: &Graph, tensors: &Tensors<'_>) -> Result<Option<Box<dyn Network>>>;

    /// `graph` with the `states` of its convolutions, ready to learn. Only for the microkernels of floats.
    #[cfg(feature = "train")]
    fn prepare(
        &self,
        graph: &Graph,
        states: learn::States,
        allocator: &learn::Allocator,
    ) -> Arc<dyn learn::Differentiable>;
}

impl<M: Microkernel, const VECTORS: usize, const PIXELS: usize> Kernels for Tiled<M, VECTORS, PIXELS> {
    fn load(&self, graph: &Graph, tensors: &Tensors<'_>) -> Result<Option<Box<dyn Network>>> {
        Ok(Program::<M, VECTORS, PIXELS>::load(self.0, graph, tensors)?.map(|program| Box::new(program) as _))
    }

    #[cfg(feature = "train")]
    fn prepare(
        &self,
        graph: &Graph,
        states: learn::States,
        allocator: &learn::Allocator,
    ) -> Arc<dyn learn::Differentiable> {
        if const { M::QUANTIZED } {
            unreachable!("training is in floats")
        } else {
            learn::prepare::<M, VECTORS, PIXELS>(self.0, graph, states, allocator)
        }
    }
}

type Choice = (InstructionSet, Precision, Arc<dyn Kernels>);

/// The microkernels that this processor has, fastest first.
fn microkernels() -> Vec<Choice> {
    fn tiled<M: Microkernel, const VECTORS: usize, const PIXELS: usize>(
        set: InstructionSet,
        simd: Option<M>,
    ) -> Option<Choice> {
        let precision = [Precision::F32, Precision::Bf16, Precision::Int8][M::PER_WORD.ilog2() as usize];
        Some((set, precision, Arc::new(Tiled::<M, VECTORS, PIXELS>(simd?))))
    }
    use InstructionSet as Set;
    #[allow(unused_variables, reason = "some targets have only the portable microkernel")]
    let level = fearless_simd::Level::new();
    let microkernels = [
        #[cfg(target_arch = "x86_64")]
        tiled::<_, 2, 8>(Set::Avx512, super::avx512::vnni()),
        #[cfg(target_arch = "x86_64")]
        tiled::<_, 2, 8>(Set::Avx512, super::avx512::bf16()),
        #[cfg(target_arch = "x86_64")]
        tiled::<_, 2, 8>(Set::Avx512, level.as_avx512().map(On::<_>::new)),
        #[cfg(target_arch = "x86_64")]
        tiled::<_, 2, 5>(Set::AvxVnni, level.as_avx2().and_then(super::avx2::vnni)),
        #[cfg(target_arch = "x86_64")]
        tiled::<_, 2, 5>(Set::Avx2, level.as_avx2().map(super::avx2::plain)),
        #[cfg(target_arch = "x86_64")]
        tiled::<_, 2, 6>(Set::Avx2, level.as_avx2().map(On::<_>::new)),
        #[cfg(target_arch = "aarch64")]
        tiled::<_, 4, 5>(Set::Neon, level.as_neon().and_then(super::neon::dotprod)),
        #[cfg(target_arch = "aarch64")]
        tiled::<_, 4, 5>(Set::Neon, level.as_neon().map(On::<_>::new)),
        #[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
        tiled::<_, 2, 4>(Set::Simd128, level.as_wasm_simd128().and_then(super::wasm::bytes::<0>)),
        #[cfg(all(target_arch = "wasm32", target_feature = "relaxed-simd"))]
        tiled::<_, 2, 4>(Set::Simd128, level.as_wasm_simd128().and_then(super::wasm::bytes::<0x80>)),
        #[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
        tiled::<_, 2, 5>(Set::Simd128, level.as_wasm_simd128().map(On::<_>::new)),
        #[cfg(test)]
        tiled::<_, 2, 8>(Set::Portable, Some(super::emulated::Bf16)),
        tiled::<_, 2, 5>(Set::Portable, Some(On::<_>::new(fearless_simd::Fallback::new()))),
    ];
    microkernels.into_iter().flatten().collect()
}

impl InstructionSet {
    /// The instruction sets that this processor has, each with every precision that it has kernels
    /// for, fastest first.
    pub fn available() -> Vec<(Self, Precision)> {
        microkernels().into_iter().map(|(set, precision, _)| (set, precision)).collect()
    }
}

/// The kernels that are allowed, fastest first. The portable ones always are, unless int8 is wanted.
pub(in crate::net) fn kernels(
    wanted: Precision,
    cap: Option<InstructionSet>,
) -> impl Iterator<Item = Arc<dyn Kernels>> {
    let suits =
        move |precision| if wanted == Precision::Int8 { precision == wanted } else { precision >= wanted };
    let allowed = move |&(set, precision, _): &Choice| cap.is_none_or(|cap| set <= cap) && suits(precision);
    microkernels().into_iter().filter(allowed).map(|choice| choice.2)
}

/// `graph` on the fastest of the allowed kernels that can run it.
pub(in crate::net) fn load(
    graph: &Graph,
    tensors: &Tensors<'_>,
    wanted: Precision,
    cap: Option<InstructionSet>,
) -> Result<Box<dyn Network>> {
    let mut networks = kernels(wanted, cap).filter_map(|kernels| kernels.load(graph, tensors).transpose());
    networks.next().unwrap_or_else(|| Err(why_not_int8(graph, cap)))
}

/// Only int8 can lack kernels: every other precision falls back to portable f32.
fn why_not_int8(graph: &Graph, cap: Option<InstructionSet>) -> Error {
    let cause = if kernels(Precision::Int8, None).next().is_none() {
        "this processor has no instructions for it".into()
    } else if let Some(cap) = cap.filter(|_| kernels(Precision::Int8, cap).next().is_none()) {
        format!("this processor has no instructions for it up to `{cap}`")
    } else if Plan::new(graph).is_ok_and(|plan| zero_points(graph, &plan).is_none()) {
        "this network has layers that need floats".into()
    } else {
        "the weights are not calibrated for it".to_owned()
    };
    Error::InvalidOption(format!("int8 can't be used: {cause}"))
}
