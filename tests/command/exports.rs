//! `--format`, `--crops`, and the safety of what is written.

use std::fs;
use std::path::Path;

use scenetext::dataset::Dataset;
use scenetext::geometry::Point;
use serde_json::Value;
use tempfile::TempDir;

use crate::common;
use crate::harness::{detect, fail, listing, pictures, read, run, succeed};

fn polygons(row: &Value) -> Vec<Vec<Point>> {
    let regions = row["regions"].as_array().unwrap().iter();
    regions.map(|region| serde_json::from_value(region["polygon"].clone()).unwrap()).collect()
}

/// Two images of one name, of which one has curved text, and a blank one.
fn mixed() -> TempDir {
    let folder = pictures(&["in/a/1.png"]);
    fs::create_dir(folder.path().join("in/b")).unwrap();
    fs::copy(common::SHOP, folder.path().join("in/b/1.jpg")).unwrap();
    common::Sheet::new(40, 30).picture.save(folder.path().join("in/blank.png")).unwrap();
    folder
}

#[test]
fn labels_come_back_the_same_and_find_their_images() {
    let folder = mixed();
    let rows = succeed(&folder, "detect --format jsonl in").rows();
    assert!(polygons(&rows[1]).iter().any(|polygon| polygon.len() > 4));
    for format in ["paddle", "coco", "labelme"] {
        assert_eq!(succeed(&folder, &format!("detect --format {format} --out out/{format} in")).out, "");
        let mut places = vec![format!("out/{format}")];
        if format != "labelme" {
            fs::write(
                folder.path().join(format),
                succeed(&folder, &format!("detect --format {format} in")).out,
            )
            .unwrap();
            places.push(format.into());
        }
        for place in places {
            let dataset = Dataset::open(folder.path().join(place)).unwrap();
            assert_eq!((dataset.format().name(), dataset.samples().len()), (format, 3));
            for sample in dataset.samples() {
                let real = |path: &Path| folder.path().join(path).canonicalize().unwrap();
                let own = |row: &&Value| {
                    real(row["image"].as_str().unwrap().as_ref()) == real(sample.path().unwrap())
                };
                let labels = sample.labels().unwrap().iter().map(|label| label.polygon().to_vec());
                assert_eq!(Vec::from_iter(labels), polygons(rows.iter().find(own).unwrap()), "{format}");
            }
        }
    }
}

#[test]
fn submissions_are_whole_numbers_and_need_stems_that_differ() {
    let folder = pictures(&["img_1.png", "sub/img_1.png"]);
    let found = polygons(&succeed(&folder, "detect --format jsonl img_1.png").rows()[0]);
    for (format, fields) in [("icdar2013", 4), ("icdar2015", 8), ("mlt", 9)] {
        fail(
            &folder,
            &format!("detect --format {format} --out {format} img_1.png sub"),
            1,
            "another image has its stem",
        );
        assert_eq!(listing(&folder, format), ["res_img_1.txt"]);
        let text = fs::read_to_string(folder.path().join(format).join("res_img_1.txt")).unwrap();
        assert!(text.lines().all(|line| line.split(',').count() == fields
            && line.split(',').take(8).all(|field| field.parse::<i32>().is_ok())));
        let dataset = Dataset::open(folder.path().join(format)).unwrap();
        let back = dataset.samples()[0].labels().unwrap().iter().flat_map(|label| label.polygon());
        let errors = Vec::from_iter(
            back.zip(found.concat()).map(|(a, b)| (a.x() - b.x()).abs().max((a.y() - b.y()).abs())),
        );
        assert!(
            errors.len() == 8 && errors.iter().all(|&error| error <= if fields == 4 { 2.0 } else { 0.5 })
        );
    }
}

