//! From letters to scored words and lines.

use super::constants::BitplaneConstants;
use super::strokes::Letter;
use crate::Region;
use crate::geometry::{Band, Point, Rect, RectIndex, RotatedRect};
use crate::post::{connected, sigmoid};

/// Letters that stand side by side, from left to right.
pub(super) struct Row {
    letters: Vec<Letter>,
    along: Point,
    pub(super) line: Region,
}

fn ratio(a: f32, b: f32) -> f32 {
    a.max(b) / a.min(b)
}

fn follow(a: &Letter, b: &Letter, constants: &BitplaneConstants) -> bool {
    let (shared, [short, tall]) = (
        a.bounds.intersection(b.bounds),
        [f32::min, f32::max].map(|pick| pick(a.bounds.height(), b.bounds.height())),
    );
    tall < constants.link_ratio * short
        && shared.bottom - shared.top > 0.55 * short
        && shared.left - shared.right < constants.link_gap * tall
        && ratio(a.stroke + 1.0, b.stroke + 1.0) < 2.0
        && ratio(a.contrast, b.contrast) < 2.0
}

fn mean(letters: &[Letter], of: impl Fn(&Letter) -> f32) -> f32 {
    letters.iter().map(of).sum::<f32>() / letters.len() as f32
}

fn deviation(letters: &[Letter], of: impl Fn(&Letter) -> f32) -> f32 {
    let middle = mean(letters, &of);
    mean(letters, |letter| (of(letter) - middle).powi(2)).sqrt()
}

/// The way that the letters' feet run, or rightwards if that is nearly so or they are too few to tell.
fn direction(letters: &[Letter]) -> Point {
    let foot = |letter: &Letter| Point::new(letter.bounds.centre().x, letter.bounds.bottom);
    let reach = letters.len().div_ceil(2);
    let mut slopes: Vec<_> =
        letters.iter().zip(&letters[reach..]).map(|(a, b)| (foot(b) - foot(a)).unit()).collect();
    slopes.sort_by(|a, b| a.y.total_cmp(&b.y));
    slopes
        .get(slopes.len() / 2)
        .copied()
        .filter(|slope| letters.len() > 3 && slope.y.abs() > 0.03)
        .unwrap_or(Point::RIGHT)
}

fn outline(letters: &[Letter], along: Point, margin: f32) -> Band {
    // An upright box around a leaning letter has empty corners.
    let sides = |letter: &Letter| {
        let corners = letter.bounds.corners();
        [0, 1, 2, 3].map(|i| corners[i].lerp(corners[(i + 1) % 4], 0.5))
    };
    let rect = RotatedRect::along(&letters.iter().flat_map(sides).collect::<Vec<_>>(), along);
    Band::from_quad(rect.corners()).grown(0.5 + margin * rect.height())
}

/// What a row's score is a logistic function of.
fn features(letters: &[Letter], band: &Band) -> [f32; 10] {
    let (count, height) = (letters.len() as f32, mean(letters, |letter| letter.bounds.height()));
    // Bars of a fence, or windows.
    let plain =
        mean(letters, |letter| f32::from(letter.filled > 0.8 || letter.bounds.width() < 2.0 * letter.stroke));
    [
        1.0,
        count.min(12.0).ln(),
        mean(letters, |letter| letter.closed),
        mean(letters, |letter| letter.double),
        plain,
        (band.height() / height).ln(),
        deviation(letters, |letter| letter.contrast.max(1.0).ln()),
        mean(letters, |letter| letter.contrast.max(1.0).ln()),
        height.min(40.0).ln(),
        mean(letters, |letter| ((letter.bounds.width() / letter.bounds.height()).ln() + 0.25).abs()),
    ]
}

impl Row {
    /// The rows that the `letters` of one polarity make.
    pub(super) fn all(letters: &[Letter], constants: &BitplaneConstants) -> Vec<Self> {
        let index = RectIndex::new(letters.iter().map(|letter| letter.bounds));
        let links = |i: usize| {
            let (bounds, reach) = (letters[i].bounds, constants.link_gap * letters[i].bounds.height());
            let mut near =
                index.touching(Rect { left: bounds.left - reach, right: bounds.right + reach, ..bounds });
            near.retain(|&j| j != i && follow(&letters[i], &letters[j], constants));
            near
        };
        let row = |members: Vec<usize>| {
            let mut letters: Vec<_> = members.into_iter().map(|i| letters[i]).collect();
            letters.sort_by(|a, b| a.bounds.left.total_cmp(&b.bounds.left));
            let along = direction(&letters);
            let band = outline(&letters, along, constants.margin);
            let score = sigmoid(
                features(&letters, &band)
                    .iter()
                    .zip(constants.score)
                    .map(|(feature, weight)| feature * weight)
                    .sum(),
            );
            Self { letters, along, line: Region::new(band, score) }
        };
        connected(letters.len(), links).into_iter().map(row).collect()
    }

    #[cfg(feature = "train")]
    pub(super) fn features(&self) -> [f32; 10] {
        features(&self.letters, &self.line.band)
    }

    /// Parted where a gap is well above the row's usual one.
    pub(super) fn words(&self, constants: &BitplaneConstants) -> Vec<Region> {
        let mut right = self.letters[0].bounds.right;
        let gaps = self.letters[1..].iter().map(|letter| {
            let before = right;
            right = right.max(letter.bounds.right);
            letter.bounds.left - before
        });
        let mut gaps: Vec<_> = gaps.collect();
        let mut in_order = gaps.clone().into_iter();
        gaps.sort_by(f32::total_cmp);
        let usual = gaps.get(gaps.len().saturating_sub(1) / 2).map_or(0.0, |gap| gap.max(0.0));
        let space = constants.space[0] * mean(&self.letters, |letter| letter.bounds.height())
            + constants.space[1] * usual;
        let words = self.letters.chunk_by(|_, _| in_order.next().is_some_and(|gap| gap <= space));
        words
            .map(|letters| Region::new(outline(letters, self.along, constants.margin), self.line.score))
            .collect()
    }
}
