//! Synthetic text and its labels.

use std::fs;

use scenetext::dataset::{Dataset, Label};
use scenetext::eval::{Prediction, Protocol, Scores};
use scenetext::train::{Art, Synth};
use scenetext::{Detector, Level};

use crate::common::{PSE, SHOP};

fn built_in() -> Art {
    Art::default().with_system_fonts(false)
}

fn texts(labels: &[Label]) -> Vec<&str> {
    labels.iter().filter_map(Label::text).collect()
}

#[test]
fn the_labels_are_where_the_detector_sees_text() {
    let synth = Synth::new(&built_in()).unwrap();
    let pictures: Vec<_> = (0..24).map(|i| synth.picture([512, 384], 1, i).unwrap()).collect();
    for level in [Level::Word, Level::Line] {
        let score = |picture: &scenetext::train::Picture| {
            let found = PSE.detect(picture.image()).unwrap();
            let found: Vec<_> = found.regions(level).into_iter().map(Prediction::from).collect();
            Protocol::Icdar2015.score(&picture.labels(level), &found)
        };
        let scores: Scores = pictures.iter().map(score).sum();
        assert!(scores.labels() > 100 && scores.f() > 0.85, "{level}: {scores:?}");
    }
    assert!(
        pictures.iter().flat_map(|picture| picture.labels(Level::Word)).any(|word| word.polygon().len() > 6)
    );
}

#[test]
fn the_three_levels_spell_the_same_text() {
    let synth = Synth::new(&built_in()).unwrap();
    let labels = (0..60).map(|i| synth.picture([700, 500], 2, i).unwrap());
    let labels =
        labels.map(|picture| [Level::Line, Level::Word, Level::Char].map(|level| picture.labels(level)));
    let whole: Vec<_> =
        labels.filter(|all| !all[0].is_empty() && !all.iter().flatten().any(Label::is_ignored)).collect();
    assert!(whole.len() >= 3, "{}", whole.len());
    for [lines, words, chars] in &whole {
        assert_eq!(texts(lines).join(" "), texts(words).join(" "));
        assert_eq!(texts(words).concat(), texts(chars).concat());
        assert!(texts(chars).iter().all(|text| text.chars().count() == 1));
    }
}

#[test]
fn the_seed_decides_the_picture() {
    let draw =
        |seed| Synth::new(&built_in()).unwrap().picture([200, 200], seed, 3).unwrap().image().to_rgb8();
    assert!(draw(5) == draw(5) && draw(5) != draw(6));
}

#[test]
fn any_size_within_the_limits_can_be_drawn() {
    let synth = Synth::new(&Art::default().with_backgrounds([SHOP])).unwrap();
    for (i, size) in [[32, 32], [32, 1500], [2000, 33]].into_iter().cycle().take(60).enumerate() {
        let picture = synth.picture(size, 0, i as u64).unwrap();
        assert_eq!([picture.image().width(), picture.image().height()], size);
    }
    assert!(synth.picture([31, 100], 0, 0).is_err() && synth.picture([100, 5000], 0, 0).is_err());
}

#[test]
fn the_users_words_are_shaped_in_the_users_font_and_read_back() {
    let folder = tempfile::tempdir().unwrap();
    let (font, words, out) =
        (folder.path().join("a.ttf"), folder.path().join("words.txt"), folder.path().join("set"));
    fs::write(&font, dejavu::sans::regular()).unwrap();
    // No font here has the last. In Arabic, the first two letters become one shape.
    fs::write(&words, "\u{feff}لاعب\r\n\"<b>\\\r\n漢字\r\n").unwrap();
    let synth = Synth::new(&Art::default().with_fonts([&font]).with_words(&words)).unwrap();
    synth.write(&out, 8, [400, 300], 0, || ()).unwrap();
    let distinct = |path| {
        let set = Dataset::open(path).unwrap();
        assert_eq!(set.samples().len(), 8);
        assert_eq!(set.samples()[7].image().unwrap().width(), 400);
        let texts = set.samples().iter().flat_map(|sample| texts(sample.labels().unwrap()));
        texts.map(String::from).collect::<std::collections::BTreeSet<_>>()
    };
    assert_eq!(Vec::from_iter(distinct(out.clone())), ["\"<b>\\", "لاعب"]);
    assert!(distinct(out.join("chars.tsv")).contains("لا"));
    assert!(synth.write(&out, 1, [400, 300], 0, || ()).unwrap_err().to_string().contains("not empty"));
}

#[test]
fn bad_art_is_named() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("art.txt");
    for (text, art, cause) in [
        ("plain", built_in().with_fonts([&path]), "no TrueType"),
        ("plain", built_in().with_backgrounds([&path]), "image"),
        (" \n", built_in().with_words(&path), "no words"),
        ("漢字", built_in().with_words(&path), "none of the fonts"),
    ] {
        fs::write(&path, text).unwrap();
        let message = Synth::new(&art).unwrap_err().to_string();
        assert!(message.contains("art.txt") && message.contains(cause), "{message}");
    }
}
