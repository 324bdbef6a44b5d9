//! Crops for a recogniser.

use scenetext::geometry::{Band, Point, Rect};
use scenetext::image::{GrayImage, Luma, RgbImage};
use scenetext::output::Cropper;
use scenetext::{Detector, Image, Region};

use crate::common::{PSE, Sheet};

fn mean_difference(a: &RgbImage, b: &RgbImage) -> f32 {
    assert_eq!(a.dimensions(), b.dimensions());
    a.iter().zip(b.iter()).map(|(a, b)| f32::from(a.abs_diff(*b))).sum::<f32>() / a.len() as f32
}

/// The crop of a word that `place` has drawn, from the band that it lies on.
fn crop_of(place: impl Fn(f32, f32) -> (f32, f32)) -> RgbImage {
    let mut sheet = Sheet::new(400, 400);
    sheet.put_warped("Harbour", 40.0, &place);
    let edge =
        |down| (-10..=10).map(|i| place(9.0 * i as f32, down)).map(|(x, y)| Point::new(x, y)).collect();
    let region = Region::new(Band::new(edge(-20.0), edge(20.0)).unwrap(), 1.0);
    Cropper::new(20, 0.0).unwrap().crop(&sheet.image(), &region)
}

#[test]
fn turned_and_curved_words_come_out_as_a_level_one_does() {
    let level = crop_of(|along, down| (200.0 + along, 200.0 + down));
    assert_eq!(level.dimensions(), (90, 20));
    assert!(level.pixels().filter(|pixel| pixel[0] < 100).count() > 150);
    for degrees in [30.0_f32, 90.0, 180.0, 250.0] {
        let (sin, cos) = degrees.to_radians().sin_cos();
        let turned =
            crop_of(|along, down| (200.0 + along * cos - down * sin, 200.0 + along * sin + down * cos));
        assert!(mean_difference(&level, &turned) < 6.0, "{degrees}");
    }
    let arched = crop_of(|along, down| {
        let (sin, cos) = (along / 110.0).sin_cos();
        (200.0 + (110.0 - down) * sin, 250.0 - (110.0 - down) * cos)
    });
    assert!(mean_difference(&level, &arched) < 8.0);
}

#[test]
fn a_detected_word_on_its_side_is_found_level_in_its_crop() {
    let mut sheet = Sheet::new(300, 400);
    sheet.put_turned("Platform", 44.0, (150.0, 200.0), -90.0);
    let found = PSE.detect(&sheet.image()).unwrap();
    let crop = Cropper::new(96, 0.6).unwrap().crop(&sheet.image(), found.words().next().unwrap());
    let again = PSE.detect(&Image::try_from(&crop).unwrap()).unwrap();
    assert!(matches!(Vec::from_iter(again.words())[..], [word] if word.angle().abs() < 3.0), "{again:?}");
}

#[test]
fn shrinking_does_not_alias() {
    let stripes = GrayImage::from_fn(900, 900, |x, _| Luma([if x % 2 == 0 { 0 } else { 254 }]));
    let region = Region::new(Rect::new(50.0, 50.0, 800.0, 400.0).into(), 1.0);
    let crop = Cropper::default().crop(&Image::try_from(&stripes).unwrap(), &region);
    assert!(crop.iter().all(|value| value.abs_diff(127) < 8));
}

#[test]
fn any_region_gives_a_crop_of_a_sane_size() {
    let sheet = Sheet::new(50, 50);
    for [x, y, width, height] in
        [[5.0, 5.0, 0.0, 0.0], [-900.0, 0.0, 20.0, 10.0], [0.0, 0.0, 1e6, 0.01], [0.0, 0.0, 1.0, 1e6]]
    {
        let crop =
            Cropper::default().crop(&sheet.image(), &Region::new(Rect::new(x, y, width, height).into(), 1.0));
        assert!(crop.height() == 48 && crop.width() <= 256 * 48 && crop.iter().all(|&value| value == 255));
    }
    assert!(Cropper::new(0, 0.1).is_err() && Cropper::new(48, f32::NAN).is_err());
}
