//! `scenetext eval`.

use std::fs;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::common::{Sheet, box_of};
use crate::harness;

/// Standard output and standard error, or the latter if the command fails.
fn eval(folder: &TempDir, arguments: &str) -> Result<(String, String), String> {
    let run = harness::run(folder, &format!("eval {arguments}"));
    if run.status == Some(0) { Ok((run.out, run.errors)) } else { Err(run.errors) }
}

fn rows(folder: &TempDir, arguments: &str) -> Vec<Value> {
    let (out, _) = eval(folder, &format!("--format json {arguments}")).unwrap();
    out.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn write(folder: &TempDir, name: &str, text: impl AsRef<[u8]>) {
    let path = folder.path().join(name);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
}

/// Two pictures of one line each, labelled by word and by line. The words' labels have one more.
fn labelled() -> TempDir {
    let (folder, mut sheet) = (tempfile::tempdir().unwrap(), Sheet::new(400, 120));
    sheet.write("North platform closed", 30.0, 20, 55);
    let label = |ink: &[scenetext::geometry::Point]| {
        let rect = box_of(ink);
        let loose = scenetext::geometry::Rect::new(
            rect.left() - 3.0,
            rect.top() - 3.0,
            rect.width() + 6.0,
            rect.height() + 6.0,
        );
        json!({"points": loose.corners()})
    };
    let mut words: Vec<_> = sheet.inks.iter().map(|ink| label(ink)).collect();
    words.push(
        json!({"points": [[9, 90], [60, 90], [60, 110], [9, 110]], "transcription": "</title><script>&"}),
    );
    for (file, labels) in [("words.txt", json!(words)), ("lines.txt", json!([label(&sheet.inks.concat())]))] {
        write(&folder, file, format!("a.png\t{labels}\nb&c.png\t{labels}\n"));
    }
    ["a.png", "b&c.png"].iter().for_each(|name| sheet.picture.save(folder.path().join(name)).unwrap());
    folder
}

#[test]
fn detectors_weights_and_saved_detections_share_one_table() {
    let folder = labelled();
    write(&folder, "tuned.safetensors", scenetext::Pse::pretrained_weights().unwrap().as_bytes());
    write(&folder, "saved.jsonl", harness::succeed(&folder, "detect --format jsonl .").out);
    let arguments = "--detector all --weights tuned.safetensors --detections saved.jsonl words.txt";
    let found = rows(&folder, arguments);
    assert_eq!(
        found.iter().map(|row| &row["name"]).collect::<Vec<_>>(),
        ["pse", "unet-gcn", "sigma", "bitplane", "sift-resnet", "tuned.safetensors", "saved.jsonl"]
    );
    // The last two are `pse` again.
    for row in [&found[0], &found[5], &found[6]] {
        assert_eq!(
            (&row["precision"], &row["recall"], &row["f_interval"][0]),
            (&json!(1.0), &json!(0.75), &row["f"])
        );
    }
    assert!(found[0]["ms"].as_f64().unwrap() > 0.0 && found[6]["ms"].is_null());
    let (table, notes) =
        eval(&folder, "--weights tuned.safetensors --detections saved.jsonl words.txt").unwrap();
    assert_eq!(
        (
            table.lines().filter(|line| line.contains("100.0") && line.contains("85.7")).count(),
            notes.as_str()
        ),
        (3, "")
    );
    let compared = rows(&folder, "--weights tuned.safetensors words.txt");
    assert_eq!(Vec::from_iter(compared.iter().map(|row| &row["name"])), ["pse", "tuned.safetensors"]);
    assert_eq!(rows(&folder, "--detector pse --weights tuned.safetensors words.txt").len(), 1);
}

#[test]
fn words_against_line_labels_get_a_note() {
    let folder = labelled();
    assert!(eval(&folder, "lines.txt").unwrap().1.contains("look like lines"));
    let row = &rows(&folder, "--level line lines.txt")[0];
    assert_eq!((&row["f"], &row["notes"]), (&json!(1.0), &json!([])));
}

#[test]
fn a_missing_image_is_an_error() {
    let folder = labelled();
    fs::remove_file(folder.path().join("b&c.png")).unwrap();
    assert!(
        eval(&folder, "words.txt")
            .unwrap_err()
            .starts_with("error: words.txt: the image `b&c.png` is missing")
    );
}

#[test]
fn saved_detections_need_no_images_and_meet_labels_by_name() {
    let folder = tempfile::tempdir().unwrap();
    let row = |image: &str| json!({"image": image, "width": 200, "height": 100, "regions": [{"polygon": [[10, 20], [110, 20], [110, 50], [10, 50]]}]});
    let recall = |arguments: &str| rows(&folder, arguments)[0]["recall"].as_f64();
    ["gt/gt_a.txt", "gt/gt_b.txt"]
        .iter()
        .for_each(|name| write(&folder, name, "10,20,110,20,110,50,10,50,Open"));
    write(&folder, "one.jsonl", format!("\u{feff}{}\r\n\r\n{}", row("C:\\shots\\a.JPG"), row("other.jpg")));
    assert_eq!(recall("--detections one.jsonl gt"), Some(0.5));
    assert_eq!(eval(&folder, "--detections one.jsonl gt").unwrap().1.lines().count(), 2);
    write(&folder, "yolo/a.txt", "0 0.3 0.35 0.5 0.3");
    assert_eq!(recall("--detections one.jsonl yolo"), Some(1.0));
    write(&folder, "submission/res_b.txt", "10,20,110,20,110,50,10,50,0.9");
    assert_eq!(recall("--detections submission gt"), Some(0.5));

    write(&folder, "twins.txt", "x/a.jpg\t[]\ny/a.jpg\t[{\"points\": [[10,20],[110,20],[110,50],[10,50]]}]");
    write(&folder, "twins.jsonl", row("/data/y/a.jpg").to_string());
    assert_eq!(recall("--detections twins.jsonl twins.txt"), Some(1.0));
    assert!(eval(&folder, "--detections one.jsonl twins.txt").unwrap_err().contains("more than one"));
    write(&folder, "none.jsonl", row("z.jpg").to_string());
    assert!(
        eval(&folder, "--detections none.jsonl gt").unwrap_err().contains("none of its images is labelled")
    );
}

#[test]
fn the_report_stands_alone_and_keeps_users_text_as_text() {
    let folder = labelled();
    eval(&folder, "--report out words.txt").unwrap();
    let page = fs::read_to_string(folder.path().join("out/index.html")).unwrap();
    let count = |part: &str| page.matches(part).count();
    assert_eq!(
        [
            "<polygon class=\"hit\"",
            "<polygon class=\"miss\"",
            "href=\"data:image/jpeg",
            "href=",
            "<polyline",
            "<script"
        ]
        .map(count),
        [6, 2, 2, 2, 1, 0]
    );
    assert!(page.contains("b&amp;c.png") && page.contains("&lt;/title&gt;&lt;script&gt;&amp;"));
}
