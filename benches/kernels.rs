//! Each kernel on each instruction set that this processor has, at the sizes that `pse` has on a
//! 720p picture. Throughput is in arithmetic operations, or in values where there is little
//! arithmetic.

use criterion::{Criterion, Throughput, criterion_group, criterion_main};

fn kernels(c: &mut Criterion) {
    let timed = scenetext::kernel_workloads(|kernel, variant, operations, run| {
        let mut group = c.benchmark_group(kernel);
        group.sample_size(20).throughput(Throughput::Elements(operations));
        group.bench_function(variant, |b| b.iter(|| run().unwrap()));
    });
    timed.unwrap();
}

criterion_group!(benches, kernels);
criterion_main!(benches);
