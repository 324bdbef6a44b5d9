//! Print that is not text: bar codes, square codes, rows of icons and the bars of charts. All sizes
//! are in ems.

use super::hand::Hands;
use super::outline::Outline;
use super::typeset::Block;
use crate::geometry::{Point, Rect};
use crate::net::Dice;

fn filled(rect: Rect) -> Outline {
    Outline::polygon(rect.corners())
}

fn bar_code(dice: &mut Dice) -> Outline {
    let (module, height, mut x) = (dice.factor(0.06, 0.25), dice.factor(1.2, 8.0), 0.0);
    let bar = |dice: &mut Dice| {
        let [width, gap] = [(); 2].map(|()| module * dice.of(&[1.0, 1.0, 2.0, 2.0, 3.0, 4.0]));
        x += width + gap;
        filled(Rect::new(x - width, 0.0, width, height))
    };
    std::iter::repeat_n((), dice.count(12, 40)).scan(bar, |bar, ()| Some(bar(dice))).collect()
}

/// Like a QR code, with or without its three eyes.
fn square_code(dice: &mut Dice) -> Outline {
    let (side, module, eyes) = (dice.count(14, 37), dice.factor(0.1, 0.55), dice.chance(0.8));
    let mut is_dark = |[x, y]: [usize; 2]| {
        let from = |at: usize| at.min(side - 1 - at);
        if eyes && from(x).max(from(y)) < 8 && x.min(y) < 8 {
            !matches!(from(x).abs_diff(3).max(from(y).abs_diff(3)), 2 | 4)
        } else {
            dice.chance(0.5)
        }
    };
    let cells = (0..side * side).map(|i| [i % side, i / side]).filter(|&cell| is_dark(cell));
    cells.map(|[x, y]| filled(Rect::new(x as f32 * module, y as f32 * module, module, module))).collect()
}

fn icon_row(dice: &mut Dice, hands: &Hands) -> Outline {
    let (pitch, alike) = (dice.between(1.1, 3.0), dice.chance(0.2).then(|| hands.icon(dice)));
    let icons = (0..dice.count(3, 10)).map(|i| {
        let icon = alike.clone().unwrap_or_else(|| hands.icon(dice));
        icon.moved(|point| point + Point::new(i as f32 * pitch, 0.0))
    });
    icons.collect()
}

/// From afar, these look like one word.
fn chart_bars(dice: &mut Dice) -> Outline {
    let (pitch, filling, least) = (dice.factor(0.3, 3.0), dice.between(0.4, 0.95), dice.between(0.0, 0.7));
    let (height, lying) = (pitch * dice.factor(1.5, 10.0), dice.chance(0.25));
    let bars = (0..dice.count(3, 14)).map(|i| {
        let own = height * dice.between(least, 1.0);
        filled(Rect::new(i as f32 * pitch, -own, filling * pitch, own))
    });
    Outline::from_iter(bars).moved(|point| if lying { point.turned() } else { point })
}

impl Block {
    /// One of these, and no text.
    pub(super) fn symbols(dice: &mut Dice, hands: &Hands) -> Self {
        Self::of_shape(match dice.count(0, 4) {
            0 => bar_code(dice),
            1 => square_code(dice),
            2 => chart_bars(dice),
            _ => icon_row(dice, hands),
        })
    }
}
