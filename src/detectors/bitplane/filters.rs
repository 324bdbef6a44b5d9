//! The stages that work on every pixel: blur, CLAHE, Sobel, the edge kernels and Canny.
//!
//! imageproc's Sobel and Canny alone take three times as long as this whole detector.

use ndarray::Array2;
use rayon::prelude::*;

/// Rows that are not worth sharing between threads.
const ROWS: usize = 48;

pub(super) fn row<T>(map: &Array2<T>, y: usize) -> &[T] {
    &map.as_slice().unwrap_or_default()[y * map.ncols()..][..map.ncols()]
}

/// A map of this shape, whose rows `fill` writes in parallel.
pub(super) fn by_rows<T: Clone + Default + Send>(
    shape: (usize, usize),
    fill: impl Fn(usize, &mut [T]) + Sync,
) -> Array2<T> {
    let mut values = vec![T::default(); shape.0 * shape.1];
    values.par_chunks_mut(shape.1).with_min_len(ROWS).enumerate().for_each(|(y, out)| fill(y, out));
    Array2::from_shape_vec(shape, values).expect("the rows make this shape")
}

/// What `kernel` makes of the 3×3 cells around each. The map is at least 3 wide, and its edge goes on.
#[inline(always)]
fn filtered<T: Copy + Into<i16> + Sync, U: Copy + Default + Send>(
    map: &Array2<T>,
    kernel: impl Fn([i16; 9]) -> U + Sync,
) -> Array2<U> {
    by_rows(map.dim(), |y, out| {
        let count = out.len() - 2;
        let part = |y: usize, x: usize| &row(map, y.min(map.nrows() - 1))[x..][..count];
        let up = y.saturating_sub(1);
        let (a, b, c, d, e) = (part(up, 0), part(up, 1), part(up, 2), part(y, 0), part(y, 1));
        let (f, g, h, i) = (part(y, 2), part(y + 1, 0), part(y + 1, 1), part(y + 1, 2));
        let inner = &mut out[1..][..count];
        for x in 0..count {
            inner[x] = kernel([
                a[x].into(),
                b[x].into(),
                c[x].into(),
                d[x].into(),
                e[x].into(),
                f[x].into(),
                g[x].into(),
                h[x].into(),
                i[x].into(),
            ]);
        }
        (out[0], out[count + 1]) = (out[1], out[count]);
    })
}

pub(super) fn blurred(grey: &Array2<u8>) -> Array2<u8> {
    filtered(grey, |[a, b, c, d, e, f, g, h, i]| {
        ((a + c + g + i + 2 * (b + d + f + h) + 4 * e + 8) >> 4) as u8
    })
}

/// Contrast-limited adaptive histogram equalisation, in tiles of about `tile` pixels. No level may
/// have more than `clip` times the mean count.
pub(super) fn equalised(grey: &Array2<u8>, tile: usize, clip: f32) -> Array2<u8> {
    let (rows, columns) = grey.dim();
    let [down, across] = [rows, columns].map(|side| side.div_ceil(tile));
    let curve = |i: usize| {
        let (y, x, mut counts) = (i / across, i % across, [0_u32; 256]);
        for y in (y * rows / down..(y + 1) * rows / down).step_by(2) {
            let part = &row(grey, y)[x * columns / across..(x + 1) * columns / across];
            part.iter().step_by(2).for_each(|&value| counts[usize::from(value)] += 1);
        }
        let total = counts.iter().sum::<u32>() as f32;
        let counts = counts.map(|count| (count as f32).min(clip * total / 256.0));
        let (spread, mut sum) = ((total - counts.iter().sum::<f32>()) / 256.0, 0.0);
        counts.map(|count| {
            sum += count + spread;
            (255.0 * sum / total) as u32
        })
    };
    let curves: Vec<_> = (0..down * across).into_par_iter().with_min_len(4).map(curve).collect();
    // The two tiles whose middles a pixel lies between, and the second's fraction of 256.
    let between = |at: usize, side: usize, tiles: usize| {
        let place = ((at as f32 + 0.5) * tiles as f32 / side as f32 - 0.5).clamp(0.0, (tiles - 1) as f32);
        (place as usize, (place as usize + 1).min(tiles - 1), (256.0 * place.fract()) as u32)
    };
    let places: Vec<_> = (0..columns).map(|x| between(x, columns, across)).collect();
    by_rows(grey.dim(), |y, out| {
        let (top, bottom, fraction) = between(y, rows, down);
        let mixed = |x: usize| {
            std::array::from_fn(|level| {
                curves[top * across + x][level] * (256 - fraction)
                    + curves[bottom * across + x][level] * fraction
            })
        };
        let own: Vec<[u32; 256]> = (0..across).map(mixed).collect();
        for ((out, &value), &(left, right, fraction)) in out.iter_mut().zip(row(grey, y)).zip(&places) {
            *out = ((own[left][usize::from(value)] * (256 - fraction)
                + own[right][usize::from(value)] * fraction)
                >> 16) as u8;
        }
    })
}

