//! Makes a detector of a scan. `docs/passes.md` gives the reasons for each step.

mod bars;
mod fuse;
mod grid;
mod ink;
mod look;
mod marks;
mod options;
mod plan;
mod recall;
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

use self::fuse::Evidence;
use self::look::{Look, Seen, Window};
use crate::geometry::Rect;
use crate::post::{group, reading_order};
use crate::{Candidates, Detections, Detector, Error, Image, Result, Scan};

/// The long side to which an overview is shrunk, unless an option fixes the scale.
const OVERVIEW: f32 = 1280.0;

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

    /// It takes in the whole image even if only a part is searched. What a network sees depends on
    /// the window's extent, so a part alone would give other words.
    fn look(&self, image: &Image<'_>, plain: bool) -> Result<Vec<Seen>> {
        let (frame, needs) = (frame(image), self.scan.needs());
        let whole = |&scale: &f32| Look::new(frame, scale);
        if let Some(scale) = self.options.fixed_scale(frame.width().max(frame.height())) {
            return look::take(&self.scan, image, &[whole(&scale)]);
        }
        let scales = plan::survey_scales(frame, &needs);
        let Some((first, further)) = scales.split_first() else { return Ok(Vec::new()) };
        let inked = (self.patches && plain).then(|| plan::inked(image, *first, &needs)).flatten();
        let mut looks = inked.unwrap_or_else(|| vec![whole(first)]);
        looks.extend(further.iter().map(whole));
        let mut seen = look::take(&self.scan, image, &looks)?;
        let firsts: Vec<_> = seen.iter().filter(|seen| seen.look.scale == *first).collect();
        seen.extend(look::take(&self.scan, image, &plan::closer_looks(image, &firsts, &needs))?);
        Ok(seen)
    }

    fn find(&self, image: &Image<'_>) -> Result<Detections> {
        let (frame, needs, options) = (frame(image), self.scan.needs(), &self.options);
        let (min_score, plain) = (options.min_score.unwrap_or(needs.min_score), ink::has_plain_ground(image));
        let seen = self.look(image, plain)?;
        let evidence = Evidence { seen: &seen, image, needs: &needs, plain };
        let mut lines = group(evidence.fuse(min_score, &|_| true), min_score, options.max_gap);
        spaces::mend_words(image, &mut lines, &seen, *needs.heights.start());
        if options.high_recall && options.min_score.is_none() {
            lines = recall::with_doubtful_text(lines, evidence, options);
        }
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
