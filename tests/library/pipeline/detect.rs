//! `pse` through the library.

use scenetext::{Detections, Detector, InstructionSet, Kind, Options, Precision, Pse};

use crate::common::{NOTICE, PSE, SHOP, Sheet, assert_valid};

#[test]
fn the_sample_page_has_its_words_and_lines() {
    let found = PSE.detect(&scenetext::open(NOTICE).unwrap()).unwrap();
    assert_valid(&found);
    assert_eq!((found.width(), found.height()), (900, 520));
    assert_eq!((found.words().count(), found.lines().len()), (92, 15));
    assert!(found.words().all(|word| word.polygon().len() == 4 && word.angle().abs() < 5.0));
}

#[test]
fn a_curved_word_gets_a_band_that_follows_it() {
    let mut sheet = Sheet::new(520, 320);
    sheet.put_warped("LIGHTHOUSE", 56.0, |along, down| {
        let (sin, cos) = (along / 190.0).sin_cos();
        (260.0 + (190.0 - down) * sin, 280.0 - (190.0 - down) * cos)
    });
    let found = sheet.check();
    let word = found.words().next().unwrap();
    assert!(word.polygon().len() >= 8);
    assert!(word.band().height() < 70.0, "{}", word.band().height());
    assert!(word.band().area() < 0.6 * word.rotated_rect().width() * word.rotated_rect().height());
    assert!(word.angle().abs() < 10.0 && word.polygon()[0].x() < 130.0);
}

#[test]
fn the_sample_photograph_has_its_words() {
    assert_eq!(PSE.detect(&scenetext::open(SHOP).unwrap()).unwrap().words().count(), 18);
}

#[test]
fn one_detector_serves_many_threads_at_once() {
    let detector: Box<dyn Detector> = "pse".parse::<Kind>().unwrap().build(&Options::default()).unwrap();
    let images = [SHOP, NOTICE].map(|path| scenetext::open(path).unwrap());
    let alone = images.each_ref().map(|image| detector.detect(image).unwrap());
    std::thread::scope(|scope| {
        for (image, expected) in images.iter().zip(&alone).cycle().take(8) {
            let detector = &detector;
            scope.spawn(move || assert_eq!(&detector.detect(image).unwrap(), expected));
        }
    });
}

#[test]
fn every_precision_and_instruction_set_finds_the_words() {
    let mut sheet = Sheet::new(300, 90);
    sheet.write("North platform", 30.0, 20, 55);
    for &cap in InstructionSet::ALL {
        let detector =
            Pse::new(&Options::default().with_max_instruction_set(cap).with_precision(Precision::F32))
                .unwrap();
        assert_eq!(sheet.assert_found(&detector.detect(&sheet.image()).unwrap()), [0, 1]);
    }
}

#[test]
fn a_fixed_long_side_scales_the_maps_and_not_the_result() {
    let mut sheet = Sheet::new(800, 200);
    sheet.put("Harbour", 80.0, 200, 60);
    let detector = Pse::new(&Options::default().with_long_side(400)).unwrap();
    let maps = detector.maps(&sheet.image()).unwrap();
    assert_eq!(
        (maps.words().dim(), maps.direction().dim(), maps.cell_size()),
        ((3, 50, 200), (2, 25, 100), [4.0; 2])
    );
    sheet.assert_found(&detector.detect(&sheet.image()).unwrap());
}

#[test]
fn detections_survive_serde() {
    let found = PSE.detect(&scenetext::open(SHOP).unwrap()).unwrap();
    assert_eq!(serde_json::from_str::<Detections>(&serde_json::to_string(&found).unwrap()).unwrap(), found);
}

#[test]
fn an_unknown_name_is_an_error() {
    assert!(
        "east"
            .parse::<Kind>()
            .unwrap_err()
            .to_string()
            .starts_with("unknown detector `east`: choose from pse")
    );
}
