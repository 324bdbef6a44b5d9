//! From edges to the places where text may be, and from the bit planes to ink.

use ndarray::{Array2, s};

use super::constants::BitplaneConstants;
use super::filters::{by_rows, row};
use crate::geometry::{Point, Rect};
use crate::post::{Component, Components};

/// The cells of `component`, whole.
pub(super) fn bounds(component: &Component) -> Rect {
    let (mut first, mut last) = ([usize::MAX; 2], [0; 2]);
    for [y, x] in component.cells() {
        (first, last) = ([first[0].min(y), first[1].min(x)], [last[0].max(y), last[1].max(x)]);
    }
    Rect::around([first, last.map(|at| at + 1)].map(|[y, x]| Point::new(x as f32, y as f32)))
}

/// Otsu's threshold: the level that parts `values` with the most variance between the two sides.
fn otsu_level(values: impl Iterator<Item = u8>) -> u8 {
    let mut counts = [0.0_f64; 256];
    values.for_each(|value| counts[usize::from(value)] += 1.0);
    let add = |[count, sum]: [f64; 2], level: u8| {
        [count + counts[usize::from(level)], sum + counts[usize::from(level)] * f64::from(level)]
    };
    let ([count, sum], mut below, mut best) = ((0..=255).fold([0.0; 2], add), [0.0; 2], (0.0, 0));
    for level in 0..=255 {
        below = add(below, level);
        let variance = (below[1] * count - sum * below[0]).powi(2) / (below[0] * (count - below[0]));
        if variance > best.0 {
            best = (variance, level);
        }
    }
    best.1
}

/// The filled boxes of those components of the strong edges that are of a size for text.
pub(super) fn candidate_areas(response: &Array2<u8>, constants: &BitplaneConstants) -> Array2<bool> {
    /// Edges are thin and break on slopes, so they are gathered on cells of this side.
    const CELL: usize = 2;
    let ((rows, columns), values) = (response.dim(), response.as_slice().unwrap_or_default());
    let level = otsu_level(values.iter().copied().step_by(7));
    let level = (constants.otsu_share * f32::from(level)) as u8;
    let strong = by_rows((rows.div_ceil(CELL), columns.div_ceil(CELL)), |y, out| {
        let cells = |y: usize| row(response, y.min(rows - 1)).as_chunks::<CELL>().0.iter();
        let pairs = cells(CELL * y).zip(cells(CELL * y + 1));
        out.iter_mut().zip(pairs).for_each(|(out, (a, b))| *out = a[0].max(a[1]).max(b[0]).max(b[1]) > level);
    });
    let mut mask = Array2::default((rows, columns));
    for component in Components::of(strong.view(), 3).iter() {
        let area = bounds(component);
        let [short, long] = [f32::min, f32::max].map(|pick| CELL as f32 * pick(area.width(), area.height()));
        if long < constants.sizes[0] {
            continue;
        }
        // Letters that touch a frame or a texture are part of a large component. There only what
        // is close to its edges is kept.
        let mut fill = |area: Rect| {
            let span = |from: f32, to: f32, side: usize| CELL * from as usize..(CELL * to as usize).min(side);
            mask.slice_mut(s![span(area.top, area.bottom, rows), span(area.left, area.right, columns)])
                .fill(true);
        };
        if short <= constants.sizes[1] {
            fill(area.grown(1.0));
        } else {
            component.cells().for_each(|[y, x]| fill(Rect::new(x as f32, y as f32, 1.0, 1.0).grown(2.0)));
        }
    }
    mask
}

/// `grey` with only its top `planes` bits, each level in the middle of its step.
pub(super) fn top_planes(grey: &Array2<u8>, planes: u32) -> Array2<u8> {
    let low = (0xff_u16 >> planes) as u8;
    grey.mapv(|value| value & !low | low.div_ceil(2) & low)
}

/// The dark ink and the light ink within `mask`. The threshold is the mean level of the edges around
/// a pixel, which lies halfway between ink and background however much there is of either.
pub(super) fn ink(
    planes: &Array2<u8>,
    magnitude: &Array2<i16>,
    mask: &Array2<bool>,
    constants: &BitplaneConstants,
) -> [Array2<bool>; 2] {
    let (cell, (rows, columns)) = (constants.cell, planes.dim());
    let mut sums = by_rows((rows.div_ceil(cell), columns.div_ceil(cell)), |y, out: &mut [[f32; 2]]| {
        let (mut levels, mut weights) = (vec![0.0; columns], vec![0.0; columns]);
        for y in y * cell..rows.min((y + 1) * cell) {
            for (((level, weight), &value), &edge) in
                levels.iter_mut().zip(&mut weights).zip(row(planes, y)).zip(row(magnitude, y))
            {
                let edge = f32::from(edge) * f32::from(edge) + 1.0;
                (*level, *weight) = (*level + edge * f32::from(value), *weight + edge);
            }
        }
        for (out, (levels, weights)) in out.iter_mut().zip(levels.chunks(cell).zip(weights.chunks(cell))) {
            *out = [levels.iter().sum(), weights.iter().sum()];
        }
    });
    for step in [[0, 1], [1, 0], [0, 1], [1, 0]] {
        let last = [sums.nrows() - 1, sums.ncols() - 1];
        sums = Array2::from_shape_fn(sums.dim(), |(y, x)| {
            let [before, after] = [
                sums[[y.saturating_sub(step[0]), x.saturating_sub(step[1])]],
                sums[[(y + step[0]).min(last[0]), (x + step[1]).min(last[1])]],
            ];
            [0, 1].map(|i| before[i] + sums[[y, x]][i] + after[i])
        });
    }
    let levels = by_rows((sums.nrows(), columns), |y, out| {
        out.chunks_mut(cell)
            .zip(row(&sums, y))
            .for_each(|(out, [level, weight])| out.fill((level / weight + 0.5) as u8));
    });
    [false, true].map(|light| {
        by_rows(planes.dim(), |y, out| {
            for (((out, &value), &level), &inside) in
                out.iter_mut().zip(row(planes, y)).zip(row(&levels, y / cell)).zip(row(mask, y))
            {
                *out = inside
                    & (if light { value.saturating_sub(level) } else { level.saturating_sub(value) }
                        > constants.offset);
            }
        })
    })
}
