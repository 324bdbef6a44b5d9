//! How the labels and the detections of one image overlap. Only pairs that touch are measured.

use i_overlay::core::fill_rule::FillRule;
use i_overlay::core::overlay_rule::OverlayRule;
use i_overlay::float::simplify::SimplifyShape;
use i_overlay::float::single::SingleFloatOverlay;

use super::{Prediction, Protocol};
use crate::dataset::Label;
use crate::geometry::{Point, Rect, RectIndex, RotatedRect, polygon};
use crate::sorting::SortByFloat;

type Contours = Vec<Vec<[f64; 2]>>;

/// A region as one protocol measures it.
pub(super) struct Shape {
    /// Outlines have a positive area, and holes a negative one.
    contours: Contours,
    bounds: Rect,
    is_upright_box: bool,
    pub(super) area: f64,
}

fn area(contours: &Contours) -> f64 {
    let twice = |contour: &Vec<[f64; 2]>| {
        let next = contour.iter().cycle().skip(1);
        contour.iter().zip(next).map(|(a, b)| a[0] * b[1] - a[1] * b[0]).sum::<f64>()
    };
    contours.iter().map(twice).sum::<f64>().abs() / 2.0
}

fn combine(a: &Contours, b: &Contours, rule: OverlayRule) -> Contours {
    a.overlay(b, rule, FillRule::NonZero).concat()
}

impl Shape {
    fn new(corners: &[Point], protocol: Protocol) -> Self {
        let mut bounds = Rect::around(corners.iter().copied());
        let mut corners = corners.to_vec();
        if protocol == Protocol::Icdar2013 {
            // Its right and bottom are the last pixels inside.
            bounds = Rect { right: bounds.right + 1.0, bottom: bounds.bottom + 1.0, ..bounds };
            corners = bounds.corners().into();
        }
        let mut contours = vec![corners.iter().map(|p| [p.x, p.y].map(f64::from)).collect::<Vec<_>>()];
        if corners.len() != 4 || !polygon::is_simple(&corners) {
            contours = contours.simplify_shape(FillRule::EvenOdd).concat();
        }
        let area = area(&contours);
        Self { is_upright_box: area == box_area(bounds), contours, bounds, area }
    }

    fn shared(&self, other: &Self) -> f64 {
        let both = box_area(self.bounds.intersection(other.bounds));
        if both == 0.0 || self.area == 0.0 || other.area == 0.0 {
            0.0
        } else if self.is_upright_box && other.is_upright_box {
            both
        } else {
            area(&combine(&self.contours, &other.contours, OverlayRule::Intersect))
                .min(self.area)
                .min(other.area)
        }
    }
}

fn box_area(rect: Rect) -> f64 {
    (f64::from(rect.right) - f64::from(rect.left)) * (f64::from(rect.bottom) - f64::from(rect.top))
}

/// A label and a detection that overlap.
pub(super) struct Pair {
    pub(super) label: usize,
    pub(super) found: usize,
    pub(super) shared: f64,
    /// The share of the label that is in the detection: σ.
    pub(super) of_label: f64,
    /// The share of the detection that is in the label: τ.
    pub(super) of_found: f64,
    pub(super) iou: f64,
}

pub(super) struct Overlaps<'a> {
    pub(super) protocol: Protocol,
    pub(super) labels: &'a [Label],
    pub(super) found: &'a [Prediction],
    label_shapes: Vec<Shape>,
    pub(super) found_shapes: Vec<Shape>,
    pub(super) pairs: Vec<Pair>,
    /// The pairs of each label, with the detections by falling score, and those of each detection.
    pub(super) by_label: Vec<Vec<usize>>,
    pub(super) by_found: Vec<Vec<usize>>,
}

impl<'a> Overlaps<'a> {
    pub(super) fn new(protocol: Protocol, labels: &'a [Label], found: &'a [Prediction]) -> Self {
        let label_shapes: Vec<_> = labels.iter().map(|label| Shape::new(&label.polygon, protocol)).collect();
        let found_shapes: Vec<_> = found.iter().map(|one| Shape::new(&one.polygon, protocol)).collect();
        let index = RectIndex::new(found_shapes.iter().map(|shape| shape.bounds));
        let (mut pairs, mut by_label, mut by_found) =
            (Vec::new(), vec![Vec::new(); labels.len()], vec![Vec::new(); found.len()]);
        for (label, shape) in label_shapes.iter().enumerate() {
            let mut near = index.touching(shape.bounds);
            near.sort_by_float(|&i| -found[i].rank());
            for (found, other) in near.into_iter().map(|i| (i, &found_shapes[i])) {
                let shared = shape.shared(other);
                if shared > 0.0 {
                    by_label[label].push(pairs.len());
                    by_found[found].push(pairs.len());
                    let iou = shared / (shape.area + other.area - shared);
                    pairs.push(Pair {
                        label,
                        found,
                        shared,
                        of_label: shared / shape.area,
                        of_found: shared / other.area,
                        iou,
                    });
                }
            }
        }
        Self { protocol, labels, found, label_shapes, found_shapes, pairs, by_label, by_found }
    }

    /// The share of a pair's detection that lies on other labels and outside its own.
    pub(super) fn on_others(&self, pair: &Pair) -> f64 {
        let found = &self.found_shapes[pair.found];
        let mut rest = None;
        for other in self.by_found[pair.found]
            .iter()
            .map(|&i| self.pairs[i].label)
            .filter(|&other| other != pair.label)
        {
            let outside =
                || combine(&found.contours, &self.label_shapes[pair.label].contours, OverlayRule::Difference);
            rest = Some(combine(
                &rest.unwrap_or_else(outside),
                &self.label_shapes[other].contours,
                OverlayRule::Difference,
            ));
        }
        rest.map_or(0.0, |rest| ((found.area - pair.shared - area(&rest)) / found.area).max(0.0))
    }

    /// Whether a pair's rectangles are within π/8 of each other, and overlap by more than half once
    /// each is turned upright about its own centre.
    pub(super) fn agree_as_rectangles(&self, pair: &Pair) -> bool {
        let label = RotatedRect::smallest(&self.labels[pair.label].polygon).facing(Point::RIGHT);
        let found = RotatedRect::smallest(&self.found[pair.found].polygon).facing(label.direction());
        let upright = |rect: RotatedRect| {
            let half = Point::new(rect.width(), rect.height()) * 0.5;
            Rect::around([rect.centre() - half, rect.centre() + half])
        };
        let shared = box_area(upright(label).intersection(upright(found)));
        let union = box_area(upright(label)) + box_area(upright(found)) - shared;
        label.direction().dot(found.direction()) > std::f32::consts::FRAC_PI_8.cos() && shared > 0.5 * union
    }

    /// How many of the labels that count are each mostly filled by two or more detections, as a
    /// line is by its words.
    pub(super) fn divided_labels(&self) -> usize {
        let divided = |(label, pairs): &(&Label, &Vec<usize>)| {
            let inside = pairs.iter().map(|&i| &self.pairs[i]).filter(|pair| pair.of_found > 0.5);
            !label.ignored
                && inside.clone().count() > 1
                && inside.map(|pair| pair.of_label).sum::<f64>() > 0.5
        };
        self.labels.iter().zip(&self.by_label).filter(divided).count()
    }
}
