//! `scenetext detect`, and what all the commands have in common.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::path::Path;

use scenetext::image::ImageFormat;
use serde_json::Value;

use crate::harness::{detect, fail, feed, finish, listing, pictures, read, run_unheard, start, succeed};

fn keys(value: &Value) -> Vec<&str> {
    let mut keys: Vec<_> = value.as_object().unwrap().keys().map(String::as_str).collect();
    keys.sort_unstable();
    keys
}

#[test]
fn jsonl_has_the_documented_fields() {
    let folder = pictures(&["a.png"]);
    let row = &detect(&folder, &["--format", "jsonl", "a.png"]).rows()[0];
    assert_eq!(keys(row), ["height", "image", "orientation", "regions", "width"]);
    assert_eq!((&row["width"], &row["height"]), (&300.into(), &90.into()));
    assert_eq!(keys(&row["regions"][1]), ["angle", "direction_score", "polygon", "score"]);

    let by_line = &detect(&folder, &["--format", "jsonl", "--level", "line", "--timings", "a.png"]).rows()[0];
    assert!(by_line["detect_ms"].as_f64().unwrap() > 0.0);
    assert_eq!(by_line["regions"].as_array().unwrap().len(), 1);
    assert_eq!(by_line["regions"][0]["words"], row["regions"]);
    let by_block = &detect(&folder, &["--format", "jsonl", "--level", "block", "a.png"]).rows()[0];
    assert_eq!(by_block["regions"][0]["lines"], by_line["regions"]);
}

#[test]
fn the_default_output_is_a_table() {
    let run = detect(&pictures(&["a.png"]), &["a.png"]);
    assert_eq!((run.status, run.errors.as_str()), (Some(0), ""));
    assert_eq!(run.out.lines().next(), Some("a.png (300×90): 2 words in 1 line"));
    assert_eq!(run.out.lines().count(), 4);
}

#[test]
fn bad_files_are_named_and_the_rest_are_done() {
    let folder = pictures(&["good.png"]);
    fs::write(folder.path().join("empty.png"), "").unwrap();
    fs::write(folder.path().join("page.jpg"), "<html>404</html>").unwrap();
    fs::write(folder.path().join("cut.png"), &fs::read(folder.path().join("good.png")).unwrap()[..200])
        .unwrap();
    fs::create_dir(folder.path().join("bare")).unwrap();
    let names = ["missing.png", "empty.png", "page.jpg", "cut.png", "bare", "good.png"];
    let run = detect(&folder, &[&["--format", "jsonl"], &names[..]].concat());
    assert_eq!((run.status, run.images()), (Some(1), names.map(String::from).into()));
    for ((row, name), cause) in
        run.rows().iter().zip(names).zip(["os error 2", "is empty", "not a JPEG", "damaged", "no images"])
    {
        let error = row["error"].as_str().unwrap();
        assert!(
            error.starts_with(&format!("{name}: ")) && error.contains(cause) && run.errors.contains(error),
            "{error}"
        );
    }
    assert_eq!(run.rows()[5]["regions"].as_array().unwrap().len(), 2);
}

#[test]
fn a_folder_gives_its_images_in_order_whatever_the_threads() {
    let folder = pictures(&[
        "in/b.PNG",
        "in/a.png",
        "in/sub/c.png",
        "in/no-ending",
        "in/.hidden.png",
        "in/图片 café.png",
    ]);
    fs::write(folder.path().join("in/labels.txt"), "BMW 10,20").unwrap();
    let run = detect(&folder, &["--format", "jsonl", "--threads", "1", "in"]);
    assert_eq!(run.images(), ["in/a.png", "in/b.PNG", "in/no-ending", "in/sub/c.png", "in/图片 café.png"]);
    assert_eq!(detect(&folder, &["--format", "jsonl", "--threads", "5", "in"]).out, run.out);
}

#[cfg(unix)]
#[test]
fn a_file_name_stays_text_in_json() {
    let name = "a \"b\"\n{c}.png";
    assert_eq!(detect(&pictures(&[name]), &["--format", "jsonl", name]).images(), [name]);
}

