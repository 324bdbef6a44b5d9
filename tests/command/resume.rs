//! `--resume` and `--skip`.

use std::fs;

use scenetext::output::Done;

use crate::harness;
use crate::harness::{fail, listing, pictures, read, succeed};

#[test]
fn a_job_that_is_killed_anywhere_ends_as_a_whole_one_does() {
    let folder = pictures(&["in/a.png", "in/b/a.png", "in/é.png"]);
    succeed(&folder, "detect --resume found.jsonl in");
    let (whole, file) = (read(&folder, "found.jsonl"), folder.path().join("found.jsonl"));
    let first = whole.iter().position(|&byte| byte == b'\n').unwrap();
    let in_a_letter = whole.iter().position(|byte| !byte.is_ascii()).unwrap() + 1;
    for cut in [0, 4, first, first + 1, first + 40, in_a_letter, whole.len()] {
        fs::write(&file, &whole[..cut]).unwrap();
        assert_eq!(succeed(&folder, "detect --resume found.jsonl in").out, "");
        assert!(fs::read(&file).unwrap() == whole, "cut at {cut}");
    }
    fs::write(&file, &whole[..first + 40]).unwrap();
    let rest = succeed(&folder, "detect --skip found.jsonl --format jsonl --draw out in");
    assert_eq!(rest.images(), ["in/b/a.png", "in/é.png"]);
    assert_eq!(listing(&folder, "out"), ["b/a.outlined.png", "é.outlined.png"]);
}

#[test]
fn other_options_are_refused() {
    let folder = pictures(&["a.png", "b.png"]);
    succeed(&folder, "detect --resume found.jsonl --margin 0.1 --draw out a.png");
    let before = read(&folder, "found.jsonl");
    for options in [
        "--draw out",
        "--margin 0.1",
        "--margin 0.1 --draw other",
        "--margin 0.1 --draw out --redact out",
        "--margin 0.1 --draw out --level line",
        "--margin 0.1 --draw out --search 0,0,50,50",
        "--margin 0.1 --draw out --detector sigma",
    ] {
        let line = format!("detect --resume found.jsonl {options} a.png b.png");
        fail(&folder, &line, 1, "found.jsonl: it was started with `--draw out --margin 0.1`");
        assert!(read(&folder, "found.jsonl") == before, "{options}");
    }
    succeed(
        &folder,
        "detect --resume found.jsonl --threads 1 --draw ./out/ --margin 0.10 --detector pse b.png",
    );
}

#[test]
fn rows_that_record_no_options_are_resumed() {
    let folder = pictures(&["a.png", "b.png"]);
    let row = succeed(&folder, "detect --format jsonl --level line a.png").out;
    fs::write(folder.path().join("found.jsonl"), &row).unwrap();
    succeed(&folder, "detect --resume found.jsonl --level line a.png b.png");
    let text = String::from_utf8(read(&folder, "found.jsonl")).unwrap();
    assert!(text.starts_with(&row) && text.lines().count() == 2);
}

#[cfg(unix)]
#[test]
fn one_run_at_a_time_has_the_file() {
    let folder = pictures(&["a.png", "b.png"]);
    let mut first = harness::start(&folder, &["detect", "--resume", "found.jsonl", "a.png", "-"]);
    while !fs::read(folder.path().join("found.jsonl")).is_ok_and(|rows| rows.ends_with(b"\n")) {
        assert_eq!(first.try_wait().unwrap(), None);
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    fail(&folder, "detect --resume found.jsonl b.png", 1, "found.jsonl: another run is using it");
    assert_eq!(harness::finish(first).status, Some(0));
    succeed(&folder, "detect --resume found.jsonl b.png");
    assert_eq!(read(&folder, "found.jsonl").iter().filter(|&&byte| byte == b'\n').count(), 2);
}

#[cfg(unix)]
#[test]
fn a_private_file_behind_a_link_stays_so() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder = pictures(&["a.png"]);
    let [link, file] = ["link.jsonl", "found.jsonl"].map(|name| folder.path().join(name));
    fs::write(&file, r#"{"image":"a.p"#).unwrap();
    fs::set_permissions(&file, fs::Permissions::from_mode(0o600)).unwrap();
    symlink("found.jsonl", &link).unwrap();
    succeed(&folder, "detect --resume link.jsonl a.png");
    assert!(link.is_symlink() && Done::open(&file).unwrap().contains("a.png".as_ref()));
    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o600);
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
