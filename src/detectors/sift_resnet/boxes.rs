//! Rotated boxes: the views that the regressor is shown, and the words that it finds in them.

use image::GrayImage;

use crate::Image;
use crate::geometry::{Band, Point, nms, suppress};
use crate::pixels::resized;
use crate::post::sigmoid;

/// The regressor's outputs: the middle of the box, the way from there to its end and its height, in
/// shares of the view; then the logits that there is a word, and that the box fits it.
pub(super) const OUTPUTS: usize = 7;
pub(super) const BOX: usize = 5;
/// A patch's width over its height.
pub(super) const ASPECT: usize = 3;

#[derive(Clone, Copy, Debug)]
pub(super) struct RotatedBox {
    pub(super) centre: Point,
    /// From the middle to the middle of its right end.
    pub(super) half: Point,
    pub(super) height: f32,
}

/// A box with what the regressor thinks of it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Prediction {
    pub(super) rotated_box: RotatedBox,
    pub(super) presence: f32,
    pub(super) fit: f32,
}

impl RotatedBox {
    pub(super) fn first_view(centre: Point, cell: f32) -> Self {
        Self { centre, half: Point::new(2.0 * ASPECT as f32 * cell, 0.0), height: 4.0 * cell }
    }

    /// A view of this box with room around it, to grow into.
    pub(super) fn view(self) -> Self {
        let length = (1.35 * self.half.length() + 0.7 * self.height).max(1.4 * self.height);
        Self { half: self.half.unit() * length, height: 2.0 * self.height, ..self }
    }

    /// The way across it, from the middle of its top edge to that of its bottom edge.
    fn across(self) -> Point {
        self.half.unit().turned() * self.height
    }

    /// The offset that is these fractions of its length and its height.
    fn offset(self, along: f32, down: f32) -> Point {
        self.half * (2.0 * along) + self.across() * down
    }

    pub(super) fn band(self) -> Band {
        Band::from_quad(
            [[-0.5, -0.5], [0.5, -0.5], [0.5, 0.5], [-0.5, 0.5]]
                .map(|[along, down]| self.centre + self.offset(along, down)),
        )
    }

    /// What the regressor's `outputs` for this view mean.
    pub(super) fn decoded(self, outputs: [f32; OUTPUTS]) -> Prediction {
        let [x, y, along, down, height] =
            [0, 1, 2, 3, 4].map(|i| if outputs[i].is_nan() { 0.0 } else { outputs[i].clamp(-2.0, 2.0) });
        let half = self.offset(along, down);
        let (half, height) = (
            if half.dot(Point::new(1.0, 0.2)) < 0.0 { -half } else { half },
            (0.5 * self.height * height.exp()).max(3.0),
        );
        let rotated_box = Self {
            centre: self.centre + self.offset(x, y),
            half: half.unit() * half.length().max(0.1 * height),
            height,
        };
        Prediction { rotated_box, presence: sigmoid(outputs[BOX]), fit: sigmoid(outputs[BOX + 1]) }
    }

    /// The outputs that would mean `word`, cut to what is in this view or close to it.
    #[cfg(feature = "train")]
    pub(super) fn encoded(self, word: Self) -> [f32; BOX] {
        const REACH: f32 = 0.62;
        let fractions = |offset: Point| {
            Point::new(
                offset.dot(self.half) / (2.0 * self.half.dot(self.half)),
                offset.dot(self.across()) / self.height.powi(2),
            )
        };
        let (centre, half, mut span) =
            (fractions(word.centre - self.centre), fractions(word.half), [-1.0_f32, 1.0]);
        for (at, step) in
            [(centre.x, half.x), (centre.y, half.y)].into_iter().filter(|axis| axis.1.abs() > 1e-3)
        {
            let ends = [-REACH, REACH].map(|edge| (edge.copysign(edge * step) - at) / step);
            span = [span[0].max(ends[0]), span[1].min(ends[1])];
        }
        let (centre, half) =
            (centre + half * ((span[0] + span[1]) / 2.0), half * ((span[1] - span[0]).max(0.0) / 2.0));
        [centre.x, centre.y, half.x, half.y, (2.0 * word.height / self.height).ln()]
    }
}

