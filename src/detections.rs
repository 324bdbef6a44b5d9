//! What a detector finds: lines, their words, and their characters where the method knows them.

use std::ops::Deref;

use serde::{Deserialize, Serialize};

use crate::geometry::{Band, Point, Rect, RotatedRect};
use crate::macros::named_enum;

named_enum! {
    /// A unit of text.
    #[derive(Default)]
    Level, "level" {
        /// Words.
        #[default]
        Word = "word",
        /// Lines.
        Line = "line",
        /// Characters, which not every method finds.
        Char = "char",
    }
}

/// Where a piece of text is, in the displayed image's pixels, and how sure the detector is of it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[doc(alias("instance", "text_box"))]
pub struct Region {
    pub(crate) band: Band,
    pub(crate) score: f32,
    /// Of the reading direction. It is settled by the time that a user sees the region.
    #[serde(skip, default = "unknown")]
    pub(crate) doubt: f32,
}

fn unknown() -> f32 {
    1.0
}

impl Region {
    /// A region with a score from 0 to 1.
    pub fn new(band: Band, score: f32) -> Self {
        Self { band, score, doubt: unknown() }
    }

    /// For a [`Scan`](crate::Scan) that can tell which way up text is: how sure it is that the band
    /// has the right way up, from 0 to 1. Lines that it is not sure of are shown to it again, both
    /// ways up.
    pub fn with_direction_score(self, score: f32) -> Self {
        Self { doubt: 1.0 - score.clamp(1e-3, 1.0), ..self }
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
}

/// A word. It has all the methods of [`Region`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Word {
    #[serde(flatten)]
    pub(crate) region: Region,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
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
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[doc(alias("TextLine"))]
pub struct Line {
    #[serde(flatten)]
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

    /// Makes the line read from its other end.
    pub(crate) fn turn_round(&mut self) {
        self.region.band = self.band.reversed();
        let words = self.words.drain(..).filter_map(|word| word.map_bands(|band| Some(band.reversed())));
        self.words = words.collect();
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
        keep: impl Fn(&Word) -> bool,
        apart: impl Fn(&Word, &Word) -> bool,
    ) -> Vec<Self> {
        let runs = self.words.split(|word| !keep(word)).flat_map(|run| run.chunk_by(|a, b| !apart(a, b)));
        let runs: Vec<_> = runs.collect();
        if matches!(runs[..], [run] if run.len() == self.words.len()) {
            return vec![self];
        }
        let line = |run: &[Word]| {
            let band = Band::joined(&run.iter().map(|word| &word.band).collect::<Vec<_>>());
            Self::new(Region::new(band, self.score), run.to_vec())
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

/// All the text found in one image. Every word is in exactly one line.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Detections {
    width: u32,
    height: u32,
    lines: Vec<Line>,
}

impl Detections {
    /// The lines of an image of this size.
    pub fn new(width: u32, height: u32, lines: Vec<Line>) -> Self {
        Self { width, height, lines }
    }

    /// The image's width.
    pub fn width(&self) -> u32 {
        self.width
    }

    /// The image's height.
    pub fn height(&self) -> u32 {
        self.height
    }

    /// Whether no text was found.
    pub fn is_empty(&self) -> bool {
        self.lines.is_empty()
    }

    /// The lines.
    pub fn lines(&self) -> std::slice::Iter<'_, Line> {
        self.lines.iter()
    }

    /// The words, line by line.
    pub fn words(&self) -> impl Iterator<Item = &Word> {
        self.lines().flat_map(Line::words)
    }

    /// The characters, word by word, or none if the method does not find characters.
    pub fn chars(&self) -> impl Iterator<Item = &Region> {
        self.words().flat_map(Word::chars)
    }

    /// The regions at a level that is chosen at run time.
    pub fn regions(&self, level: Level) -> Vec<&Region> {
        match level {
            Level::Line => self.lines().map(Deref::deref).collect(),
            Level::Word => self.words().map(Deref::deref).collect(),
            Level::Char => self.chars().collect(),
        }
    }
}