/// Sobel's gradient.
pub(super) struct Gradient {
    pub(super) across: Array2<i16>,
    pub(super) down: Array2<i16>,
    pub(super) magnitude: Array2<i16>,
}

impl Gradient {
    pub(super) fn of(grey: &Array2<u8>) -> Self {
        let across = filtered(grey, |[a, _, c, d, _, f, g, _, i]| c + 2 * f + i - a - 2 * d - g);
        let down = filtered(grey, |[a, b, c, _, _, _, g, h, i]| g + 2 * h + i - a - 2 * b - c);
        let magnitude = by_rows(grey.dim(), |y, out| {
            for (out, (x, y)) in out.iter_mut().zip(row(&across, y).iter().zip(row(&down, y))) {
                // Within 7% of the root of the squares.
                *out = x.abs().max(y.abs()) + ((3 * x.abs().min(y.abs())) >> 3);
            }
        });
        Self { across, down, magnitude }
    }

    /// The paper's fixed convolution layer: the magnitude's response to a line in each of four
    /// directions, after ReLU, summed.
    pub(super) fn edge_response(&self) -> Array2<u8> {
        filtered(&self.magnitude, |[a, b, c, d, e, f, g, h, i]| {
            let all = a + b + c + d + e + f + g + h + i;
            let line = |sum: i16| (3 * sum - all).max(0);
            ((line(b + e + h) + line(d + e + f) + line(a + e + i) + line(c + e + g)) >> 2).min(255) as u8
        })
    }

    /// Canny's edges within `mask`: the ridges of the magnitude that are above `low` and joined to
    /// one above `high`.
    pub(super) fn canny(&self, mask: &Array2<bool>, [low, high]: [i16; 2]) -> Array2<bool> {
        let (rows, columns) = mask.dim();
        let mut weak = by_rows(mask.dim(), |y, out: &mut [bool]| {
            if y == 0 || y + 1 >= rows {
                return;
            }
            let lines = [y - 1, y, y + 1].map(|y| row(&self.magnitude, y));
            let (across, down, mask) = (row(&self.across, y), row(&self.down, y), row(mask, y));
            for x in (1..columns - 1).filter(|&x| mask[x] & (lines[1][x] > low)) {
                let (dx, dy) = (across[x], down[x]);
                let right = if 5 * dx.abs() < 2 * dy.abs() { 0 } else { isize::from(dx.signum()) };
                let below = if 5 * dy.abs() < 2 * dx.abs() { 0 } else { isize::from(dy.signum()) };
                let at =
                    |side: isize| lines[(1 + side * below) as usize][(x as isize + side * right) as usize];
                out[x] = lines[1][x] >= at(1) && lines[1][x] > at(-1);
            }
        });
        let (mut edges, mut stack) = (Array2::default(mask.dim()), Vec::new());
        let (weak, out) = (weak.as_slice_mut().unwrap_or_default(), edges.as_slice_mut().unwrap_or_default());
        for (start, &magnitude) in self.magnitude.as_slice().unwrap_or_default().iter().enumerate() {
            if weak[start] & (magnitude > high) {
                stack.push(start);
            }
            while let Some(at) = stack.pop() {
                (weak[at], out[at]) = (false, true);
                for middle in [at - columns, at, at + columns] {
                    stack.extend((middle - 1..=middle + 1).filter(|&next| std::mem::take(&mut weak[next])));
                }
            }
        }
        edges
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[cfg(feature = "train")]
    #[test]
    fn sobel_is_imageprocs_and_canny_draws_one_thin_line_on_a_step() {
        let grey = Array2::from_shape_fn((12, 20), |(y, x)| if x < 9 { 20 } else { 200 } + (x * y % 5) as u8);
        let gradient = Gradient::of(&grey);
        let theirs = imageproc::gradients::horizontal_sobel(
            &image::GrayImage::from_vec(20, 12, grey.iter().copied().collect()).unwrap(),
        );
        assert!(
            gradient
                .across
                .indexed_iter()
                .all(|((y, x), &value)| x == 0 || x == 19 || value == theirs[(x as u32, y as u32)][0])
        );
        let edges = gradient.canny(&Array2::from_elem((12, 20), true), [50, 100]);
        assert!((1..11).all(|y| matches!(
            row(&edges, y).iter().enumerate().filter(|edge| *edge.1).collect::<Vec<_>>()[..],
            [(8 | 9, _)]
        )));
    }

    #[test]
    fn equalising_stretches_contrast_only_up_to_the_limit() {
        let faint = Array2::from_shape_fn((64, 64), |(_, x)| 100 + (x / 4) as u8);
        let range = |clip| {
            i32::from(equalised(&faint, 64, clip)[[0, 63]]) - i32::from(equalised(&faint, 64, clip)[[0, 0]])
        };
        assert!((40..50).contains(&range(2.0)) && range(100.0) > 230, "{} {}", range(2.0), range(100.0));
    }
}
