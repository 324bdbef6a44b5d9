//! What high recall adds, and what it does not.

use scenetext::geometry::{Point, Rect};
use scenetext::image::{GrayImage, Luma};
use scenetext::ndarray::Array2;
use scenetext::post::{Components, threshold};
use scenetext::{Candidates, Detector, Image, Needs, Options, Passes, Pse, Region, Scan};

use crate::common::{NOTICE, PSE, SHOP};

/// Takes each blot for a word, and is as sure as the blot is dark. From afar, it sees one giant word
/// over the middle of the picture, with this score.
struct Blots(f32);

impl Scan for Blots {
    fn needs(&self) -> Needs {
        Needs::default()
    }

    fn scan(&self, windows: &[Image<'_>]) -> scenetext::Result<Vec<Candidates>> {
        let words = |window: &Image<'_>| {
            if (window.width(), window.height()) == (299, 224) {
                return vec![Region::new(Rect::new(75.0, 75.0, 150.0, 75.0).into(), self.0)];
            }
            let (grey, shape) = (window.to_luma8(), (window.height() as usize, window.width() as usize));
            let ink = Array2::from_shape_fn(shape, |(y, x)| 255 - grey[(x as u32, y as u32)][0]);
            let blots = Components::of(threshold(ink.view(), 40).view(), 100);
            let words = blots.iter().map(|blot| {
                let score = blot.kernel().map(|cell| f32::from(ink[cell]) / 255.0).sum::<f32>()
                    / blot.kernel().count() as f32;
                Region::new(blot.outline(Some(Point::new(1.0, 0.0))), score)
            });
            words.collect()
        };
        Ok(windows.iter().map(|window| Candidates::new(words(window), Vec::new())).collect())
    }
}

const SURE: u8 = 0;
const DOUBTFUL: u8 = 165;
const PLAIN: u32 = 0;
const GRAINY: u32 = 3;

/// How many giant words and how many others are found among blots of these shades, which lie under the
/// giant, from 400 to 500 across.
fn count(giant: f32, shades: &[u8], grain: u32, options: Options) -> [usize; 2] {
    let picture = GrayImage::from_fn(1200, 900, |x, y| {
        let in_a_row = (400..500).contains(&x) && y >= 320 && (y - 320) % 80 < 30;
        let blot = in_a_row.then(|| shades.get((y as usize - 320) / 80)).flatten();
        Luma([blot.copied().unwrap_or(255 - (x % 2 * grain) as u8)])
    });
    let found =
        Passes::new(Blots(giant), &options).unwrap().detect(&Image::try_from(&picture).unwrap()).unwrap();
    [true, false].map(|giant| found.words().filter(|word| (word.band().height() > 200.0) == giant).count())
}

fn high_recall() -> Options {
    Options::default().with_high_recall(true)
}

#[test]
fn a_doubtful_giant_on_a_plain_background_is_a_drawing() {
    assert_eq!(count(0.4, &[SURE, DOUBTFUL], PLAIN, Options::default()), [0, 1]);
    assert_eq!(count(0.4, &[SURE, DOUBTFUL], PLAIN, high_recall()), [0, 2]);
    assert_eq!(count(0.4, &[SURE], GRAINY, high_recall()), [1, 1]);
}

#[test]
fn a_fairly_likely_one_is_a_word() {
    assert_eq!(count(0.6, &[SURE], PLAIN, Options::default()), [0, 1]);
    assert_eq!(count(0.6, &[SURE], PLAIN, high_recall()), [1, 1]);
}

#[test]
fn labels_give_a_likely_one_away() {
    assert_eq!(count(0.85, &[SURE], PLAIN, high_recall()), [1, 1]);
    assert_eq!(count(0.85, &[SURE; 3], PLAIN, high_recall()), [0, 3]);
    assert_eq!(count(0.85, &[DOUBTFUL; 3], PLAIN, Options::default()), [1, 0]);
}

#[test]
fn a_word_that_is_too_high_takes_no_others_with_it() {
    assert_eq!(count(0.6, &[DOUBTFUL], GRAINY, high_recall()), [1, 0]);
    assert_eq!(count(0.6, &[DOUBTFUL], GRAINY, high_recall().with_max_height(100.0)), [0, 1]);
}

#[test]
fn a_word_across_the_edge_of_a_rectangle_is_kept() {
    let [end, rest] = [Rect::new(475.0, 0.0, 900.0, 900.0), Rect::new(0.0, 0.0, 475.0, 900.0)];
    for (options, words) in [(Options::default(), 0), (high_recall(), 1)] {
        assert_eq!(count(0.0, &[SURE], PLAIN, options.clone().with_search(end)), [0, words]);
        assert_eq!(count(0.0, &[SURE], PLAIN, options.with_ignore(rest)), [0, words]);
    }
    assert_eq!(count(0.0, &[SURE], PLAIN, high_recall().with_ignore(rest).with_ignore(end)), [0, 0]);
}

#[test]
fn every_usual_word_is_still_there() {
    let eager = Pse::new(&high_recall()).unwrap();
    for image in [NOTICE, SHOP].map(|path| scenetext::open(path).unwrap()) {
        let (usual, more) = (PSE.detect(&image).unwrap(), eager.detect(&image).unwrap());
        assert!(!usual.is_empty());
        assert!(usual.words().all(|word| more.words().any(|other| other.bounds() == word.bounds())));
    }
}
