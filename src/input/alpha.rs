//! Lays a picture with transparency on a background against which its content shows.
//!
//! A fixed background would hide text of its own colour, and dropping the alpha channel would show
//! whatever was left under transparent pixels.

use rayon::prelude::*;

use crate::pixels::luma;

/// Flattens rows whose pixels `rgba` reads, to `channels` of 1 or 3.
pub(super) fn flatten<const N: usize>(
    rows: &[&[[u8; N]]],
    channels: usize,
    rgba: impl Fn([u8; N]) -> [u8; 4] + Sync,
) -> Vec<u8> {
    let background = u32::from(background(rows, &rgba));
    let mut data = vec![0; rows.len() * rows[0].len() * channels];
    data.par_chunks_mut(rows[0].len() * channels).zip(rows).with_min_len(16).for_each(|(out, row)| {
        let blend = |value: u8, alpha: u8| {
            ((u32::from(value) * u32::from(alpha) + background * u32::from(255 - alpha) + 127) / 255) as u8
        };
        let pixels = row.iter().map(|&pixel| rgba(pixel));
        if channels == 1 {
            out.iter_mut().zip(pixels).for_each(|(out, [grey, .., alpha])| *out = blend(grey, alpha));
        } else {
            let out = out.as_chunks_mut().0.iter_mut();
            out.zip(pixels)
                .for_each(|(out, [r, g, b, alpha])| *out = [r, g, b].map(|value| blend(value, alpha)));
        }
    });
    data
}

/// The grey that differs most from the colours at the edges of what is visible.
fn background<const N: usize>(rows: &[&[[u8; N]]], rgba: &(impl Fn([u8; N]) -> [u8; 4] + Sync)) -> u8 {
    /// A difference in brightness beyond which more does not help.
    const AMPLE: u64 = 160;
    // How much the opacity steps beside pixels of each brightness.
    let count = |mut edges: Vec<u64>, row: &&[[u8; N]]| {
        for pair in row.windows(2) {
            let (a, b) = (rgba(pair[0]), rgba(pair[1]));
            if a[3] != b[3] {
                let [red, green, blue, _] = if a[3] > b[3] { a } else { b };
                edges[usize::from(luma([red, green, blue]))] += u64::from(a[3].abs_diff(b[3]));
            }
        }
        edges
    };
    let sum = |a: Vec<u64>, b: Vec<u64>| a.iter().zip(b).map(|(a, b)| a + b).collect();
    let empty = || vec![0; 256];
    let edges = rows.par_iter().with_min_len(16).fold(empty, count).reduce(empty, sum);
    // The fourth power makes one colour that vanishes cost more than several that are a bit faint.
    let hidden = |grey: u8| -> u128 {
        let shortfall = |shade: u8| u128::from(AMPLE.saturating_sub(shade.abs_diff(grey).into()).pow(4));
        (0..=255).zip(&edges).map(|(shade, &weight)| shortfall(shade) * u128::from(weight)).sum()
    };
    [255, 0, 128, 192, 64].into_iter().min_by_key(|&grey| hidden(grey)).unwrap_or(255)
}
