//! Blocks whose words have cells or columns: tables, forms, contents, sums and vertical writing. All
//! sizes are in ems.

use super::fonts::Letter;
use super::hand::Hand;
use super::outline::Outline;
use super::scripts::{LONE, Matter};
use super::typeset::{Block, Placed, ink_of, placed};
use crate::geometry::{Point, Rect};
use crate::net::Dice;

/// The signs that fill a cell of a table alone.
const SIGNS: [&str; 10] = ["+", "+", "-", "-", "–", "–", "−", "=", "×", "%"];

impl Block {
    fn frame(&mut self, cell: Rect) {
        (0..4).for_each(|side| self.rule(cell.corners()[side], cell.corners()[(side + 1) % 4]));
    }

    /// `text` as a line of its own, with the middle of its ink on `centre`.
    fn centred(&mut self, hand: &Hand<'_>, text: &str, centre: Point) {
        if let Some(word) = hand.write(text) {
            let middle = ink_of(&word.1.letters).map_or(Point::default(), Rect::centre);
            self.line(vec![placed(word, centre - middle)], Point::RIGHT);
        }
    }

    /// Short tokens in cells, as on a calendar, a keypad or a chart's axis. One cell is a lone sign.
    pub(super) fn grid(dice: &mut Dice, hand: &Hand<'_>, rows: usize, columns: usize) -> Self {
        let (mut block, many) = (Self::default(), rows * columns > 1);
        let (greatest, filled, boxed) = (
            dice.of(&[0, 9, 9, 40]) * usize::from(many),
            dice.of(&[1.0, 1.0, 0.5]),
            many && dice.chance(0.55),
        );
        let across =
            if greatest > 9 { 1.1 } else { 0.8 } + hand.tracking.clamp(0.0, 0.5) + dice.factor(1.0, 4.0);
        let down = if across < 3.0 && dice.chance(0.4) { across } else { dice.between(1.4, 3.0) };
        for (row, column) in (0..rows).flat_map(|row| (0..columns).map(move |column| (row, column))) {
            let cell = Rect::new(column as f32 * across, row as f32 * down, across, down);
            let token = if greatest > 0 {
                dice.count(0, greatest).to_string()
            } else {
                char::from(dice.of(LONE)).into()
            };
            if !many || dice.chance(filled) {
                block.centred(hand, &token, cell.centre());
            }
            if boxed {
                block.frame(cell);
            }
        }
        block
    }

