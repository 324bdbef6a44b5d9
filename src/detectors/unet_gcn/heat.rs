//! What the U-Net is trained towards: a bell of heat on each character, with its size.
//!
//! Only synthetic text has labels for characters. In other words they are guessed from the
//! transcription. Without one, a word in which the network finds characters teaches it nothing, and
//! one in which it finds none is cut into even steps.

use ndarray::{Array2, s};

use super::components::{Character, STRIDE};
use super::map;
use crate::Level;
use crate::dataset::{Mark, Truth, letter_width};
use crate::geometry::{Band, Bands, Point, polygon};

/// The width of a letter over its height, where nothing tells more.
const USUAL_WIDTH: f32 = 0.6;

#[derive(Clone, Copy, Default)]
pub(super) struct Cell {
    pub(super) heat: f32,
    pub(super) unknown: bool,
    /// As in the maps: two sizes, and the direction if it is known.
    pub(super) size: [f32; 2],
    pub(super) direction: Option<Point>,
}

/// The widths of the letters of `word`, or `None` if it is to teach nothing.
fn guessed_widths(word: &Mark, found: &Bands) -> Option<Vec<f32>> {
    let (length, height) = (word.band.length(), word.band.height());
    let widths: Vec<_> = word.text.chars().map(letter_width).collect();
    // A transcription that can't be of this box is a placeholder.
    let fits = (0.25..1.3).contains(&(length / height / widths.len() as f32));
    if word.directed && fits && word.text.chars().all(|sign| sign < '\u{500}') {
        return Some(widths);
    }
    let covered: f32 = found.inside(&word.band).into_iter().map(|i| found[i].length()).sum();
    (covered < 0.3 * length)
        .then(|| vec![1.0; ((length / height / USUAL_WIDTH).round() as usize).clamp(1, 200)])
}

fn paint(cells: &mut Array2<Cell>, band: &Band, directed: bool) {
    let (centre, along, width, height) =
        (band.centre(), band.direction(), band.length().max(1.0), band.height().max(2.0));
    let outline = band.map(|point| point * STRIDE.recip()).polygon();
    polygon::fill(&outline, cells.dim().into(), |y, xs| {
        for x in xs {
            let offset = Point::new(x as f32 + 0.5, y as f32 + 0.5) * STRIDE - centre;
            let heat =
                (-8.0 * ((along.dot(offset) / width).powi(2) + (along.cross(offset) / height).powi(2))).exp();
            let size = [height, width].map(|side| (side / map::UNIT).ln());
            cells[[y, x]] = Cell { heat, unknown: false, size, direction: directed.then_some(along) };
        }
    });
}

/// For a square crop with this side, in which the network has `found` these characters.
pub(super) fn targets(truth: &Truth, side: usize, found: &[Character]) -> Array2<Cell> {
    let mut cells = Array2::<Cell>::default([side / 2; 2]);
    let labelled = Bands::new(truth.at(Level::Char).map(|mark| mark.band.clone()).collect());
    let found = Bands::new(found.iter().map(Character::band).collect());
    truth.at(Level::Char).for_each(|mark| paint(&mut cells, &mark.band, mark.directed));
    for word in truth.at(Level::Word).filter(|word| labelled.inside(&word.band).is_empty()) {
        if let Some(widths) = word.is_legible().then(|| guessed_widths(word, &found)).flatten() {
            let (total, mut from) = (widths.iter().sum::<f32>() / 0.96, 0.02);
            for width in widths {
                paint(&mut cells, &word.band.part(from, from + width / total), word.directed);
                from += width / total;
            }
        } else {
            let outline = word.band.map(|point| point * STRIDE.recip()).grown(0.5).polygon();
            polygon::fill(&outline, cells.dim().into(), |y, xs| {
                cells.slice_mut(s![y, xs]).fill(Cell { unknown: true, ..Cell::default() })
            });
        }
    }
    cells
}
