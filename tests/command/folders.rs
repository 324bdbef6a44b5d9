//! The folders of outputs, from one run to the next.

use std::fs;

use crate::harness::{fail, listing, pictures, put_blank, read, succeed};

#[test]
fn subfolders_are_mirrored() {
    let folder = pictures(&["in/2023/x.png", "in/2024/x.png", "in/x.png"]);
    succeed(&folder, "detect --redact out in");
    assert_eq!(listing(&folder, "out"), ["2023/x.redacted.png", "2024/x.redacted.png", "x.redacted.png"]);
}

#[test]
fn a_later_run_never_replaces_the_output_of_another_image() {
    let folder = pictures(&["2024/x.png"]);
    put_blank(&folder, "2023/x.png");
    for options in ["--redact", "--draw", "--crops", "--stages", "--format svg --out", "--format mask --out"]
    {
        let files = || {
            Vec::from_iter(listing(&folder, "out").iter().map(|name| read(&folder, &format!("out/{name}"))))
        };
        succeed(&folder, &format!("detect {options} out 2024"));
        let before = files();
        fail(&folder, &format!("detect {options} out 2023"), 1, "it is the output of another image");
        assert!(files() == before, "{options}");
    }
}

#[test]
fn an_image_replaces_its_own_output_until_that_is_changed() {
    let folder = pictures(&["job/a.png"]);
    succeed(&folder, "detect --redact job/out job/a.png");
    let first = read(&folder, "job/out/a.redacted.png");
    fs::rename(folder.path().join("job"), folder.path().join("moved")).unwrap();
    succeed(&folder, "detect --redact moved/out --blur ./moved/a.png");
    assert!(read(&folder, "moved/out/a.redacted.png") != first);

    put_blank(&folder, "moved/out/a.redacted.png");
    let retouched = read(&folder, "moved/out/a.redacted.png");
    fail(&folder, "detect --redact moved/out moved/a.png", 1, "not known to be this image's output");
    assert!(read(&folder, "moved/out/a.redacted.png") == retouched);
}

#[test]
fn a_new_image_does_not_take_the_name_of_one_that_is_done() {
    let folder = pictures(&["b/x.png"]);
    succeed(&folder, "detect --resume found.jsonl --redact out b/x.png");
    let first = read(&folder, "out/x.redacted.png");
    put_blank(&folder, "a/x.png");
    succeed(&folder, "detect --resume found.jsonl --redact out a/x.png b/x.png");
    assert_eq!(listing(&folder, "out"), ["x-2.redacted.png", "x.redacted.png"]);
    assert!(read(&folder, "out/x.redacted.png") == first);
}

#[test]
fn earlier_outputs_are_not_inputs() {
    let folder = pictures(&["in/a.png", "in/out/original.png"]);
    for _ in 0..2 {
        let run = succeed(&folder, "detect --format jsonl --redact in/out --draw in --crops in/crops in");
        assert_eq!(run.images(), ["in/a.png", "in/out/original.png"]);
    }
    // As `*.png` gives them.
    let run = succeed(&folder, "detect --format jsonl --draw in in/a.outlined.png in/a.png");
    assert_eq!(run.images(), ["in/a.png"]);
    assert_eq!(succeed(&folder, "detect --format jsonl --draw in in/a.outlined.png").rows().len(), 1);
    fail(&folder, "detect --crops in/crops in/crops", 1, "the only images are earlier outputs");
}
