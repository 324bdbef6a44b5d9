//! Reading labels and scoring, on many images and on one dense page.

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use scenetext::dataset::Dataset;
use scenetext::eval::{Predictions, Protocol};
use serde_json::{Value, json};

/// Slanted words in rows of 100, each overlapping its neighbours' boxes.
fn words(count: usize, key: &str, shift: usize) -> String {
    let word = |i: usize| {
        let (x, y) = (i % 100 * 60 + shift, i / 100 * 24);
        json!({key: [[x, y], [x + 58, y + 3], [x + 57, y + 23], [x, y + 20]]})
    };
    Value::from_iter((0..count).map(word)).to_string()
}

fn eval(c: &mut Criterion) {
    // `cargo test` runs each benchmark once to see that it works, for which less will do.
    let sizes = if cfg!(debug_assertions) { [(10, 50), (1, 200)] } else { [(10_000, 50), (1, 20_000)] };
    for (images, count) in sizes {
        let folder = tempfile::tempdir().unwrap();
        let (labels, saved) = (folder.path().join("labels.txt"), folder.path().join("saved.jsonl"));
        let (truth, found) = (words(count, "points", 0), words(count, "polygon", 4));
        let file = |line: &dyn Fn(usize) -> String| (0..images).map(line).collect::<String>();
        std::fs::write(&labels, file(&|i| format!("{i}.jpg\t{truth}\n"))).unwrap();
        std::fs::write(&saved, file(&|i| format!("{{\"image\":\"{i}.jpg\",\"regions\":{found}}}\n")))
            .unwrap();

        let mut group = c.benchmark_group(format!("{images}x{count}"));
        group.sample_size(10).throughput(Throughput::Elements((images * count) as u64));
        let dataset = Dataset::open(&labels).unwrap();
        let predictions = Predictions::open(&saved, &dataset, None).unwrap();
        group.bench_function("read", |b| {
            b.iter(|| Predictions::open(&saved, &Dataset::open(&labels).unwrap(), None).unwrap())
        });
        for &protocol in Protocol::ALL {
            group.bench_function(protocol.name(), |b| {
                b.iter(|| predictions.clone().evaluate(&dataset, protocol).unwrap())
            });
        }
    }
}

criterion_group!(benches, eval);
criterion_main!(benches);
