//! Blocks whose words have cells or columns: tables, forms, contents, sums and vertical writing. All
//! sizes are in ems.

use super::fonts::Letter;
use super::outline::Outline;
use super::renderer::TextRenderer;
use super::scripts::{LONE, Matter};
use super::typeset::{Block, Placed, ink_of, placed};
use crate::geometry::{Point, Rect};
use crate::net::Rng;

/// The signs that fill a cell of a table alone.
const SIGNS: [&str; 10] = ["+", "+", "-", "-", "–", "–", "−", "=", "×", "%"];

impl Block {
    fn frame(&mut self, cell: Rect) {
        (0..4).for_each(|side| self.rule(cell.corners()[side], cell.corners()[(side + 1) % 4]));
    }

    /// `text` as a line of its own, with the middle of its ink on `centre`.
    fn centred(&mut self, renderer: &TextRenderer<'_>, text: &str, centre: Point) {
        if let Some(word) = renderer.write(text) {
            let middle = ink_of(&word.1.letters).map_or(Point::default(), Rect::centre);
            self.line(vec![placed(word, centre - middle)], Point::RIGHT);
        }
    }

    /// Short tokens in cells, as on a calendar, a keypad or a chart's axis. One cell is a lone sign.
    pub(super) fn grid(rng: &mut Rng, renderer: &TextRenderer<'_>, rows: usize, columns: usize) -> Self {
        let (mut block, many) = (Self::default(), rows * columns > 1);
        let (max, filled, boxed) =
            (rng.of(&[0, 9, 9, 40]) * usize::from(many), rng.of(&[1.0, 1.0, 0.5]), many && rng.chance(0.55));
        let across =
            if max > 9 { 1.1 } else { 0.8 } + renderer.tracking.clamp(0.0, 0.5) + rng.factor(1.0, 4.0);
        let down = if across < 3.0 && rng.chance(0.4) { across } else { rng.between(1.4, 3.0) };
        for (row, column) in (0..rows).flat_map(|row| (0..columns).map(move |column| (row, column))) {
            let cell = Rect::new(column as f32 * across, row as f32 * down, across, down);
            let token = if max > 0 { rng.count(0, max).to_string() } else { char::from(rng.of(LONE)).into() };
            if !many || rng.chance(filled) {
                block.centred(renderer, &token, cell.centre());
            }
            if boxed {
                block.frame(cell);
            }
        }
        block
    }

    /// Columns of words, of numbers or of lone signs. Rules may all but touch them.
    pub(super) fn table(rng: &mut Rng, renderer: &TextRenderer<'_>, rows: usize, span: f32) -> Self {
        let (mut block, ruled) = (Self::default(), rng.chance(0.55));
        let room = if ruled && rng.chance(0.7) { rng.between(0.1, 0.4) } else { rng.factor(0.7, 3.5) };
        let (pitch, mut x) = (if room < 0.5 { rng.between(1.15, 1.6) } else { rng.between(1.25, 2.4) }, 0.0);
        while x < span {
            let (matter, signs) =
                (rng.of(&[renderer.matter, Matter::Numbers, Matter::Numbers]), room > 0.5 && rng.chance(0.3));
            let (renderer, form, alike) =
                (renderer.saying(matter), Matter::Numbers.form(rng), rng.chance(0.6));
            let cell = |_| match matter {
                _ if signs => renderer.write(rng.of(&SIGNS)),
                Matter::Numbers if alike => renderer.write(&Matter::filled(rng, form)),
                _ => renderer.word(rng),
            };
            let words: Vec<_> = (0..rows).map(cell).collect();
            let width = words.iter().flatten().map(|word| word.1.advance).fold(0.5, f32::max);
            let aligned = rng.of(&[0.0, 0.0, 0.5, 1.0]);
            for (row, word) in words.into_iter().enumerate() {
                let cell = Rect::new(x, row as f32 * pitch, width + 2.0 * room, pitch);
                if let Some(word) = word {
                    let origin =
                        Point::new(x + room + aligned * (width - word.1.advance), cell.centre().y + 0.33);
                    block.line(vec![placed(word, origin)], Point::RIGHT);
                }
                if ruled {
                    block.frame(cell);
                }
            }
            x += width + 2.0 * room;
        }
        block
    }

    /// Titles, each with a row of dots that leads to a number. The dots are not text.
    pub(super) fn contents(rng: &mut Rng, renderer: &TextRenderer<'_>, rows: usize, span: f32) -> Self {
        let (mut block, pitch, span) = (Self::default(), rng.between(1.2, 1.9), span.max(12.0));
        let (step, size, room) = (rng.factor(0.22, 0.8), rng.between(0.045, 0.07), rng.between(0.1, 0.6));
        for y in (0..rows).map(|row| row as f32 * pitch) {
            let (mut words, mut x) = (Vec::new(), 0.0);
            for word in (0..rng.count(1, 3)).filter_map(|_| renderer.word(rng)) {
                let advance = word.1.advance;
                if x + advance < span - 4.0 {
                    words.push(placed(word, Point::new(x, y)));
                    x += advance + renderer.space();
                }
            }
            block.line(words, Point::RIGHT);
            let Some(page) = renderer.write(&(rng.factor(1.0, 999.0) as u32).to_string()) else { continue };
            let (from, to) = (x - renderer.space() + room + size, span - page.1.advance);
            block.line(vec![placed(page, Point::new(to, y))], Point::RIGHT);
            let dots = (0..((to - room - from) / step) as usize + 1)
                .map(|i| Rect::new(from + i as f32 * step, y - size, 0.0, 0.0));
            block.ink.push(dots.map(|dot| Outline::round(dot.grown(size), 8, |_| 0.0)).collect());
        }
        block
    }

