//! What every detector promises, and what is particular to the four beside `pse`.

use proptest::prelude::*;
use rayon::ThreadPoolBuilder;
use scenetext::image::{GrayImage, imageops};
use scenetext::{Bitplane, Detector, Image, Kind, Options, Pse, UnetGcn};

use crate::common;
use crate::common::{NOTICE, SHOP, Sheet, assert_valid, fraction_held};

fn detectors() -> impl Iterator<Item = (Kind, Box<dyn Detector>)> {
    Kind::ALL.iter().map(|&kind| (kind, kind.build(&Options::default()).unwrap()))
}

#[test]
fn blank_and_one_pixel_images_give_nothing() {
    for (kind, detector) in detectors() {
        for (width, height) in [(1, 1), (500, 1), (1, 500), (2, 2), (641, 479)] {
            let sheet = Sheet::new(width, height);
            assert!(detector.detect(&sheet.image()).unwrap().is_empty(), "{kind}");
            assert!(detector.stages(&sheet.image()).is_ok(), "{kind}");
        }
    }
}

#[test]
fn drawn_words_are_found_in_one_line_in_either_polarity() {
    for (kind, detector) in detectors() {
        for (size, inverted) in [(20, false), (40, true), (110, false)] {
            let mut sheet = Sheet::new(12 * size, 5 * size);
            sheet.write("Harbour Station", size as f32, 2 * size, 3 * size);
            if inverted {
                imageops::invert(&mut sheet.picture);
            }
            let found = detector.detect(&sheet.image()).unwrap();
            assert_eq!((found.words().count(), found.lines().len()), (2, 1), "{kind} at {size}: {found:?}");
            for (word, ink) in found.words().zip(&sheet.inks) {
                assert!(
                    fraction_held(word, ink) > 0.85 && word.band().height() < 1.5 * size as f32,
                    "{kind} at {size}: {word:?}"
                );
            }
            assert_eq!(found.chars().count() > 0, kind.finds_chars());
        }
    }
}

#[test]
fn the_result_is_valid_and_the_same_on_any_number_of_threads() {
    for (kind, detector) in detectors() {
        for image in [SHOP, NOTICE].map(|path| scenetext::open(path).unwrap()) {
            let on = |threads| {
                ThreadPoolBuilder::new()
                    .num_threads(threads)
                    .build()
                    .unwrap()
                    .install(|| detector.detect(&image).unwrap())
            };
            let one = on(1);
            assert_valid(&one);
            assert!(one.words().count() >= 17 && on(2) == one && on(7) == one, "{kind}");
        }
    }
}

proptest! {
    #![proptest_config(common::seeded(24))]

    #[test]
    fn any_pixels_give_valid_polygons(width in 1..90_u32, height in 1..90_u32, block in 1..12_u32, shades: [u8; 31]) {
        let picture = GrayImage::from_fn(width, height, |x, y| [shades[((x / block).pow(2) + y / block * 7) as usize % 31]].into());
        for &kind in Kind::ALL {
            let detector = kind.build(&Options::default().with_min_score(0.0)).unwrap();
            assert_valid(&detector.detect(&Image::try_from(&picture).unwrap()).unwrap());
        }
    }
}

#[test]
fn each_stage_is_a_picture_of_its_own() {
    let image = scenetext::open(NOTICE).unwrap();
    for (kind, detector) in detectors() {
        let stages = detector.stages(&image).unwrap();
        assert!(
            stages.len() >= 2 && stages.iter().all(|stage| stage.picture().dimensions() == (900, 520)),
            "{kind}"
        );
        assert!(
            stages
                .windows(2)
                .all(|pair| pair[0].name() != pair[1].name() && pair[0].picture() != pair[1].picture()),
            "{kind}"
        );
    }
}

#[test]
fn only_its_own_weights_will_do() {
    for &kind in &Kind::ALL[1..] {
        let error =
            kind.build(&Options::default().with_weights(Pse::pretrained_weights().unwrap())).err().unwrap();
        assert!(error.to_string().contains(kind.name()), "{error}");
    }
}

#[test]
fn unet_gcn_finds_each_character_in_order_with_or_without_its_gcn() {
    let mut sheet = Sheet::new(400, 120);
    sheet.write("BAKERY 2048", 44.0, 30, 75);
    for detector in [UnetGcn::pretrained().unwrap(), UnetGcn::without_gcn(&Options::default()).unwrap()] {
        let found = detector.detect(&sheet.image()).unwrap();
        assert_eq!(found.chars().count(), 10);
        assert!(found.chars().is_sorted_by_key(|char| char.bounds().centre().x()));
        assert!(
            found
                .words()
                .all(|word| word.chars().iter().all(|char| word.bounds().contains(char.bounds().centre())))
        );
    }
}

#[test]
fn bitplane_works_by_its_constants() {
    let mut sheet = Sheet::new(300, 100);
    sheet.write("Harbour", 40.0, 30, 60);
    let with =
        |json: &str| Bitplane::with_constants(serde_json::from_str(json).unwrap(), &Options::default());
    let words = |json| with(json).unwrap().detect(&sheet.image()).unwrap().words().count();
    // No contour is more than wholly closed, or more than wholly double.
    assert_eq!(["{}", r#"{"closed": 1.1}"#, r#"{"double": 1.1}"#].map(words), [1, 0, 0]);
    assert!(with(r#"{"planes": 9}"#).is_err() && with(r#"{"clip": -1}"#).is_err());
}