#[cfg(unix)]
#[test]
fn a_file_name_stays_text_in_xml() {
    let name = "a \"b\" <c>&\t.png";
    let folder = pictures(&[name]);
    for (format, ending, shapes) in [("page", "xml", "Word"), ("svg", "svg", "polygon")] {
        assert_eq!(detect(&folder, &["--format", format, "--out", ".", name]).status, Some(0));
        let text = fs::read_to_string(folder.path().join(name).with_extension(ending)).unwrap();
        let document = roxmltree::Document::parse(&text).unwrap();
        assert!(
            document.descendants().any(|node| node.attribute("imageFilename").or(node.text()) == Some(name))
        );
        assert_eq!(document.descendants().filter(|node| node.has_tag_name(shapes)).count(), 2);
    }
    assert!(detect(&folder, &["--format", "paddle", name]).errors.contains("has a tab"));
}

#[test]
fn ppocrlabel_has_a_file_in_each_folder_with_the_keys_that_it_makes() {
    let folder = pictures(&["shops/a.png", "shops/east/b.png"]);
    // It leaves this in a folder that it has opened.
    fs::write(folder.path().join("shops/Label.txt"), "").unwrap();
    for spelling in ["shops", "./shops/east/.."] {
        succeed(&folder, &format!("detect --format paddle --out {spelling} {spelling}"));
        for (inner, key) in [("shops", "shops/a.png\t"), ("shops/east", "east/b.png\t")] {
            let labels = read(&folder, &format!("{inner}/Label.txt"));
            assert!(
                labels.starts_with(key.as_bytes()) && labels == read(&folder, &format!("{inner}/Cache.cach"))
            );
        }
    }
    for (labels, image) in [("shops/Label.txt", "a.png"), ("shops/east/Label.txt", "b.png")] {
        let dataset = Dataset::open(folder.path().join(labels)).unwrap();
        assert!(matches!(dataset.samples(), [sample] if sample.path().unwrap().ends_with(image)));
    }
}

#[test]
fn labelme_files_go_beside_their_images() {
    let folder = pictures(&["in/a.png", "in/sub/a.png"]);
    succeed(&folder, "detect --format labelme --out in in");
    assert_eq!(listing(&folder, "in"), ["a.json", "a.png", "sub/a.json", "sub/a.png"]);
    assert_eq!(
        serde_json::from_slice::<Value>(&read(&folder, "in/sub/a.json")).unwrap()["imagePath"],
        "a.png"
    );
    assert_eq!(Dataset::open(folder.path().join("in")).unwrap().samples().len(), 2);
}

#[test]
fn a_page_export_can_be_run_again_later_unless_it_was_corrected() {
    let (folder, line) = (pictures(&["a.png"]), "detect --format page --out out a.png");
    succeed(&folder, line);
    let (file, text) =
        (folder.path().join("out/a.xml"), String::from_utf8(read(&folder, "out/a.xml")).unwrap());
    let earlier = text.replace("<Created>2", "<Created>1").replace("<LastChange>2", "<LastChange>1");
    assert_ne!(earlier, text);
    fs::write(&file, &earlier).unwrap();
    succeed(&folder, line);
    fs::write(&file, earlier.replace("</Word>", "<TextEquiv/></Word>")).unwrap();
    fail(&folder, line, 1, "may be corrected");
}

#[test]
fn documents_nest_their_words_in_lines_and_blocks_and_keep_a_name_as_text() {
    let (folder, name) = (pictures(&["a&'b.png"]), "a&'b");
    for (format, ending, nesting) in [
        ("page", "xml", ["Word", "TextLine", "TextRegion"]),
        ("alto", "alto.xml", ["String", "TextLine", "TextBlock"]),
        ("hocr", "hocr", ["ocrx_word", "ocr_line", "ocr_par"]),
    ] {
        succeed(&folder, &format!("detect --format {format} --out . {name}.png"));
        let text = String::from_utf8(read(&folder, &format!("{name}.{ending}"))).unwrap();
        let options = roxmltree::ParsingOptions { allow_dtd: true, ..Default::default() };
        let document = roxmltree::Document::parse_with_options(&text, options).unwrap();
        let kind = |node: roxmltree::Node<'_, '_>| {
            node.attribute("class").unwrap_or(node.tag_name().name()).to_owned()
        };
        let words: Vec<_> = document.descendants().filter(|&node| kind(node) == nesting[0]).collect();
        assert_eq!(words.len(), 2, "{format}");
        assert_eq!(Vec::from_iter(words[1].ancestors().take(3).map(kind)), nesting);
        let names = |node: roxmltree::Node<'_, '_>| {
            node.attribute("imageFilename").or(node.text()) == Some("a&'b.png")
        };
        assert!(document.descendants().any(names), "{text}");
        assert_eq!(text.contains("regionRef=\"r1\""), format == "page");
    }
}

