//! `--redact` and `--detections`.

mod command;
mod common;

use std::fs;

use command::{fail, listing, pictures, succeed};
use common::Sheet;
use scenetext::image::codecs::jpeg::JpegEncoder;
use scenetext::image::{GrayImage, ImageEncoder, Rgba, RgbaImage};
use tempfile::TempDir;

fn grey(folder: &TempDir, name: &str) -> GrayImage {
    scenetext::open(folder.path().join(name)).unwrap().to_luma8()
}

#[test]
fn all_the_ink_is_hidden_and_the_rest_is_as_it_was() {
    let (folder, mut sheet) = (tempfile::tempdir().unwrap(), Sheet::new(900, 600));
    sheet.write("Account 4471, sort code 20-45-77.", 11.0, 20, 40);
    sheet.put("Jay", 90.0, 500, 60);
    sheet.put_turned("Private", 30.0, (200.0, 300.0), 60.0);
    sheet.picture.save(folder.path().join("a.png")).unwrap();
    succeed(&folder, "detect --redact out a.png");
    let hidden = grey(&folder, "out/a.redacted.png");
    assert!(sheet.picture.iter().zip(hidden.iter()).all(|pair| matches!(pair, (_, 0) | (255, 255))));
    assert!(hidden.iter().filter(|&&value| value == 0).count() < 900 * 600 / 6);

    succeed(&folder, "detect --redact soft --blur a.png");
    let blurred = grey(&folder, "soft/a.redacted.png");
    let steps = blurred.windows(2).zip(hidden.windows(2)).filter(|(_, under)| under == &[0, 0]);
    assert!(blurred != hidden && steps.map(|(pair, _)| pair[0].abs_diff(pair[1])).max().unwrap() < 40);
}

#[test]
fn nothing_but_visible_pixels_gets_through() {
    let folder = pictures(&["a.png"]);
    let (picture, mut jpeg) = (grey(&folder, "a.png"), Vec::new());
    let mut encoder = JpegEncoder::new(&mut jpeg);
    encoder.set_exif_metadata(b"II*\0\x08\0\0\0\0\0\0\0\0\0secret place".into()).unwrap();
    encoder.encode_image(&picture).unwrap();
    fs::write(folder.path().join("tagged.jpg"), jpeg).unwrap();
    let unseen = RgbaImage::from_fn(300, 90, |x, y| Rgba([picture[(x, y)][0], 0, 0, 0]));
    unseen.save(folder.path().join("clear.png")).unwrap();
    succeed(&folder, "detect --redact out tagged.jpg clear.png");

    let bytes = fs::read(folder.path().join("out/tagged.redacted.png")).unwrap();
    let mut rest = &bytes[8..];
    while let Some((length, chunk)) = rest.split_first_chunk() {
        assert!(matches!(&chunk[..4], b"IHDR" | b"IDAT" | b"IEND"));
        rest = &chunk[8 + u32::from_be_bytes(*length) as usize..];
    }
    let clear = scenetext::image::open(folder.path().join("out/clear.redacted.png")).unwrap().into_rgba8();
    assert!(clear.pixels().all(|pixel| *pixel == clear[(0, 0)]));
}

#[test]
fn saved_detections_give_the_same_picture() {
    let folder = pictures(&["a.png"]);
    fs::write(
        folder.path().join("found.jsonl"),
        succeed(&folder, "detect --redact first --level line --format jsonl a.png").out,
    )
    .unwrap();
    succeed(&folder, "detect --redact second --detections found.jsonl a.png");
    assert!(grey(&folder, "first/a.redacted.png") == grey(&folder, "second/a.redacted.png"));
}

#[test]
fn corrected_outlines_of_any_shape_are_hidden_and_no_others() {
    let folder = pictures(&["a.png"]);
    let shapes = [
        r#"[[0,0],[40,0],[0,20]]"#,
        r#"[[100,0],[140,20],[140,0],[100,20]]"#,
        r#"[[200,88],[240,88],[240,70],[220,80],[200,70]]"#,
    ];
    let labels =
        shapes.map(|points| format!(r####"{{"transcription":"###","points":{points}}}"####)).join(",");
    fs::write(folder.path().join("Label.txt"), format!("a.png\t[{labels}]")).unwrap();
    succeed(&folder, "detect --redact out --redact-margin 0 --detections Label.txt a.png");
    let (before, after) = (grey(&folder, "a.png"), grey(&folder, "out/a.redacted.png"));
    assert!([(5, 5), (120, 2), (103, 10), (202, 75), (220, 85)].iter().all(|&at| after[at][0] == 0));
    assert!(before.as_raw()[30 * 300..60 * 300] == after.as_raw()[30 * 300..60 * 300]);
}

#[test]
fn an_image_without_usable_detections_is_never_saved_as_redacted() {
    let folder = pictures(&["a.png", "b.png", "c.png", "d.png", "e.png"]);
    let rows = [
        r#"{"image":"a.png","error":"it failed"}"#,
        r#"{"image":"b.png","width":600,"height":180,"regions":[]}"#,
        r#"{"image":"x/c.png","regions":[]}"#,
        r#"{"image":"y/c.png","regions":[]}"#,
        r#"{"image":"d.png","regions":[]}"#,
    ];
    fs::write(folder.path().join("found.jsonl"), rows.join("\n")).unwrap();
    let run = fail(
        &folder,
        "detect --redact out --detections found.jsonl .",
        1,
        "e.png: found.jsonl has no result",
    );
    assert!(run.errors.contains("they are for 600×180") && run.errors.contains("more than one result"));
    assert_eq!(listing(&folder, "out"), ["d.redacted.png"]);
}
