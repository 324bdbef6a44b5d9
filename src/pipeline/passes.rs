//! The way of an image, from pixels to detections.

use super::merge::merge;
use super::options::Options;
use super::orient::orient;
use super::propose::propose;
use super::proposer::Proposer;
use super::recall::with_doubtful_text;
use super::refine::refine;
use super::scan::scan;
use super::select::select;
use super::view::View;
use super::window::Window;
use crate::post::{group, in_blocks};
use crate::{Candidates, Detections, Detector, Image, Line, Request, Result, Scan, Word};

/// The long side to which an overview is shrunk, unless an option fixes the scale.
const OVERVIEW: f32 = 1280.0;

/// The [`Detector`] that a [`Scan`] makes.
///
/// It scans an image pyramid, in tiles if need be, and then small and doubtful text at a larger scale.
/// It merges the candidates by non-maximum suppression, groups the words into lines and blocks in reading
/// order, and sees to it that every outline is simple, clockwise and inside the image.
#[derive(Debug)]
#[doc(alias = "pipeline")]
pub struct Passes<S> {
    scan: S,
    options: Options,
    proposer: Option<Proposer>,
}

impl<S: Scan> Passes<S> {
    /// Fails if an option, or one of the scan's needs, is out of its range.
    pub fn new(scan: S, options: &Options) -> Result<Self> {
        options.check()?;
        scan.needs().check()?;
        Ok(Self { scan, options: options.clone(), proposer: None })
    }

    /// Shows the scan only the patches in which a tiny built-in network proposes text, packed side by
    /// side. That is far quicker, but wrong for a scan that judges text by its surroundings, so it is
    /// off by default.
    #[doc(alias = "proposals")]
    pub fn with_patches(self, patches: bool) -> Self {
        Self { proposer: patches.then(|| Proposer::pretrained(self.options.engine())), ..self }
    }

    /// The scan that this was made of.
    pub fn scan(&self) -> &S {
        &self.scan
    }

    /// The whole image as one window, and how many of the image's pixels one of its is wide and high.
    pub(crate) fn overview<'a>(&self, image: &'a Image<'_>) -> (Image<'a>, [f32; 2]) {
        let long = image.width.max(image.height) as f32;
        let scale = self.options.fixed_scale(long).unwrap_or((OVERVIEW / long).min(1.0));
        let window = Window::new(image, View::of(image.bounds(), scale), 1);
        (window.cut(image), window.pixel())
    }

    /// `search` and `ignore` act only in `select`. What a network finds depends on the window's
    /// extent, so a part of the image alone would give other words.
    fn run(&self, image: &Image<'_>, request: &Request) -> Result<Detections> {
        let (needs, options, cancel) = (&self.scan.needs(), &self.options, &request.cancel);
        let min_score = options.min_score.unwrap_or(needs.min_score);

        let views = propose(image, needs, options, self.proposer.as_ref(), request)?;
        let mut scanned = scan(&self.scan, image, &views, cancel)?;
        scanned.extend(scan(&self.scan, image, &refine(image, needs, &scanned), cancel)?);
        let candidates = merge(image, needs, &scanned, min_score, |_, _| true);
        let mut lines = group(candidates, min_score, options.max_gap);
        if options.high_recall && options.min_score.is_none() {
            lines = with_doubtful_text(image, needs, options, &scanned, lines);
        }
        orient(&self.scan, image, &mut lines, cancel)?;
        let lines = select(lines, options, image.bounds());
        cancel.check()?;
        Ok(Detections::from_lines(image.width, image.height, lines, options))
    }
}

impl<S: Scan> Detector for Passes<S> {
    fn detect(&self, image: &Image<'_>) -> Result<Detections> {
        self.detect_with(image, &Request::default())
    }

    fn detect_with(&self, image: &Image<'_>, request: &Request) -> Result<Detections> {
        // Entering the pool once saves a sleep and a wake-up at every parallel step.
        rayon::scope(|_| self.run(image, request))
    }
}

impl Detections {
    /// Loose words of an image of this size, grouped into lines and blocks in reading order. Of the
    /// `options`, only the order, its direction and the widest gap count.
    pub fn from_words(
        width: u32,
        height: u32,
        words: impl IntoIterator<Item = impl Into<Word>>,
        options: &Options,
    ) -> Self {
        let lines = group(Candidates::new(words, Vec::new()), f32::MIN, options.max_gap);
        Self::from_lines(width, height, lines, options)
    }

    pub(crate) fn from_lines(width: u32, height: u32, lines: Vec<Line>, options: &Options) -> Self {
        let blocks = in_blocks(lines, options.order, options.right_to_left);
        Self::of_blocks(width, height, blocks.into_iter().map(|lines| (None, lines)))
    }
}