#[test]
fn a_mask_is_white_on_the_words() {
    let folder = pictures(&["a.png"]);
    succeed(&folder, "detect --format mask --out out a.png");
    let [mask, picture] =
        ["out/a.mask.png", "a.png"].map(|name| scenetext::open(folder.path().join(name)).unwrap().to_luma8());
    assert!(mask.iter().zip(picture.iter()).all(|(&mask, &value)| mask == 255 || (mask == 0 && value > 100)));
    assert!(mask.iter().filter(|&&value| value == 255).count() < mask.len() / 3);
}

#[test]
fn a_manifest_ties_each_crop_to_its_region() {
    let folder = pictures(&["a.png", "sub/a.png"]);
    let rows = succeed(&folder, "detect --format jsonl --crops out --crop-height 32 a.png sub").rows();
    assert_eq!(listing(&folder, "out").len(), 6);
    for (row, stem) in rows.iter().zip(["a", "a-2"]) {
        let manifest = fs::read_to_string(folder.path().join(format!("out/{stem}.crops.jsonl"))).unwrap();
        for line in manifest.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()) {
            let region = &row["regions"][line["region"].as_u64().unwrap() as usize];
            assert_eq!((&line["image"], &line["polygon"]), (&row["image"], &region["polygon"]));
            assert_eq!(
                scenetext::open(folder.path().join("out").join(line["crop"].as_str().unwrap()))
                    .unwrap()
                    .height(),
                32
            );
        }
    }
}

#[test]
fn corrected_labels_and_inputs_are_never_replaced() {
    let folder = pictures(&["a.png", "a.mask.png", "a.redacted.png", "a.crops.0000.png"]);
    let read = |name: &str| read(&folder, name);
    succeed(&folder, "detect --format mask --out . --redact . --crops . .");
    assert!(
        ["a.mask.png", "a.redacted.png", "a.crops.0000.png"].iter().all(|name| read(name) == read("a.png"))
    );

    for (format, name) in [("labelme", "out/a.json"), ("paddle", "out/Label.txt")] {
        let line = format!("detect --format {format} --out out a.png");
        assert!(succeed(&folder, &line).status == run(&folder, &line).status);
        fs::write(folder.path().join(name), "corrected").unwrap();
        fail(&folder, &line, 1, "may be corrected");
        assert_eq!(read(name), b"corrected");
    }
    fs::copy(concat!(env!("CARGO_MANIFEST_DIR"), "/assets/sigma.safetensors"), folder.path().join("tuned"))
        .unwrap();
    fail(&folder, "export --weights tuned ./tuned", 2, "also an input");
    fail(&folder, "export tuned", 2, "only a .onnx file");
    succeed(&folder, "export --weights tuned tuned.onnx");
    assert!(read("tuned.onnx").len() > read("tuned").len());
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_an_error() {
    let folder = pictures(&["a.png"]);
    fail(&folder, "export /dev/full", 1, "/dev/full: No space left");
    let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_scenetext"));
    let output = command
        .args(["detect", "--format", "coco", common::SHOP])
        .stdout(fs::File::create("/dev/full").unwrap())
        .output()
        .unwrap();
    assert!(
        output.status.code() == Some(1)
            && output.stderr.starts_with(b"error: standard output: No space left")
    );
}

#[test]
fn options_that_would_do_nothing_are_refused() {
    let folder = pictures(&["a.png"]);
    for (misuse, cause) in [
        ("--format svg", "--out DIR"),
        ("--out x", "--format"),
        ("--blur", "--redact"),
        ("--crops x --crop-height 0", "height"),
    ] {
        fail(&folder, &format!("detect {misuse} a.png"), 2, cause);
    }
    fail(&folder, "export --detector bitplane x.onnx", 2, "only `pse` and `sigma`");
    assert_eq!(listing(&folder, "."), ["a.png"]);
}
