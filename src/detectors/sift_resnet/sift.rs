//! Lowe's SIFT, upright: extrema of the difference of Gaussians, and histograms of gradients.
//!
//! The crate `lowe-sift` takes longer over a window than this whole detector does.

use std::f32::consts::{FRAC_1_SQRT_2, SQRT_2};

use image::GrayImage;
use ndarray::{Array2, s};
use rayon::prelude::*;

use crate::geometry::Point;

pub(super) const DESCRIPTOR: usize = 128;
const OCTAVES: usize = 3;
/// Steps of blur in an octave. The first level has a deviation of 1.
const STEPS: usize = 2;
/// The blur that an image is taken to have already.
const GIVEN: f32 = 0.5;
/// The least difference of Gaussians at a keypoint, in grey levels.
const CONTRAST: f32 = 1.5;
/// The largest ratio of a keypoint's two curvatures. Higher ones lie on edges.
const EDGE: f32 = 12.0;

#[derive(Clone, Copy, Debug)]
pub(super) struct Keypoint {
    pub(super) centre: Point,
    /// The deviation of the blur at which it stands out, in pixels.
    pub(super) scale: f32,
    /// Positive for a dark spot.
    pub(super) contrast: f32,
    octave: usize,
    level: usize,
}

/// For each octave, the image at ever greater blurs.
pub(super) struct ScaleSpace(Vec<Vec<Array2<f32>>>);

fn row(map: &Array2<f32>, y: usize) -> &[f32] {
    &map.as_slice().unwrap_or_default()[y * map.ncols()..][..map.ncols()]
}

fn blurred(map: &Array2<f32>, deviation: f32) -> Array2<f32> {
    let ((rows, columns), radius) = (map.dim(), (2.7 * deviation).ceil() as usize);
    let mut taps: Vec<_> = (0..=radius).map(|i| (-0.5 * (i as f32 / deviation).powi(2)).exp()).collect();
    let total = 2.0 * taps.iter().sum::<f32>() - taps[0];
    taps.iter_mut().for_each(|tap| *tap /= total);
    // The middle tap is added from both sides.
    taps[0] /= 2.0;
    let add = |out: &mut [f32], tap: f32, a: &[f32], b: &[f32]| {
        out.iter_mut().zip(a.iter().zip(b)).for_each(|(out, (a, b))| *out += tap * (a + b))
    };
    let mut out = Array2::zeros((rows, columns));
    let lines = out.as_slice_mut().unwrap_or_default().par_chunks_mut(columns);
    lines.with_min_len(64).enumerate().for_each(|(y, out)| {
        let mut line = Vec::with_capacity(2 * columns);
        line.resize(columns + 2 * radius, 0.0);
        for (i, &tap) in taps.iter().enumerate() {
            add(&mut line[radius..], tap, row(map, y.saturating_sub(i)), row(map, (y + i).min(rows - 1)));
        }
        let (first, last) = (line[radius], line[radius + columns - 1]);
        line[..radius].fill(first);
        line[radius + columns..].fill(last);
        taps.iter().enumerate().for_each(|(i, &tap)| add(out, tap, &line[radius - i..], &line[radius + i..]));
    });
    out
}

impl ScaleSpace {
    pub(super) fn new(grey: &GrayImage) -> Self {
        let shape = (grey.height() as usize, grey.width() as usize);
        let image = Array2::from_shape_vec(shape, grey.iter().map(|&value| f32::from(value)).collect())
            .expect("an image has this shape");
        let (mut first, mut octaves) = (blurred(&image, (1.0 - GIVEN * GIVEN).sqrt()), Vec::new());
        while octaves.len() < OCTAVES && first.nrows().min(first.ncols()) >= 3 {
            let mut levels = vec![first];
            // Blurring by its own deviation takes a level to √2 times that.
            (0..STEPS + 2).for_each(|i| levels.push(blurred(&levels[i], SQRT_2.powi(i as i32))));
            first = levels[STEPS].slice(s![..;2, ..;2]).as_standard_layout().into_owned();
            octaves.push(levels);
        }
        Self(octaves)
    }

    pub(super) fn keypoints(&self) -> Vec<Keypoint> {
        let of_octave = |(octave, levels): (usize, &Vec<Array2<f32>>)| {
            let differences: Vec<_> = levels.windows(2).map(|pair| &pair[1] - &pair[0]).collect();
            let lines = (1..=STEPS).flat_map(|level| (1..levels[0].nrows() - 1).map(move |y| (level, y)));
            let found = |&(level, y): &(usize, usize)| {
                let (step, scale) = ((1 << octave) as f32, SQRT_2.powi(level as i32));
                let keypoint = move |(at, contrast): (Point, f32)| Keypoint {
                    centre: at * step + Point::new(0.5, 0.5),
                    scale: scale * step,
                    contrast,
                    octave,
                    level,
                };
                extrema(&differences[level - 1..=level + 1], y).into_iter().map(keypoint)
            };
            Vec::from_iter(lines).par_iter().with_min_len(64).flat_map_iter(found).collect::<Vec<_>>()
        };
        self.0.iter().enumerate().flat_map(of_octave).collect()
    }

