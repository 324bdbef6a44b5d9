//! Signs: a few words, straight or curved, bare, on a panel or around a seal.

use std::f32::consts::{PI, TAU};

use super::canvas::{Canvas, Colour, against, colour, slope};
use super::lettering;
use super::outline::Outline;
use super::renderer::FontLibrary;
use super::scripts::{Matter, Style};
use super::typeset::Block;
use crate::geometry::{Band, Point, Rect};
use crate::net::Rng;
use crate::train::warp::Warp;

#[derive(Clone, Copy, PartialEq)]
enum Bend {
    Straight,
    /// Around a circle of this radius: positive above its centre, negative below.
    Circle(f32),
    /// Up and down, with the letters staying upright. Less than half a wave is an arch.
    Wave {
        height: f32,
        length: f32,
        phase: f32,
    },
}

impl Bend {
    fn any(rng: &mut Rng, area: Rect) -> Self {
        let side = rng.of(&[1.0, 1.0, -1.0]);
        if rng.chance(0.75) {
            return Self::Circle(side * (area.width() / rng.between(0.6, 3.6)).max(1.2 * area.height()));
        }
        let arch = rng.chance(0.65);
        let length = area.width() * if arch { rng.between(2.0, 3.0) } else { rng.between(0.9, 1.6) };
        let phase = if arch { rng.normal(0.25) } else { rng.between(0.0, TAU) };
        Self::Wave { height: side * length * rng.between(0.04, 0.12), length, phase }
    }

    fn of(self, flat: Point) -> Point {
        match self {
            Self::Straight => flat,
            Self::Circle(radius) => {
                let (sine, cosine) = (flat.x / radius).sin_cos();
                Point::new(sine, -cosine) * (radius - flat.y) + Point::new(0.0, radius)
            }
            Self::Wave { height, length, phase } => {
                flat - Point::new(0.0, height * (TAU * flat.x / length + phase).cos())
            }
        }
    }

    /// The straight pieces that follow it well enough over `length`.
    fn pieces(self, length: f32) -> f32 {
        match self {
            Self::Straight => 1.0,
            Self::Circle(radius) => (4.0 * length / radius.abs()).ceil(),
            Self::Wave { length: wave, .. } => (14.0 * length / wave).ceil(),
        }
    }
}

/// Where a block's ems go in the picture.
#[derive(Clone, Copy)]
struct Placing {
    centre: Point,
    bend: Bend,
    warp: Warp,
}

impl Placing {
    fn of(self, point: Point) -> Point {
        self.warp.of(self.bend.of(point - self.centre))
    }

    fn shape(self, outline: Outline) -> Outline {
        outline.moved(|point| self.of(point))
    }

    /// Labels the block's text, and returns its ink.
    fn label(self, canvas: &mut Canvas, mut block: Block) -> Vec<Outline> {
        for band in block.truth.0.iter_mut().map(|mark| &mut mark.band) {
            let pieces = self.bend.pieces(band.length());
            let rib =
                |i: usize| [band.top(), band.bottom()].map(|edge| edge[0].lerp(edge[1], i as f32 / pieces));
            *band = Band::from_ribs((0..=pieces as usize).map(rib)).map(|point| self.of(point));
        }
        canvas.label(block.truth);
        block.ink.into_iter().chain(block.rules).map(|shape| self.shape(shape)).collect()
    }
}

