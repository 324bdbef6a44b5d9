//! The scoring rules, on cases worked by hand.

use proptest::prelude::*;
use scenetext::dataset::Label;
use scenetext::eval::{Prediction, Protocol, Protocol::*};
use scenetext::geometry::{Point, Rect};

use crate::common;

type Corners = [i16; 4];

fn corners([left, top, right, bottom]: Corners) -> Vec<Point> {
    Rect::new(left.into(), top.into(), (right - left).into(), (bottom - top).into()).corners().into()
}

fn figures(protocol: Protocol, labels: &[Label], found: &[Prediction]) -> [f64; 2] {
    let scores = protocol.score(labels, found);
    [scores.precision(), scores.recall()].map(|share| (share * 1e4).round() / 1e4)
}

/// Precision and recall.
fn scored(protocol: Protocol, labels: &[Corners], ignored: &[Corners], found: &[Corners]) -> [f64; 2] {
    let texts =
        labels.iter().map(|&label| (label, None)).chain(ignored.iter().map(|&label| (label, Some("###"))));
    let labels: Vec<_> = texts.map(|(label, text)| Label::new(corners(label), text).unwrap()).collect();
    let found: Vec<_> = found.iter().map(|&one| Prediction::new(corners(one), None).unwrap()).collect();
    figures(protocol, &labels, &found)
}

const WHOLE: Corners = [0, 0, 100, 20];
const HALVES: [Corners; 2] = [[0, 0, 48, 20], [52, 0, 100, 20]];

#[test]
fn an_iou_of_exactly_a_half_is_no_match() {
    assert_eq!(scored(Icdar2015, &[WHOLE], &[], &[[0, 0, 50, 20]]), [0.0, 0.0]);
    assert_eq!(scored(Icdar2015, &[WHOLE], &[], &[[0, 0, 51, 20]]), [1.0, 1.0]);
}

#[test]
fn a_split() {
    assert_eq!(
        [Icdar2015, Icdar2013, TotalText].map(|rule| scored(rule, &[WHOLE], &[], &HALVES)),
        [[0.0; 2], [0.8; 2], [0.8; 2]]
    );
}

#[test]
fn a_merge() {
    assert_eq!([Icdar2013, TotalText].map(|rule| scored(rule, &HALVES, &[], &[WHOLE])), [[1.0; 2], [0.8; 2]]);
}

#[test]
fn tiou_charges_for_what_is_cut_off_and_for_other_text() {
    assert_eq!(scored(Tiou, &[WHOLE, [110, 0, 210, 20]], &[], &[[10, 0, 120, 20]]), [0.6818, 0.3375]);
}

#[test]
fn a_duplicate_is_a_false_alarm_and_a_dont_care_is_nothing() {
    let (elsewhere, unfound) = ([0, 50, 100, 70], [0, 100, 100, 120]);
    for rule in [Icdar2015, Tiou, MsraTd500] {
        assert_eq!(scored(rule, &[WHOLE], &[], &[WHOLE, WHOLE]), [0.5, 1.0], "{rule}");
    }
    for &rule in Protocol::ALL {
        assert_eq!(scored(rule, &[WHOLE], &[elsewhere, unfound], &[WHOLE, elsewhere]), [1.0, 1.0], "{rule}");
        assert_eq!(scored(rule, &[], &[], &[]), [0.0, 0.0]);
    }
    // It is dropped before matching, though it fits a real label too.
    assert_eq!(scored(Icdar2015, &[WHOLE], &[[0, 0, 60, 20]], &[WHOLE]), [0.0, 0.0]);
}

#[test]
fn icdar_2013_counts_the_last_pixel() {
    // 8 of 10 pixels, but 7 of 9 by the corners.
    assert_eq!(scored(Icdar2013, &[[0, 0, 9, 9]], &[], &[[0, 0, 7, 9]]), [1.0, 1.0]);
}

#[test]
fn a_label_takes_the_surest_detection_that_fits_and_not_the_best() {
    let labels = [WHOLE, [40, 0, 140, 20]].map(|label| Label::new(corners(label), None).unwrap());
    let found = |between: f32| {
        [(WHOLE, 0.5), ([20, 0, 120, 20], between)]
            .map(|(one, score)| Prediction::new(corners(one), Some(score)).unwrap())
    };
    assert_eq!([0.4, 0.6].map(|between| figures(Icdar2015, &labels, &found(between))), [[1.0; 2], [0.5; 2]]);
}

#[test]
fn the_msra_rule_allows_an_eighth_of_a_half_turn() {
    let turned = |degrees: f32| {
        let (sin, cos) = degrees.to_radians().sin_cos();
        corners([-100, -10, 100, 10])
            .iter()
            .map(|p| Point::new(p.x() * cos - p.y() * sin, p.x() * sin + p.y() * cos))
            .collect::<Vec<_>>()
    };
    let recall = |rule, degrees| {
        figures(
            rule,
            &[Label::new(turned(40.0), None).unwrap()],
            &[Prediction::new(turned(degrees), None).unwrap()],
        )[1]
    };
    assert_eq!([61.0, 64.0, 219.0].map(|degrees| recall(MsraTd500, degrees)), [1.0, 0.0, 1.0]);
    assert_eq!(recall(Icdar2015, 61.0), 0.0);
}

#[test]
fn areas_are_those_of_the_polygons() {
    let arch = [[0, 0], [100, 0], [100, 100], [90, 100], [90, 10], [10, 10], [10, 100], [0, 100]];
    let label = Label::new(arch.map(|corner: [i16; 2]| corner.map(f32::from).into()).into(), None).unwrap();
    assert_eq!(
        figures(Icdar2015, &[label], &[Prediction::new(corners([0, 0, 100, 100]), None).unwrap()]),
        [0.0, 0.0]
    );
}

proptest! {
    #![proptest_config(common::seeded(300))]

    #[test]
    fn any_polygons_score_from_zero_to_one(polygons in prop::collection::vec(prop::collection::vec((0..12_u8, 0..12_u8), 3..8), 0..8)) {
        let polygons = polygons.iter().map(|corners| corners.iter().map(|&(x, y)| Point::new(x.into(), y.into())).collect::<Vec<_>>());
        let labels: Vec<_> = polygons.clone().step_by(2).map(|polygon| Label::new(polygon, None).unwrap()).collect();
        let found: Vec<_> = polygons.map(|polygon| Prediction::new(polygon, None).unwrap()).collect();
        for &rule in Protocol::ALL {
            prop_assert!(figures(rule, &labels, &found).iter().all(|share| (0.0..=1.0).contains(share)), "{rule}");
        }
    }
}
