//! The protocols' rules.

use super::overlap::{Overlaps, Pair};
use super::{Prediction, Protocol, Scores};
use crate::dataset::Label;

/// What became of a label or a detection.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Fate {
    Unmatched,
    Matched,
    /// A don't-care label, or a detection that lies on one.
    Ignored,
    /// A detection that scores less than the threshold.
    Absent,
}

use Fate::*;

pub(super) struct Matching {
    pub(super) scores: Scores,
    pub(super) labels: Vec<Fate>,
    pub(super) found: Vec<Fate>,
}

/// DetEval's credit for text that is found in pieces.
const SCATTERED: f64 = 0.8;

fn rounded(value: f64, places: i32) -> f64 {
    (value * 10_f64.powi(places)).round_ties_even() / 10_f64.powi(places)
}

impl Matching {
    fn credit(&mut self, pairs: &[&Pair], recall: f64, precision: f64) {
        for pair in pairs {
            (self.labels[pair.label], self.found[pair.found]) = (Matched, Matched);
        }
        self.scores.recall_credit += recall;
        self.scores.precision_credit += precision;
    }

    fn is_free(&self, pair: &Pair) -> bool {
        self.labels[pair.label] == Unmatched && self.found[pair.found] == Unmatched
    }

    fn counts(&self, pair: &Pair) -> bool {
        [self.labels[pair.label], self.found[pair.found]]
            .iter()
            .all(|fate| matches!(fate, Unmatched | Matched))
    }
}

impl Protocol {
    /// The scores of one image. Those of several add up with `sum`.
    pub fn score(self, labels: &[Label], predictions: &[Prediction]) -> Scores {
        Overlaps::new(self, labels, predictions).matched(f32::MIN).scores
    }
}

