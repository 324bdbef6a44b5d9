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
use crate::post::{group, reading_order};
use crate::{Detections, Detector, Image, Result, Scan};

/// The long side to which an overview is shrunk, unless an option fixes the scale.
const OVERVIEW: f32 = 1280.0;

/// The [`Detector`] that a [`Scan`] makes.
///
/// It scans an image pyramid, in tiles if need be, and then small and doubtful text at a larger scale.
/// It merges the candidates by non-maximum suppression, groups the words into lines in reading order,
/// and sees to it that every outline is simple, clockwise and inside the image.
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
        Self { proposer: patches.then(|| Proposer::pretrained(self.options.engine)), ..self }
    }

    /// The scan that this was made of.
    pub fn scan(&self) -> &S {
        &self.scan
    }

    /// The whole image as one window, and how many of the image's pixels one of its is wide and high.
    pub(crate) fn overview<'a>(&self, image: &'a Image<'_>) -> (Image<'a>, [f32; 2]) {
        let long = image.width.max(image.height) as f32;
        let scale = self.options.fixed_scale(long).unwrap_or((OVERVIEW / long).min(1.0));
        let window = Window::new(image, View::whole(image, scale), 1);
        (window.cut(image), window.pixel())
    }

    /// `search` and `ignore` act only in `select`. What a network finds depends on the window's
    /// extent, so a part of the image alone would give other words.
    fn run(&self, image: &Image<'_>) -> Result<Detections> {
        let (needs, options) = (&self.scan.needs(), &self.options);
        let min_score = options.min_score.unwrap_or(needs.min_score);

        let views = propose(image, needs, options, self.proposer.as_ref())?;
        let mut scanned = scan(&self.scan, image, &views)?;
        scanned.extend(scan(&self.scan, image, &refine(image, needs, &scanned))?);
        let candidates = merge(image, needs, &scanned, min_score, |_, _| true);
        let mut lines = group(candidates, min_score, options.max_gap);
        if options.high_recall && options.min_score.is_none() {
            lines = with_doubtful_text(image, needs, options, &scanned, lines);
        }
        orient(&self.scan, image, &mut lines)?;
        let lines = select(lines, options, image.bounds());
        let lines = reading_order(lines, options.order, options.right_to_left);
        Ok(Detections::new(image.width, image.height, lines))
    }
}

impl<S: Scan> Detector for Passes<S> {
    fn detect(&self, image: &Image<'_>) -> Result<Detections> {
        // Entering the pool once saves a sleep and a wake-up at every parallel step.
        rayon::scope(|_| self.run(image))
    }
}
