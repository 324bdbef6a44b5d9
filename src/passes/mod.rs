//! Makes a detector of a scan. `docs/passes.md` gives the reasons for each step.

mod fuse;
mod grid;
mod ink;
mod look;
mod marks;
mod options;
mod plan;
mod resize;
mod seams;
mod select;
mod sheet;
mod spaces;
mod straighten;
mod upright;

pub use options::Options;
pub(crate) use resize::{for_sampling, resized};
pub(crate) use straighten::straightened;

use self::look::{Look, Seen, Window};
use crate::geometry::Rect;
use crate::post::{group, reading_order};
use crate::{Candidates, Detections, Detector, Error, Image, Result, Scan};

/// The long side to which an overview is shrunk, unless an option fixes the scale.
const OVERVIEW: f32 = 1280.0;
/// The share of a scan's least score that is enough with high recall.
const HIGH_RECALL: f32 = 0.2;

/// The [`Detector`] that a [`Scan`] makes.
///
/// It looks at the whole image from near and far, in tiles if need be, and then more closely at
/// small and doubtful text. It merges what it saw, groups the words into lines in reading order,
/// and sees to it that every outline is simple, clockwise and inside the image.
#[derive(Debug)]
pub struct Passes<S> {
    scan: S,
    options: Options,
    patches: bool,
}

fn frame(image: &Image<'_>) -> Rect {
    Rect::new(0.0, 0.0, image.width as f32, image.height as f32)
}

/// One result for each of `windows`.
fn scan_all(scan: &impl Scan, windows: &[Image<'_>]) -> Result<Vec<Candidates>> {
    let found = if windows.is_empty() { Vec::new() } else { scan.scan(windows)? };
    if found.len() != windows.len() {
        return Err(Error::Other(
            format!("the scan gave {} results for {} windows", found.len(), windows.len()).into(),
        ));
    }
    Ok(found)
}

impl<S: Scan> Passes<S> {
    /// Fails if an option, or one of the scan's needs, is out of its range.
    pub fn new(scan: S, options: &Options) -> Result<Self> {
        options.check()?;
        scan.needs().check()?;
        Ok(Self { scan, options: options.clone(), patches: false })
    }

    /// Shows the scan only the ink of an image that has a plain ground, in patches that are packed side
    /// by side. That is far quicker on pages and screens, but wrong for a scan that judges text by
    /// its surroundings, so it is off by default.
    pub fn with_patches(self, patches: bool) -> Self {
        Self { patches, ..self }
    }

    /// The scan that this was made of.
    pub fn scan(&self) -> &S {
        &self.scan
    }

    /// The whole image as one window, and how many of the image's pixels one of its is wide and high.
    pub(crate) fn overview<'a>(&self, image: &'a Image<'_>) -> (Image<'a>, [f32; 2]) {
        let (area, long) = (frame(image), image.width.max(image.height) as f32);
        let scale = self.options.fixed_scale(long).unwrap_or((OVERVIEW / long).min(1.0));
        let window = Window::new(image, Look::new(area, scale), 1);
        (window.cut(image), window.pixel())
    }

    fn look(&self, image: &Image<'_>) -> Result<Vec<Seen>> {
        let (frame, needs) = (frame(image), self.scan.needs());
        let fixed = self.options.fixed_scale(frame.width().max(frame.height()));
        let scales = fixed.map_or_else(|| plan::survey_scales(frame, &needs), |scale| vec![scale]);
        let survey = |&scale: &f32| plan::survey(&self.options.search, frame, scale, &needs);
        let Some((first, further)) = scales.split_first().filter(|_| fixed.is_none()) else {
            return look::take(&self.scan, image, &scales.iter().flat_map(survey).collect::<Vec<_>>());
        };
        let inked = (self.patches && self.options.search.is_empty())
            .then(|| plan::inked(image, *first, &needs))
            .flatten();
        let mut looks = inked.unwrap_or_else(|| survey(first));
        looks.extend(further.iter().flat_map(survey));
        let mut seen = look::take(&self.scan, image, &looks)?;
        let firsts: Vec<_> = seen.iter().filter(|seen| seen.look.scale == *first).collect();
        seen.extend(look::take(&self.scan, image, &plan::closer_looks(image, &firsts, &needs))?);
        Ok(seen)
    }

    fn find(&self, image: &Image<'_>) -> Result<Detections> {
        let (frame, needs, options) = (frame(image), self.scan.needs(), &self.options);
        let min_score = options
            .min_score
            .unwrap_or(needs.min_score * if options.high_recall { HIGH_RECALL } else { 1.0 });
        let seen = self.look(image)?;
        let [words, lines] = fuse::fuse(&seen, frame, &needs, min_score);
        let candidates = Candidates { words, lines: lines.into_iter().map(|line| line.region).collect() };
        let mut lines = group(candidates, min_score, options.max_gap);
        spaces::mend_words(image, &mut lines, &seen, *needs.heights.start());
        upright::turn_upright(&self.scan, image, &mut lines)?;
        let lines = select::select(lines, options, frame);
        Ok(Detections::new(
            image.width,
            image.height,
            reading_order(lines, options.order, options.right_to_left),
        ))
    }
}

impl<S: Scan> Detector for Passes<S> {
    fn detect(&self, image: &Image<'_>) -> Result<Detections> {
        // Entering the pool once saves a sleep and a wake-up at every parallel step.
        rayon::scope(|_| self.find(image))
    }
}
