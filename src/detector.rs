//! The two traits: [`Detector`] for those who want text found, and [`Scan`] for those who find it.

use std::ops::RangeInclusive;

use image::RgbImage;

use crate::error::require;
use crate::{Cancel, Detections, Image, Region, Request, Result, Word};

/// Finds text in images.
///
/// One detector can serve many threads at once. Its work runs on the caller's rayon pool, and its
/// result does not depend on the number of threads.
pub trait Detector: Send + Sync {
    /// The blocks, lines and words in `image`.
    fn detect(&self, image: &Image<'_>) -> Result<Detections>;

    /// The same, but it can be cancelled, or kept to some areas. Every detector that a [`Scan`] makes
    /// does both. Others need only check for cancellation before they start.
    fn detect_with(&self, image: &Image<'_>, request: &Request) -> Result<Detections> {
        request.cancel.check().and_then(|()| self.detect(image))
    }

    /// Pictures of how the method works, in order. They are of one scan of the whole of `image`, at
    /// the scale that the options fix or else shrunk to at most 1280 pixels.
    fn stages(&self, _image: &Image<'_>) -> Result<Vec<Stage>> {
        Ok(Vec::new())
    }
}

/// A picture of one stage of a method.
#[derive(Clone, Debug)]
pub struct Stage {
    name: String,
    picture: RgbImage,
}

impl Stage {
    /// `name` is short, and fit to be part of a file's.
    pub fn new(name: impl Into<String>, picture: RgbImage) -> Self {
        Self { name: name.into(), picture }
    }

    /// Such as `heat` or `keypoints`. Each detector's page in the manual lists its own.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The picture.
    pub fn picture(&self) -> &RgbImage {
        &self.picture
    }
}

/// One method of finding text, at the scale at which it is shown it.
///
/// [`Passes`](crate::Passes) makes a [`Detector`] of any scan: it chooses windows and scales,
/// and turns the candidates into lines and words.
#[doc(alias = "model", alias = "inference")]
pub trait Scan: Send + Sync {
    /// What the method needs of its windows.
    fn needs(&self) -> Needs;

    /// The candidates in each window, in that window's pixels and in the order of the windows.
    /// Doubtful ones belong here too: their scores decide later.
    fn scan(&self, windows: &[Image<'_>]) -> Result<Vec<Candidates>>;

    /// The same, for a method that can give up in the middle of its work.
    fn scan_until(&self, windows: &[Image<'_>], cancel: &Cancel) -> Result<Vec<Candidates>> {
        cancel.check().and_then(|()| self.scan(windows))
    }
}

/// What a [`Scan`] needs of its windows, and how to read its scores.
#[derive(Clone, Debug, PartialEq)]
#[doc(alias = "requirements")]
pub struct Needs {
    pub(crate) alignment: u32,
    pub(crate) margin: u32,
    pub(crate) heights: RangeInclusive<f32>,
    pub(crate) min_score: f32,
}

impl Default for Needs {
    fn default() -> Self {
        Self { alignment: 1, margin: 16, heights: 10.0..=200.0, min_score: 0.5 }
    }
}

impl Needs {
    /// The scan works in blocks of this many pixels, so windows that start and end on multiples of
    /// it waste nothing. It must still take any size. The default is 1.
    pub fn with_alignment(self, pixels: u32) -> Self {
        Self { alignment: pixels.max(1), ..self }
    }

    /// The surroundings, in pixels, that the scan must see to judge a piece of text. The default
    /// is 16.
    pub fn with_margin(self, pixels: u32) -> Self {
        Self { margin: pixels, ..self }
    }

    /// The heights of text, in pixels, that the scan can find. The default is 10 to 200.
    pub fn with_heights(self, heights: RangeInclusive<f32>) -> Self {
        Self { heights, ..self }
    }

    /// The score from which a candidate is text, unless the user sets another. The default is 0.5.
    pub fn with_min_score(self, score: f32) -> Self {
        Self { min_score: score, ..self }
    }

    pub(crate) fn check(&self) -> Result<()> {
        let (lowest, highest) = (*self.heights.start(), *self.heights.end());
        require(
            lowest >= 1.0 && highest > lowest && highest.is_finite(),
            "a scan's heights must rise from 1 or more",
        )?;
        require(self.alignment.max(self.margin) <= 1024, "a scan's alignment and margin can't be over 1024")
    }
}

/// What a [`Scan`] found in one window.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Candidates {
    pub(crate) words: Vec<Word>,
    pub(crate) lines: Vec<Region>,
}

impl Candidates {
    /// Words and lines, each in any order. A method that finds only one level leaves the other
    /// empty.
    pub fn new(words: impl IntoIterator<Item = impl Into<Word>>, lines: Vec<Region>) -> Self {
        Self { words: words.into_iter().map(Into::into).collect(), lines }
    }

    /// The possible words.
    pub fn words(&self) -> &[Word] {
        &self.words
    }

    /// The possible lines.
    pub fn lines(&self) -> &[Region] {
        &self.lines
    }
}
