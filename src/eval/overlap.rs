//! How the labels and the detections of one image overlap. Only pairs that touch are measured.

use super::{Prediction, Protocol};
use crate::dataset::Label;
use crate::geometry::{Point, Rect, RectIndex, RotatedRect, Shape};

/// A region as one protocol measures it.
fn shape(corners: &[Point], protocol: Protocol) -> Shape {
    if protocol != Protocol::Icdar2013 {
        return Shape::new(corners);
    }
    // Its right and bottom are the last pixels inside.
    let bounds = Rect::around(corners.iter().copied());
    Shape::new(&Rect { right: bounds.right + 1.0, bottom: bounds.bottom + 1.0, ..bounds }.corners())
}

/// A label and a detection that overlap.
pub(super) struct Pair {
    pub(super) label: usize,
    pub(super) found: usize,
    pub(super) shared: f64,
    /// The fraction of the label that is in the detection: σ.
    pub(super) of_label: f64,
    /// The fraction of the detection that is in the label: τ.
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
        let label_shapes: Vec<_> = labels.iter().map(|label| shape(&label.polygon, protocol)).collect();
        let found_shapes: Vec<_> = found.iter().map(|one| shape(&one.polygon, protocol)).collect();
        let index = RectIndex::new(found_shapes.iter().map(|shape| shape.bounds));
        let (mut pairs, mut by_label, mut by_found) =
            (Vec::new(), vec![Vec::new(); labels.len()], vec![Vec::new(); found.len()]);
        for (label, shape) in label_shapes.iter().enumerate() {
            let mut near = index.touching(shape.bounds);
            near.sort_by(|&a, &b| found[b].rank().total_cmp(&found[a].rank()));
            for (found, other) in near.into_iter().map(|i| (i, &found_shapes[i])) {
                let shared = shape.intersection(other);
                if shared > 0.0 {
                    by_label[label].push(pairs.len());
                    by_found[found].push(pairs.len());
                    let iou = shape.over_union(other, shared);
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

    /// The fraction of a pair's detection that lies on other labels and outside its own.
    pub(super) fn on_others(&self, pair: &Pair) -> f64 {
        let found = &self.found_shapes[pair.found];
        let labels = self.by_found[pair.found].iter().map(|&i| self.pairs[i].label);
        let mut others = labels.filter(|&other| other != pair.label).peekable();
        if others.peek().is_none() {
            return 0.0;
        }
        let rest = found.area_outside([pair.label].into_iter().chain(others).map(|i| &self.label_shapes[i]));
        ((found.area - pair.shared - rest) / found.area).max(0.0)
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
        let shared = upright(label).intersection(upright(found)).exact_area();
        let union = upright(label).exact_area() + upright(found).exact_area() - shared;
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
