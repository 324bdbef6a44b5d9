//! Each part of `src/` uses only those before it.

use std::path::Path;

/// The loose files count as one part, with no name.
const ORDER: [&str; 11] =
    ["geometry", "", "input", "net", "post", "passes", "dataset", "detectors", "output", "eval", "train"];

/// The part that each name at the crate's root is from, by the lines of `lib.rs`.
fn part_of(name: &str, root: &str) -> usize {
    let exports = |line: &&str| {
        line.starts_with("pub use") && line.split(|c: char| !c.is_alphanumeric()).any(|word| word == name)
    };
    let module = root.lines().find(exports).and_then(|line| line["pub use ".len()..].split("::").next());
    [Some(name), module]
        .into_iter()
        .find_map(|name| ORDER.iter().position(|&part| Some(part) == name))
        .unwrap_or(1)
}

#[test]
fn no_part_uses_a_later_one() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let (root, mut uses, mut wrong) =
        (std::fs::read_to_string(source.join("lib.rs")).unwrap(), 0, Vec::new());
    for entry in walkdir::WalkDir::new(&source).into_iter().map(Result::unwrap) {
        let path = entry.path().strip_prefix(&source).unwrap();
        if path.extension().is_none_or(|ending| ending != "rs")
            || path.starts_with("bin")
            || path.ends_with("tests.rs")
        {
            continue;
        }
        let own = ORDER.iter().position(|part| !part.is_empty() && path.starts_with(part)).unwrap_or(1);
        let text = std::fs::read_to_string(entry.path()).unwrap();
        let code = String::from_iter(text.lines().filter(|line| !line.trim_start().starts_with("//")));
        for rest in code.split("crate::").skip(1) {
            let end =
                rest.find(
                    |c: char| if rest.starts_with('{') { c == '}' } else { !c.is_alphanumeric() && c != '_' },
                );
            for name in rest[..end.unwrap_or(0)].trim_start_matches('{').split(',').map(str::trim) {
                uses += 1;
                // It uses nothing of the crate's, and so comes before all.
                if name != "sorting" && part_of(name, &root) > own {
                    wrong.push(format!("{} uses {name}", path.display()));
                }
            }
        }
    }
    assert!(uses > 500 && wrong.is_empty(), "{wrong:#?}");
}
