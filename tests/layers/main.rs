//! Each part of `src/` uses only those before it, and no files use each other in a circle.

mod imports;
mod tokens;

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use imports::{Import, imports};
use petgraph::algo::tarjan_scc;
use petgraph::graph::DiGraph;

const SOURCE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/src");

/// The folders and files of each part.
const ORDER: [&[&str]; 12] = [
    &["geometry"],
    &["pixels"],
    &["error.rs", "macros", "detections", "request.rs", "detector.rs"],
    &["input"],
    &["net"],
    &["post"],
    &["pipeline"],
    &["dataset"],
    &["detectors"],
    &["output"],
    &["eval"],
    &["train"],
];

fn part_of(file: &Path) -> Option<usize> {
    ORDER.iter().position(|part| part.iter().any(|place| file.starts_with(place)))
}

fn describe((user, used): &Import) -> String {
    format!("{} uses {}", user.display(), used.display())
}

/// The imports within each set of files that all lead to each other.
fn circles(imports: &BTreeSet<Import>) -> Vec<Vec<String>> {
    let files = Vec::from_iter(BTreeSet::from_iter(imports.iter().flat_map(|(user, used)| [user, used])));
    let number = |file| files.binary_search(&file).unwrap() as u32;
    let graph =
        DiGraph::<(), ()>::from_edges(imports.iter().map(|(user, used)| (number(user), number(used))));
    let mut circles = Vec::new();
    for component in tarjan_scc(&graph).into_iter().filter(|component| component.len() > 1) {
        let within = |file| component.contains(&number(file).into());
        circles
            .push(imports.iter().filter(|(user, used)| within(user) && within(used)).map(describe).collect());
    }
    circles
}

#[test]
fn every_file_is_in_a_part() {
    let entries = fs::read_dir(SOURCE).unwrap().map(|entry| entry.unwrap().file_name());
    let loose = entries.filter(|name| name != "lib.rs" && name != "bin" && part_of(name.as_ref()).is_none());
    let loose = Vec::from_iter(loose);
    assert!(loose.is_empty(), "{loose:?}");
}

#[test]
fn no_part_uses_a_later_one() {
    let imports = imports(SOURCE.as_ref(), "lib.rs");
    assert!(imports.len() > 500, "only {} imports were found", imports.len());
    let is_wrong = |(user, used): &&Import| part_of(user).is_some_and(|own| part_of(used) > Some(own));
    let wrong = Vec::from_iter(imports.iter().filter(is_wrong).map(describe));
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn no_files_use_each_other_in_a_circle() {
    let circles =
        ["lib.rs", "bin/scenetext/main.rs"].map(|root| circles(&imports(SOURCE.as_ref(), root))).concat();
    assert!(circles.is_empty(), "{circles:#?}");
}

#[test]
fn a_circle_is_found_through_re_exports_but_not_through_tests_or_comments() {
    let circles_with = |b: &str| {
        let folder = tempfile::tempdir().unwrap();
        let files = [
            ("lib.rs", "mod a; mod b; pub use a::{a, A as First}; pub use self::b::B;"),
            ("a.rs", "use crate::B; pub struct A(B); pub fn a() {}"),
            ("b.rs", b),
        ];
        files.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
        circles(&imports(folder.path(), "lib.rs"))
    };
    for b in [
        "use crate::First;",
        "use super::a::*;",
        "use crate::{a::{self}}; fn f(_: a::A) {}",
        "fn f() { dbg!(crate::a()); }",
    ] {
        assert_eq!(circles_with(b), [["a.rs uses b.rs", "b.rs uses a.rs"]], "{b}");
    }
    for b in ["/// [`crate::First`]\npub struct B;", "#[cfg(test)] mod tests { use crate::First; }"] {
        assert!(circles_with(b).is_empty(), "{b}");
    }
}
