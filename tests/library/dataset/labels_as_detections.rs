//! Saved results and labels in place of a detector: whose they are, and that all they mark is hidden.

use std::fs;
use std::path::Path;

use scenetext::dataset::{Dataset, SavedDetections};
use scenetext::eval::Predictions;
use scenetext::image::RgbImage;
use scenetext::output::Redactor;
use serde_json::json;

use super::label_files::{IMAGE, folder};

/// `image` with no margin around what `labels` mark, or the error.
fn redacted(root: &Path, labels: &str, image: &str) -> Result<RgbImage, String> {
    let (file, redactor) = (root.join(image), Redactor::new(0.0).unwrap());
    let image = scenetext::open(&file).unwrap();
    let found =
        SavedDetections::open(root.join(labels), [&*file]).and_then(|saved| saved.of(&file, None, &image));
    Ok(redactor.redact(&image, &found.map_err(|error| error.to_string())?).unwrap())
}

fn alone(name: &str, text: &str) -> Result<RgbImage, String> {
    redacted(folder(&[(name, text), ("a.png", IMAGE)]).path(), name, "a.png")
}

fn labelme(kind: &str, points: &str) -> String {
    format!(
        r#"{{"imagePath":"a.png","shapes":[{{"label":"text","shape_type":"{kind}","points":{points}}}]}}"#
    )
}

fn coco(annotations: &str) -> String {
    format!(
        r#"{{"images":[{{"id":1,"file_name":"a.png","width":200,"height":100}}],"annotations":[{annotations}]}}"#
    )
}

fn row(image: &str) -> String {
    json!({"image": image, "regions": [{"polygon": [[10, 20], [110, 20], [110, 50], [10, 50]]}]}).to_string()
}

