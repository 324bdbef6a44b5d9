//! Steps that only move or mix whole cells.

use super::epilogue::Epilogue;
use super::microkernel::Microkernel;
use super::tensor::{Layout, Source, fill_rows};

/// Upsamples by 2 to the power of `shift`. With `unfold`, each of a cell's four places has its own
/// run of the source's channels.
pub(super) fn upsample<M: Microkernel>(
    shift: u32,
    unfold: bool,
    source: Source<'_, M::Value>,
    out: &mut [M::Value],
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
pub(super) fn mix<M: Microkernel>(
    simd: M,
    [source, weights]: [Source<'_, M::Value>; 2],
    epilogue: Epilogue<'_, M::Value>,
    out: &mut [M::Value],
    layout: Layout,
) {
    fill_rows(out, layout, 16 * layout.width * layout.channels, |rows, out| {
        simd.enter(
            #[inline(always)]
            || {
                for (y, line) in rows.zip(out.chunks_exact_mut(layout.pitch() * layout.channels)) {
                    for (x, pixel) in
                        line.chunks_exact_mut(layout.channels).skip(1).take(layout.width).enumerate()
                    {
                        let weights = &weights.values[weights.layout.at(y, x)..][..layout.width];
                        for (out, channel) in pixel.chunks_exact_mut(M::LANES).zip((0..).step_by(M::LANES)) {
                            let mut sum = simd.splat(0.0);
                            for (column, &weight) in weights.iter().enumerate() {
                                let value =
                                    simd.load(&source.values[source.layout.at(y, column) + channel..]);
                                sum = simd.add(sum, simd.mul(value, simd.splat(M::widen(weight))));
                            }
                            epilogue.of(simd, channel).store([sum], epilogue.addend_at(y, x), out);
                        }
                    }
                }
            },
        );
    });
}
