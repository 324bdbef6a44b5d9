//! Changing results, and saving and loading them.

use scenetext::dataset::SavedDetections;
use scenetext::geometry::{Point, Rect};
use scenetext::image::metadata::Orientation;
use scenetext::output::{Fill, Redactor, Report};
use scenetext::{Detections, Detector, Image, Level, Options, Order, Pse, Region, UnetGcn};

use crate::common::{NOTICE, PSE, Sheet, assert_valid};

fn word(left: f32, top: f32) -> Region {
    Region::new(Rect::new(left, top, 60.0, 20.0).into(), 0.123_456)
}

/// Two lines of three words, and one word far below.
fn note() -> Detections {
    let places =
        [[150.0, 30.0], [10.0, 10.0], [80.0, 10.0], [10.0, 150.0], [10.0, 30.0], [150.0, 10.0], [80.0, 30.0]];
    Detections::from_words(300, 200, places.map(|[left, top]| word(left, top)), &Options::default())
}

fn shape(found: &Detections) -> Vec<Vec<usize>> {
    found.blocks().map(|block| block.lines().iter().map(|line| line.words().len()).collect()).collect()
}

#[test]
fn loose_words_become_lines_and_blocks() {
    let found = note();
    assert_eq!(shape(&found), [vec![3, 3], vec![1]]);
    assert_eq!(found.regions(Level::Block)[0].bounds(), Rect::new(10.0, 10.0, 200.0, 40.0));
    assert_eq!((&found).into_iter().count(), 3);
    assert_eq!(found.into_iter().last().unwrap().bounds().top(), 150.0);
}

#[test]
fn only_the_words_that_are_kept_are_hidden() {
    let mut found = note();
    found.retain(|_| true);
    assert_eq!(found, note());
    found.retain(|word| word.bounds().top() == 10.0 && word.bounds().left() != 80.0);
    assert_eq!(shape(&found), [[1, 1]]);
    let redactor = Redactor::default().with_fill("#ff8000".parse().unwrap());
    let picture = redactor.redact(&Sheet::new(300, 200).image(), &found).unwrap();
    assert_eq!([(40, 20), (110, 20), (40, 45)].map(|at| picture[at].0), [[255, 128, 0], [255; 3], [255; 3]]);
}

#[test]
fn the_background_fill_leaves_no_trace() {
    let mut sheet = Sheet::new(400, 120);
    sheet.write("North platform", 30.0, 40, 70);
    sheet.picture.iter_mut().for_each(|value| *value = 200 - *value / 2);
    let found = PSE.detect(&sheet.image()).unwrap();
    let picture = Redactor::default().with_fill(Fill::Background).redact(&sheet.image(), &found).unwrap();
    assert!(picture.iter().all(|&value| value == 73));
    assert!("#12345".parse::<Fill>().is_err() && "+12345".parse::<Fill>().is_err());
}

#[test]
fn every_level_is_moved_and_scaled() {
    let found = note().scaled(600, 100).map_points(700, 100, |point| point + Point::new(100.0, 0.0));
    assert_eq!((found.width(), found.height()), (700, 100));
    for level in [Level::Block, Level::Line, Level::Word] {
        assert_eq!(found.regions(level)[0].polygon()[0], Point::new(120.0, 5.0));
    }
}

#[test]
fn a_turned_page_says_how_to_turn_it_back() {
    use Orientation::{NoTransforms, Rotate90, Rotate180, Rotate270};
    for (turn, back) in
        [(NoTransforms, NoTransforms), (Rotate90, Rotate270), (Rotate180, Rotate180), (Rotate270, Rotate90)]
    {
        let found = PSE.detect(&scenetext::open(NOTICE).unwrap().oriented(turn)).unwrap();
        assert_valid(&found);
        assert_eq!(found.orientation(), back);
        assert!(found.words().filter(|word| word.direction_score() > 0.8).count() > 80, "{turn:?}");
    }
}

#[test]
fn results_survive_json_and_postcard() {
    let with_chars = UnetGcn::pretrained().unwrap().detect(&scenetext::open(NOTICE).unwrap()).unwrap();
    assert!(with_chars.chars().count() > 100);
    for found in [note(), with_chars, Detections::new(3, 2, Vec::new())] {
        assert_eq!(
            serde_json::from_str::<Detections>(&serde_json::to_string(&found).unwrap()).unwrap(),
            found
        );
        assert_eq!(postcard::from_bytes::<Detections>(&postcard::to_vec(&found).unwrap()).unwrap(), found);
    }
}

#[test]
fn the_library_and_the_command_read_each_other() {
    let found = note();
    for (level, lines) in [(Level::Block, 3), (Level::Line, 3), (Level::Word, 7)] {
        let mut row = Vec::new();
        Report::new("a.png".as_ref(), Ok(&found)).write_jsonl(&mut row, level).unwrap();
        let read: Detections = serde_json::from_slice(&row).unwrap();
        assert!(read.words().eq(found.words()) && read.lines().len() == lines, "{level}");
        assert_eq!(read == found, level == Level::Block);
    }
    let band = r#""band":{"top":[[10,10],[70,10]],"bottom":[[10,30],[70,30]]},"score":0.123456"#;
    let earlier = format!(r#"{{"width":300,"height":200,"lines":[{{{band},"words":[{{{band}}}]}}]}}"#);
    let one = Detections::from_words(300, 200, [word(10.0, 10.0)], &Options::default());
    assert_eq!(serde_json::from_str::<Detections>(&earlier).unwrap(), one);

    let (folder, sheet) = (tempfile::tempdir().unwrap(), Sheet::new(300, 200));
    let [picture, saved] = ["a.png", "a.json"].map(|name| folder.path().join(name));
    sheet.picture.save(&picture).unwrap();
    for (json, expected) in [(serde_json::to_string_pretty(&found).unwrap(), found), (earlier, one)] {
        std::fs::write(&saved, json).unwrap();
        let read = SavedDetections::open(&saved, [picture.as_path()]).unwrap();
        assert_eq!(read.of(&picture, None, &sheet.image()).unwrap(), expected);
    }
    assert!(serde_json::from_str::<Region>(r#"{"polygon":[[0,0],[1,1]]}"#).is_err());
}

#[test]
fn options_survive_json_and_postcard() {
    let options = Options::default().with_long_side(640).with_order(Order::Rows).with_min_score(0.5);
    let typed: Options = serde_json::from_str(r#"{"long_side":640,"order":"rows","min_score":0.5}"#).unwrap();
    assert_eq!(format!("{typed:?}"), format!("{options:?}"));
    assert!(serde_json::from_str::<Options>(r#"{"min_scor":0.5}"#).is_err());

    let options =
        options.with_weights(Pse::pretrained_weights().unwrap().with_thresholds([99.0; 3]).unwrap());
    let read: Options = postcard::from_bytes(&postcard::to_vec(&options).unwrap()).unwrap();
    let image: Image<'_> = scenetext::open(NOTICE).unwrap();
    assert!(Pse::new(&read).unwrap().detect(&image).unwrap().is_empty());
}
