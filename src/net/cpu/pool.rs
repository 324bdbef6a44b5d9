//! Pooling. With a window of one cell it is the sum or ReLU that no convolution could take.

use super::epilogue::Epilogue;
use super::microkernel::Microkernel;
use super::tensor::{Layout, Source, fill_rows};
use crate::net::Pool;

pub(super) fn pool<M: Microkernel>(
    simd: M,
    pool: Pool,
    source: Source<'_, M::Value>,
    epilogue: Epilogue<'_, M::Value>,
    out: &mut [M::Value],
    layout: Layout,
) {
    // A value that is loaded costs as much as many multiplications in a register tile.
    let work = 16 * pool.size[0] * pool.size[1] * layout.channels;
    let window = |axis: usize, at: usize, limit: usize| {
        let start = at * pool.stride;
        start.saturating_sub(pool.before[axis])..(start + pool.size[axis] - pool.before[axis]).min(limit)
    };
    fill_rows(out, layout, work, |rows, out| {
        simd.enter(
            #[inline(always)]
            || {
                for (y, line) in rows.zip(out.chunks_exact_mut(layout.pitch() * layout.channels)) {
                    let ys = window(0, y, source.layout.height);
                    for channel in (0..layout.channels).step_by(M::LANES) {
                        let (tile_epilogue, values) = (epilogue.of(simd, channel), &source.values[channel..]);
                        let pixels = line[layout.channels + channel..].chunks_mut(layout.channels);
                        if pool.size == [1, 1] {
                            for (x, out) in pixels.take(layout.width).enumerate() {
                                let value = simd.load(&values[source.layout.at(y, x)..]);
                                tile_epilogue.store([value], epilogue.addend_at(y, x), out);
                            }
                            continue;
                        }
                        for (x, out) in pixels.take(layout.width).enumerate() {
                            let xs = window(1, x, source.layout.width);
                            let fraction = if pool.max { 1.0 } else { 1.0 / (ys.len() * xs.len()) as f32 };
                            let mut sum = simd.splat(if pool.max { f32::NEG_INFINITY } else { 0.0 });
                            for y in ys.clone() {
                                for x in xs.clone() {
                                    let value = simd.load(&values[source.layout.at(y, x)..]);
                                    sum = if pool.max { simd.max(sum, value) } else { simd.add(sum, value) };
                                }
                            }
                            tile_epilogue.store(
                                [simd.mul(sum, simd.splat(fraction))],
                                epilogue.addend_at(y, x),
                                out,
                            );
                        }
                    }
                }
            },
        );
    });
}