#[test]
fn every_marked_region_is_hidden() {
    type Inside = fn(f32, f32) -> bool;
    let circle: Inside = |x, y| (x - 60.0).hypot(y - 50.0) <= 40.0;
    let two_boxes: Inside = |x, y| (20.0..50.0).contains(&y) && (10.0..40.0).contains(&(x % 100.0));
    let [first, second] = ["[10,20,40,20,40,50,10,50]", "[110,20,140,20,140,50,110,50]"];
    let region = |x: u32| json!({"result": [{"original_width": 200, "original_height": 100, "value": {"x": x, "y": 20, "width": 15, "height": 30}}]});
    let cases: [(&str, String, Inside); 9] = [
        ("a.json", labelme("circle", "[[60,50],[60,90]]"), circle),
        ("a.json", labelme("mask", "[[10,20],[39,49]]"), |x, y| (10.0..40.0).contains(&x) && (20.0..50.0).contains(&y)),
        ("a.json", labelme("polygon", "[[10,60],[99,60],[100,5],[101,60],[150,60],[150,80],[10,80]]"), |x, y| {
            ((10.0..150.0).contains(&x) && (60.0..80.0).contains(&y)) || ((x - 100.0).abs() < 1.0 && (6.0..60.0).contains(&y))
        }),
        ("coco.json", coco(&format!(r#"{{"image_id":1,"segmentation":[{first},{second}]}}"#)), two_boxes),
        (
            "coco.json",
            coco(&format!(r#"{{"image_id":1,"ignore":1,"bbox":[10,20,30,30]}},{{"image_id":1,"area":0,"bbox":[0,0,0,0],"segmentation":[{second}]}}"#)),
            two_boxes,
        ),
        ("a.txt", "0 0.05 0.2 0.2 0.2 0.2 0.5 0.05 0.5 0.9\n0 0.625 0.35 0.15 0.3".into(), two_boxes),
        ("cvat.xml", r#"<annotations><image name="a.png"><ellipse cx="60" cy="50" rx="40" ry="40"/></image></annotations>"#.into(), circle),
        (
            "a.xml",
            r#"<PcGts><Page imageFilename="a.png"><TextRegion><Coords points="10,20 40,20 40,50 10,50"/></TextRegion><TextRegion><TextLine>
            <Coords points="110,20 140,20 140,50 110,50"/><Word><Coords points="110,20 120,20 120,50"/></Word></TextLine></TextRegion></Page></PcGts>"#.into(),
            two_boxes,
        ),
        ("tasks.json", json!([{"data": {"image": "s3://bucket/a.png"}, "annotations": [region(5), region(55)]}]).to_string(), two_boxes),
    ];
    for (name, text, inside) in cases {
        let picture = alone(name, &text).unwrap();
        let shows = |(x, y, pixel): (u32, u32, &scenetext::image::Rgb<u8>)| {
            pixel[0] > 0 && inside(x as f32 + 0.5, y as f32 + 0.5)
        };
        assert!(!picture.enumerate_pixels().any(shows) && picture[(190, 90)][0] == 255, "{text}");
    }
}

#[test]
fn a_mark_without_an_outline_refuses_its_image() {
    let brush = json!([{"data": {"image": "a.png"}, "annotations": [{"result": [{"type": "brushlabels", "value": {"rle": [0]}}]}]}]);
    for (name, text, cause) in [
        ("a.json", labelme("linestrip", "[[10,20],[60,30],[110,20]]"), "`linestrip`"),
        ("a.json", labelme("point", "[[10,20]]"), "`point`"),
        ("coco.json", coco(r#"{"image_id":1,"bbox":[10,20,100,0]}"#), "no area"),
        ("coco.json", coco(r#"{"image_id":1,"ignore":true,"segmentation":{"counts":"x"}}"#), "no outline"),
        (
            "cvat.xml",
            r#"<annotations><image name="a.png"><polyline points="1,2;3,4"/></image></annotations>"#.into(),
            "`polyline`",
        ),
        ("tasks.json", brush.to_string(), "`brushlabels`"),
    ] {
        let message = alone(name, &text).unwrap_err();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn an_image_without_a_yolo_file_is_refused_and_one_with_an_empty_file_is_not() {
    let images = ["images/a.png", "images/b.png", "images/c.png"].map(|name| (name, IMAGE));
    let root =
        folder(&[&images[..], &[("labels/a.txt", "0 0.3 0.35 0.5 0.3"), ("labels/b.txt", "")]].concat());
    let [a, b, c] =
        images.map(|(name, _)| redacted(root.path(), "labels", name).map(|picture| picture[(60, 35)][0]));
    assert_eq!((a, b), (Ok(0), Ok(255)));
    assert!(c.unwrap_err().ends_with("has no result for it"));
}

#[test]
fn a_result_belongs_to_one_image() {
    let line = "10,20,110,50";
    let named = |path: &str| labelme("rectangle", "[[10,20],[110,50]]").replace("a.png", path);
    // What is given, its one file and the text of that, and the year of the image that it is for.
    for (given, file, text, owner) in [
        ("r.jsonl", "r.jsonl", row("p/2023/x.png"), Some("2023")),
        ("r.jsonl", "r.jsonl", row("2024/x.png"), Some("2024")),
        ("r.jsonl", "r.jsonl", row("p/2022/x.png"), None),
        ("r.jsonl", "r.jsonl", row("/elsewhere/2024/x.png"), None),
        ("r.jsonl", "r.jsonl", row("x.png"), None),
        ("far/from/it", "far/from/it/res_x.txt", line.into(), None),
        ("far/from", "far/from/2023/res_x.txt", line.into(), Some("2023")),
        ("p", "p/2023/gt_x.txt", line.into(), Some("2023")),
        ("p", "p/2023/x.json", named("x.png"), Some("2023")),
        ("p", "p/2023/x.json", named("../../moved/x.png"), Some("2023")),
        ("out", "out/x.json", named("../p/2024/x.png"), Some("2024")),
        ("p", "p/2023/Label.txt", "2023/x.png\t[]".into(), Some("2023")),
    ] {
        let root = folder(&[(file, &text), ("p/2023/x.png", IMAGE), ("p/2024/x.png", IMAGE)]);
        for year in ["2023", "2024"] {
            let outcome = redacted(root.path(), given, &format!("p/{year}/x.png")).map(drop);
            assert_eq!(outcome.is_ok(), owner == Some(year), "{file} {text} for {year}: {outcome:?}");
        }
    }
}

#[test]
fn a_bare_name_is_enough_for_an_image_that_has_no_namesake() {
    let root = folder(&[("far/from/it/r.jsonl", &row("x.png")), ("p/2024/x.png", IMAGE)]);
    assert_eq!(redacted(root.path(), "far/from/it/r.jsonl", "p/2024/x.png").unwrap()[(60, 35)][0], 0);
}

#[test]
fn a_label_file_that_was_copied_for_another_image_is_for_neither() {
    let root = folder(&[
        ("b.json", &labelme("rectangle", "[[10,20],[110,50]]")),
        ("a.png", IMAGE),
        ("b.png", IMAGE),
    ]);
    for image in ["a.png", "b.png"] {
        assert!(redacted(root.path(), "b.json", image).unwrap_err().contains("which could be"));
    }
}

#[test]
fn the_result_of_another_image_is_not_scored_but_that_of_a_copy_is() {
    let root = folder(&[
        ("set/gt_x.txt", "10,20,110,50"),
        ("set/x.png", IMAGE),
        ("copy/x.png", IMAGE),
        ("other/x.png", "other"),
    ]);
    let (dataset, saved) = (Dataset::open(root.path().join("set")).unwrap(), root.path().join("r.jsonl"));
    for (place, is_scored) in [("copy/x.png", true), ("other/x.png", false)] {
        fs::write(&saved, row(root.path().join(place).to_str().unwrap())).unwrap();
        assert_eq!(Predictions::open(&saved, &dataset, None).is_ok(), is_scored);
    }
}
