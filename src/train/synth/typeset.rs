//! Sets words into blocks, with a label for every character, word and line. All sizes are in ems.

use super::fonts::{Letter, Shaped};
use super::outline::Outline;
use super::renderer::{FontLibrary, TextRenderer};
use super::scripts::Style;
use crate::Level;
use crate::dataset::{Mark, Truth};
use crate::geometry::{Band, Point, Rect};
use crate::net::Rng;

/// The room between a word's ink and its outline.
const ROOM: f32 = 0.08;
/// The outline of a dash or a point is widened to this, so that there is something to find.
const LEAST_SIDES: Point = Point::new(0.4, 0.6);
/// Letters that are further apart than this are each a word.
const WIDEST_TRACKING: f32 = 0.8;

#[derive(Default)]
pub(super) struct Block {
    /// Shapes to fill: one for each word or icon.
    pub(super) ink: Vec<Outline>,
    /// The same for its rules, which may have another colour.
    pub(super) rules: Vec<Outline>,
    pub(super) truth: Truth,
}

/// A word whose letters have their places in the block.
pub(super) struct Placed {
    pub(super) text: String,
    pub(super) letters: Vec<Letter>,
}

pub(super) fn placed((text, shaped): (String, Shaped), origin: Point) -> Placed {
    let moved = |letter: Letter| Letter { outline: letter.outline.moved(|point| point + origin), ..letter };
    Placed { text, letters: shaped.letters.into_iter().map(moved).collect() }
}

pub(super) fn ink_of(letters: &[Letter]) -> Option<Rect> {
    letters.iter().filter_map(|letter| letter.outline.bounds()).reduce(Rect::union)
}

fn outline_of(ink: Rect) -> Rect {
    ink.grown(ROOM).union(Rect::around([ink.centre() - LEAST_SIDES * 0.5, ink.centre() + LEAST_SIDES * 0.5]))
}

impl Block {
    /// One shape, and no text.
    pub(super) fn of_shape(shape: Outline) -> Self {
        Self { ink: vec![shape], ..Self::default() }
    }

    /// `None` if it is empty.
    pub(super) fn bounds(&self) -> Option<Rect> {
        self.ink.iter().chain(&self.rules).filter_map(Outline::bounds).reduce(Rect::union).map(outline_of)
    }

    /// Adds one line of `words`, in reading order, that runs rightwards or downwards.
    pub(super) fn line(&mut self, words: Vec<Placed>, direction: Point) {
        let mark = |level, rect: Rect, text: &str| Mark {
            text: text.into(),
            ..Mark::new(level, Band::from(rect).facing(direction), true)
        };
        let rects: Vec<_> = words.iter().filter_map(|word| ink_of(&word.letters).map(outline_of)).collect();
        let text = words.iter().map(|word| &word.text[..]).collect::<Vec<_>>().join(" ");
        self.truth
            .0
            .extend(rects.iter().copied().reduce(Rect::union).map(|rect| mark(Level::Line, rect, &text)));
        for (word, rect) in words.into_iter().zip(rects) {
            let whole = mark(Level::Word, rect, &word.text);
            // A character's box is as high as its word, and reaches halfway to its neighbours.
            let [start, end] = [rect.corners()[0], rect.corners()[2]].map(|corner| corner.dot(direction));
            let inks: Vec<_> = word.letters.iter().filter_map(|letter| letter.outline.bounds()).collect();
            let borders =
                inks.array_windows().map(|[a, b]| (a.corners()[2] + b.corners()[0]).dot(direction) / 2.0);
            let (mut from, mut ink) = (0.0, Outline::default());
            for (letter, border) in word.letters.into_iter().zip(borders.chain([end])) {
                let to = ((border - start) / (end - start)).max(from + 1e-3);
                self.truth.0.push(Mark {
                    level: Level::Char,
                    band: whole.band.part(from, to),
                    text: letter.text,
                    ..whole
                });
                ink.add(letter.outline);
                from = to;
            }
            self.ink.push(ink);
            self.truth.0.push(whole);
        }
    }

