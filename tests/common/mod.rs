//! Pictures with words drawn at known places, and checks that many tests share.
#![allow(dead_code, reason = "each test binary uses a part")]

use std::sync::LazyLock;

use ab_glyph::{Font, FontRef, ScaleFont};
use proptest::test_runner::{Config, RngSeed};
use scenetext::geometry::{Point, Rect};
use scenetext::image::{GrayImage, Luma};
use scenetext::{Detections, Detector, Image, Pse, Region};

pub const SHOP: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/assets/shop.jpg");
pub const NOTICE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/assets/notice.png");

pub static PSE: LazyLock<Pse> = LazyLock::new(|| Pse::pretrained().unwrap());

pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

/// Black words on white, and the pixels that each of them inks.
pub struct Sheet {
    pub picture: GrayImage,
    pub inks: Vec<Vec<Point>>,
}

/// `text` as coverage from 0 to 255, cut to its ink. `size` is the em in pixels.
pub fn lettering(text: &str, size: f32) -> GrayImage {
    let font = FontRef::try_from_slice(dejavu::sans::regular()).unwrap();
    let font = font.as_scaled(size * font.height_unscaled() / font.units_per_em().unwrap());
    let (mut pen, mut ink) = (0.0, Vec::new());
    for letter in text.chars() {
        let mut glyph = font.scaled_glyph(letter);
        glyph.position.x = pen;
        pen += font.h_advance(glyph.id);
        if let Some(outline) = font.outline_glyph(glyph) {
            let corner = outline.px_bounds().min;
            outline.draw(|x, y, cover| {
                ink.push((x as i32 + corner.x as i32, y as i32 + corner.y as i32, (cover * 255.0) as u8))
            });
        }
    }
    ink.retain(|dot| dot.2 > 0);
    let (xs, ys) = (ink.iter().map(|dot| dot.0), ink.iter().map(|dot| dot.1));
    let (left, top) = (xs.clone().min().unwrap(), ys.clone().min().unwrap());
    let mut mask =
        GrayImage::new((xs.max().unwrap() - left + 1) as u32, (ys.max().unwrap() - top + 1) as u32);
    for (x, y, cover) in ink {
        let pixel = &mut mask[((x - left) as u32, (y - top) as u32)];
        pixel[0] = pixel[0].max(cover);
    }
    mask
}

impl Sheet {
    pub fn new(width: u32, height: u32) -> Self {
        Self { picture: GrayImage::from_pixel(width, height, Luma([255])), inks: Vec::new() }
    }

    /// Draws a word with the top left of its ink at `x` and `y`, and returns its width.
    pub fn put(&mut self, text: &str, size: f32, x: u32, y: u32) -> u32 {
        let mask = lettering(text, size);
        let mut ink = Vec::new();
        for (across, down, cover) in mask.enumerate_pixels() {
            self.ink(x + across, y + down, cover[0], &mut ink);
        }
        self.inks.push(ink);
        mask.width()
    }

    /// Draws the words of `text` one after another on a baseline, and returns where they end.
    pub fn write(&mut self, text: &str, size: f32, x: u32, baseline: u32) -> u32 {
        text.split(' ').fold(x, |x, word| {
            let descent = lettering(&format!("l{word}"), size).height() - lettering("l", size).height();
            x + self.put(word, size, x, baseline + descent - lettering(word, size).height())
                + (0.45 * size) as u32
        })
    }

    /// Draws a word where `place` puts each point of it, counted from the word's middle.
    pub fn put_warped(&mut self, text: &str, size: f32, place: impl Fn(f32, f32) -> (f32, f32)) {
        const FINE: f32 = 4.0;
        let mask = lettering(text, size * FINE);
        let mut sums = std::collections::BTreeMap::<_, (u32, u32)>::new();
        for (x, y, cover) in mask.enumerate_pixels() {
            let centred = |at: u32, side: u32| (at as f32 - side as f32 / 2.0) / FINE;
            let (x, y) = place(centred(x, mask.width()), centred(y, mask.height()));
            let (sum, count) = sums.entry((x as u32, y as u32)).or_default();
            (*sum, *count) = (*sum + u32::from(cover[0]), *count + 1);
        }
        let mut ink = Vec::new();
        sums.into_iter()
            .for_each(|((x, y), (sum, count))| self.ink(x, y, (sum / count.max(12)) as u8, &mut ink));
        self.inks.push(ink);
    }

    /// Draws a word around a point, turned clockwise.
    pub fn put_turned(&mut self, text: &str, size: f32, (x, y): (f32, f32), degrees: f32) {
        let (sin, cos) = degrees.to_radians().sin_cos();
        self.put_warped(text, size, |along, down| {
            (x + along * cos - down * sin, y + along * sin + down * cos)
        });
    }

