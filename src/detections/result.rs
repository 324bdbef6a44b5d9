//! All the text of one image.

use std::ops::{Deref, Range};

use image::metadata::Orientation;

use super::region::{Line, Region, Word};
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
        /// Paragraphs, headings, captions and the cells of tables.
        Block = "block",
    }
}

/// A paragraph, a heading, a caption or a cell of a table. It has all the methods of [`Region`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[doc(alias("paragraph", "TextRegion"))]
pub struct Block<'a> {
    region: &'a Region,
    lines: &'a [Line],
}

impl<'a> Block<'a> {
    /// Its one or more lines, in reading order.
    pub fn lines(self) -> &'a [Line] {
        self.lines
    }
}

impl Deref for Block<'_> {
    type Target = Region;

    fn deref(&self) -> &Region {
        self.region
    }
}

/// All the text found in one image. Every word is in exactly one line, and every line in one block.
#[derive(Clone, Debug, PartialEq)]
pub struct Detections {
    width: u32,
    height: u32,
    lines: Vec<Line>,
    /// Each with the places of its lines.
    blocks: Vec<(Region, Range<usize>)>,
}

/// The rectangle around one or more lines, which lies the way that they do.
fn around(lines: &[Line], frame: Rect) -> Region {
    if let [only] = lines {
        return only.region.clone();
    }
    let bands: Vec<_> = lines.iter().map(|line| &line.band).collect();
    let points: Vec<_> = bands.iter().flat_map(|band| band.points()).collect();
    let band = Band::from_quad(RotatedRect::along(&points, Band::common_direction(&bands)).corners());
    let best = lines.iter().max_by(|a, b| a.score.total_cmp(&b.score)).expect("a block has a line");
    Region { band: band.confined(frame).unwrap_or(band), ..best.region }
}

impl Detections {
    /// The lines of an image of this size, in this order and each as a block of its own.
    /// [`Self::from_words`] works out lines, blocks and their order.
    pub fn new(width: u32, height: u32, lines: Vec<Line>) -> Self {
        Self::of_blocks(width, height, lines.into_iter().map(|line| (None, vec![line])))
    }

    /// A block without an outline gets the one around its lines.
    pub(crate) fn of_blocks(
        width: u32,
        height: u32,
        blocks: impl IntoIterator<Item = (Option<Region>, Vec<Line>)>,
    ) -> Self {
        let mut all = Self { width, height, lines: Vec::new(), blocks: Vec::new() };
        for (region, lines) in blocks.into_iter().filter(|(_, lines)| !lines.is_empty()) {
            let (region, start) = (region.unwrap_or_else(|| around(&lines, all.frame())), all.lines.len());
            all.lines.extend(lines);
            all.blocks.push((region, start..all.lines.len()));
        }
        all
    }

    pub(crate) fn frame(&self) -> Rect {
        Rect::new(0.0, 0.0, self.width as f32, self.height as f32)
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

    /// The blocks.
    pub fn blocks(&self) -> impl ExactSizeIterator<Item = Block<'_>> + DoubleEndedIterator {
        self.blocks.iter().map(|(region, lines)| Block { region, lines: &self.lines[lines.clone()] })
    }

    /// The lines, block by block.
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
            Level::Block => self.blocks().map(|block| block.region).collect(),
            Level::Line => self.lines().map(Deref::deref).collect(),
            Level::Word => self.words().map(Deref::deref).collect(),
            Level::Char => self.chars().collect(),
        }
    }

    /// The quarter turns that make most of the text upright, for [`Image::oriented`](crate::Image::oriented)
    /// or `DynamicImage::apply_orientation`. There are none unless the text clearly runs another way.
    ///
    /// Stacked columns of Chinese or Japanese count as lines that are turned clockwise.
    #[doc(alias("rotation", "deskew"))]
    pub fn orientation(&self) -> Orientation {
        use Orientation::{NoTransforms, Rotate90, Rotate180, Rotate270};
        [NoTransforms, Rotate270, Rotate180, Rotate90][dominant_turns(&self.lines)]
    }

    /// Keeps only the words that `keep` is true of. Lines are parted where a word is dropped, and they
    /// and their blocks shrink to what is left, so a redaction hides only that.
    #[doc(alias("filter"))]
    pub fn retain(&mut self, mut keep: impl FnMut(&Word) -> bool) {
        let kept = |block: Block<'_>| {
            let parts = block.lines.iter().flat_map(|line| line.clone().split(&mut keep, |_, _| false));
            let lines: Vec<_> = parts.collect();
            ((lines == block.lines).then(|| block.region.clone()), lines)
        };
        *self = Self::of_blocks(self.width, self.height, self.blocks().map(kept));
    }

    /// The same text in an image of another size, with every point `moved` to its place there. Outlines
    /// are not clipped, and a mirroring makes them run anticlockwise.
    #[doc(alias("transform", "translate"))]
    pub fn map_points(mut self, width: u32, height: u32, moved: impl Fn(Point) -> Point) -> Self {
        let blocks = self.blocks.iter_mut().map(|(region, _)| region);
        for region in blocks.chain(self.lines.iter_mut().flat_map(Line::regions_mut)) {
            region.band = region.band.map(&moved);
        }
        Self { width, height, ..self }
    }

    /// The same text in the image resized to `width` × `height`.
    #[doc(alias("resize"))]
    pub fn scaled(self, width: u32, height: u32) -> Self {
        let [across, down] = [[width, self.width], [height, self.height]]
            .map(|[to, from]| f64::from(to) / f64::from(from.max(1)));
        let scale = |at: f32, by: f64| (f64::from(at) * by) as f32;
        self.map_points(width, height, |point| Point::new(scale(point.x, across), scale(point.y, down)))
    }
}

/// By how many quarter turns clockwise most of the letters of `lines` are turned.
pub(crate) fn dominant_turns(lines: &[Line]) -> usize {
    let mut letters = [0.0_f32; 4];
    for line in lines {
        let turns = (line.angle() / 90.0).round().rem_euclid(4.0) as usize;
        letters[turns] += line.band.length() / line.band.height().max(1.0);
    }
    // A few turned labels don't outvote a page's own text.
    letters[0] *= 1.5;
    (0..4).rev().max_by(|&a, &b| letters[a].total_cmp(&letters[b])).unwrap_or(0)
}

impl IntoIterator for Detections {
    type Item = Line;
    type IntoIter = std::vec::IntoIter<Line>;

    fn into_iter(self) -> Self::IntoIter {
        self.lines.into_iter()
    }
}

impl<'a> IntoIterator for &'a Detections {
    type Item = &'a Line;
    type IntoIter = std::slice::Iter<'a, Line>;

    fn into_iter(self) -> Self::IntoIter {
        self.lines()
    }
}