/// A block, and whether it is to be curved.
fn words(rng: &mut Rng, library: &FontLibrary, height: f32, room: f32) -> (Block, bool) {
    let mut renderer = library.any(rng, false);
    let stacks = match renderer.style() {
        Style::Square => 0.12,
        Style::Joined => 0.0,
        _ => 0.015,
    };
    let latin = renderer.style() == Style::Latin;
    let block = match rng.between(0.0, 1.0) {
        ..0.08 if latin => {
            let most = if height < 50.0 && rng.chance(0.3) { 4 } else { 1 };
            let (rows, columns) = (rng.count(1, most), rng.count(1, most));
            Block::grid(rng, &renderer, rows, columns)
        }
        // Number plates, displays and the dates on packets.
        ..0.22 if latin => {
            renderer = renderer.saying(Matter::Serials).on_display(rng, height);
            let (rows, span) = (rng.count(1, 2), rng.factor(0.5, 6.0));
            Block::rows(rng, &renderer, rows, span, false)
        }
        _ if rng.chance(stacks) => Block::columns(rng, &renderer, 1),
        _ => {
            let curved = rng.chance(0.42);
            let tall = if curved { 0.0 } else { 1.0 };
            let rows =
                [(6.0, 1), (1.5 + tall, 2), (1.2 * tall, 3), (0.6 * tall * f32::from(height < 25.0), 6)];
            let (rows, span) = (rng.weighted(&rows), rng.factor(if curved { 2.0 } else { 0.5 }, 16.0));
            return (Block::rows(rng, &renderer, rows, span.min(room / height), false), curved);
        }
    };
    (block, false)
}

/// Puts a sign with text of this `height` at about `turn` degrees, if there is room for it.
pub(super) fn sign(rng: &mut Rng, library: &FontLibrary, canvas: &mut Canvas, height: f32, turn: f32) {
    if height < 0.2 * canvas.frame().width() && rng.chance(0.1) {
        return seal(rng, library, canvas, height, turn);
    }
    let (block, curved) = words(rng, library, height, canvas.frame().width());
    put(rng, canvas, block, curved, height, turn);
}

/// The same with an icon or a code, which is not text however like a sign it is presented.
pub(super) fn icon(rng: &mut Rng, library: &FontLibrary, canvas: &mut Canvas, turn: f32) {
    let (block, height) = if rng.chance(0.15) {
        (Block::symbols(rng, library), rng.factor(8.0, 30.0))
    } else {
        (Block::of_shape(library.icon(rng)), rng.factor(14.0, 90.0))
    };
    put(rng, canvas, block, false, height, turn);
}

/// From ems around a sign's middle to pixels. `extent` is its longer side.
fn view(rng: &mut Rng, extent: f32, height: f32, turn: f32) -> Warp {
    let mut warp = Warp::shift(Point::default());
    if rng.chance(0.5) {
        warp = warp.leaning(rng, 0.12, 0.35 / extent);
    }
    let tilts =
        [(4.0, 0.0), (4.0, rng.normal(8.0)), (1.5, rng.between(-60.0, 60.0)), (0.3, rng.of(&[90.0, -90.0]))];
    warp.scaled(height * rng.factor(0.65, 1.3), height).turned(turn + rng.weighted(&tilts))
}

/// Paints `panel` if the background is too restless without it, and perhaps a rim. Returns the
/// colours of the ink and of what it is on.
fn backing(rng: &mut Rng, canvas: &mut Canvas, panel: &[Outline; 1], rim: f32, height: f32) -> [Colour; 2] {
    let (mut background, unrest) = canvas.background(panel[0].bounds().unwrap_or(canvas.frame()));
    if rng.chance(if unrest > 25.0 { 0.93 } else { 0.45 }) {
        background = colour(rng);
        canvas.fill(panel, background, slope(rng, 15.0));
    }
    let ink = against(rng, background);
    if rng.chance(rim) {
        let rim = if rng.chance(0.6) { ink } else { colour(rng) };
        canvas.stroke(panel, rim, height * rng.between(0.04, 0.12));
    }
    [ink, background]
}

