//! Credits and counts, and the figures that come of them.

use std::iter::Sum;

/// Credits and counts, which are summed over all the images before they are divided.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[doc(alias("metrics"))]
pub struct Scores {
    pub(super) recall_credit: f64,
    pub(super) precision_credit: f64,
    pub(super) labels: usize,
    pub(super) detections: usize,
}

fn ratio(part: f64, whole: f64) -> f64 {
    if whole > 0.0 { part / whole } else { 0.0 }
}

impl Scores {
    /// From 0 to 1, and 0 if no detection counts.
    pub fn precision(self) -> f64 {
        ratio(self.precision_credit, self.detections as f64)
    }

    /// From 0 to 1, and 0 if no label counts.
    pub fn recall(self) -> f64 {
        ratio(self.recall_credit, self.labels as f64)
    }

    /// The harmonic mean of precision and recall.
    #[doc(alias("f1", "hmean", "f_measure"))]
    pub fn f(self) -> f64 {
        ratio(2.0 * self.precision() * self.recall(), self.precision() + self.recall())
    }

    /// The labels that count.
    pub fn labels(self) -> usize {
        self.labels
    }

    /// The detections that count.
    pub fn detections(self) -> usize {
        self.detections
    }

    /// The misses and false alarms, in part where the credit is.
    pub(crate) fn errors(self) -> f64 {
        (self.labels + self.detections) as f64 - self.recall_credit - self.precision_credit
    }
}

impl Sum for Scores {
    fn sum<I: Iterator<Item = Self>>(all: I) -> Self {
        all.fold(Self::default(), |a, b| Self {
            recall_credit: a.recall_credit + b.recall_credit,
            precision_credit: a.precision_credit + b.precision_credit,
            labels: a.labels + b.labels,
            detections: a.detections + b.detections,
        })
    }
}

/// The 95% interval of F, by resampling whole images, since errors come in clusters.
pub(super) fn interval(images: &[Scores]) -> Option<[f64; 2]> {
    const ROUNDS: usize = 1000;
    if images.len() < 2 {
        return None;
    }
    // Seeded, so that the same results print the same interval.
    let mut random = fastrand::Rng::with_seed(0);
    let mut round =
        || images.iter().map(|_| images[random.u64(..images.len() as u64) as usize]).sum::<Scores>().f();
    let mut all: Vec<_> = (0..ROUNDS).map(|_| round()).collect();
    all.sort_by(f64::total_cmp);
    Some([all[ROUNDS / 40], all[ROUNDS - 1 - ROUNDS / 40]])
}