    fn ink(&mut self, x: u32, y: u32, cover: u8, ink: &mut Vec<Point>) {
        let pixel = &mut self.picture[(x, y)];
        pixel[0] = pixel[0].min(255 - cover);
        if cover > 127 {
            ink.push(Point::new(x as f32 + 0.5, y as f32 + 0.5));
        }
    }

    pub fn image(&self) -> Image<'_> {
        Image::try_from(&self.picture).unwrap()
    }

    /// Asserts that each word has one region of its own, which holds its ink and not much more, and
    /// that there is no other. Returns the place of each word's region among all the words.
    #[track_caller]
    pub fn assert_found(&self, found: &Detections) -> Vec<usize> {
        assert_valid(found);
        let words: Vec<_> = found.words().collect();
        let region_of = |ink: &Vec<Point>| {
            let near = |word: &Region| word.bounds().contains(ink[ink.len() / 2]);
            let snug = |word: &Region| {
                word.band().area() < 4.0 * box_of(ink).width().max(12.0) * box_of(ink).height()
            };
            let place =
                words.iter().position(|word| near(word) && snug(word) && fraction_held(word, ink) > 0.97);
            place.unwrap_or_else(|| {
                let nearby: Vec<_> =
                    words.iter().filter(|word| near(word)).map(|word| word.polygon()).collect();
                panic!("no region fits the word at {:?}; on it are {nearby:?}", box_of(ink))
            })
        };
        let places: Vec<_> = self.inks.iter().map(region_of).collect();
        let others: Vec<_> =
            (0..words.len()).filter(|i| !places.contains(i)).map(|i| words[i].bounds()).collect();
        assert!(others.is_empty(), "there are other regions: {others:?}");
        assert_eq!(words.len(), places.len(), "some words share a region");
        places
    }

    /// Runs `pse` with default options, and asserts as [`Self::assert_found`] does.
    #[track_caller]
    pub fn check(&self) -> Detections {
        let found = PSE.detect(&self.image()).unwrap();
        self.assert_found(&found);
        found
    }
}

pub fn box_of(points: &[Point]) -> Rect {
    let least = |value: fn(&Point) -> f32| points.iter().map(value).fold(f32::MAX, f32::min);
    let (left, top) = (least(|p| p.x()), least(|p| p.y()));
    Rect::new(left, top, -least(|p| -p.x()) - left, -least(|p| -p.y()) - top)
}

fn turn(a: Point, b: Point, c: Point) -> f64 {
    let from_a = |p: Point| [f64::from(p.x()) - f64::from(a.x()), f64::from(p.y()) - f64::from(a.y())];
    from_a(b)[0] * from_a(c)[1] - from_a(b)[1] * from_a(c)[0]
}

fn sides(region: &Region) -> Vec<(Point, Point)> {
    let polygon = region.polygon();
    (0..polygon.len()).map(|i| (polygon[i], polygon[(i + 1) % polygon.len()])).collect()
}

/// The share of `ink` that is inside `region`.
pub fn fraction_held(region: &Region, ink: &[Point]) -> f32 {
    let sides = sides(region);
    let inside = |&&p: &&Point| {
        let crossed = sides.iter().filter(|(a, b)| (a.y() > p.y()) != (b.y() > p.y()));
        crossed.filter(|(a, b)| a.x() + (p.y() - a.y()) / (b.y() - a.y()) * (b.x() - a.x()) > p.x()).count()
            % 2
            == 1
    };
    ink.iter().filter(inside).count() as f32 / ink.len() as f32
}

/// Asserts what is promised of every result.
#[track_caller]
pub fn assert_valid(found: &Detections) {
    let frame = Rect::new(0.0, 0.0, found.width() as f32, found.height() as f32);
    assert!(found.lines().all(|line| !line.words().is_empty()), "a line is empty");
    for region in scenetext::Level::ALL.iter().flat_map(|&level| found.regions(level)) {
        let (polygon, sides) = (region.polygon(), sides(region));
        assert!(polygon.iter().all(|&point| frame.contains(point)), "outside the image: {polygon:?}");
        assert!(
            sides.iter().map(|&(a, b)| turn(polygon[0], a, b)).sum::<f64>() > 0.0,
            "not clockwise: {polygon:?}"
        );
        for (i, &(a, b)) in sides.iter().enumerate() {
            for &(c, d) in sides[..sides.len() - usize::from(i == 0)].iter().skip(i + 2) {
                let (one, other) = (box_of(&[a, b]), box_of(&[c, d]));
                let near = one.left() <= other.right()
                    && other.left() <= one.right()
                    && one.top() <= other.bottom()
                    && other.top() <= one.bottom();
                let meet =
                    near && turn(a, b, c) * turn(a, b, d) <= 0.0 && turn(c, d, a) * turn(c, d, b) <= 0.0;
                assert!(!meet, "not simple: {polygon:?}");
            }
        }
        assert!((0.0..=1.0).contains(&region.score()), "the score is {}", region.score());
    }
}