    /// Columns of words, of numbers or of lone signs. Rules may all but touch them.
    pub(super) fn table(dice: &mut Dice, hand: &Hand<'_>, rows: usize, span: f32) -> Self {
        let (mut block, ruled) = (Self::default(), dice.chance(0.55));
        let room = if ruled && dice.chance(0.7) { dice.between(0.1, 0.4) } else { dice.factor(0.7, 3.5) };
        let (pitch, mut x) =
            (if room < 0.5 { dice.between(1.15, 1.6) } else { dice.between(1.25, 2.4) }, 0.0);
        while x < span {
            let (matter, signs) =
                (dice.of(&[hand.matter, Matter::Numbers, Matter::Numbers]), room > 0.5 && dice.chance(0.3));
            let (hand, form, alike) = (hand.saying(matter), Matter::Numbers.form(dice), dice.chance(0.6));
            let cell = |_| match matter {
                _ if signs => hand.write(dice.of(&SIGNS)),
                Matter::Numbers if alike => hand.write(&Matter::filled(dice, form)),
                _ => hand.word(dice),
            };
            let words: Vec<_> = (0..rows).map(cell).collect();
            let width = words.iter().flatten().map(|word| word.1.advance).fold(0.5, f32::max);
            let aligned = dice.of(&[0.0, 0.0, 0.5, 1.0]);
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
    pub(super) fn contents(dice: &mut Dice, hand: &Hand<'_>, rows: usize, span: f32) -> Self {
        let (mut block, pitch, span) = (Self::default(), dice.between(1.2, 1.9), span.max(12.0));
        let (step, size, room) = (dice.factor(0.22, 0.8), dice.between(0.045, 0.07), dice.between(0.1, 0.6));
        for y in (0..rows).map(|row| row as f32 * pitch) {
            let (mut words, mut x) = (Vec::new(), 0.0);
            for word in (0..dice.count(1, 3)).filter_map(|_| hand.word(dice)) {
                let advance = word.1.advance;
                if x + advance < span - 4.0 {
                    words.push(placed(word, Point::new(x, y)));
                    x += advance + hand.space();
                }
            }
            block.line(words, Point::RIGHT);
            let Some(page) = hand.write(&(dice.factor(1.0, 999.0) as u32).to_string()) else { continue };
            let (from, to) = (x - hand.space() + room + size, span - page.1.advance);
            block.line(vec![placed(page, Point::new(to, y))], Point::RIGHT);
            let dots = (0..((to - room - from) / step) as usize + 1)
                .map(|i| Rect::new(from + i as f32 * step, y - size, 0.0, 0.0));
            block.ink.push(dots.map(|dot| Outline::round(dot.grown(size), 8, |_| 0.0)).collect());
        }
        block
    }

    /// The fields of a form that has a cell for each letter.
    pub(super) fn combs(dice: &mut Dice, hand: &Hand<'_>, rows: usize) -> Self {
        let (mut block, side) = (Self::default(), dice.between(1.0, 1.6));
        let (height, inset, teeth) =
            (side.max(dice.between(1.2, 1.6)), dice.between(-0.1, 0.12).max(0.0), dice.chance(0.3));
        let (pitch, cells) = (height * dice.between(1.3, 2.2), dice.count(6, 16));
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
            let text = hand.saying(dice.of(&[Matter::Words, Matter::Serials])).word(dice);
            let text = text.map(|word| word.0.to_uppercase()).unwrap_or_default();
            let text: String = text.chars().filter(|sign| sign.is_alphanumeric()).take(cells).collect();
            if let Some((text, shaped)) = hand.write(&text) {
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
    pub(super) fn fractions(dice: &mut Dice, hand: &Hand<'_>) -> Self {
        let (mut block, rise, pitch) = (Self::default(), dice.between(0.5, 0.75), dice.between(2.6, 4.0));
        for x in (0..dice.count(1, 5)).map(|i| i as f32 * pitch) {
            for y in [-rise, rise] {
                block.centred(hand, &(dice.factor(1.0, 30.0) as u32).to_string(), Point::new(x, y));
            }
            let half = dice.between(0.45, 0.7);
            block.rule(Point::new(x - half, 0.0), Point::new(x + half, 0.0));
            if dice.chance(0.7) {
                block.centred(hand, dice.of(&["+", "=", "×"]), Point::new(x + pitch / 2.0, 0.0));
            }
        }
        block
    }

    /// `hand`'s next words with their letters under each other from `top` down, at this `size`.
    fn column(&mut self, dice: &mut Dice, hand: &Hand<'_>, words: usize, top: Point, size: f32) {
        let text: String = (0..words).filter_map(|_| hand.word(dice)).map(|word| word.0).collect();
        let Some((text, shaped)) = hand.write(&text) else { return };
        let (mut y, gap) = (top.y, hand.tracking.clamp(0.0, 0.7));
        let lowered = |letter: Letter| {
            let height =
                if hand.is_square() { 1.0 } else { letter.outline.bounds()?.height().max(0.6) + 0.15 };
            y += (height + gap) * size;
            let letter = Letter { outline: letter.outline.moved(|point| point * size), ..letter };
            Some(letter.centred_on(Point::new(top.x, y - height * size / 2.0)))
        };
        let letters = shaped.letters.into_iter().filter_map(lowered).collect();
        self.line(vec![Placed { text, letters }], Point::RIGHT.turned());
    }

    /// Vertical writing, from right to left. Between wide columns there may be small readings.
    pub(super) fn columns(dice: &mut Dice, hand: &Hand<'_>, count: usize) -> Self {
        let (mut block, pitch) = (Self::default(), dice.between(1.2, 2.0));
        for x in (0..count).map(|i| i as f32 * -pitch) {
            let words = if count > 1 { dice.count(1, 3) } else { 1 };
            block.column(dice, hand, words, Point::new(x, 0.0), 1.0);
            if count > 1 && pitch > 1.7 && dice.chance(0.6) {
                let top = Point::new(x + dice.between(0.78, 0.88), dice.between(-2.0, 2.0).max(0.0));
                block.column(dice, hand, 1, top, 0.5);
            }
        }
        block
    }
}