fn put(rng: &mut Rng, canvas: &mut Canvas, block: Block, curved: bool, height: f32, turn: f32) {
    let Some(text) = block.bounds() else { return };
    let margin = Point::new(rng.between(0.25, 1.2), rng.between(0.15, 0.7));
    let mut area = Rect::around([text.corners()[0] - margin, text.corners()[2] + margin]);
    let bend = if curved { Bend::any(rng, area) } else { Bend::Straight };
    let mut panel = Outline::rect(area);
    if !curved && area.width() < 1.8 * area.height() && rng.chance(0.3) {
        area = area.grown(0.15 * area.width());
        panel = Outline::oval(area);
    }
    let warp = view(rng, area.width().max(area.height()), height, turn);
    let placing = Placing { centre: area.centre(), bend, warp };
    let mut panel = placing.shape(panel);
    // On a shop front, curved words are mostly on a board that does not follow them.
    if let Some(board) = panel.bounds().filter(|_| curved && rng.chance(0.45)) {
        panel = Outline::polygon(board.corners());
    }
    let Some(spot) = find_room(rng, canvas, panel.points()) else { return };
    let panel = [panel.moved(|point| point + spot)];
    let (words, unrest) = (!block.truth.0.is_empty(), canvas.background(panel[0].bounds().unwrap_or(area)).1);
    let shapes = Placing { warp: warp.shifted(spot), ..placing }.label(canvas, block);
    if words && height > 15.0 && rng.chance(0.07) {
        return lettering::subtitle(rng, canvas, &shapes, height);
    }
    if words && height > 20.0 && rng.chance(0.06) {
        if unrest > 10.0 {
            canvas.fill(&panel, colour(rng).map(|value| 60.0 + 0.5 * value), slope(rng, 20.0));
        }
        return lettering::emboss(rng, canvas, &shapes, height);
    }
    let colours = backing(rng, canvas, &panel, if curved { 0.35 } else { 0.15 }, height);
    lettering::paint(rng, canvas, &shapes, colours, height);
}

/// A round logo: words above and below, around an emblem or a short word.
fn seal(rng: &mut Rng, library: &FontLibrary, canvas: &mut Canvas, height: f32, turn: f32) {
    let renderer = library.any(rng, false);
    let arcs =
        [rng.factor(3.0, 12.0), rng.factor(1.0, 7.0)].map(|span| Block::rows(rng, &renderer, 1, span, false));
    let [Some(above), Some(below)] = arcs.each_ref().map(Block::bounds) else { return };
    let radius = ((above.width() + below.width() + 2.0) / rng.between(3.8, 2.0 * PI)).max(2.0);
    let (rim, warp) = (rng.between(0.7, 1.1), view(rng, 2.0 * radius + 2.0, height, turn));
    let disc = |radius: f32, warp: Warp| {
        [Outline::oval(Rect::new(0.0, 0.0, 0.0, 0.0).grown(radius)).moved(|point| warp.of(point))]
    };
    let Some(spot) = find_room(rng, canvas, disc(radius + rim, warp)[0].points()) else { return };
    let warp = warp.shifted(spot);
    let colours = backing(rng, canvas, &disc(radius + rim, warp), 0.7, height);
    if rng.chance(0.6) {
        canvas.stroke(&disc(radius - rim, warp), colours[0], height * rng.between(0.03, 0.1));
    }
    let mut shapes = Vec::new();
    for ((block, area), radius) in arcs.into_iter().zip([above, below]).zip([radius, -radius]) {
        let warp = Warp::shift(Point::new(0.0, -radius)).then(warp);
        shapes
            .extend(Placing { centre: area.centre(), bend: Bend::Circle(radius), warp }.label(canvas, block));
    }
    let middle = if rng.chance(0.6) {
        Block::of_shape(library.icon(rng))
    } else {
        Block::rows(rng, &renderer, 1, 0.5, false)
    };
    if let Some(area) = middle.bounds() {
        let size = 1.6 * (radius - rim) / area.width().hypot(area.height());
        let warp = Warp::shift(Point::default()).scaled(size, size).then(warp);
        shapes.extend(Placing { centre: area.centre(), bend: Bend::Straight, warp }.label(canvas, middle));
    }
    lettering::paint(rng, canvas, &shapes, colours, height);
}

/// Takes a free spot for `outline`, and returns how far it must move to be there.
fn find_room(rng: &mut Rng, canvas: &mut Canvas, outline: &[Point]) -> Option<Point> {
    let corner = canvas.frame().corners()[2];
    let at = |spot: Point| outline.iter().map(|&point| point + spot).collect::<Vec<_>>();
    let spot =
        (0..6).map(|_| corner * 0.05 + rng.point(corner * 0.9)).find(|&spot| canvas.is_free(&at(spot)))?;
    canvas.take(&at(spot));
    Some(spot)
}
