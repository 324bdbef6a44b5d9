//! Gives any text to every label reader. `docs/development.md` has the command.
#![no_main]

use scenetext::dataset::Format;

libfuzzer_sys::fuzz_target!(|text: &str| {
    assert!(Format::guess(text).len() <= 2);
    for format in Format::ALL {
        for sample in format.parse(text, "gt_a.txt").into_iter().flatten() {
            for label in sample.labels_on(640, 480).iter().flat_map(|labels| labels.iter()) {
                assert!(label.polygon().iter().all(|point| point.x().is_finite() && point.y().is_finite()));
            }
        }
    }
});
