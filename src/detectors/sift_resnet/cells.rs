//! The four grids: their cells that have keypoints, the bag of words around each, and the regions of
//! interest that the cells which pass the filter are merged into.

use std::collections::BTreeMap;

use image::GrayImage;
use ndarray::Array3;
use rayon::prelude::*;

use super::boxes::RotatedBox;
use super::sift::{DESCRIPTOR, Keypoint, ScaleSpace};
use crate::geometry::Point;

/// The side of each grid's cells, and the largest scale of the keypoints that it takes.
const GRIDS: [(f32, f32); 4] = [(8.0, 1.7), (12.0, 2.4), (16.0, 4.7), (32.0, f32::MAX)];
/// A cell keeps only its strongest keypoints, which bounds the work on any texture.
const MOST_IN_A_CELL: usize = 2;
/// A keypoint's descriptor, and then its scale and its contrast.
pub(super) const CHANNELS: usize = DESCRIPTOR + 4;
/// The logit from which a cell passes the filter.
const KEEP_LOGIT: f32 = -1.2;

pub(super) struct Cell {
    grid: usize,
    /// Row and column.
    place: [i32; 2],
    /// The mean of its keypoints.
    centre: Point,
    keypoints: std::ops::Range<usize>,
}

#[cfg(feature = "train")]
impl Cell {
    /// What the regressor is first shown of it.
    pub(super) fn view(&self) -> RotatedBox {
        RotatedBox::first_view(self.centre, GRIDS[self.grid].0)
    }
}

pub(super) struct Cells {
    pub(super) keypoints: Vec<Keypoint>,
    /// One row of the keypoints' [`CHANNELS`].
    pub(super) descriptors: Array3<f32>,
    /// In the order of their grids and places.
    pub(super) cells: Vec<Cell>,
}

impl Cells {
    pub(super) fn of(grey: &GrayImage) -> Self {
        let (space, mut by_cell) = (ScaleSpace::new(grey), BTreeMap::<_, Vec<Keypoint>>::new());
        for keypoint in space.keypoints() {
            let grid = GRIDS.partition_point(|grid| grid.1 < keypoint.scale);
            by_cell
                .entry((grid, [keypoint.centre.y, keypoint.centre.x].map(|at| (at / GRIDS[grid].0) as i32)))
                .or_default()
                .push(keypoint);
        }
        let (mut keypoints, mut cells) = (Vec::new(), Vec::new());
        for ((grid, place), mut own) in by_cell {
            own.sort_by(|a, b| b.contrast.abs().total_cmp(&a.contrast.abs()));
            own.truncate(MOST_IN_A_CELL);
            let centre = own.iter().fold(Point::default(), |sum, keypoint| sum + keypoint.centre)
                * (own.len() as f32).recip();
            cells.push(Cell { grid, place, centre, keypoints: keypoints.len()..keypoints.len() + own.len() });
            keypoints.extend(own);
        }
        let mut descriptors = Array3::zeros((1, keypoints.len(), CHANNELS));
        let rows = descriptors.as_slice_mut().unwrap_or_default().par_chunks_mut(CHANNELS);
        rows.zip(&keypoints).with_min_len(256).for_each(|(row, keypoint)| {
            row.iter_mut().zip(space.describe(keypoint)).for_each(|(out, value)| *out = 12.0 * value - 0.8);
            let contrast = (keypoint.contrast.abs() / 5.0).ln();
            row[DESCRIPTOR..].copy_from_slice(&[
                keypoint.scale.log2() - 1.5,
                2.0 * contrast,
                contrast * contrast,
                keypoint.contrast.signum(),
            ]);
        });
        Self { keypoints, descriptors, cells }
    }

    /// The cells of the same grid that touch cell `i`, and that one itself.
    fn around(&self, i: usize) -> impl Iterator<Item = usize> {
        let Cell { grid, place: [row, column], .. } = self.cells[i];
        let first =
            move |place: [i32; 2]| self.cells.partition_point(|cell| (cell.grid, cell.place) < (grid, place));
        (row - 1..=row + 1).flat_map(move |row| first([row, column - 1])..first([row, column + 2]))
    }

    /// The keypoints in the bag of cell `i`, with the fraction that each has in it. A bag with few in
    /// it is not filled up, so that it says less.
    pub(super) fn bag(&self, i: usize) -> Vec<(usize, f32)> {
        let members = self
            .around(i)
            .flat_map(|j| self.cells[j].keypoints.clone().map(move |k| (k, if j == i { 2.0 } else { 1.0 })));
        let members: Vec<(usize, f32)> = members.collect();
        let total = members.iter().map(|member| member.1).sum::<f32>() + 1.0;
        members.into_iter().map(|(k, weight)| (k, weight / total)).collect()
    }

    /// The filter's logit for each cell. It is linear in the bag's histogram, so it is a mean of
    /// what it gives to each keypoint's words: their `votes`.
    pub(super) fn logits(&self, votes: &[f32]) -> Vec<f32> {
        (0..self.cells.len())
            .map(|i| self.bag(i).into_iter().map(|(k, fraction)| fraction * votes[k]).sum())
            .collect()
    }

    /// The cells that pass, best first, each merged with the one or two nearest others that do.
    pub(super) fn regions(&self, logits: &[f32]) -> Vec<RotatedBox> {
        let mut free: Vec<_> = logits.iter().map(|&logit| logit > KEEP_LOGIT).collect();
        let mut order: Vec<_> = (0..logits.len()).filter(|&i| free[i]).collect();
        order.sort_by(|&a, &b| logits[b].total_cmp(&logits[a]));
        let merged = |i: usize| {
            let mut near: Vec<_> = free[i].then(|| self.around(i).filter(|&j| free[j]).collect())?;
            let distance = |j: &usize| (self.cells[*j].centre - self.cells[i].centre).length();
            near.sort_by(|a, b| distance(a).total_cmp(&distance(b)));
            near.truncate(3);
            near.iter().for_each(|&j| free[j] = false);
            let sum = near.iter().fold(Point::default(), |sum, &j| sum + self.cells[j].centre);
            Some(RotatedBox::first_view(sum * (near.len() as f32).recip(), GRIDS[self.cells[i].grid].0))
        };
        order.into_iter().filter_map(merged).collect()
    }
}
