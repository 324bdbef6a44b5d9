//! A piece of text: a line, a word or a character.

use std::iter::once;
use std::ops::Deref;

use crate::geometry::{Band, Point, Rect, RotatedRect};

/// Where a piece of text is, in the displayed image's pixels, and how sure the detector is of it.
#[derive(Clone, Debug, PartialEq)]
#[doc(alias("instance", "text_box"))]
pub struct Region {
    pub(crate) band: Band,
    pub(crate) score: f32,
    pub(crate) direction_score: f32,
}

impl Region {
    /// A region with a score from 0 to 1.
    pub fn new(band: Band, score: f32) -> Self {
        Self { band, score, direction_score: 0.0 }
    }

    /// For a [`Scan`](crate::Scan) that can tell which way up text is: how sure it is that the band
    /// has the right way up, from 0 to 1. Lines that it is not sure of are shown to it again, both
    /// ways up.
    pub fn with_direction_score(self, score: f32) -> Self {
        Self { direction_score: score.clamp(1e-3, 1.0), ..self }
    }

    /// The top and bottom edges.
    pub fn band(&self) -> &Band {
        &self.band
    }

    /// How sure the detector is, from 0 to 1.
    #[doc(alias("confidence"))]
    pub fn score(&self) -> f32 {
        self.score
    }

    /// The outline, clockwise on screen from the text's own top left. Straight text has four
    /// corners and curved text more.
    pub fn polygon(&self) -> Vec<Point> {
        self.band.polygon()
    }

    /// Four corners, also for curved text. See [`Band::quad`].
    pub fn quad(&self) -> [Point; 4] {
        self.band.quad()
    }

    /// The smallest rectangle at any angle that holds the region.
    #[doc(alias("min_area_rect", "obb"))]
    pub fn rotated_rect(&self) -> RotatedRect {
        self.band.rotated_rect()
    }

    /// The smallest upright rectangle that holds the region.
    #[doc(alias("bbox", "bounding_box"))]
    pub fn bounds(&self) -> Rect {
        self.band.bounds()
    }

    /// The reading direction, in degrees clockwise from the x axis: above -180 and up to 180.
    pub fn angle(&self) -> f32 {
        self.band.angle()
    }

    /// How sure the detector is that the text reads the way of [`Self::angle`] and is not upside down:
    /// from 0, for a guess or a method that can't tell, to 1.
    #[doc(alias("orientation", "cls_score"))]
    pub fn direction_score(&self) -> f32 {
        self.direction_score
    }
}

/// A word. It has all the methods of [`Region`].
#[derive(Clone, Debug, PartialEq)]
pub struct Word {
    pub(crate) region: Region,
    pub(crate) chars: Vec<Region>,
}

impl Word {
    /// A word and its characters, which may be none.
    pub fn new(region: Region, chars: Vec<Region>) -> Self {
        Self { region, chars }
    }

    /// The characters in order, or none if the method does not find characters.
    pub fn chars(&self) -> &[Region] {
        &self.chars
    }

    /// The word with its own band and those of its characters changed.
    pub(crate) fn map_bands(self, change: impl Fn(&Band) -> Option<Band>) -> Option<Self> {
        let changed = |region: &Region| Some(Region { band: change(&region.band)?, ..*region });
        Some(Self::new(changed(&self.region)?, self.chars.iter().filter_map(changed).collect()))
    }
}

impl From<Region> for Word {
    fn from(region: Region) -> Self {
        Self::new(region, Vec::new())
    }
}

impl Deref for Word {
    type Target = Region;

    fn deref(&self) -> &Region {
        &self.region
    }
}

/// A line of one or more words. It has all the methods of [`Region`].
#[derive(Clone, Debug, PartialEq)]
#[doc(alias("TextLine"))]
pub struct Line {
    pub(crate) region: Region,
    pub(crate) words: Vec<Word>,
}

impl Line {
    /// A line and its words. Given no words, the whole line is its one word.
    pub fn new(region: Region, words: Vec<Word>) -> Self {
        let words = if words.is_empty() { vec![region.clone().into()] } else { words };
        Self { region, words }
    }

    /// The words, in order along the line.
    pub fn words(&self) -> &[Word] {
        &self.words
    }

    /// Its own region, and those of its words and their characters.
    pub(crate) fn regions_mut(&mut self) -> impl Iterator<Item = &mut Region> {
        let words = self.words.iter_mut().flat_map(|Word { region, chars }| once(region).chain(chars));
        once(&mut self.region).chain(words)
    }

    /// Makes the line read from its other end.
    pub(crate) fn turn_round(&mut self) {
        self.regions_mut().for_each(|region| region.band = region.band.reversed());
        self.reverse_order();
    }

    pub(crate) fn reverse_order(&mut self) {
        self.words.reverse();
        self.words.iter_mut().for_each(|word| word.chars.reverse());
    }

    /// The lines that are left of this one with only the words to `keep`. It is parted where a word
    /// is dropped, and between neighbours that are `apart`.
    pub(crate) fn split(
        self,
        mut keep: impl FnMut(&Word) -> bool,
        apart: impl Fn(&Word, &Word) -> bool,
    ) -> Vec<Self> {
        let runs = self.words.split(|word| !keep(word)).flat_map(|run| run.chunk_by(|a, b| !apart(a, b)));
        let runs: Vec<_> = runs.collect();
        if matches!(runs[..], [run] if run.len() == self.words.len()) {
            return vec![self];
        }
        let line = |run: &[Word]| {
            let band = Band::joined(&run.iter().map(|word| &word.band).collect::<Vec<_>>());
            Self::new(Region { band, ..self.region }, run.to_vec())
        };
        runs.into_iter().map(line).collect()
    }
}

impl Deref for Line {
    type Target = Region;

    fn deref(&self) -> &Region {
        &self.region
    }
}
