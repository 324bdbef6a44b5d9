//! `--resume` and `--skip`.

mod command;
mod common;

use std::fs;

use command::{fail, listing, pictures, succeed};
use scenetext::output::Done;

#[test]
fn a_job_that_is_killed_anywhere_ends_as_a_whole_one_does() {
    let folder = pictures(&["in/a.png", "in/b/a.png", "in/é.png"]);
    let (whole, file) =
        (succeed(&folder, "detect --format jsonl in").bytes, folder.path().join("found.jsonl"));
    let first = whole.iter().position(|&byte| byte == b'\n').unwrap();
    let in_a_letter = whole.iter().position(|byte| !byte.is_ascii()).unwrap() + 1;
    for cut in [0, 4, first, first + 1, first + 40, in_a_letter, whole.len()] {
        fs::write(&file, &whole[..cut]).unwrap();
        assert_eq!(succeed(&folder, "detect --resume found.jsonl in").out, "");
        assert!(fs::read(&file).unwrap() == whole, "cut at {cut}");
    }
    fs::write(&file, &whole[..first + 40]).unwrap();
    let rest = succeed(&folder, "detect --skip found.jsonl --format jsonl --draw out in");
    assert!(rest.bytes == whole[first + 1..]);
    assert_eq!(listing(&folder, "out"), ["a-2.outlined.png", "é.outlined.png"]);
}

#[test]
fn an_image_that_failed_is_tried_again() {
    let folder = pictures(&["a.png"]);
    fail(&folder, "detect --resume found.jsonl a.png b.png", 1, "b.png");
    fs::rename(folder.path().join("a.png"), folder.path().join("b.png")).unwrap();
    succeed(&folder, "detect --resume found.jsonl a.png b.png");
    let text = fs::read_to_string(folder.path().join("found.jsonl")).unwrap();
    assert_eq!((text.lines().count(), text.matches("regions").count()), (2, 2));
}

#[test]
fn a_file_is_done_only_with_all_its_pages() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let rows = [
        ("a", 1, "regions"),
        ("a", 2, "regions"),
        ("b", 1, "error"),
        ("b", 2, "regions"),
        ("c", 1, "regions"),
    ];
    let row = |(image, page, key)| format!("{{\"image\":\"{image}\",\"page\":{page},\"{key}\":[]}}\r\n");
    fs::write(&file, rows.map(row).concat()).unwrap();
    let done = Done::open(&file).unwrap();
    assert_eq!(["a", "b", "c"].map(|name| done.contains(name.as_ref())), [true, false, false]);
}

#[test]
fn another_kind_of_file_is_left_alone() {
    let folder = pictures(&["a.png"]);
    let before = fs::read(folder.path().join("a.png")).unwrap();
    fail(&folder, "detect --resume a.png a.png", 1, "a.png: line 1: it is not a row");
    assert!(fs::read(folder.path().join("a.png")).unwrap() == before);
}

#[test]
fn an_image_whose_files_were_not_saved_is_not_done() {
    let folder = pictures(&["a.png"]);
    let (line, obstacle) =
        ("detect --resume found.jsonl --redact out a.png", folder.path().join("out/a.redacted.png"));
    fs::create_dir_all(&obstacle).unwrap();
    fail(&folder, line, 1, "a.redacted.png");
    fs::remove_dir(&obstacle).unwrap();
    succeed(&folder, line);
    assert!(obstacle.is_file());
}

#[test]
fn a_row_that_is_damaged_and_not_just_cut_short_is_an_error() {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, r#"{"image":"a.png","regions":[],}"#).unwrap();
    assert!(Done::resume(&file).unwrap_err().to_string().contains("line 1"));
    let row = r#"{"image":"é.png","page":1,"regions":[{"polygon":[[-1.5,2e1]],"score":0.5}],"error":null}"#;
    for cut in 0..row.len() {
        fs::write(&file, &row.as_bytes()[..cut]).unwrap();
        assert!(!Done::open(&file).unwrap().contains("é.png".as_ref()), "cut at {cut}");
    }
}