/// The predictions that are worth refining: those likelier than `threshold`, after NMS.
pub(super) fn promising(mut predictions: Vec<Prediction>, threshold: f32) -> Vec<Prediction> {
    predictions.retain(|prediction| prediction.presence > threshold);
    let bands: Vec<_> = predictions.iter().map(|prediction| prediction.rotated_box.band()).collect();
    let scores = predictions.iter().map(|prediction| prediction.presence + prediction.fit);
    nms(bands.iter().zip(scores), 0.6).into_iter().map(|i| predictions[i]).collect()
}

/// One prediction for each word, best first. A piece of a long word has a low IoU with it, so this NMS goes
/// by the intersection over the smaller area.
pub(super) fn distinct(mut predictions: Vec<Prediction>) -> Vec<Prediction> {
    predictions.sort_by(|a, b| b.fit.total_cmp(&a.fit));
    let bands: Vec<_> = predictions.iter().map(|prediction| prediction.rotated_box.band()).collect();
    let bounds: Vec<_> = bands.iter().map(Band::bounds).collect();
    let over_smaller = |a: &Band, b: &Band| if a.area() < b.area() { a.ioa(b) } else { b.ioa(a) };
    let kept = suppress(&bounds, |i, kept| kept.iter().any(|&j| over_smaller(&bands[i], &bands[j]) > 0.5));
    kept.into_iter().map(|i| predictions[i]).collect()
}

/// A window in grey at its own size and at each half of that, to cut patches from.
pub(super) struct Pyramid(Vec<Image<'static>>);

impl Pyramid {
    pub(super) fn new(grey: GrayImage) -> Self {
        let (width, height) = grey.dimensions();
        let mut levels = vec![Image::packed(grey.into_raw(), width, height, 1)];
        while let Some(last) =
            levels.last().filter(|last| levels.len() < 5 && last.width.min(last.height) >= 2)
        {
            let [width, height] = [last.width / 2, last.height / 2];
            levels.push(resized(&last.crop(0, 0, 2 * width, 2 * height), [width, height]));
        }
        Self(levels)
    }

    /// `view` as a patch this many pixels high, brought to one brightness and contrast.
    pub(super) fn patch(&self, view: RotatedBox, rows: usize) -> Image<'static> {
        let columns = ASPECT * rows;
        let (right, down) =
            (view.offset((columns as f32).recip(), 0.0), view.offset(0.0, (rows as f32).recip()));
        let level = (((right.length() * down.length()).sqrt() * 1.25).log2() as usize).min(self.0.len() - 1);
        let corner = view.centre + view.offset(-0.5, -0.5) + (right + down) * 0.5;
        let [corner, right, down] =
            [corner, right, down].map(|point| point * (f32::from(1_u8 << level)).recip());
        let mut values = Vec::with_capacity(rows * columns);
        for start in (0..rows).map(|y| corner + down * y as f32) {
            values.extend(
                (0..columns).map(|x| self.0[level].sample(start + right * x as f32, |[grey, ..]| [grey])[0]),
            );
        }
        // The middle rows are where the word is.
        let middle = &values[rows / 4 * columns..rows * 3 / 4 * columns];
        let mean = middle.iter().step_by(5).sum::<f32>() / middle.len().div_ceil(5) as f32;
        let deviation = (middle.iter().step_by(5).map(|value| (value - mean).powi(2)).sum::<f32>()
            / middle.len().div_ceil(5) as f32)
            .sqrt();
        let gain = 48.0 / (deviation + 4.0);
        Image::packed(
            values.iter().map(|value| (128.0 + gain * (value - mean)) as u8).collect(),
            columns as u32,
            rows as u32,
            1,
        )
    }
}

#[cfg(all(test, feature = "train"))]
mod tests {
    use super::*;

    #[test]
    fn a_word_comes_back_from_its_outputs_cut_to_the_view() {
        let view = RotatedBox { centre: Point::new(100.0, 50.0), half: Point::new(60.0, 25.0), height: 40.0 };
        let back = |word: RotatedBox| {
            let [a, b, c, d, e] = view.encoded(word);
            view.decoded([a, b, c, d, e, 0.0, 0.0]).rotated_box
        };
        let word = RotatedBox { centre: Point::new(110.0, 52.0), half: Point::new(40.0, 12.0), height: 15.0 };
        assert!(crate::geometry::iou(&back(word).band(), &word.band()) > 0.99);
        let long = back(RotatedBox { half: view.half * -3.0, ..view });
        assert!((long.half - view.half * 1.24).length() < 0.1, "{long:?}");
    }
}