    /// `rows` of words that aim at a length of `span`. In a `table`, wide gaps part them into cells.
    pub(super) fn rows(
        rng: &mut Rng,
        renderer: &TextRenderer<'_>,
        rows: usize,
        span: f32,
        table: bool,
    ) -> Self {
        let (mut block, solid) =
            (Self::default(), rows > 3 && renderer.style() == Style::Latin && rng.chance(0.35));
        let space = renderer.space() * rng.between(0.85, 1.7).max(1.0) + 2.0 * renderer.tracking.max(0.0);
        let (leading, cell, centred) =
            (rng.factor(0.06, 0.9), rng.between(4.0, 9.0), !table && rng.chance(0.4));
        let mut top = 0.0;
        for _ in 0..rows {
            let (mut lines, mut x, length) = (vec![Vec::new()], 0.0, span * rng.between(0.5, 1.0));
            while x <= length
                && let Some(word) = renderer.word(rng)
            {
                let (start, advance) = (x, word.1.advance.max(0.1));
                let last = lines.len() - 1;
                lines[last].push((word, start));
                x += advance + space;
                if table && rng.chance(0.7) {
                    x = ((x + 1.8) / cell).ceil() * cell;
                    lines.push(Vec::new());
                } else if renderer.style() == Style::Square {
                    // The room that a comma takes, or else the end of a line.
                    let comma = rng.chance(0.7);
                    x += if comma { rng.between(0.2, 0.5) } else { 1.8 };
                    lines.extend((!comma).then(Vec::new));
                }
            }
            let inks = lines.iter().flatten().filter_map(|((_, shaped), _)| ink_of(&shaped.letters));
            let Some(mut ink) = inks.reduce(Rect::union) else { continue };
            if rows > 3 {
                ink = ink.union(Rect::new(0.0, -0.75, 1.0, 0.95));
            }
            let origin =
                Point::new(if centred { -x / 2.0 } else { 0.0 }, top - if solid { -0.75 } else { ink.top });
            for mut line in lines {
                if line.iter().any(|((_, shaped), _)| shaped.right_to_left) {
                    line.reverse();
                }
                let words = line.into_iter().map(|(word, x)| placed(word, origin + Point::new(x, 0.0)));
                let alone = |letter: Letter| Placed { text: letter.text.clone(), letters: vec![letter] };
                let words = if renderer.tracking > WIDEST_TRACKING {
                    words.flat_map(|word| word.letters).map(alone).collect()
                } else {
                    words.collect()
                };
                block.line(words, Point::RIGHT);
            }
            // Set solid, the tails of one row touch the next.
            top += if solid { 0.97 + 0.15 * leading } else { ink.height() + leading };
        }
        block
    }

    pub(super) fn rule(&mut self, from: Point, to: Point) {
        self.rules.push(Outline::polygon(Rect::around([from, to]).grown(0.03).corners()));
    }

    fn line_bounds(&self) -> Vec<Rect> {
        self.truth.at(Level::Line).map(|line| line.band.bounds()).collect()
    }

    /// With a rule under each line and one before it.
    pub(super) fn ruled(mut self) -> Self {
        for line in self.line_bounds() {
            let [top_left, _, bottom_right, bottom_left] =
                Rect { left: line.left - 0.3, right: line.right + 1.2, ..line }.corners();
            self.rule(bottom_left, bottom_right);
            self.rule(top_left - Point::new(0.0, 0.3), bottom_left);
        }
        self
    }

    /// With its lines underlined or struck out.
    pub(super) fn ruled_through(mut self, rng: &mut Rng) -> Self {
        let downs = [rng.between(0.45, 0.6), rng.between(0.75, 1.05)];
        let (down, beyond) = (rng.of(&downs), rng.between(-3.0, 3.0).max(0.0));
        for line in self.line_bounds() {
            let y = line.top + down * line.height();
            self.rule(Point::new(line.left, y), Point::new(line.right + beyond, y));
        }
        self
    }

    /// With an icon before each row, as in a menu.
    pub(super) fn with_icons(mut self, rng: &mut Rng, library: &FontLibrary) -> Self {
        let (gap, mut below) = (rng.between(0.2, 0.7), f32::MIN);
        for line in self.line_bounds() {
            let icon = library.icon(rng);
            if let Some(ink) = icon.bounds().filter(|_| line.centre().y > below) {
                let shift = Point::new(line.left - gap - ink.right, line.centre().y - ink.centre().y);
                self.ink.push(icon.moved(|point| point + shift));
            }
            below = line.bottom;
        }
        self
    }
}