    /// 4 × 4 places × 8 directions, of length 1 and with no value far above the others.
    pub(super) fn describe(&self, keypoint: &Keypoint) -> [f32; DESCRIPTOR] {
        const SAMPLES: usize = 12;
        const COSINES: [f32; 8] =
            [1.0, FRAC_1_SQRT_2, 0.0, -FRAC_1_SQRT_2, -1.0, -FRAC_1_SQRT_2, 0.0, FRAC_1_SQRT_2];
        let (map, step) = (&self.0[keypoint.octave][keypoint.level], (1 << keypoint.octave) as f32);
        let place = |centre: f32, cells: usize| -> [usize; SAMPLES] {
            std::array::from_fn(|i| {
                (((centre + keypoint.scale * (i as f32 - 5.5)) / step) as usize).clamp(1, cells - 2)
            })
        };
        let (xs, ys) = (place(keypoint.centre.x, map.ncols()), place(keypoint.centre.y, map.nrows()));
        let fade: [f32; SAMPLES] = std::array::from_fn(|i| 1.0 - ((i as f32 - 5.5) / 9.0).powi(2));
        let mut bins = [[0.0_f32; 8]; 16];
        for (down, &y) in ys.iter().enumerate() {
            let [above, own, below] = [y - 1, y, y + 1].map(|y| row(map, y));
            for (across, &x) in xs.iter().enumerate() {
                let gradient =
                    Point::new(own[x + 1] - own[x - 1], below[x] - above[x]) * (fade[down] * fade[across]);
                // This shares it between the two nearest directions, with no arc tangent.
                let floor = FRAC_1_SQRT_2 * gradient.length();
                for (i, bin) in bins[down / 3 * 4 + across / 3].iter_mut().enumerate() {
                    *bin += (gradient.x * COSINES[i] + gradient.y * COSINES[(i + 6) % 8] - floor).max(0.0);
                }
            }
        }
        let mut descriptor: [f32; DESCRIPTOR] = bytemuck::cast(bins);
        for most in [0.2, 1.0] {
            let length = descriptor.iter().map(|value| value * value).sum::<f32>().sqrt().max(1e-6);
            descriptor.iter_mut().for_each(|value| *value = (*value / length).min(most));
        }
        descriptor
    }
}

/// The places in row `y` of the middle of three `differences` that are above or below all 26 around.
fn extrema(differences: &[Array2<f32>], y: usize) -> Vec<(Point, f32)> {
    let lines = [0, 1, 2].map(|level| [y - 1, y, y + 1].map(|y| row(&differences[level], y)));
    let [above, own, below] = lines[1];
    let mut found = Vec::new();
    for (three, x) in own.windows(3).zip(1..) {
        let (value, sign) = (three[1], three[1].signum());
        if !((value.abs() > CONTRAST)
            & (sign * (value - three[0]) > 0.0)
            & (sign * (value - three[2]) >= 0.0))
            || lines
                .as_flattened()
                .iter()
                .any(|line| line[x - 1..=x + 1].iter().any(|other| sign * (other - value) > 0.0))
        {
            continue;
        }
        let (xx, yy) = (three[0] + three[2] - 2.0 * value, above[x] + below[x] - 2.0 * value);
        let xy = (below[x + 1] - below[x - 1] - above[x + 1] + above[x - 1]) / 4.0;
        let determinant = xx * yy - xy * xy;
        if (xx + yy).powi(2) * EDGE < determinant * (EDGE + 1.0).powi(2) {
            let slope = Point::new(three[2] - three[0], below[x] - above[x]) * 0.5;
            let shift = [xy * slope.y - yy * slope.x, xy * slope.x - xx * slope.y]
                .map(|shift| (shift / determinant).clamp(-0.5, 0.5));
            found.push((Point::new(x as f32, y as f32) + shift.into(), value));
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    fn spot(deviation: f32, depth: f32) -> (Keypoint, [f32; DESCRIPTOR]) {
        let shade = |x: u32, y: u32| {
            (-((x as f32 - 49.0).powi(2) + (y as f32 - 40.0).powi(2)) / (2.0 * deviation * deviation)).exp()
        };
        let space = ScaleSpace::new(&GrayImage::from_fn(100, 90, |x, y| {
            [(128.0 - depth * shade(x, y)) as u8].into()
        }));
        let strongest = space
            .keypoints()
            .into_iter()
            .max_by(|a, b| a.contrast.abs().total_cmp(&b.contrast.abs()))
            .unwrap();
        (strongest, space.describe(&strongest))
    }

    #[test]
    fn a_spot_is_found_at_its_place_and_size_and_described_alike_at_any() {
        let (_, first) = spot(2.4, 100.0);
        for (deviation, depth) in [(2.4, 40.0), (4.8, 100.0), (9.6, 100.0)] {
            let (keypoint, descriptor) = spot(deviation, depth);
            assert!(
                (keypoint.centre - Point::new(49.5, 40.5)).length() < 0.6 && keypoint.contrast > 0.0,
                "{keypoint:?}"
            );
            assert!((0.7..1.0).contains(&(keypoint.scale / deviation)), "{keypoint:?}");
            assert!(descriptor.iter().zip(first).map(|(a, b)| a * b).sum::<f32>() > 0.9);
        }
        assert!(spot(2.4, -100.0).0.contrast < 0.0);
    }

    #[test]
    fn an_edge_has_no_keypoints() {
        assert!(
            ScaleSpace::new(&GrayImage::from_fn(80, 80, |x, _| [if x < 40 { 0 } else { 255 }].into()))
                .keypoints()
                .is_empty()
        );
    }
}
