//! Whatever a method's maps or candidates are, the result keeps its promises.

use proptest::collection::vec;
use proptest::prelude::*;
use scenetext::geometry::{Band, Point, Rect};
use scenetext::image::GrayImage;
use scenetext::ndarray::Array3;
use scenetext::post::KernelMaps;
use scenetext::{Candidates, Detections, Detector, Image, Needs, Options, Passes, Region, Result, Scan};

use crate::common::{assert_valid, seeded};

struct Fake<F>(F);

impl<F: Fn(&Image<'_>) -> Candidates + Send + Sync> Scan for Fake<F> {
    fn needs(&self) -> Needs {
        Needs::default().with_min_score(0.0)
    }

    fn scan(&self, windows: &[Image<'_>]) -> Result<Vec<Candidates>> {
        Ok(windows.iter().map(&self.0).collect())
    }
}

fn detect(
    size: (u32, u32),
    options: &Options,
    scan: impl Fn(&Image<'_>) -> Candidates + Send + Sync,
) -> Detections {
    let picture = GrayImage::from_fn(size.0, size.1, |x, y| [(x * 7 + y * 13) as u8].into());
    Passes::new(Fake(scan), options).unwrap().detect(&Image::try_from(&picture).unwrap()).unwrap()
}

/// A stroke along part of a circle: its centre, radius, thickness, first angle and sweep.
type Arc = (f32, f32, f32, f32, f32, f32);

fn arcs() -> impl Strategy<Value = Vec<Arc>> {
    vec((-20.0..120_f32, -20.0..100_f32, 0.0..70_f32, 0.5..12_f32, 0.0..6.3_f32, 0.1..7_f32), 0..5)
}

/// How far a cell is inside the nearest stroke, as a fraction of its thickness.
fn depth(arcs: &[Arc], y: usize, x: usize) -> f32 {
    let inside = |&(cx, cy, radius, thickness, first, sweep): &Arc| {
        let (dx, dy) = (x as f32 - cx, y as f32 - cy);
        let on = (dy.atan2(dx) - first).rem_euclid(std::f32::consts::TAU) < sweep;
        if on { 1.0 - (dx.hypot(dy) - radius).abs() / thickness } else { -1.0 }
    };
    arcs.iter().map(inside).fold(-1.0, f32::max)
}

fn wild() -> impl Strategy<Value = f32> {
    prop_oneof![40 => -30.0..330_f32, 4 => (0..4_u8).prop_map(|i| f32::from(i) * 50.0), 1 => prop::num::f32::ANY]
}

fn regions() -> impl Strategy<Value = Vec<Region>> {
    let point = || (wild(), wild()).prop_map(|(x, y)| Point::new(x, y));
    let score = prop_oneof![9 => 0.0..1_f32, 1 => prop::num::f32::ANY];
    let region = (vec((point(), point()), 2..5), score, 0.0..1_f32).prop_map(|(ribs, score, sure)| {
        let (top, bottom) = ribs.into_iter().unzip();
        Region::new(Band::new(top, bottom).unwrap(), score).with_direction_score(sure)
    });
    vec(region, 0..6)
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn any_maps(size in (1..200_u32, 1..160_u32), words in arcs(), lines in arcs(), noise in vec(prop_oneof![30 => -1.0..1_f32, 1 => prop::num::f32::ANY], 1..200), grain in 0.0..1.5_f32, margin in 0.0..1_f32) {
        let options = Options::default().with_scale(1.0).with_margin(margin);
        assert_valid(&detect(size, &options, |window| {
            let (rows, columns) = (window.height().div_ceil(2) as usize, window.width().div_ceil(2) as usize);
            let noise = |(map, y, x): (usize, usize, usize)| noise[(map * 31 + y * y + x * 7) % noise.len()];
            let logit = |at @ (map, y, x)| 8.0 * (depth(if map < 3 { &words } else { &lines }, y, x) - 0.25 * (map % 3) as f32 + grain * noise(at));
            let direction = Array3::from_shape_fn((2, rows.div_ceil(2), columns.div_ceil(2)), noise);
            KernelMaps::new(Array3::from_shape_fn((6, rows, columns), logit), direction, [2.0; 2]).unwrap().candidates()
        }));
    }

    #[test]
    fn any_candidates(size in (1..2200_u32, 1..300_u32), words in regions(), lines in regions(), gap in prop::option::of(0.0..5_f32)) {
        let options = gap.into_iter().fold(Options::default(), Options::with_max_gap);
        assert_valid(&detect(size, &options, |_| Candidates::new(words.clone(), lines.clone())));
    }
}

#[test]
fn characters_reach_the_result_in_the_images_pixels() {
    let region = |left: f32, width: f32| Region::new(Rect::new(left, 20.0, width, 20.0).into(), 0.9);
    let word = scenetext::Word::new(region(10.0, 40.0), vec![region(10.0, 20.0), region(30.0, 20.0)]);
    let found = detect((400, 400), &Options::default().with_scale(0.5), |_| {
        Candidates::new([word.clone()], Vec::new())
    });
    let boxes: Vec<_> = found.chars().map(Region::bounds).collect();
    assert_eq!(boxes, [Rect::new(20.0, 40.0, 40.0, 40.0), Rect::new(60.0, 40.0, 40.0, 40.0)]);
}