impl Overlaps<'_> {
    fn row(&self, label: usize) -> impl Iterator<Item = &Pair> + Clone {
        self.by_label[label].iter().map(|&i| &self.pairs[i])
    }

    fn column(&self, found: usize) -> impl Iterator<Item = &Pair> + Clone {
        self.by_found[found].iter().map(|&i| &self.pairs[i])
    }

    /// Matches the labels to the detections that score at least `threshold`.
    pub(super) fn matched(&self, threshold: f32) -> Matching {
        let on_ignored = |pair: &Pair| {
            self.labels[pair.label].ignored
                && match self.protocol {
                    Protocol::Icdar2015 | Protocol::Tiou => pair.of_found > 0.5,
                    Protocol::Icdar2013 => pair.of_found > 0.4,
                    Protocol::TotalText => pair.shared / (self.found_shapes[pair.found].area + 1.0) > 0.5,
                    Protocol::MsraTd500 => false,
                }
        };
        let fate = |i: usize| match self.found[i].rank() >= threshold {
            true if self.column(i).any(on_ignored) => Ignored,
            true => Unmatched,
            false => Absent,
        };
        let labels =
            self.labels.iter().map(|label| if label.ignored { Ignored } else { Unmatched }).collect();
        let mut m =
            Matching { scores: Scores::default(), labels, found: (0..self.found.len()).map(fate).collect() };
        match self.protocol {
            Protocol::Icdar2015 | Protocol::Tiou => self.by_iou(&mut m),
            Protocol::Icdar2013 => self.deteval_boxes(&mut m),
            Protocol::TotalText => self.deteval_polygons(&mut m),
            Protocol::MsraTd500 => self.by_rectangles(&mut m),
        }
        let counted =
            |fates: &[Fate]| fates.iter().filter(|fate| matches!(fate, Unmatched | Matched)).count();
        (m.scores.labels, m.scores.detections) = (counted(&m.labels), counted(&m.found));
        m
    }

    fn by_iou(&self, m: &mut Matching) {
        let tight = |excess: f64| if excess <= 0.01 { 1.0 } else { 1.0 - excess };
        // The first that is good enough, and not the best.
        for pair in self.pairs.iter().filter(|pair| pair.iou > 0.5) {
            if m.is_free(pair) && self.protocol == Protocol::Tiou {
                m.credit(
                    &[pair],
                    pair.iou * tight(1.0 - pair.of_label),
                    pair.iou * tight(self.on_others(pair)),
                );
            } else if m.is_free(pair) {
                m.credit(&[pair], 1.0, 1.0);
            }
        }
    }

    fn by_rectangles(&self, m: &mut Matching) {
        // A difficult label counts only if it is found, and gets no detection that a plain one needs.
        for fate in [Unmatched, Ignored] {
            for pair in &self.pairs {
                if m.labels[pair.label] == fate
                    && m.found[pair.found] == Unmatched
                    && self.agree_as_rectangles(pair)
                {
                    m.credit(&[pair], 1.0, 1.0);
                }
            }
        }
    }

    /// The rule's test of the distance between centres can't fail for boxes that overlap.
    fn deteval_boxes(&self, m: &mut Matching) {
        const RECALL: f64 = 0.8;
        const PRECISION: f64 = 0.4;
        let fits = |pair: &Pair| pair.of_label >= RECALL && pair.of_found >= PRECISION;
        for pair in self.pairs.iter().filter(|pair| fits(pair)) {
            let rival = |other: &&Pair| m.found[other.found] != Absent && (fits(other) || m.counts(other));
            if m.is_free(pair)
                && self.row(pair.label).chain(self.column(pair.found)).filter(rival).count() == 2
            {
                m.credit(&[pair], 1.0, 1.0);
            }
        }
        for row in (0..self.labels.len()).map(|label| self.row(label)) {
            let pieces: Vec<_> =
                row.clone().filter(|pair| m.is_free(pair) && pair.of_found >= PRECISION).collect();
            if rounded(pieces.iter().map(|pair| pair.of_label).sum(), 4) >= RECALL
                && row.filter(|pair| m.counts(pair)).count() >= 2
            {
                let each = if pieces.len() == 1 { 1.0 } else { SCATTERED };
                m.credit(&pieces, each, each * pieces.len() as f64);
            }
        }
        for column in (0..self.found.len()).map(|found| self.column(found)) {
            let merged: Vec<_> =
                column.clone().filter(|pair| m.is_free(pair) && pair.of_label >= RECALL).collect();
            if rounded(merged.iter().map(|pair| pair.of_found).sum(), 4) >= PRECISION
                && column.filter(|pair| m.counts(pair)).count() >= 2
            {
                m.credit(&merged, merged.len() as f64, 1.0);
            }
        }
    }

    fn deteval_polygons(&self, m: &mut Matching) {
        const RECALL: f64 = 0.7;
        const PRECISION: f64 = 0.6;
        let (sigma, tau) = (|pair: &Pair| rounded(pair.of_label, 2), |pair: &Pair| rounded(pair.of_found, 2));
        for label in 0..self.labels.len() {
            // The label's one pair that passes a test, if its detection passes it with no other.
            let only = |passes: &dyn Fn(&Pair) -> bool| {
                let passing = |pair: &&Pair| m.counts(pair) && passes(pair);
                let [pair] = self.row(label).filter(passing).collect::<Vec<_>>()[..] else { return None };
                (self.column(pair.found).filter(passing).count() == 1).then_some(pair)
            };
            if let (Some(pair), Some(_)) =
                (only(&|pair| sigma(pair) > RECALL), only(&|pair| tau(pair) > PRECISION))
            {
                m.credit(&[pair], 1.0, 1.0);
            }
        }
        for row in (0..self.labels.len()).map(|label| self.row(label)) {
            let pieces: Vec<_> =
                row.clone().filter(|pair| m.is_free(pair) && tau(pair) >= PRECISION).collect();
            if pieces.iter().map(|pair| sigma(pair)).sum::<f64>() >= RECALL
                && row.filter(|pair| m.counts(pair) && sigma(pair) > 0.0).count() >= 2
            {
                let each = if pieces.len() == 1 { 1.0 } else { SCATTERED };
                m.credit(&pieces, each, each * pieces.len() as f64);
            }
        }
        for column in (0..self.found.len()).map(|found| self.column(found)) {
            // The official script compares σ with the threshold for precision here.
            let merged: Vec<_> =
                column.clone().filter(|pair| m.is_free(pair) && sigma(pair) >= PRECISION).collect();
            let enough = merged.iter().map(|pair| tau(pair)).sum::<f64>() >= PRECISION;
            if enough && column.filter(|pair| m.counts(pair) && tau(pair) > 0.0).count() >= 2 {
                match merged[..] {
                    [pair] if sigma(pair) >= RECALL => m.credit(&merged, 1.0, 1.0),
                    [_] => {}
                    _ => m.credit(&merged, SCATTERED * merged.len() as f64, SCATTERED),
                }
            }
        }
    }
}
