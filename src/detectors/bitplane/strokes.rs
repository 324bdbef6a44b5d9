//! The double-stroke test: a letter's contour is closed, and runs along both sides of a stroke.

use ndarray::Array2;

use super::constants::BitplaneConstants;
use super::filters::Gradient;
use super::masks::bounds;
use crate::geometry::{Point, Rect};
use crate::post::Component;

/// The most points of a contour that are tried.
const TRIED: usize = 32;

/// A component of ink that may be a letter, or several that touch.
#[derive(Clone, Copy, Debug)]
pub(super) struct Letter {
    pub(super) bounds: Rect,
    /// The fraction of its contour that Canny's edges run along.
    pub(super) closed: f32,
    /// The fraction of its contour that faces another part across the usual width of its strokes.
    pub(super) double: f32,
    pub(super) stroke: f32,
    /// The mean gradient on its contour.
    pub(super) contrast: f32,
    /// The fraction of its box that is ink.
    pub(super) filled: f32,
}

/// One polarity of a window.
pub(super) struct Ink<'a> {
    pub(super) ink: &'a Array2<bool>,
    pub(super) light: bool,
    pub(super) gradient: &'a Gradient,
    pub(super) edges: &'a Array2<bool>,
}

impl Ink<'_> {
    pub(super) fn contour(&self, component: &Component) -> Vec<[usize; 2]> {
        let is_ink = |cell: [usize; 2]| self.ink.get(cell) == Some(&true);
        let inner = |&[y, x]: &[usize; 2]| {
            is_ink([y.wrapping_sub(1), x])
                && is_ink([y + 1, x])
                && is_ink([y, x.wrapping_sub(1)])
                && is_ink([y, x + 1])
        };
        component.cells().filter(|cell| !inner(cell)).collect()
    }

    /// The way into the ink.
    fn inwards(&self, cell: [usize; 2]) -> Point {
        let gradient = Point::new(self.gradient.across[cell].into(), self.gradient.down[cell].into()).unit();
        if self.light { gradient } else { -gradient }
    }

    /// How far it is from `cell` across the ink, if the edge there faces back.
    fn stroke(&self, cell: [usize; 2], longest: usize) -> Option<f32> {
        let (start, inwards) = (Point::new(cell[1] as f32 + 0.5, cell[0] as f32 + 0.5), self.inwards(cell));
        let cells = (1..=longest)
            .map(|step| start + inwards * step as f32)
            .map(|at| [at.y, at.x].map(|at| at as isize as usize));
        let (steps, end) = cells.enumerate().find(|&(_, cell)| self.ink.get(cell) != Some(&true))?;
        (self.ink.get(end).is_some() && self.inwards(end).dot(inwards) < -0.7).then_some(steps as f32 + 1.0)
    }

    /// `None` if its size or shape is no letter's. It still has to pass [`Letter::is_text`].
    pub(super) fn letter(&self, component: &Component, constants: &BitplaneConstants) -> Option<Letter> {
        let bounds = bounds(component);
        let (short, long) = (bounds.width().min(bounds.height()), bounds.width().max(bounds.height()));
        let filled = component.cells().len() as f32 / (short * long);
        if long < constants.sizes[0] || short > constants.sizes[1] || long > 14.0 * short || filled < 0.12 {
            return None;
        }
        let contour = self.contour(component);
        let tried = contour.iter().copied().step_by(contour.len().div_ceil(TRIED));
        let on_edge = |&[y, x]: &[usize; 2]| {
            (y.saturating_sub(1)..y + 2)
                .any(|y| (x.saturating_sub(1)..x + 2).any(|x| self.edges.get([y, x]) == Some(&true)))
        };
        let count = tried.len() as f32;
        let closed = tried.clone().filter(on_edge).count() as f32 / count;
        let mut widths: Vec<_> = tried
            .clone()
            .filter(|_| closed >= constants.closed)
            .filter_map(|cell| self.stroke(cell, (0.6 * long) as usize))
            .collect();
        widths.sort_by(f32::total_cmp);
        let stroke = widths.get(widths.len() / 2).copied().unwrap_or(1.0);
        let double = widths.iter().filter(|&&width| (width - stroke).abs() <= 1.0 + 0.4 * stroke).count()
            as f32
            / count;
        let contrast = tried.map(|cell| f32::from(self.gradient.magnitude[cell])).sum::<f32>() / count;
        Some(Letter { bounds, closed, double, stroke, contrast, filled })
    }
}

impl Letter {
    pub(super) fn is_text(&self, constants: &BitplaneConstants) -> bool {
        self.closed >= constants.closed && self.double >= constants.double
    }
}
