//! The layers that only one paper has, and their gradients: the σ step and the GCN's aggregation.

use super::maps::{Maps, Shape};
use crate::net::cpu::microkernel::{Microkernel, Number};
use crate::net::cpu::plan::GROUP;
use crate::net::cpu::sigma::{AXES, sigma};
use crate::net::params::SIGMA_EPSILON;

/// The coordinates of up to [`GROUP`] points, axis by axis.
#[inline(always)]
fn by_axis<V: Number>(points: &[[V; AXES]]) -> [[f32; GROUP]; AXES] {
    let mut axes = [[0.0; GROUP]; AXES];
    for (lane, point) in points.iter().take(GROUP).enumerate() {
        (0..AXES).for_each(|axis| axes[axis][lane] = point[axis].widen());
    }
    axes
}

pub(super) fn sigma_forward<M: Microkernel>(simd: M, input: &Maps<M::Value>) -> Maps<M::Value> {
    let (from, count) = (input.shape, input.shape.channels / AXES);
    let mut output = Maps::new(input.allocator(), Shape::new(from.images, from.cells, count));
    let pixels =
        input.values.chunks_exact(from.pitch).zip(output.values.chunks_exact_mut(output.shape.pitch));
    simd.enter(
        #[inline(always)]
        || {
            for (pixel, out) in pixels {
                for (points, out) in
                    pixel.as_chunks().0[..count].chunks(GROUP).zip(out.as_chunks_mut::<GROUP>().0)
                {
                    let [x, y, z] = by_axis(points);
                    for i in (0..GROUP).step_by(M::LANES) {
                        let point = [simd.words(&x[i..]), simd.words(&y[i..]), simd.words(&z[i..])];
                        simd.store(sigma(simd, point), &mut out[i..]);
                    }
                }
                bytemuck::fill_zeroes(&mut out[count..]);
            }
        },
    );
    output
}

/// The gradient of 4σ − 1 at a point. With m the mean distance to the corners, σ² is the mean square
/// less m², so along x it is 4 / σ × (x − ½ − m × the mean of (x − the corner's x) / distance).
#[inline(always)]
fn sigma_slope(point: [f32; AXES]) -> [f32; AXES] {
    let (mut mean, mut squares, mut pulls) = (0.0, SIGMA_EPSILON, [0.0; AXES]);
    for corner in 0..8 {
        let mut from = point;
        (0..AXES).for_each(|axis| from[axis] -= (corner >> axis & 1) as f32);
        let square = from[0] * from[0] + from[1] * from[1] + from[2] * from[2] + SIGMA_EPSILON;
        let inverse = 0.125 / square.sqrt();
        (mean, squares) = (mean + square * inverse, squares + 0.125 * square);
        (0..AXES).for_each(|axis| pulls[axis] += from[axis] * inverse);
    }
    let gain = 4.0 / (squares - mean * mean).max(SIGMA_EPSILON).sqrt();
    (0..AXES).for_each(|axis| pulls[axis] = gain * (point[axis] - 0.5 - mean * pulls[axis]));
    pulls
}

pub(super) fn sigma_backward<M: Microkernel>(
    simd: M,
    input: &Maps<M::Value>,
    gradient: &Maps<M::Value>,
) -> Maps<M::Value> {
    let (from, mut result) = (input.shape, Maps::new(input.allocator(), input.shape));
    let pixels =
        input.values.chunks_exact(from.pitch).zip(gradient.values.chunks_exact(gradient.shape.pitch));
    let pixels = pixels.zip(result.values.chunks_exact_mut(from.pitch));
    simd.enter(
        #[inline(always)]
        || {
            for ((pixel, gradient), out) in pixels {
                let points = pixel[..from.channels].as_chunks().0.chunks(GROUP);
                let out = out[..from.channels].as_chunks_mut::<AXES>().0.chunks_mut(GROUP);
                for ((points, gradient), out) in points.zip(gradient.as_chunks::<GROUP>().0).zip(out) {
                    let ([x, y, z], mut slopes) = (by_axis(points), [[M::narrow(0.0); AXES]; GROUP]);
                    for i in 0..GROUP {
                        let slope = sigma_slope([x[i], y[i], z[i]]);
                        (0..AXES)
                            .for_each(|axis| slopes[i][axis] = M::narrow(slope[axis] * gradient[i].widen()));
                    }
                    out.copy_from_slice(&slopes[..out.len()]);
                }
            }
        },
    );
    result
}

/// Each cell as a sum of the cells in its row. See [`Graph::mix`](crate::net::Graph::mix).
/// With `transposed` weights, it gives the gradient of those cells.
pub(super) fn mix<M: Microkernel>(
    simd: M,
    input: &Maps<M::Value>,
    weights: &Maps<M::Value>,
    transposed: bool,
) -> Maps<M::Value> {
    let (Shape { cells: [_, columns], pitch, .. }, step) = (input.shape, weights.shape.pitch);
    let mut output = Maps::new(input.allocator(), input.shape);
    let rows = input.values.chunks_exact(columns * pitch).zip(weights.values.chunks_exact(columns * step));
    let rows = rows.zip(output.values.chunks_exact_mut(columns * pitch));
    let [down, across] = if transposed { [1, step] } else { [step, 1] };
    simd.enter(
        #[inline(always)]
        || {
            for ((row, weights), out) in rows {
                for at in (0..columns * pitch).step_by(M::LANES) {
                    let mut sum = simd.splat(0.0);
                    for (j, cell) in row.chunks_exact(pitch).enumerate() {
                        let weight = simd.splat(weights[at / pitch * down + j * across].widen());
                        sum = simd.mul_add(simd.load(&cell[at % pitch..]), weight, sum);
                    }
                    simd.store(sum, &mut out[at..]);
                }
            }
        },
    );
    output
}

/// The gradient of the weights of [`mix`], which have this `shape`.
pub(super) fn mix_weights_gradient<V: Number>(input: &Maps<V>, gradient: &Maps<V>, shape: Shape) -> Maps<V> {
    let (Shape { cells: [_, columns], pitch, .. }, mut result) =
        (input.shape, Maps::zeros(input.allocator(), shape));
    for (i, (gradient, out)) in
        gradient.values.chunks(pitch).zip(result.values.chunks_mut(shape.pitch)).enumerate()
    {
        for (cell, out) in input.values.chunks(pitch).skip(i - i % columns).take(columns).zip(out) {
            *out = V::narrow(cell.iter().zip(gradient).map(|(a, b)| a.widen() * b.widen()).sum());
        }
    }
    result
}