    /// The fields of a form that has a cell for each letter.
    pub(super) fn combs(rng: &mut Rng, renderer: &TextRenderer<'_>, rows: usize) -> Self {
        let (mut block, side) = (Self::default(), rng.between(1.0, 1.6));
        let (height, inset, teeth) =
            (side.max(rng.between(1.2, 1.6)), rng.between(-0.1, 0.12).max(0.0), rng.chance(0.3));
        let (pitch, cells) = (height * rng.between(1.3, 2.2), rng.count(6, 16));
        for y in (0..rows).map(|row| row as f32 * pitch) {
            let cell = |i: usize| Rect::new(i as f32 * side + inset, y, side - 2.0 * inset, height);
            for cell in (0..cells).map(cell) {
                if teeth {
                    let [a, b, c, d] = Rect { top: cell.top + 0.6 * height, ..cell }.corners();
                    [[a, d], [d, c], [c, b]].into_iter().for_each(|[from, to]| block.rule(from, to));
                } else {
                    block.frame(cell);
                }
            }
            let text = renderer.saying(rng.of(&[Matter::Words, Matter::Serials])).word(rng);
            let text = text.map(|word| word.0.to_uppercase()).unwrap_or_default();
            let text: String = text.chars().filter(|sign| sign.is_alphanumeric()).take(cells).collect();
            if let Some((text, shaped)) = renderer.write(&text) {
                let letters = shaped
                    .letters
                    .into_iter()
                    .enumerate()
                    .map(|(i, letter)| letter.centred_on(cell(i).centre()));
                block.line(vec![Placed { text, letters: letters.collect() }], Point::RIGHT);
            }
        }
        block
    }

    /// A sum of stacked fractions.
    pub(super) fn fractions(rng: &mut Rng, renderer: &TextRenderer<'_>) -> Self {
        let (mut block, rise, pitch) = (Self::default(), rng.between(0.5, 0.75), rng.between(2.6, 4.0));
        for x in (0..rng.count(1, 5)).map(|i| i as f32 * pitch) {
            for y in [-rise, rise] {
                block.centred(renderer, &(rng.factor(1.0, 30.0) as u32).to_string(), Point::new(x, y));
            }
            let half = rng.between(0.45, 0.7);
            block.rule(Point::new(x - half, 0.0), Point::new(x + half, 0.0));
            if rng.chance(0.7) {
                block.centred(renderer, rng.of(&["+", "=", "×"]), Point::new(x + pitch / 2.0, 0.0));
            }
        }
        block
    }

    /// `renderer`'s next words with their letters under each other from `top` down, at this `size`.
    fn column(&mut self, rng: &mut Rng, renderer: &TextRenderer<'_>, words: usize, top: Point, size: f32) {
        let text: String = (0..words).filter_map(|_| renderer.word(rng)).map(|word| word.0).collect();
        let Some((text, shaped)) = renderer.write(&text) else { return };
        let (mut y, gap) = (top.y, renderer.tracking.clamp(0.0, 0.7));
        let lowered = |letter: Letter| {
            let height =
                if renderer.is_square() { 1.0 } else { letter.outline.bounds()?.height().max(0.6) + 0.15 };
            y += (height + gap) * size;
            let letter = Letter { outline: letter.outline.moved(|point| point * size), ..letter };
            Some(letter.centred_on(Point::new(top.x, y - height * size / 2.0)))
        };
        let letters = shaped.letters.into_iter().filter_map(lowered).collect();
        self.line(vec![Placed { text, letters }], Point::RIGHT.turned());
    }

    /// Vertical writing, from right to left. Between wide columns there may be small readings.
    pub(super) fn columns(rng: &mut Rng, renderer: &TextRenderer<'_>, count: usize) -> Self {
        let (mut block, pitch) = (Self::default(), rng.between(1.2, 2.0));
        for x in (0..count).map(|i| i as f32 * -pitch) {
            let words = if count > 1 { rng.count(1, 3) } else { 1 };
            block.column(rng, renderer, words, Point::new(x, 0.0), 1.0);
            if count > 1 && pitch > 1.7 && rng.chance(0.6) {
                let top = Point::new(x + rng.between(0.78, 0.88), rng.between(-2.0, 2.0).max(0.0));
                block.column(rng, renderer, 1, top, 0.5);
            }
        }
        block
    }
}
