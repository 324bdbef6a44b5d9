//! The matrix product that a convolution and both its gradients come down to.
//!
//! The left matrix is never made. Its element in a row and a column lies at the sum of that row's
//! start and that column's offset, in a buffer of activations.

use bytemuck::{cast_slice, cast_slice_mut};

use crate::net::cpu::Tiled;
use crate::net::cpu::conv::accumulate;
use crate::net::cpu::filters::blocks;
use crate::net::cpu::plan::GROUP;
use crate::net::cpu::tensor::Aligned;
use crate::net::cpu::unit::Unit;

/// Rows that are done with one panel before the next, so that both stay in cache. Every tile's
/// height divides it.
const STRIP: usize = 120;

/// The right matrix, cut into runs of columns as wide as a register tile.
pub(in crate::net) struct Panels {
    values: Aligned,
    /// A multiple of [`GROUP`].
    columns: usize,
}

impl Panels {
    /// `fill` is given a row and a first column, and writes that row from there on. Columns that it
    /// leaves are zero.
    pub(super) fn new(
        multiplier: &dyn Multiplier,
        [rows, columns]: [usize; 2],
        fill: impl Fn(usize, usize, &mut [f32]),
    ) -> Self {
        let (mut values, padded) = (Aligned::default(), columns.next_multiple_of(GROUP));
        let all = values.reserve::<f32>(rows * padded);
        for (first, width) in multiplier.panels(padded).into_iter().filter(|panel| panel.0 < columns) {
            for (row, part) in all[first * rows..][..width * rows].chunks_exact_mut(width).enumerate() {
                fill(row, first, &mut part[..width.min(columns - first)]);
            }
        }
        Self { values, columns: padded }
    }
}

#[derive(Clone, Copy)]
pub(in crate::net) struct Product<'a> {
    pub(super) values: &'a [f32],
    /// For each row, its start in `values` and the place of its results.
    pub(super) rows: &'a [[usize; 2]],
    pub(super) offsets: &'a [u32],
    pub(super) panels: &'a Panels,
    /// Each run of this many results reads as many values further on. It is 16, a multiple of 32,
    /// or more than all of them.
    pub(super) span: usize,
}

pub(in crate::net) trait Multiplier: Sync {
    /// The first column and the width of each panel.
    fn panels(&self, columns: usize) -> Vec<(usize, usize)>;

    /// Adds the product to `out`.
    fn add(&self, product: Product<'_>, out: &mut [f32]);
}

impl<U: Unit, const VECTORS: usize, const PIXELS: usize> Multiplier for Tiled<U, VECTORS, PIXELS> {
    fn panels(&self, columns: usize) -> Vec<(usize, usize)> {
        blocks::<U>(columns, VECTORS).map(|(first, vectors)| (first, vectors * U::LANES)).collect()
    }

    fn add(&self, product: Product<'_>, out: &mut [f32]) {
        let reach = product.offsets.iter().max().map_or(0, |&last| last as usize + 1);
        for rows in product.rows.chunks(STRIP) {
            let strip = Product { rows, ..product };
            for (first, vectors) in blocks::<U>(product.panels.columns, VECTORS) {
                if vectors < VECTORS {
                    panel::<U, 1, PIXELS, false>(self.0, strip, first, reach, out);
                } else if product.span < VECTORS * U::LANES {
                    panel::<U, VECTORS, PIXELS, true>(self.0, strip, first, reach, out);
                } else {
                    panel::<U, VECTORS, PIXELS, false>(self.0, strip, first, reach, out);
                }
            }
        }
    }
}

/// The columns from `first` on. With `APART`, each vector is a span of its own. `reach` is one past
/// the greatest offset.
#[inline(never)]
fn panel<U: Unit, const VECTORS: usize, const PIXELS: usize, const APART: bool>(
    unit: U,
    Product { values, rows, offsets, panels, span }: Product<'_>,
    first: usize,
    reach: usize,
    out: &mut [f32],
) {
    let width = VECTORS * U::LANES;
    let weights = &panels.values.values::<f32>()[first * offsets.len()..][..width * offsets.len()];
    let values = &values[first / span * span..];
    unit.enter(
        #[inline(always)]
        || {
            let (width, apart) = (VECTORS * U::LANES, if APART { GROUP } else { 0 });
            for rows in rows.chunks(PIXELS) {
                let mut sums = [[unit.splat(0.0); VECTORS]; PIXELS];
                let (mut windows, mut places) = ([&values[..0]; PIXELS], [0; PIXELS]);
                for p in 0..PIXELS {
                    // The last tile is filled up by doing the last row again.
                    let [start, place] = rows[p.min(rows.len() - 1)];
                    (windows[p], places[p]) =
                        (&values[start..][..reach + apart * (VECTORS - 1)], place + first);
                    let before = &out[places[p]..][..width];
                    for (v, sum) in sums[p].iter_mut().enumerate() {
                        *sum = unit.load(cast_slice(&before[v * U::LANES..]));
                    }
                }
                accumulate(unit, &mut sums, &windows, offsets, weights, apart);
                for (p, &sums) in sums.iter().enumerate() {
                    let after = &mut out[places[p]..][..width];
                    for (v, &sum) in sums.iter().enumerate() {
                        unit.store(sum, cast_slice_mut(&mut after[v * U::LANES..]));
                    }
                }
            }
        },
    );
}
