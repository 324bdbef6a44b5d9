//! Tells the bars of a chart from the letters that they look like from afar.
//!
//! All the ink of a bar stands straight on the axis. Most letters have bows, slants or arms that don't.

use ndarray::{Array2, ArrayView2, s};

use crate::Image;
use crate::geometry::Rect;
use crate::pixels::resized;

/// The side to which an area is shrunk, so that rules and small labels fade.
const SIDE: usize = 96;
/// The greatest difference from the ground's brightness that is not ink.
const FAINT: u8 = 24;
/// The share of the ink that must stand on the axis.
const STANDING: f32 = 0.88;
/// The fewest bars that make a chart, upright and lying. Three that lie make an E.
const FEWEST: [usize; 2] = [3, 4];

/// Whether what is in `area`, on a plain ground, is bars that rise from below or reach out from the left.
pub(super) fn are_bars(image: &Image<'_>, area: Rect) -> bool {
    let area = area.intersection(image.bounds());
    if area.is_empty() {
        return false;
    }
    let spans = [[area.left, area.width()], [area.top, area.height()]].map(|span| span.map(f64::from));
    let grey = resized(image, spans, [SIDE as u32; 2]).to_luma8();
    let grey = Array2::from_shape_fn((SIDE, SIDE), |(y, x)| grey[(x as u32, y as u32)][0]);
    are_upright_bars(grey.view(), FEWEST[0]) || are_upright_bars(grey.t().slice(s![..;-1, ..]), FEWEST[1])
}

fn are_upright_bars(grey: ArrayView2<'_, u8>, fewest: usize) -> bool {
    // Few bars reach the top, so most of that is ground.
    let ground = *grey.row(0).to_vec().select_nth_unstable(SIDE / 2).1;
    let (mut heights, mut ink, mut standing, mut bars) = ([0; SIDE], 0, 0, 0);
    for row in grey.rows() {
        for (height, value) in heights.iter_mut().zip(row) {
            *height = if value.abs_diff(ground) > FAINT { *height + 1 } else { 0 };
        }
        ink += heights.iter().filter(|&&height| height > 0).count();
        standing = standing.max(heights.iter().sum::<usize>());
        bars = bars.max(heights.split(|&height| height == 0).filter(|bar| !bar.is_empty()).count());
    }
    bars >= fewest && standing as f32 > STANDING * ink as f32
}
