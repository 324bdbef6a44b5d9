//! Layers that keep each value in its cell, and their gradients.

use bytemuck::Zeroable;

use super::maps::Maps;
use crate::net::cpu::unit::{Number, Unit};

/// The least result of a layer that may have a ReLU fused in.
pub(super) fn floor(relu: bool) -> f32 {
    if relu { 0.0 } else { f32::NEG_INFINITY }
}

/// What `combine` makes of each pair of vectors.
#[inline(always)]
pub(super) fn zipped<U: Unit>(
    unit: U,
    [a, b]: [&Maps<U::Value>; 2],
    combine: impl Fn(U::Vector, U::Vector) -> U::Vector,
) -> Maps<U::Value> {
    let mut out = Maps::new(a.allocator(), a.shape);
    let vectors = a.values.chunks_exact(U::LANES).zip(b.values.chunks_exact(U::LANES));
    let each = out.values.chunks_exact_mut(U::LANES).zip(vectors);
    unit.enter(
        #[inline(always)]
        || {
            for (out, (a, b)) in each {
                unit.store(combine(unit.load(a), unit.load(b)), out);
            }
        },
    );
    out
}

/// Clears `gradient` where a ReLU's `output` is zero.
pub(super) fn relu_backward<U: Unit>(unit: U, output: &Maps<U::Value>, gradient: &mut Maps<U::Value>) {
    let (gradient, output) = (&mut *gradient.values, &*output.values);
    unit.enter(
        #[inline(always)]
        || {
            for (gradient, output) in gradient.iter_mut().zip(output) {
                *gradient = if output.widen() > 0.0 { *gradient } else { Zeroable::zeroed() };
            }
        },
    );
}

/// Copies `count` channels, each side's from its own first on. With `ADD`, they are added.
pub(super) fn move_channels<U: Unit, const ADD: bool>(
    unit: U,
    (from, start): (&Maps<U::Value>, usize),
    (to, place): (&mut Maps<U::Value>, usize),
    count: usize,
) {
    let pixels = from.values.chunks_exact(from.shape.pitch).zip(to.values.chunks_exact_mut(to.shape.pitch));
    unit.enter(
        #[inline(always)]
        || {
            for (from, to) in pixels {
                let (from, to) = (&from[start..][..count], &mut to[place..][..count]);
                for (from, to) in from.chunks_exact(U::LANES).zip(to.chunks_exact_mut(U::LANES)) {
                    if ADD {
                        unit.store(unit.add(unit.load(from), unit.load(to)), to);
                    } else {
                        to.copy_from_slice(from);
                    }
                }
                for i in count - count % U::LANES..count {
                    to[i] = if ADD { U::narrow(from[i].widen() + to[i].widen()) } else { from[i] };
                }
            }
        },
    );
}
