//! The tuned CPU path.
//!
//! `plan` fuses a graph's layers into steps and gives each a buffer. `program` runs the steps with the
//! kernels in `conv`, `pool`, `cells` and `ends`, which are written once over a `microkernel`: an
//! instruction set with a number format. `dispatch` chooses that. `quantization` and `calibrate` are what
//! int8 adds, and `learn` has the kernels for training.

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
mod calibrate;
mod cells;
mod conv;
mod dispatch;
#[cfg(test)]
mod emulated;
mod ends;
mod epilogue;
mod filters;
#[cfg(feature = "train")]
pub(super) mod learn;
mod microkernel;
#[cfg(target_arch = "aarch64")]
mod neon;
mod plan;
mod pool;
mod precision;
mod program;
mod quantization;
mod sigma;
mod tensor;
#[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
mod wasm;

pub(super) use self::calibrate::calibration;
#[cfg(test)]
pub(super) use self::calibrate::{ranges, with_ranges};
pub(super) use self::dispatch::load;
#[cfg(feature = "train")]
pub(super) use self::dispatch::{Kernels, kernels};
pub use self::precision::{InstructionSet, Precision};
pub(super) use self::quantization::RANGES;
