//! Print that is not text: bar codes, square codes, rows of icons and the bars of charts. All sizes
//! are in ems.

use super::outline::Outline;
use super::renderer::FontLibrary;
use super::typeset::Block;
use crate::geometry::{Point, Rect};
use crate::net::Rng;

fn filled(rect: Rect) -> Outline {
    Outline::polygon(rect.corners())
}

fn bar_code(rng: &mut Rng) -> Outline {
    let (module, height, mut x) = (rng.factor(0.06, 0.25), rng.factor(1.2, 8.0), 0.0);
    let bar = |rng: &mut Rng| {
        let [width, gap] = [(); 2].map(|()| module * rng.of(&[1.0, 1.0, 2.0, 2.0, 3.0, 4.0]));
        x += width + gap;
        filled(Rect::new(x - width, 0.0, width, height))
    };
    std::iter::repeat_n((), rng.count(12, 40)).scan(bar, |bar, ()| Some(bar(rng))).collect()
}

/// Like a QR code, with or without its three eyes.
fn square_code(rng: &mut Rng) -> Outline {
    let (side, module, eyes) = (rng.count(14, 37), rng.factor(0.1, 0.55), rng.chance(0.8));
    let mut is_dark = |[x, y]: [usize; 2]| {
        let from = |at: usize| at.min(side - 1 - at);
        if eyes && from(x).max(from(y)) < 8 && x.min(y) < 8 {
            !matches!(from(x).abs_diff(3).max(from(y).abs_diff(3)), 2 | 4)
        } else {
            rng.chance(0.5)
        }
    };
    let cells = (0..side * side).map(|i| [i % side, i / side]).filter(|&cell| is_dark(cell));
    cells.map(|[x, y]| filled(Rect::new(x as f32 * module, y as f32 * module, module, module))).collect()
}

fn icon_row(rng: &mut Rng, library: &FontLibrary) -> Outline {
    let (pitch, alike) = (rng.between(1.1, 3.0), rng.chance(0.2).then(|| library.icon(rng)));
    let icons = (0..rng.count(3, 10)).map(|i| {
        let icon = alike.clone().unwrap_or_else(|| library.icon(rng));
        icon.moved(|point| point + Point::new(i as f32 * pitch, 0.0))
    });
    icons.collect()
}

/// From afar, these look like one word.
fn chart_bars(rng: &mut Rng) -> Outline {
    let (pitch, filling, least) = (rng.factor(0.3, 3.0), rng.between(0.4, 0.95), rng.between(0.0, 0.7));
    let (height, lying) = (pitch * rng.factor(1.5, 10.0), rng.chance(0.25));
    let bars = (0..rng.count(3, 14)).map(|i| {
        let own = height * rng.between(least, 1.0);
        filled(Rect::new(i as f32 * pitch, -own, filling * pitch, own))
    });
    Outline::from_iter(bars).moved(|point| if lying { point.turned() } else { point })
}

impl Block {
    /// One of these, and no text.
    pub(super) fn symbols(rng: &mut Rng, library: &FontLibrary) -> Self {
        Self::of_shape(match rng.count(0, 4) {
            0 => bar_code(rng),
            1 => square_code(rng),
            2 => chart_bars(rng),
            _ => icon_row(rng, library),
        })
    }
}
