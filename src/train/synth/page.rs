//! Pages: paragraphs, tables, forms, code and menus, as on a scan or a screen.

use super::canvas::{Canvas, against, colour};
use super::outline::Outline;
use super::paper;
use super::renderer::FontLibrary;
use super::scripts::{Matter, Style};
use super::typeset::Block;
use crate::geometry::Point;
use crate::net::Rng;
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
fn block(rng: &mut Rng, library: &FontLibrary, layout: Layout, span: f32) -> Block {
    let (rows, span) = (rng.of(&[1, 2, 4, 5, 8, 10]), rng.between(3.0, 1.3 * span.clamp(3.0, 45.0)));
    let renderer = match layout {
        Layout::Prose | Layout::Tabs | Layout::Menu => Some(library.any(rng, rows > 3)),
        Layout::Code | Layout::Receipt | Layout::Passport => library.monospaced(rng),
        Layout::Columns => library.of_style(rng, Style::Square),
        _ => library.of_style(rng, Style::Latin),
    };
    // Without a font for the layout, as with the user's own words, it is prose.
    let (mut renderer, layout) =
        renderer.map_or_else(|| (library.any(rng, true), Layout::Prose), |renderer| (renderer, layout));
    match layout {
        Layout::Prose if rng.chance(0.18) => {
            Block::rows(rng, &renderer, rows, span, false).ruled_through(rng)
        }
        Layout::Prose => Block::rows(rng, &renderer, rows, span, false),
        Layout::Tabs if rng.chance(0.6) => Block::rows(rng, &renderer, rows, span, true).ruled(),
        Layout::Tabs => Block::rows(rng, &renderer, rows, span, true),
        Layout::Menu => Block::rows(rng, &renderer, rows, span.min(9.0), false).with_icons(rng, library),
        Layout::Grid => {
            let (rows, columns) = (rng.of(&[1, 3, 4, 6]), rng.of(&[1, 3, 5, 7]));
            Block::grid(rng, &renderer, rows, columns)
        }
        Layout::Table | Layout::Receipt => Block::table(rng, &renderer, rows.max(3), span),
        Layout::Contents => Block::contents(rng, &renderer, rows, span),
        Layout::Combs => Block::combs(rng, &renderer, rows.min(4)),
        Layout::Fractions => Block::fractions(rng, &renderer),
        Layout::Code => Block::rows(rng, &renderer.saying(Matter::Code), rows, span, false),
        Layout::Readings => {
            renderer = renderer.in_segments(rng);
            Block::rows(rng, &renderer, rows.min(4), span, true)
        }
        Layout::Passport => {
            Block::rows(rng, &renderer.saying(Matter::Passport), rows.clamp(2, 3), 1.0, false)
        }
        Layout::Columns => Block::columns(rng, &renderer, rows.min(6)),
        Layout::Spaced => {
            renderer.space_out(rng.factor(0.3, 2.4));
            Block::rows(rng, &renderer, rows.min(3), span, false)
        }
        Layout::Symbols => Block::symbols(rng, library),
    }
}

/// A picture of blocks, turned by `turn` degrees, with text of about the `usual` height.
pub(super) fn page(rng: &mut Rng, library: &FontLibrary, size: [u32; 2], usual: f32, turn: f32) -> Canvas {
    let papers =
        [(6.0, [rng.between(215.0, 255.0); 3]), (1.0, [rng.between(0.0, 45.0); 3]), (2.5, colour(rng))];
    let paper = rng.weighted(&papers);
    let (mut canvas, light) = (Canvas::plain(size, paper), paper.iter().sum::<f32>() > 600.0);
    if light && rng.chance(0.22) {
        paper::show_through(rng, library, &mut canvas, usual, turn);
    } else if light && usual > 15.0 && rng.chance(0.16) {
        paper::halftone(rng, &mut canvas, usual);
    }
    let (frame, filled) = (canvas.frame(), rng.of(&[0.95, 0.95, 0.9, 0.6]));
    let mut y = rng.between(-30.0, 30.0);
    while y < frame.bottom {
        let (mut x, mut tallest) = (rng.between(-30.0, 0.15 * frame.right), usual);
        while x < frame.right - 30.0 {
            let heights = [(5.0, 1.0), (3.0, rng.between(0.85, 1.3)), (1.0, rng.between(1.3, 2.5))];
            let (height, layout) = (usual * rng.weighted(&heights), rng.weighted(&LAYOUTS));
            let block = block(rng, library, layout, (frame.right - x) / height);
            if let Some(area) = block.bounds().map(|text| text.grown(0.3)) {
                let warp = Warp::shift(-area.corners()[0])
                    .scaled(height, height)
                    .shifted(Point::new(x, y) - frame.centre());
                let warp = warp.turned(turn).shifted(frame.centre());
                let to = |point| warp.of(point);
                if rng.chance(filled) {
                    let panel = rng.chance(0.1).then(|| colour(rng));
                    let background = panel.unwrap_or(paper);
                    panel.inspect(|&panel| {
                        canvas.fill(&[Outline::polygon(area.corners().map(to))], panel, Point::default())
                    });
                    let plain = if background.iter().sum::<f32>() > 384.0 {
                        rng.between(0.0, 50.0)
                    } else {
                        rng.between(215.0, 255.0)
                    };
                    let ink = if rng.chance(0.25) { against(rng, background) } else { [plain; 3] };
                    let moved = |shapes: Vec<Outline>| {
                        Vec::from_iter(shapes.into_iter().map(|shape| shape.moved(to)))
                    };
                    canvas.fill(&moved(block.ink), ink, Point::default());
                    let pen = if rng.chance(0.25) { against(rng, background) } else { ink };
                    canvas.fill(&moved(block.rules), pen, Point::default());
                    canvas.label(block.truth.moved(to));
                }
                (x, tallest) = (x + area.width() * height, tallest.max(area.height() * height));
            }
            x += rng.between(1.5, 6.0) * height;
        }
        y += tallest + rng.between(0.0, 2.0) * usual;
    }
    if light && canvas.truth.0.len() > 200 && rng.chance(0.25) {
        paper::overprint(rng, library, &mut canvas, usual);
    }
    canvas
}
