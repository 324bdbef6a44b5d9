//! Pooling. With a window of one cell it is the sum or ReLU that no convolution could take.

use super::finish::Finish;
use super::tensor::{Layout, Source, fill_rows};
use super::unit::Unit;
use crate::net::Pool;

pub(super) fn pool<U: Unit>(
    unit: U,
    pool: Pool,
    source: Source<'_, U::Value>,
    finish: Finish<'_, U::Value>,
    out: &mut [U::Value],
    layout: Layout,
) {
    // A value that is loaded costs as much as many multiplications in a register tile.
    let work = 16 * pool.size[0] * pool.size[1] * layout.channels;
    let window = |axis: usize, at: usize, limit: usize| {
        let start = at * pool.stride;
        start.saturating_sub(pool.before[axis])..(start + pool.size[axis] - pool.before[axis]).min(limit)
    };
    fill_rows(out, layout, work, |rows, out| {
        unit.enter(
            #[inline(always)]
            || {
                for (y, line) in rows.zip(out.chunks_exact_mut(layout.pitch() * layout.channels)) {
                    let ys = window(0, y, source.layout.height);
                    for channel in (0..layout.channels).step_by(U::LANES) {
                        let (finisher, values) = (finish.of(unit, channel), &source.values[channel..]);
                        let pixels = line[layout.channels + channel..].chunks_mut(layout.channels);
                        if pool.size == [1, 1] {
                            for (x, out) in pixels.take(layout.width).enumerate() {
                                let value = unit.load(&values[source.layout.at(y, x)..]);
                                finisher.store([value], finish.addend_at(y, x), out);
                            }
                            continue;
                        }
                        for (x, out) in pixels.take(layout.width).enumerate() {
                            let xs = window(1, x, source.layout.width);
                            let share = if pool.greatest { 1.0 } else { 1.0 / (ys.len() * xs.len()) as f32 };
                            let mut sum = unit.splat(if pool.greatest { f32::NEG_INFINITY } else { 0.0 });
                            for y in ys.clone() {
                                for x in xs.clone() {
                                    let value = unit.load(&values[source.layout.at(y, x)..]);
                                    sum = if pool.greatest {
                                        unit.max(sum, value)
                                    } else {
                                        unit.add(sum, value)
                                    };
                                }
                            }
                            finisher.store([unit.mul(sum, unit.splat(share))], finish.addend_at(y, x), out);
                        }
                    }
                }
            },
        );
    });
}
