//! Layers that keep each value in its cell, and their gradients.

use bytemuck::Zeroable;

use super::maps::Maps;
use crate::net::cpu::microkernel::{Microkernel, Number};

/// The least result of a layer that may have a ReLU fused in.
pub(super) fn floor(relu: bool) -> f32 {
    if relu { 0.0 } else { f32::NEG_INFINITY }
}

/// What `combine` makes of each pair of vectors.
#[inline(always)]
pub(super) fn zipped<M: Microkernel>(
    simd: M,
    [a, b]: [&Maps<M::Value>; 2],
    combine: impl Fn(M::Vector, M::Vector) -> M::Vector,
) -> Maps<M::Value> {
    let mut out = Maps::new(a.allocator(), a.shape);
    let vectors = a.values.chunks_exact(M::LANES).zip(b.values.chunks_exact(M::LANES));
    let each = out.values.chunks_exact_mut(M::LANES).zip(vectors);
    simd.enter(
        #[inline(always)]
        || {
            for (out, (a, b)) in each {
                simd.store(combine(simd.load(a), simd.load(b)), out);
            }
        },
    );
    out
}

/// Clears `gradient` where a ReLU's `output` is zero.
pub(super) fn relu_backward<M: Microkernel>(simd: M, output: &Maps<M::Value>, gradient: &mut Maps<M::Value>) {
    let (gradient, output) = (&mut *gradient.values, &*output.values);
    simd.enter(
        #[inline(always)]
        || {
            for (gradient, output) in gradient.iter_mut().zip(output) {
                *gradient = if output.widen() > 0.0 { *gradient } else { Zeroable::zeroed() };
            }
        },
    );
}

/// Copies `count` channels, each side's from its own first on. With `ADD`, they are added.
pub(super) fn move_channels<M: Microkernel, const ADD: bool>(
    simd: M,
    (from, start): (&Maps<M::Value>, usize),
    (to, place): (&mut Maps<M::Value>, usize),
    count: usize,
) {
    let pixels = from.values.chunks_exact(from.shape.pitch).zip(to.values.chunks_exact_mut(to.shape.pitch));
    simd.enter(
        #[inline(always)]
        || {
            for (from, to) in pixels {
                let (from, to) = (&from[start..][..count], &mut to[place..][..count]);
                for (from, to) in from.chunks_exact(M::LANES).zip(to.chunks_exact_mut(M::LANES)) {
                    if ADD {
                        simd.store(simd.add(simd.load(from), simd.load(to)), to);
                    } else {
                        to.copy_from_slice(from);
                    }
                }
                for i in count - count % M::LANES..count {
                    to[i] = if ADD { M::narrow(from[i].widen() + to[i].widen()) } else { from[i] };
                }
            }
        },
    );
}
