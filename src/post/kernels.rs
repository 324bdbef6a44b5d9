//! Decodes the maps of a network that predicts nested kernels, as PSENet does.

use ndarray::{Array3, ArrayView3, Axis, Zip, s};
use rayon::prelude::*;

use super::{Component, Components, sigmoid};
use crate::geometry::{Band, Point};
use crate::{Candidates, Error, Region, Result};

/// Smaller kernels and regions, in cells, are noise.
const MIN_KERNEL: usize = 3;
const MIN_REGION: usize = 12;

/// What a candidate's score is a logistic function of. See [`features`].
pub(crate) type Features = [f32; 5];

/// The numbers that are fitted to one network's maps. Its weight file may have its own.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Decoding {
    /// The logits above which a cell is in a kernel, in a word and in a line.
    pub(crate) thresholds: [f32; 3],
    /// The coefficient of each of the [`Features`].
    pub(crate) score: Features,
}

impl Default for Decoding {
    /// Kernels are taken a little wide so that words don't fall apart, and words a little narrow since
    /// their maps spill over.
    fn default() -> Self {
        Self { thresholds: [-0.2, 0.15, 0.0], score: [0.96, 0.24, 0.59, 2.63, -6.21] }
    }
}

/// A network's raw output for one image.
///
/// For words and for lines there are the same number of maps of logits. The first is the whole
/// text, and each next one is shrunk further, down to kernels that do not touch their neighbours.
#[derive(Clone, Debug, PartialEq)]
pub struct KernelMaps {
    kernels: Array3<f32>,
    direction: Array3<f32>,
    cell: [f32; 2],
    decoding: Decoding,
}

impl KernelMaps {
    /// `kernels` is the maps for words and then those for lines, each rows × columns, and a cell
    /// of them is `cell` pixels wide and high. `direction` is the cosine and the sine of the reading
    /// direction, with half as many rows and columns, rounded up.
    pub fn new(kernels: Array3<f32>, direction: Array3<f32>, cell: [f32; 2]) -> Result<Self> {
        let (maps, rows, columns) = kernels.dim();
        if maps == 0 || maps % 2 == 1 || direction.dim() != (2, rows.div_ceil(2), columns.div_ceil(2)) {
            let (kernels, direction) = (kernels.shape(), direction.shape());
            return Err(Error::Network(format!(
                "kernels of {kernels:?} don't go with directions of {direction:?}"
            )));
        }
        Ok(Self { kernels, direction, cell, decoding: Decoding::default() })
    }

    pub(crate) fn with_decoding(self, decoding: Decoding) -> Self {
        Self { decoding, ..self }
    }

    /// The logits for words: maps × rows × columns, from the whole text to the smallest kernel.
    pub fn words(&self) -> ArrayView3<'_, f32> {
        self.kernels.slice(s![..self.kernels.dim().0 / 2, .., ..])
    }

    /// The logits for lines, laid out as those for words.
    pub fn lines(&self) -> ArrayView3<'_, f32> {
        self.kernels.slice(s![self.kernels.dim().0 / 2.., .., ..])
    }

    /// The cosine and the sine of the reading direction, at half the resolution of the logits.
    pub fn direction(&self) -> ArrayView3<'_, f32> {
        self.direction.view()
    }

    /// The width and height of a cell of the logits, in the image's pixels.
    pub fn cell_size(&self) -> [f32; 2] {
        self.cell
    }

    /// The words and lines that the maps show, in the image's pixels.
    pub fn candidates(&self) -> Candidates {
        let [words, lines] = self.with_features().map(|level| level.into_iter().map(|(region, _)| region));
        Candidates::new(words, lines.collect())
    }

    /// The words and the lines, each with what its score was made of.
    pub(crate) fn with_features(&self) -> [Vec<(Region, Features)>; 2] {
        let [_, word, line] = self.decoding.thresholds;
        rayon::join(|| self.regions(self.words(), word), || self.regions(self.lines(), line)).into()
    }

    fn regions(&self, logits: ArrayView3<'_, f32>, edge: f32) -> Vec<(Region, Features)> {
        let components = expanded(logits, self.decoding.thresholds[0], edge);
        let large = |component: &&Component| component.cells().len() >= MIN_REGION;
        let region = |component: &Component| {
            let direction = self.direction_of(component);
            let band = component.outline(Some(direction));
            let features = features(component, &band, logits);
            let score = sigmoid(features.iter().zip(self.decoding.score).map(|(x, weight)| x * weight).sum());
            let region = Region::new(band.map(|point| self.pixel(point)), score);
            (region.with_direction_score(direction.dot(band.direction())), features)
        };
        components.as_slice().par_iter().with_min_len(8).filter(large).map(region).collect()
    }

    /// A point of the maps in the image. Text that reaches the last cell reaches the image's edge.
    fn pixel(&self, point: Point) -> Point {
        let (_, rows, columns) = self.kernels.dim();
        let snap = |at: f32, end: f32| {
            if at < 1.0 {
                at.min(0.0)
            } else if at > end - 1.0 {
                at.max(end)
            } else {
                at
            }
        };
        Point::new(snap(point.x, columns as f32) * self.cell[0], snap(point.y, rows as f32) * self.cell[1])
    }

    /// The mean direction over a component's kernel. It is short where the network is unsure.
    fn direction_of(&self, component: &Component) -> Point {
        let at = |[y, x]: [usize; 2]| {
            Point::new(self.direction[[0, y / 2, x / 2]], self.direction[[1, y / 2, x / 2]])
        };
        let sum = component.kernel().map(at).fold(Point::default(), |sum, direction| sum + direction);
        sum * (component.kernel().len() as f32).recip()
    }
}

/// Progressive scale expansion: the components of the smallest kernel, grown through each larger one in
/// turn. `kernel` and `edge` are the thresholds of the kernels and of the whole text.
fn expanded(logits: ArrayView3<'_, f32>, kernel: f32, edge: f32) -> Components {
    let text = logits.index_axis(Axis(0), 0);
    let mask =
        |map| Zip::from(map).and(text).map_collect(|&inner: &f32, &outer| (inner > kernel) & (outer > edge));
    let mut maps = logits.outer_iter().rev();
    let mut components = Components::of(mask(maps.next().unwrap_or(text)).view(), MIN_KERNEL);
    if !components.as_slice().is_empty() {
        maps.for_each(|map| components.expand(mask(map).view()));
    }
    components
}

/// What tells whether a component is text and rightly outlined. The last is 1, for the intercept.
///
/// The middle map tells more than the smallest kernel, whose place is less certain even on clear text,
/// and above all on curved text.
fn features(component: &Component, band: &Band, logits: ArrayView3<'_, f32>) -> Features {
    let maps = logits.dim().0;
    let (middle, kernel) = (logits.index_axis(Axis(0), maps / 2), logits.index_axis(Axis(0), maps - 1));
    let sum: f64 = component.kernel().map(|cell| f64::from(sigmoid(middle[cell]))).sum();
    let mean = (sum / component.kernel().len() as f64).clamp(1e-3, 1.0 - 1e-3) as f32;
    let peak = component.kernel().map(|cell| kernel[cell]).fold(0.0, f32::max);
    let whole = band.grown(0.5);
    let filled = (component.cells().len() as f32 / whole.area()).min(1.0);
    [(mean / (1.0 - mean)).ln(), peak, whole.height().ln(), filled, 1.0]
}
