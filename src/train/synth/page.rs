//! Pages: paragraphs, tables, forms, code and menus, as on a scan or a screen.

use super::canvas::{Canvas, against, colour};
use super::hand::Hands;
use super::outline::Outline;
use super::paper;
use super::scripts::{Matter, Style};
use super::typeset::Block;
use crate::geometry::Point;
use crate::net::Dice;
use crate::train::warp::Warp;

#[derive(Clone, Copy, PartialEq)]
enum Layout {
    Prose,
    Tabs,
    Menu,
    Grid,
    Table,
    Contents,
    Combs,
    Fractions,
    Code,
    Receipt,
    Readings,
    Passport,
    Columns,
    Spaced,
    Symbols,
}

const LAYOUTS: [(f32, Layout); 15] = [
    (20.0, Layout::Prose),
    (3.0, Layout::Tabs),
    (4.0, Layout::Menu),
    (5.0, Layout::Grid),
    (14.0, Layout::Table),
    (2.5, Layout::Contents),
    (4.0, Layout::Combs),
    (3.0, Layout::Fractions),
    (12.0, Layout::Code),
    (9.0, Layout::Receipt),
    (5.0, Layout::Readings),
    (2.0, Layout::Passport),
    (4.0, Layout::Columns),
    (3.5, Layout::Spaced),
    (7.0, Layout::Symbols),
];

/// `span` is the room to the right, in ems.
fn block(dice: &mut Dice, hands: &Hands, layout: Layout, span: f32) -> Block {
    let (rows, span) = (dice.of(&[1, 2, 4, 5, 8, 10]), dice.between(3.0, 1.3 * span.clamp(3.0, 45.0)));
    let hand = match layout {
        Layout::Prose | Layout::Tabs | Layout::Menu => Some(hands.any(dice, rows > 3)),
        Layout::Code | Layout::Receipt | Layout::Passport => hands.monospaced(dice),
        Layout::Columns => hands.of_style(dice, Style::Square),
        _ => hands.of_style(dice, Style::Latin),
    };
    // Without a font for the layout, as with the user's own words, it is prose.
    let (mut hand, layout) =
        hand.map_or_else(|| (hands.any(dice, true), Layout::Prose), |hand| (hand, layout));
    match layout {
        Layout::Prose if dice.chance(0.18) => Block::rows(dice, &hand, rows, span, false).ruled_through(dice),
        Layout::Prose => Block::rows(dice, &hand, rows, span, false),
        Layout::Tabs if dice.chance(0.6) => Block::rows(dice, &hand, rows, span, true).ruled(),
        Layout::Tabs => Block::rows(dice, &hand, rows, span, true),
        Layout::Menu => Block::rows(dice, &hand, rows, span.min(9.0), false).with_icons(dice, hands),
        Layout::Grid => {
            let (rows, columns) = (dice.of(&[1, 3, 4, 6]), dice.of(&[1, 3, 5, 7]));
            Block::grid(dice, &hand, rows, columns)
        }
        Layout::Table | Layout::Receipt => Block::table(dice, &hand, rows.max(3), span),
        Layout::Contents => Block::contents(dice, &hand, rows, span),
        Layout::Combs => Block::combs(dice, &hand, rows.min(4)),
        Layout::Fractions => Block::fractions(dice, &hand),
        Layout::Code => Block::rows(dice, &hand.saying(Matter::Code), rows, span, false),
        Layout::Readings => {
            hand = hand.in_segments(dice);
            Block::rows(dice, &hand, rows.min(4), span, true)
        }
        Layout::Passport => Block::rows(dice, &hand.saying(Matter::Passport), rows.clamp(2, 3), 1.0, false),
        Layout::Columns => Block::columns(dice, &hand, rows.min(6)),
        Layout::Spaced => {
            hand.space_out(dice.factor(0.3, 2.4));
            Block::rows(dice, &hand, rows.min(3), span, false)
        }
        Layout::Symbols => Block::symbols(dice, hands),
    }
}

/// A picture of blocks, turned by `turn` degrees, with text of about the `usual` height.
pub(super) fn page(dice: &mut Dice, hands: &Hands, size: [u32; 2], usual: f32, turn: f32) -> Canvas {
    let papers =
        [(6.0, [dice.between(215.0, 255.0); 3]), (1.0, [dice.between(0.0, 45.0); 3]), (2.5, colour(dice))];
    let paper = dice.weighted(&papers);
    let (mut canvas, light) = (Canvas::plain(size, paper), paper.iter().sum::<f32>() > 600.0);
    if light && dice.chance(0.22) {
        paper::show_through(dice, hands, &mut canvas, usual, turn);
    } else if light && usual > 15.0 && dice.chance(0.16) {
        paper::halftone(dice, &mut canvas, usual);
    }
    let (frame, filled) = (canvas.frame(), dice.of(&[0.95, 0.95, 0.9, 0.6]));
    let mut y = dice.between(-30.0, 30.0);
    while y < frame.bottom {
        let (mut x, mut tallest) = (dice.between(-30.0, 0.15 * frame.right), usual);
        while x < frame.right - 30.0 {
            let heights = [(5.0, 1.0), (3.0, dice.between(0.85, 1.3)), (1.0, dice.between(1.3, 2.5))];
            let (height, layout) = (usual * dice.weighted(&heights), dice.weighted(&LAYOUTS));
            let block = block(dice, hands, layout, (frame.right - x) / height);
            if let Some(area) = block.bounds().map(|text| text.grown(0.3)) {
                let warp = Warp::shift(-area.corners()[0])
                    .scaled(height, height)
                    .shifted(Point::new(x, y) - frame.centre());
                let warp = warp.turned(turn).shifted(frame.centre());
                let to = |point| warp.of(point);
                if dice.chance(filled) {
                    let panel = dice.chance(0.1).then(|| colour(dice));
                    let ground = panel.unwrap_or(paper);
                    panel.inspect(|&panel| {
                        canvas.fill(&[Outline::polygon(area.corners().map(to))], panel, Point::default())
                    });
                    let plain = if ground.iter().sum::<f32>() > 384.0 {
                        dice.between(0.0, 50.0)
                    } else {
                        dice.between(215.0, 255.0)
                    };
                    let ink = if dice.chance(0.25) { against(dice, ground) } else { [plain; 3] };
                    let moved = |shapes: Vec<Outline>| {
                        Vec::from_iter(shapes.into_iter().map(|shape| shape.moved(to)))
                    };
                    canvas.fill(&moved(block.ink), ink, Point::default());
                    let pen = if dice.chance(0.25) { against(dice, ground) } else { ink };
                    canvas.fill(&moved(block.rules), pen, Point::default());
                    canvas.label(block.truth.moved(to));
                }
                (x, tallest) = (x + area.width() * height, tallest.max(area.height() * height));
            }
            x += dice.between(1.5, 6.0) * height;
        }
        y += tallest + dice.between(0.0, 2.0) * usual;
    }
    if light && canvas.truth.0.len() > 200 && dice.chance(0.25) {
        paper::overprint(dice, hands, &mut canvas, usual);
    }
    canvas
}
