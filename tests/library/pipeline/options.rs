//! The options that choose what is reported, and how it is ordered.

use scenetext::geometry::Rect;
use scenetext::{Detections, Detector, Error, Options, Order, Pse, Region};

use crate::common::{NOTICE, SHOP, Sheet, assert_valid};

/// "North platform closed" at the top, and a larger "EXIT" below.
fn found(options: Options) -> Detections {
    let mut sheet = Sheet::new(700, 400);
    sheet.write("North platform closed", 24.0, 30, 50);
    sheet.put("EXIT", 110.0, 380, 250);
    let found = Pse::new(&options).unwrap().detect(&sheet.image()).unwrap();
    assert_valid(&found);
    found
}

/// The words of each line, known by where they start.
fn text(options: Options) -> Vec<String> {
    let name = |word: &scenetext::Word| match word.bounds().left() as u32 {
        0..60 => "North",
        60..170 => "platform",
        170..300 => "closed",
        _ => "EXIT",
    };
    found(options).lines().map(|line| line.words().iter().map(name).collect::<Vec<_>>().join(" ")).collect()
}

#[test]
fn rectangles_to_search_and_to_ignore() {
    let (corner, word) = (Rect::new(350.0, 200.0, 900.0, 900.0), Rect::new(120.0, 20.0, 70.0, 40.0));
    assert_eq!(text(Options::default()), ["North platform closed", "EXIT"]);
    assert_eq!(text(Options::default().with_search(corner)), ["EXIT"]);
    assert_eq!(text(Options::default().with_search(corner).with_search(word)), ["platform", "EXIT"]);
    assert_eq!(text(Options::default().with_ignore(word)), ["North", "closed", "EXIT"]);
    assert_eq!(text(Options::default().with_search(Rect::new(900.0, 0.0, 9.0, 9.0))), [""; 0]);
}

#[test]
fn heights_scores_and_a_fixed_scale() {
    assert_eq!(text(Options::default().with_min_height(50.0)), ["EXIT"]);
    assert_eq!(text(Options::default().with_max_height(50.0)), ["North platform closed"]);
    assert_eq!(text(Options::default().with_min_score(1.0)), [""; 0]);
    assert_eq!(text(Options::default().with_scale(0.14)), ["EXIT"]);
}

#[test]
fn the_margin_is_a_fraction_of_the_height() {
    let last = |options| found(options).words().last().unwrap().band().clone();
    let (plain, wide) = (last(Options::default()), last(Options::default().with_margin(0.25)));
    assert!((wide.height() - 1.5 * plain.height()).abs() < 0.3);
    assert!((wide.length() - plain.length() - 0.5 * plain.height()).abs() < 0.3);
    assert_eq!(last(Options::default().with_margin(10.0)).bounds(), Rect::new(0.0, 0.0, 700.0, 400.0));
}

/// For each line of the sample page: T for the title, and L or R for its column.
fn columns(options: Options) -> String {
    let found = Pse::new(&options).unwrap().detect(&scenetext::open(NOTICE).unwrap()).unwrap();
    let column = |line: &Region| match line.bounds() {
        bounds if bounds.top() < 100.0 => 'T',
        bounds if bounds.width() > 600.0 => 'B',
        bounds if bounds.left() < 450.0 => 'L',
        _ => 'R',
    };
    found.lines().map(|line| column(line)).collect()
}

#[test]
fn reading_orders() {
    assert_eq!(columns(Options::default()), "TLLLLLLLRRRRRRR");
    assert_eq!(columns(Options::default().with_order(Order::Rows)), "TLRLRLRLRLRLRLR");
    assert_eq!(columns(Options::default().with_right_to_left(true)), "TRRRRRRRLLLLLLL");
    assert_eq!(columns(Options::default().with_max_gap(12.0)), "TBBBBBBB");
    assert_eq!(text(Options::default().with_right_to_left(true)), ["closed platform North", "EXIT"]);
}

#[test]
fn values_out_of_range_are_errors() {
    let plain = Options::default;
    for options in [
        plain().with_scale(0.0),
        plain().with_scale(f32::NAN),
        plain().with_long_side(0),
        plain().with_min_score(1.5),
        plain().with_margin(-0.1),
        plain().with_max_gap(f32::INFINITY),
        plain().with_min_height(30.0).with_max_height(20.0),
        plain().with_ignore(Rect::new(0.0, 0.0, -5.0, 5.0)),
    ] {
        assert!(matches!(Pse::new(&options), Err(Error::InvalidOption(_))), "{options:?}");
    }
}

#[test]
fn a_part_has_just_the_words_that_the_whole_image_has_there() {
    for path in [NOTICE, SHOP] {
        let image = scenetext::open(path).unwrap();
        let words = |options| {
            Vec::from_iter(
                Pse::new(&options).unwrap().detect(&image).unwrap().words().map(|word| word.bounds()),
            )
        };
        let (whole, part) =
            (words(Options::default()), Rect::new(0.0, 0.0, 9000.0, image.height() as f32 * 0.4));
        let [inside, outside] =
            [Options::with_search, Options::with_ignore].map(|with| words(with(Options::default(), part)));
        assert!(
            !inside.is_empty() && !outside.is_empty() && inside.len() + outside.len() == whole.len(),
            "{path}"
        );
        assert!(whole.iter().all(|word| inside.contains(word) != outside.contains(word)), "{path}");
    }
}