#[test]
fn each_path_on_standard_input_is_answered_before_the_next_comes() {
    let folder = pictures(&["a.png", "b.png"]);
    let mut child = start(&folder, &["detect", "--format", "jsonl", "-"]);
    let mut answers = BufReader::new(child.stdout.take().unwrap()).lines();
    for (typed, name) in [("\u{feff}a.png\r\n", "a.png"), ("\n b.png \n", "b.png")] {
        child.stdin.as_mut().unwrap().write_all(typed.as_bytes()).unwrap();
        assert!(answers.next().unwrap().unwrap().starts_with(&format!(r#"{{"image":"{name}","width":300"#)));
    }
    assert_eq!(finish(child).status, Some(0));
}

#[test]
fn a_closed_pipe_is_a_quiet_exit() {
    let folder = pictures(&["a.png"]);
    let mut child = start(&folder, &["detect", "-"]);
    drop(child.stdout.take());
    child.stdin.as_mut().unwrap().write_all(b"a.png\n").unwrap();
    let run = finish(child);
    assert_eq!((run.status, run.errors.as_str()), (Some(0), ""));
}

#[test]
fn a_closed_pipe_costs_no_file() {
    let names = Vec::from_iter((0..12).map(|i| format!("in/{i}.png")));
    let folder = pictures(&Vec::from_iter(names.iter().map(String::as_str)));
    let run = run_unheard(&folder, "detect --threads 1 --redact out in");
    assert_eq!((run.status, run.errors.as_str(), listing(&folder, "out").len()), (Some(0), "", 12));
}

#[test]
fn an_image_on_standard_input_is_read_as_one() {
    let folder = pictures(&["a.png"]);
    // The width of 266 puts a line break among the first bytes of a GIF.
    let picture =
        scenetext::image::open(folder.path().join("a.png")).unwrap().crop_imm(0, 0, 266, 90).into_rgb8();
    for ending in ["png", "jpg", "gif", "webp", "bmp", "tif"] {
        let mut bytes = std::io::Cursor::new(Vec::new());
        match ImageFormat::from_extension(ending).unwrap() {
            ImageFormat::Tiff => tiff::encoder::TiffEncoder::new(&mut bytes)
                .and_then(|mut encoder| {
                    encoder.write_image::<tiff::encoder::colortype::RGB8>(266, 90, &picture)
                })
                .unwrap(),
            format => picture.write_to(&mut bytes, format).unwrap(),
        }
        let run = feed(&folder, &format!("detect --format jsonl --redact {ending} -"), bytes.get_ref());
        assert_eq!((run.status, run.images()), (Some(0), vec!["-".into()]), "{ending}: {}", run.errors);
        assert_eq!(run.rows()[0]["width"], 266);
        assert_eq!(listing(&folder, ending), ["stdin.redacted.png"]);
    }
    let png = read(&folder, "a.png");
    for (options, bytes, cause) in [
        ("--format jsonl", &b"%PDF-1.7\n1 0 obj\n<<\n>>\n"[..], "PDF can't be read"),
        ("--redact png", &png, "output of another image"),
        ("--resume found.jsonl", &png, "save it as a file"),
        ("--format coco", &png, "save it as a file"),
    ] {
        let run = feed(&folder, &format!("detect {options} -"), bytes);
        assert!(run.status == Some(1) && run.errors.lines().count() == 1, "{options}: {}", run.errors);
        assert!(run.errors.contains(cause), "{options}: {}", run.errors);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn paths_on_standard_input_need_not_be_utf8() {
    use std::os::unix::ffi::OsStrExt;
    let folder = pictures(&["a.png"]);
    let names = [b"caf\xe9.png", b"caf\xe8.png"];
    for name in names {
        fs::write(folder.path().join(std::ffi::OsStr::from_bytes(name)), read(&folder, "a.png")).unwrap();
    }
    // As text, the two names are the same.
    for list in [names[0].to_vec(), names.map(|name| &name[..]).join(&b'\n')] {
        let run = feed(&folder, "detect --resume found.jsonl --redact out -", &list);
        assert_eq!((run.status, run.errors.as_str()), (Some(0), ""));
    }
    assert_eq!(String::from_utf8(read(&folder, "found.jsonl")).unwrap().matches("regions").count(), 2);
    assert_eq!(listing(&folder, "out").len(), 2);
}

#[cfg(target_os = "linux")]
#[test]
fn no_more_threads_are_started_than_can_be_of_use() {
    let folder = pictures(&["a.png"]);
    let mut child = start(&folder, &["detect", "--format", "jsonl", "--threads", "30000", "-"]);
    child.stdin.as_mut().unwrap().write_all(b"a.png\n").unwrap();
    assert!(
        BufReader::new(child.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap().contains("regions")
    );
    let threads = fs::read_dir(format!("/proc/{}/task", child.id())).unwrap().count();
    assert!(threads <= 8 * std::thread::available_parallelism().unwrap().get() + 3, "{threads}");
    assert_eq!(finish(child).status, Some(0));
}

#[test]
fn drawings_replace_neither_an_input_nor_each_other() {
    let folder = pictures(&["a.png", "a.outlined.png", "sub/a.png"]);
    let read = |name: &str| read(&folder, name);
    assert_eq!(detect(&folder, &["--draw", ".", "a.png", "sub", "a.outlined.png"]).status, Some(0));
    assert_eq!(read("a.outlined.png"), read("a.png"));
    for name in ["a-2.outlined.png", "a-3.outlined.png", "a.outlined.outlined.png"] {
        let drawn = scenetext::decode(&read(name)).unwrap().to_rgb8();
        assert!(drawn.pixels().filter(|pixel| pixel[1] > 200 && pixel[0] < 50).count() > 400, "{name}");
    }
}

#[test]
fn each_page_of_a_tiff_has_its_own_row_and_drawing() {
    let folder = pictures(&["a.png"]);
    let page = scenetext::open(folder.path().join("a.png")).unwrap().to_luma8();
    let mut encoder =
        tiff::encoder::TiffEncoder::new(fs::File::create(folder.path().join("fax.tif")).unwrap()).unwrap();
    for pixels in [&[255; 300 * 90][..], &page] {
        encoder.write_image::<tiff::encoder::colortype::Gray8>(300, 90, pixels).unwrap();
    }
    let rows = detect(&folder, &["--format", "jsonl", "--draw", "out", "fax.tif"]).rows();
    let summary = |row: &Value| (row["page"].as_u64(), row["regions"].as_array().unwrap().len());
    assert_eq!(rows.iter().map(summary).collect::<Vec<_>>(), [(Some(1), 0), (Some(2), 2)]);
    assert!(folder.path().join("out/fax.outlined.page-2.png").exists());
}

#[test]
fn flags_reach_the_detector_and_the_decoder() {
    let folder = pictures(&["a.png"]);
    assert!(detect(&folder, &["--search", "-10,0,120,90", "a.png"]).out.contains("1 word in 1 line"));
    assert!(
        detect(&folder, &["--max-megapixels", "0.02", "a.png"]).errors.contains("limit of 0.02 megapixels")
    );
}

#[test]
fn weights_come_from_a_file() {
    let folder = pictures(&["a.png"]);
    let weights = Path::new(env!("CARGO_MANIFEST_DIR")).join("assets/pse.safetensors");
    assert_eq!(
        detect(&folder, &["--weights", weights.to_str().unwrap(), "a.png"]).out,
        detect(&folder, &["a.png"]).out
    );
    let run = detect(&folder, &["--weights", "a.png", "a.png"]);
    assert!(
        run.status == Some(1) && run.errors.starts_with("error: a.png: not a usable weight file"),
        "{}",
        run.errors
    );
}

#[test]
fn the_weights_choose_the_detector() {
    let folder = pictures(&["a.png"]);
    fs::write(folder.path().join("tuned"), scenetext::UnetGcn::pretrained_weights().unwrap().as_bytes())
        .unwrap();
    assert_eq!(
        succeed(&folder, "detect --level char --weights tuned a.png").out,
        succeed(&folder, "detect --level char --detector unet-gcn a.png").out
    );
    fail(&folder, "detect --detector pse --weights tuned a.png", 1, "for the detector `unet-gcn`");
    fs::write(folder.path().join("in.y4m"), "YUV4MPEG2 W1 H1 Cmono\nFRAME\na").unwrap();
    succeed(&folder, "video --draw --level char --weights tuned in.y4m");
}

#[test]
fn misuse_has_its_own_status() {
    let folder = pictures(&["a.png"]);
    for misuse in [["--level", "char"], ["--threads", "0"], ["--long-side", "0"], ["--detector", "east"]] {
        let run = detect(&folder, &[misuse[0], misuse[1], "a.png"]);
        assert!(
            run.status == Some(2) && run.out.is_empty() && run.errors.starts_with("error: "),
            "{misuse:?}"
        );
    }
}

#[test]
fn another_detector_gives_characters_and_its_stages() {
    let folder = pictures(&["a.png"]);
    let arguments =
        ["--detector", "unet-gcn", "--level", "char", "--format", "jsonl", "--stages", "out", "a.png"];
    let count = detect(&folder, &arguments).rows()[0]["regions"].as_array().unwrap().len();
    // There are 13, and narrow ones can be taken for one.
    assert!((10..=13).contains(&count), "{count}");
    assert!(
        ["1-heat", "2-characters", "3-graph"]
            .iter()
            .all(|stage| folder.path().join(format!("out/a.stages.{stage}.png")).exists())
    );
}
