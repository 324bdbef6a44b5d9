//! Each stage of `pse`, and the whole of every detector, on the sample pictures.

mod pictures;

use criterion::{Criterion, criterion_group, criterion_main};
use pictures::{NOTICE, SHOP, sized};
use scenetext::ndarray::Axis;
use scenetext::post::{Components, group, threshold};
use scenetext::{Candidates, Detector, Image, Kind, Needs, Options, Passes, Pse, Scan};

/// Finds nothing, so that only the resizing is timed.
struct Idle;

impl Scan for Idle {
    fn needs(&self) -> Needs {
        Needs::default()
    }

    fn scan(&self, windows: &[Image<'_>]) -> scenetext::Result<Vec<Candidates>> {
        Ok(vec![Candidates::default(); windows.len()])
    }
}

fn stages(c: &mut Criterion) {
    let mut stage = c.benchmark_group("stage");
    stage.sample_size(20);
    stage.bench_function("decode", |b| b.iter(|| scenetext::decode(SHOP).unwrap()));

    let options = Options::default().with_long_side(1280);
    let (idle, large) = (Passes::new(Idle, &options).unwrap(), sized(SHOP, 4000, 3000));
    stage.bench_function("resize", |b| b.iter(|| idle.detect(&large).unwrap()));

    let (pse, page) = (Pse::new(&options).unwrap(), sized(NOTICE, 1280, 720));
    stage.bench_function("network", |b| b.iter(|| pse.maps(&page).unwrap()));

    let maps = pse.maps(&page).unwrap();
    let mask = |map| threshold(maps.words().index_axis(Axis(0), map), 0.0);
    let (text, kernel) = (mask(0), mask(2));
    let seeds = Components::of(kernel.view(), 3);
    let expanded = || {
        let mut components = seeds.clone();
        components.expand(text.view());
        components
    };
    let (grown, candidates) = (expanded(), maps.candidates());
    stage.bench_function("threshold", |b| b.iter(|| mask(0)));
    stage.bench_function("components", |b| b.iter(|| Components::of(kernel.view(), 3)));
    stage.bench_function("expansion", |b| b.iter(expanded));
    stage.bench_function("outlines", |b| {
        b.iter(|| grown.iter().map(|part| part.outline(None)).collect::<Vec<_>>())
    });
    stage.bench_function("grouping", |b| b.iter(|| group(candidates.clone(), 0.5, None)));
}

fn whole(c: &mut Criterion) {
    let images = pictures::of_every_size();
    for &kind in Kind::ALL {
        let (mut whole, build) =
            (c.benchmark_group(kind.name()), || kind.build(&Options::default()).unwrap());
        whole.sample_size(10).bench_function("load", |b| b.iter(build));
        for (name, image) in &images {
            let detector = build();
            whole.bench_function(*name, |b| b.iter(|| detector.detect(image).unwrap()));
        }
    }
}

criterion_group!(benches, stages, whole);
criterion_main!(benches);
