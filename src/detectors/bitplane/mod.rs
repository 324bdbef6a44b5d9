//! Edges, bit planes and the double-stroke test, with no weights. `docs/bitplane.md` describes it.

mod constants;
mod filters;
mod masks;
mod rows;
mod strokes;

use ndarray::Array2;
use rayon::prelude::*;

pub use self::constants::BitplaneConstants;
use self::filters::{Gradient, by_rows};
use self::rows::Row;
use self::strokes::{Ink, Letter};
use super::Kind;
use super::learned::detector;
use super::sketch::{GREEN, RED, Sketch};
use crate::error::require;
use crate::geometry::suppress;
use crate::post::{Component, Components};
use crate::{Cancel, Candidates, Device, Image, Needs, Options, Passes, Result, Stage};

const MIN_SCORE: f32 = 0.3;
/// Rows that score less are not even doubtful.
const HOPELESS: f32 = 0.12;
/// A row is a duplicate if this fraction of it lies in a better one.
const DUPLICATE: f32 = 0.6;

detector! {
    /// A detector without weights: edges, bit planes, and a test for closed contours along strokes.
    ///
    /// It is the quickest, and finds clear, straight text that runs more or less level.
    Bitplane(BitplaneScan)
}

impl Bitplane {
    /// The detector with these options and its usual constants.
    pub fn new(options: &Options) -> Result<Self> {
        Self::with_constants(BitplaneConstants::default(), options)
    }

    /// The detector with other constants.
    pub fn with_constants(constants: BitplaneConstants, options: &Options) -> Result<Self> {
        require(options.weights.is_none(), &format!("`{}` takes no weights", Kind::Bitplane))?;
        require(
            options.engine().device == Device::Cpu,
            &format!("`{}` has no network to run on a GPU", Kind::Bitplane),
        )?;
        constants.check()?;
        Ok(Self(Passes::new(BitplaneScan(constants), options)?.into()))
    }
}

struct BitplaneScan(BitplaneConstants);

/// What each stage made of a window.
struct Maps {
    equalised: Array2<u8>,
    gradient: Gradient,
    response: Array2<u8>,
    areas: Array2<bool>,
    planes: Array2<u8>,
    /// Dark, then light.
    ink: [Array2<bool>; 2],
    edges: Array2<bool>,
}

impl Maps {
    /// `None` if the window is too small for a 3×3 kernel.
    fn of(window: &Image<'_>, constants: &BitplaneConstants) -> Option<Self> {
        let shape = Some((window.height as usize, window.width as usize))
            .filter(|shape| shape.0.min(shape.1) >= 3)?;
        let grey = by_rows(shape, |y, out| window.grey_row(y, out));
        let equalised = filters::equalised(&filters::blurred(&grey), constants.tile, constants.clip);
        let gradient = Gradient::of(&equalised);
        let response = gradient.edge_response();
        let (areas, planes) = rayon::join(
            || masks::candidate_areas(&response, constants),
            || masks::top_planes(&equalised, constants.planes),
        );
        let (ink, edges) = rayon::join(
            || masks::ink(&planes, &gradient.magnitude, &areas, constants),
            || gradient.canny(&areas, constants.canny),
        );
        Some(Self { equalised, gradient, response, areas, planes, ink, edges })
    }

    fn polarity(&self, light: bool) -> (Ink<'_>, Components) {
        let ink = &self.ink[usize::from(light)];
        (Ink { ink, light, gradient: &self.gradient, edges: &self.edges }, Components::of(ink.view(), 8))
    }
}

/// All the rows of letters in a window, dark and then light.
fn rows(window: &Image<'_>, constants: &BitplaneConstants) -> Vec<Row> {
    let Some(maps) = Maps::of(window, constants) else { return Vec::new() };
    let of_polarity = |light: bool| {
        let (ink, components) = maps.polarity(light);
        let letter = |component: &Component| {
            ink.letter(component, constants).filter(|letter| letter.is_text(constants))
        };
        let letters: Vec<Letter> =
            components.as_slice().par_iter().with_min_len(64).filter_map(letter).collect();
        Row::all(&letters, constants)
    };
    [false, true].into_par_iter().flat_map_iter(of_polarity).collect()
}

#[cfg(feature = "train")]
impl BitplaneConstants {
    /// The outline of each row in `window`, with what its score is made of.
    pub(crate) fn rows_with_features(&self, window: &Image<'_>) -> Vec<(crate::Region, [f32; 10])> {
        rows(window, self).into_iter().map(|row| (row.line.clone(), row.features())).collect()
    }
}

impl BitplaneScan {
    fn candidates(&self, window: &Image<'_>, cancel: &Cancel) -> Result<Candidates> {
        cancel.check()?;
        let constants = &self.0;
        let mut rows = rows(window, constants);
        rows.retain(|row| row.line.score > HOPELESS);
        rows.sort_by(|a, b| b.line.score.total_cmp(&a.line.score));
        // The holes in letters, and the gaps between them, make rows of the other polarity.
        let band = |i: usize| &rows[i].line.band;
        let bounds: Vec<_> = rows.iter().map(|row| row.line.band.bounds()).collect();
        let kept = suppress(&bounds, |i, kept| kept.iter().any(|&j| band(i).ioa(band(j)) > DUPLICATE));
        let rows = kept.iter().map(|&i| &rows[i]);
        Ok(Candidates::new(
            rows.clone().flat_map(|row| row.words(constants)),
            rows.map(|row| row.line.clone()).collect(),
        ))
    }

    fn stages(&self, window: &Image<'_>) -> Result<Vec<Stage>> {
        let Some(maps) = Maps::of(window, &self.0) else { return Ok(Vec::new()) };
        let mut contours = Sketch::dimmed(window);
        for (ink, components) in [false, true].map(|light| maps.polarity(light)) {
            for (component, letter) in
                components.iter().filter_map(|component| Some((component, ink.letter(component, &self.0)?)))
            {
                ink.contour(component)
                    .into_iter()
                    .for_each(|cell| contours.dot(cell, if letter.is_text(&self.0) { GREEN } else { RED }));
            }
        }
        let ink = ndarray::Zip::from(&maps.ink[0])
            .and(&maps.ink[1])
            .map_collect(|&dark, &light| 128 + 127 * u8::from(light) - 128 * u8::from(dark));
        let grey = |map: &Array2<u8>| Sketch::of(map.view(), |value| value);
        Ok(vec![
            grey(&maps.equalised).named("equalised"),
            grey(&maps.response).named("edge-kernels"),
            Sketch::dimmed(window)
                .glowing(maps.areas.mapv(|inside| 0.3 * f32::from(inside)).view(), 1.0)
                .named("candidates"),
            grey(&maps.planes).named("bit-planes"),
            grey(&ink).named("threshold"),
            Sketch::of(maps.edges.view(), |edge| 255 * u8::from(edge)).named("canny"),
            contours.named("contours"),
        ])
    }

    fn needs(&self) -> Needs {
        Needs::default().with_heights(9.0..=100.0).with_min_score(MIN_SCORE)
    }
}
