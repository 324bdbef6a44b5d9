//! Each kernel on each instruction set that this processor has, at the sizes that `pse` has on a
//! 720p picture. Throughput is in arithmetic operations, or in values where there is little
//! arithmetic.

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use scenetext::net::{Conv, Engine, Graph, Node, Pool, available};
use scenetext::{Image, PixelFormat};

/// A graph has the layer this many times over, so that its own two ends hardly count.
const REPEATS: usize = 16;

fn bench(c: &mut Criterion, name: &str, (width, height): (u32, u32), work: usize, graph: &Graph) {
    let pixels: Vec<_> = (0..width * height * 3).map(|i| (i * 37) as u8).collect();
    let image = Image::from_pixels(&pixels, width, height, width as usize * 3, PixelFormat::Rgb).unwrap();
    let mut group = c.benchmark_group(name);
    group.sample_size(20).throughput(Throughput::Elements(u64::from(width * height) * work as u64));
    for (set, precision) in available() {
        // Each output is the mean of its inputs plus a little, so nothing overflows or goes subnormal.
        // The ranges are there too, so `auto` is int8.
        let tensors = |_: &str, shape: &[usize]| {
            Ok(vec![1.0 / shape[1..].iter().product::<usize>() as f32; shape.iter().product()])
        };
        let network =
            Engine { precision, cap: Some(set), ..Engine::default() }.load(graph.clone(), &tensors).unwrap();
        group.bench_function(format!("{set}-{precision}"), |b| b.iter(|| network.run(&image).unwrap()));
    }
}

/// `layer` is given the first map and the latest.
fn repeated(channels: usize, layer: impl Fn(&mut Graph, Node, Node) -> Node) -> Graph {
    let mut graph = Graph::new(1);
    let first = graph.conv(Graph::INPUT, Conv::new("widen", channels, 1));
    let last = (0..REPEATS).fold(first, |x, _| layer(&mut graph, first, x));
    let one = graph.slice(last, 0, 1);
    graph.output(one);
    graph
}

fn convolutions(c: &mut Criterion) {
    for (name, size, channels, kernel, groups) in
        [("3x3", (320, 184), 32, 3, 1), ("1x1", (80, 46), 256, 1, 1), ("grouped", (80, 46), 64, 3, 4)]
    {
        let graph = repeated(channels, |g, _, x| {
            let y = g.conv(x, Conv::new("conv", channels, kernel).groups(groups));
            g.add_relu(x, y)
        });
        bench(c, name, size, REPEATS * 2 * channels * channels / groups * kernel * kernel, &graph);
    }
    let graph = repeated(64, |g, first, x| {
        let coarse = g.conv(x, Conv::new("conv", 64, 3).stride(2));
        let enlarged = g.enlarge(coarse, 2);
        g.add(first, enlarged)
    });
    bench(c, "strided", (160, 92), REPEATS * 2 * 64 * 64 * 9 / 4, &graph);
}

fn the_rest(c: &mut Criterion) {
    bench(c, "sum", (80, 46), REPEATS * 64, &repeated(64, |g, first, x| g.add(first, x)));
    bench(c, "strip-pool", (40, 23), REPEATS * 64, &repeated(64, |g, _, x| g.pool(x, Pool::sliding(1, 15))));

    let mut ends = Graph::new(32);
    let x = ends.conv(Graph::INPUT, Conv::new("conv", 24, 1).stride(4));
    let maps = ends.shuffle(x);
    ends.output(maps);
    bench(c, "import-and-export", (1280, 720), 1, &ends);
}

criterion_group!(benches, convolutions, the_rest);
criterion_main!(benches);
