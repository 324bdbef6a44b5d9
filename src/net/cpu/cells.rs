//! Steps that only move or mix whole cells.

use super::finish::Finish;
use super::tensor::{Layout, Source, fill_rows};
use super::unit::Unit;

/// Enlarges by 2 to the power of `shift`. With `unfold`, each of a cell's four places has its own
/// run of the source's channels.
pub(super) fn enlarge<U: Unit>(
    shift: u32,
    unfold: bool,
    source: Source<'_, U::Value>,
    out: &mut [U::Value],
    layout: Layout,
) {
    let channels = layout.channels;
    fill_rows(out, layout, 16 * channels, |rows, out| {
        for (y, line) in rows.zip(out.chunks_exact_mut(layout.pitch() * channels)) {
            for (x, pixel) in line.chunks_exact_mut(channels).skip(1).take(layout.width).enumerate() {
                let run = if unfold { (y % 2 * 2 + x % 2) * channels } else { 0 };
                pixel.copy_from_slice(
                    &source.values[source.layout.at(y >> shift, x >> shift) + run..][..channels],
                );
            }
        }
    });
}

/// See [`Graph::mix`](crate::net::Graph::mix).
pub(super) fn mix<U: Unit>(
    unit: U,
    [source, weights]: [Source<'_, U::Value>; 2],
    finish: Finish<'_, U::Value>,
    out: &mut [U::Value],
    layout: Layout,
) {
    fill_rows(out, layout, 16 * layout.width * layout.channels, |rows, out| {
        unit.enter(
            #[inline(always)]
            || {
                for (y, line) in rows.zip(out.chunks_exact_mut(layout.pitch() * layout.channels)) {
                    for (x, pixel) in
                        line.chunks_exact_mut(layout.channels).skip(1).take(layout.width).enumerate()
                    {
                        let weights = &weights.values[weights.layout.at(y, x)..][..layout.width];
                        for (out, channel) in pixel.chunks_exact_mut(U::LANES).zip((0..).step_by(U::LANES)) {
                            let mut sum = unit.splat(0.0);
                            for (column, &weight) in weights.iter().enumerate() {
                                let value =
                                    unit.load(&source.values[source.layout.at(y, column) + channel..]);
                                sum = unit.add(sum, unit.mul(value, unit.splat(U::widen(weight))));
                            }
                            finish.of(unit, channel).store([sum], finish.addend_at(y, x), out);
                        }
                    }
                }
            },
        );
    });
}
