//! Backpropagation on the CPU: a whole graph forwards and backwards, in mixed precision.
//!
//! Activations and their gradients are stored in a microkernel's number format, which is bf16 where the
//! processor has it. Every sum, and so every gradient of a weight, is in f32.

mod conv;
mod differentiable;
mod elementwise;
mod gemm;
mod maps;
mod norm;
mod packing;
mod resample;
mod special;
mod tape;

pub(in crate::net) use self::differentiable::{
    Backward, Batch, ConvState, Differentiable, PackedGradients, States,
};
pub(in crate::net) use self::maps::Allocator;
pub(super) use self::tape::prepare;
