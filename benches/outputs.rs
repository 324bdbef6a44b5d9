//! Each output of the library, from detections that are already found, on pictures of four sizes.

mod pictures;

use criterion::{Criterion, criterion_group, criterion_main};
use scenetext::output::export::{Export, Format};
use scenetext::output::{Cropper, Redactor, draw};
use scenetext::{Detector, Level, Pse};

fn outputs(c: &mut Criterion) {
    let pse = Pse::pretrained().unwrap();
    for (name, image) in pictures::of_every_size() {
        let (found, mut group) = (pse.detect(&image).unwrap(), c.benchmark_group(name));
        group.sample_size(10).bench_function("draw", |b| b.iter(|| draw(&image, &found, Level::Word)));
        let crops = || Vec::from_iter(found.words().map(|word| Cropper::default().crop(&image, word)));
        group.bench_function("crops", |b| b.iter(crops));
        for (name, blur) in [("redact", false), ("blur", true)] {
            group.bench_function(name, |b| {
                b.iter(|| Redactor::default().with_blur(blur).redact(&image, &found))
            });
        }
        for &format in Format::ALL {
            let export = Export::new("a.jpg".as_ref(), &found, Level::Word);
            group.bench_function(format.name(), |b| b.iter(|| export.to_bytes(format, &image).unwrap()));
        }
    }
}

criterion_group!(benches, outputs);
criterion_main!(benches);
