//! Letters that are not drawn from a font's curves: those of seven segments, and those of dots.

use tiny_skia::{FillRule, Mask, Transform};

use super::fonts::{Letter, Shaped};
use super::outline::Outline;
use crate::geometry::{Point, Rect};
use crate::net::Rng;

/// A display of seven segments. Sizes are in ems.
#[derive(Clone, Copy)]
pub(super) struct Segments {
    width: f32,
    thickness: f32,
    /// Between the ends of two segments.
    gap: f32,
    slant: f32,
    /// Between two digits.
    space: f32,
    /// The room that a decimal point takes beyond that.
    point: f32,
}

impl Segments {
    const HEIGHT: f32 = 0.9;

    pub(super) fn any(rng: &mut Rng) -> Self {
        let thickness = rng.between(0.05, 0.15);
        Self {
            width: rng.between(0.32, 0.5),
            thickness,
            gap: rng.between(0.005, 0.04),
            slant: rng.between(-0.15, 0.16).max(0.0),
            space: thickness + rng.between(0.12, 0.28),
            point: rng.between(-0.2, 0.2).max(0.0),
        }
    }

    /// A bar with pointed ends.
    fn bar(self, from: Point, to: Point) -> Outline {
        let along = (to - from).unit();
        let (from, to, tip) =
            (from + along * self.gap, to - along * self.gap, along * (self.thickness / 2.0));
        let side = tip.turned();
        Outline::polygon([from, from + tip - side, to - tip - side, to, to - tip + side, from + tip + side])
    }

    /// `None` unless `text` has only digits, points, colons and minus signs.
    pub(super) fn shape(self, text: &str) -> Option<Shaped> {
        /// For each digit, a bit for each of the segments from a to g.
        const LIT: [u8; 10] = [0x3f, 0x06, 0x5b, 0x4f, 0x66, 0x6d, 0x7d, 0x07, 0x7f, 0x6f];
        /// The ends of those segments, as columns and rows.
        const ENDS: [[[u8; 2]; 2]; 7] = [
            [[0, 0], [1, 0]],
            [[1, 0], [1, 1]],
            [[1, 1], [1, 2]],
            [[0, 2], [1, 2]],
            [[0, 1], [0, 2]],
            [[0, 0], [0, 1]],
            [[0, 1], [1, 1]],
        ];
        let (mut letters, mut x) = (Vec::new(), 0.0);
        for sign in text.chars() {
            let dot = |x: f32, y: f32| Outline::oval(Rect::new(x, y, 0.0, 0.0).grown(0.6 * self.thickness));
            let (shapes, advance) = match sign {
                '.' => (vec![dot(x + (self.point - self.space) / 2.0, 0.0)], self.point),
                ':' => ([-0.25, -0.65].map(|y| dot(x, y)).into(), self.space),
                _ => {
                    let lit = if sign == '-' { 0x40 } else { LIT[sign.to_digit(10)? as usize] };
                    let at = |[column, row]: [u8; 2]| {
                        Point::new(
                            x + f32::from(column) * self.width,
                            (f32::from(row) / 2.0 - 1.0) * Self::HEIGHT,
                        )
                    };
                    let bars = (0..7)
                        .filter(|i| lit >> i & 1 == 1)
                        .map(|i| self.bar(at(ENDS[i][0]), at(ENDS[i][1])));
                    (bars.collect(), self.width + self.space)
                }
            };
            let outline =
                Outline::from_iter(shapes).moved(|point| Point::new(point.x - self.slant * point.y, point.y));
            letters.push(Letter { text: sign.into(), outline });
            x += advance;
        }
        Some(Shaped { letters, advance: x, right_to_left: false })
    }
}

/// A dot-matrix printer, a board of lamps or a bitmap font.
#[derive(Clone, Copy)]
pub(super) struct Dots {
    /// To an em.
    cells: f32,
    /// A dot's width, in cells.
    size: f32,
    square: bool,
}

impl Dots {
    pub(super) fn any(rng: &mut Rng) -> Self {
        let square = rng.chance(0.35);
        Self { cells: rng.between(9.5, 14.0), size: rng.between(0.6, 1.0) + 0.2 * f32::from(square), square }
    }

    /// `shaped` with a dot in each cell that its ink is in. `None` if a letter is too thin for that.
    pub(super) fn of(self, mut shaped: Shaped) -> Option<Shaped> {
        for letter in &mut shaped.letters {
            let ink = letter.outline.bounds()?;
            // A stem starts on a cell, as it does in a font that is made for dots.
            let corner = Point::new(ink.left * self.cells, (ink.top * self.cells).floor());
            let [width, height] = [ink.width(), ink.height()].map(|side| (side * self.cells) as u32 + 2);
            let mut mask = Mask::new(width, height)?;
            let place = Transform::from_row(self.cells, 0.0, 0.0, self.cells, -corner.x, -corner.y);
            mask.fill_path(&letter.outline.path()?, FillRule::Winding, true, place);
            let least = (0.55 * f32::from(*mask.data().iter().max()?)) as u8;
            let dot = |(i, _): (u32, _)| {
                let centre = Point::new(corner.x.round() + (i % width) as f32, corner.y + (i / width) as f32);
                let cell = Rect::new(centre.x + 0.5, centre.y + 0.5, 0.0, 0.0).grown(self.size / 2.0);
                if self.square { Outline::polygon(cell.corners()) } else { Outline::round(cell, 8, |_| 0.0) }
            };
            let dots: Outline =
                (0..).zip(mask.data()).filter(|&(_, &alpha)| alpha > least).map(dot).collect();
            letter.outline = dots.moved(|point| point * self.cells.recip());
            letter.outline.bounds()?;
        }
        Some(shaped)
    }
}
