//! The σ step, a vector of points at a time.

use super::microkernel::Microkernel;
use crate::net::params::{ConvParams, SIGMA_EPSILON};

/// A convolution that σ is fused into has this many vectors in its register tile: one for each axis.
pub(super) const AXES: usize = 3;

/// 4σ − 1 for points with these coordinates.
#[inline(always)]
pub(super) fn sigma<M: Microkernel>(simd: M, [x, y, z]: [M::Vector; AXES]) -> M::Vector {
    let (less, epsilon) = (simd.splat(-1.0), simd.splat(SIGMA_EPSILON));
    let (far_x, far_y, far_z) = (simd.add(x, less), simd.add(y, less), simd.add(z, less));
    let across = [simd.add(simd.mul(x, x), epsilon), simd.add(simd.mul(far_x, far_x), epsilon)];
    let (down, deep) = ([simd.mul(y, y), simd.mul(far_y, far_y)], [simd.mul(z, z), simd.mul(far_z, far_z)]);
    let (mut distances, mut sum) = ([x; 8], simd.splat(0.0));
    for (corner, distance) in distances.iter_mut().enumerate() {
        *distance =
            simd.sqrt(simd.add(simd.add(across[corner >> 2], down[corner >> 1 & 1]), deep[corner & 1]));
        sum = simd.add(sum, *distance);
    }
    let (less_mean, mut squares) = (simd.mul(sum, simd.splat(-0.125)), simd.splat(8.0 * SIGMA_EPSILON));
    for &distance in &distances {
        let deviation = simd.add(distance, less_mean);
        squares = simd.add(squares, simd.mul(deviation, deviation));
    }
    // 4 × √(squares / 8)
    simd.add(simd.sqrt(simd.add(squares, squares)), less)
}

/// `params` with its outputs in the order in which the kernel wants them for `points` results: a
/// vector of first coordinates, one of second and one of third, and so on.
pub(super) fn by_axes<M: Microkernel>(params: ConvParams, points: usize) -> ConvParams {
    let ConvParams { mut shape, weight, bias } = params;
    let length = weight.len() / shape[0];
    let source = |i: usize| AXES * (i / (AXES * M::LANES) * M::LANES + i % M::LANES) + i / M::LANES % AXES;
    let (sources, zeros) = ((0..AXES * points).map(source), vec![0.0; length]);
    let filters = sources.clone().flat_map(|i| weight.get(i * length..(i + 1) * length).unwrap_or(&zeros));
    shape[0] = AXES * points;
    ConvParams {
        shape,
        weight: filters.copied().collect(),
        bias: sources.map(|i| bias.get(i).copied().unwrap_or(0.0)).collect(),
    }
}
