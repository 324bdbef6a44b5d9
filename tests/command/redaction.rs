//! `--redact` and `--detections`.

use std::fs;
use std::process::Command;

use scenetext::image::codecs::gif::GifEncoder;
use scenetext::image::codecs::jpeg::JpegEncoder;
use scenetext::image::codecs::png::PngDecoder;
use scenetext::image::{DynamicImage, Frame, GrayImage, ImageDecoder, ImageEncoder, Rgba, RgbaImage};
use serde_json::json;
use tempfile::TempDir;

use crate::common::Sheet;
use crate::harness::{fail, listing, pictures, put_blank, read, succeed};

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

#[test]
fn the_result_of_another_image_of_the_same_name_is_not_used() {
    let folder = pictures(&["2024/x.png"]);
    put_blank(&folder, "2023/x.png");
    fs::write(folder.path().join("found.jsonl"), succeed(&folder, "detect --format jsonl 2023").out).unwrap();
    succeed(&folder, "detect --format labelme --out labels 2023");
    for saved in ["found.jsonl", "labels"] {
        fail(&folder, &format!("detect --detections {saved} --redact out 2024/x.png"), 1, "x.png");
        assert_eq!(listing(&folder, "out"), [""; 0]);
    }
}

#[test]
fn every_pixel_of_a_marked_shape_is_hidden() {
    let folder = tempfile::tempdir().unwrap();
    Sheet::new(400, 400).picture.save(folder.path().join("a.png")).unwrap();
    let hides = |kind: &str, points: serde_json::Value, marked: &dyn Fn(f32, f32) -> bool| {
        let shapes = [json!({"label": "text", "shape_type": kind, "points": points})];
        fs::write(folder.path().join("a.json"), json!({"imagePath": "a.png", "shapes": shapes}).to_string())
            .unwrap();
        succeed(&folder, "detect --detections a.json --redact out --redact-margin 0 a.png");
        let hidden = grey(&folder, "out/a.redacted.png");
        let left = hidden
            .enumerate_pixels()
            .filter(|&(x, y, pixel)| pixel[0] > 0 && marked(x as f32 + 0.5, y as f32 + 0.5));
        assert_eq!((left.count(), hidden[(399, 399)][0]), (0, 255), "{kind} {points}");
    };
    hides("circle", json!([[200, 200], [380, 200]]), &|x, y| (x - 200.0).hypot(y - 200.0) < 180.0);
    // A comb, which has no top and bottom edge as a line of text does.
    let teeth =
        (0..18).flat_map(|i| [[0, 40], [0, 380], [10, 380], [10, 40]].map(|[x, y]| [20 + 20 * i + x, y]));
    let comb = Vec::from_iter(teeth.chain([[370, 20], [20, 20]]));
    hides("polygon", json!(comb), &|x, y| {
        (20.0..370.0).contains(&x) && (20.0..380.0).contains(&y) && x % 20.0 < 10.0
    });
}

#[test]
fn every_frame_of_an_animation_is_redacted() {
    let folder = pictures(&["a.png"]);
    let frames = [Sheet::new(300, 90).picture, grey(&folder, "a.png")];
    GifEncoder::new(fs::File::create(folder.path().join("a.gif")).unwrap())
        .encode_frames(frames.map(|frame| Frame::new(DynamicImage::from(frame).into_rgba8())))
        .unwrap();
    let rows = succeed(&folder, "detect --format jsonl --redact out a.gif").rows();
    assert_eq!(Vec::from_iter(rows.iter().map(|row| &row["page"])), [1, 2]);
    assert_eq!(listing(&folder, "out"), ["a.redacted.page-1.png", "a.redacted.page-2.png"]);
    assert!(grey(&folder, "out/a.redacted.page-2.png").iter().all(|value| matches!(value, 0 | 255)));
}

#[test]
fn the_colour_profile_is_kept() {
    let folder = pictures(&["a.png"]);
    let picture = DynamicImage::from(grey(&folder, "a.png"));
    for (name, space, picture) in [("colour", b"RGB ", picture.to_rgb8().into()), ("grey", b"GRAY", picture)]
    {
        let profile = [&[7; 16][..], space, &[9; 120]].concat();
        let mut encoder =
            JpegEncoder::new(fs::File::create(folder.path().join(format!("{name}.jpg"))).unwrap());
        encoder.set_icc_profile(profile.clone()).unwrap();
        picture.write_with_encoder(encoder).unwrap();
        succeed(&folder, &format!("detect --redact out --crops out --draw out {name}.jpg"));
        for ending in ["redacted", "crops.0000", "outlined"] {
            let mut saved =
                PngDecoder::new(std::io::Cursor::new(read(&folder, &format!("out/{name}.{ending}.png"))))
                    .unwrap();
            // Outlines are in colour, which a grey profile does not describe.
            let is_kept = name == "colour" || ending != "outlined";
            assert_eq!(saved.icc_profile().unwrap(), is_kept.then(|| profile.clone()), "{name} {ending}");
            assert!(!is_kept || saved.color_type() == picture.color(), "{name} {ending}");
        }
    }
}

#[test]
fn a_path_from_the_working_folder_counts_unless_another_folder_fits_as_well() {
    let row =
        json!({"image": "here.png", "regions": [{"polygon": [[10, 20], [110, 20], [110, 50], [10, 50]]}]});
    let accepted = ["r.jsonl", "2023/r.jsonl", "2024/r.jsonl", "far/from/it/r.jsonl"].map(|name| {
        let folder = pictures(&["2023/here.png", "2024/here.png"]);
        let (rows, working) = (folder.path().join(name), folder.path().join("2024"));
        fs::create_dir_all(rows.parent().unwrap()).unwrap();
        fs::write(&rows, row.to_string()).unwrap();
        let mut command = Command::new(env!("CARGO_BIN_EXE_scenetext"));
        command.args(["detect", "--redact", "out", "--detections"]).args([rows, working.join("here.png")]);
        command.current_dir(working).output().unwrap().status.success()
    });
    assert_eq!(accepted, [false, false, true, true]);
}
