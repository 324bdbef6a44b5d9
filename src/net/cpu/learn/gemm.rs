//! The implicit GEMM that a convolution and both its gradients come down to.
//!
//! The left matrix is never made. Its word in a row and a column lies at the sum of that row's
//! start and that column's offset, in a buffer of activations.

use crate::net::cpu::conv::accumulate;
use crate::net::cpu::filters::blocks;
use crate::net::cpu::microkernel::{Microkernel, Tiled};
use crate::net::cpu::plan::GROUP;

/// Rows that are done with one panel before the next, so that both stay in cache. Every tile's
/// height divides it.
const STRIP: usize = 120;

/// Some of the right matrix's columns, as wide as a register tile or as one vector.
pub(super) struct Panel<'a> {
    /// A row of words for each offset.
    pub(super) right: &'a [f32],
    /// The left matrix's buffer, from the first input that these columns read.
    pub(super) left: &'a [f32],
}

pub(super) struct Gemm<'a> {
    /// For each row, its start in the left buffer and the place of its results.
    pub(super) rows: &'a [[usize; 2]],
    pub(super) offsets: &'a [u32],
    /// A multiple of [`GROUP`].
    pub(super) columns: usize,
    /// Whether each [`GROUP`] of columns reads inputs of its own.
    pub(super) grouped: bool,
    /// The panel with this first column and this width.
    pub(super) panel: &'a dyn Fn(usize, usize) -> Panel<'a>,
}

/// Where a GEMM's sums start from, and where they go.
pub(super) trait Epilogue<M: Microkernel> {
    /// The values of the left matrix in one of its words.
    const PER_WORD: usize;

    fn start<const VECTORS: usize>(&self, simd: M, place: usize, column: usize) -> [M::Vector; VECTORS];
    fn store<const VECTORS: usize>(&mut self, simd: M, place: usize, sums: [M::Vector; VECTORS]);
}

/// Writes activations or their gradients.
pub(super) struct ToMaps<'a, V> {
    pub(super) out: &'a mut [V],
    /// With none, the product is added to `out`.
    pub(super) bias: Option<&'a [f32]>,
    /// The least result.
    pub(super) floor: f32,
}

impl<M: Microkernel> Epilogue<M> for ToMaps<'_, M::Value> {
    const PER_WORD: usize = M::PER_WORD;

    #[inline(always)]
    fn start<const VECTORS: usize>(&self, simd: M, place: usize, column: usize) -> [M::Vector; VECTORS] {
        let mut sums = [simd.splat(0.0); VECTORS];
        for (v, sum) in sums.iter_mut().enumerate() {
            *sum = match self.bias {
                Some(bias) => simd.words(&bias[column..][..VECTORS * M::LANES][v * M::LANES..]),
                None => simd.load(&self.out[place..][..VECTORS * M::LANES][v * M::LANES..]),
            };
        }
        sums
    }

    #[inline(always)]
    fn store<const VECTORS: usize>(&mut self, simd: M, place: usize, sums: [M::Vector; VECTORS]) {
        let out = &mut self.out[place..][..VECTORS * M::LANES];
        for (v, sum) in sums.into_iter().enumerate() {
            simd.store(simd.max(simd.splat(self.floor), sum), &mut out[v * M::LANES..]);
        }
    }
}

/// Adds to the gradients of weights. A word of either matrix has one channel of several images.
pub(super) struct ToSums<'a>(pub(super) &'a mut [f32]);

impl<M: Microkernel> Epilogue<M> for ToSums<'_> {
    const PER_WORD: usize = 1;

    #[inline(always)]
    fn start<const VECTORS: usize>(&self, simd: M, place: usize, _: usize) -> [M::Vector; VECTORS] {
        let (before, mut sums) = (&self.0[place..][..VECTORS * M::LANES], [simd.splat(0.0); VECTORS]);
        for (v, sum) in sums.iter_mut().enumerate() {
            *sum = simd.words(&before[v * M::LANES..]);
        }
        sums
    }

    #[inline(always)]
    fn store<const VECTORS: usize>(&mut self, simd: M, place: usize, sums: [M::Vector; VECTORS]) {
        let out = &mut self.0[place..][..VECTORS * M::LANES];
        for (v, sum) in sums.into_iter().enumerate() {
            simd.store_words(sum, &mut out[v * M::LANES..]);
        }
    }
}

impl<M: Microkernel, const VECTORS: usize, const PIXELS: usize> Tiled<M, VECTORS, PIXELS> {
    /// The first column and the width of each panel.
    pub(super) fn panels(columns: usize) -> impl Iterator<Item = (usize, usize)> {
        blocks::<M>(columns, VECTORS).map(|(first, vectors)| (first, vectors * M::LANES))
    }

    pub(super) fn gemm<E: Epilogue<M>>(&self, gemm: &Gemm<'_>, out: &mut E) {
        let reach = gemm.offsets.iter().max().map_or(0, |&last| last as usize + 1);
        for rows in gemm.rows.chunks(STRIP) {
            for (first, width) in Self::panels(gemm.columns) {
                let microkernel = if width < VECTORS * M::LANES {
                    microkernel::<M, E, 1, PIXELS, false>
                } else if gemm.grouped && width > GROUP {
                    microkernel::<M, E, VECTORS, PIXELS, true>
                } else {
                    microkernel::<M, E, VECTORS, PIXELS, false>
                };
                microkernel(self.0, (gemm.panel)(first, width), rows, gemm.offsets, [first, reach], out);
            }
        }
    }
}

/// The columns from `first` on. With `APART`, each vector is a group of its own. `reach` is one past
/// the largest offset.
#[inline(never)]
fn microkernel<
    M: Microkernel,
    E: Epilogue<M>,
    const VECTORS: usize,
    const PIXELS: usize,
    const APART: bool,
>(
    simd: M,
    Panel { right, left }: Panel<'_>,
    rows: &[[usize; 2]],
    offsets: &[u32],
    [first, reach]: [usize; 2],
    out: &mut E,
) {
    simd.enter(
        #[inline(always)]
        || {
            let apart = if APART { GROUP / E::PER_WORD } else { 0 };
            // The last tile is filled up by doing the last row again.
            let (tiles, rest) = rows.as_chunks::<PIXELS>();
            let last = rest.last().map(|last| std::array::from_fn(|p| *rest.get(p).unwrap_or(last)));
            for tile in tiles.iter().chain(&last) {
                let (mut sums, mut windows) = ([[simd.splat(0.0); VECTORS]; PIXELS], [&left[..0]; PIXELS]);
                for (p, &[start, place]) in tile.iter().enumerate() {
                    windows[p] = &left[start..][..reach + apart * (VECTORS - 1)];
                    sums[p] = out.start(simd, place + first, first);
                }
                accumulate(simd, &mut sums, &windows, offsets, right, apart);
                for p in 0..PIXELS {
                    out.store(simd, tile[p][1] + first, sums[p]);
                }
            }
        },
    );
}
