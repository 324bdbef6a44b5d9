//! What `benches/kernels.rs` times: each kernel at the sizes that `pse` has on a 720p picture.

use super::{Conv, Engine, Graph, InstructionSet, Node, Pool};
use crate::{Image, Result};

/// A graph has its layer this many times over, so that its own two ends hardly count.
const REPEATS: usize = 16;

/// A name, the width and the height of the input, the operations for each of its pixels, and the graph.
type Workload = (&'static str, [u32; 2], usize, Graph);

/// Calls `time` for each kernel on each instruction set and precision that this processor has, with
/// the names of the kernel and of those, the operations of one run, and the run itself.
///
/// It is for the benchmarks, and is not a stable interface.
pub fn kernel_workloads(mut time: impl FnMut(&str, &str, u64, &dyn Fn() -> Result<()>)) -> Result<()> {
    // Each output is the mean of its inputs plus a little, so nothing overflows or goes subnormal.
    let tensors = |_: &str, shape: &[usize]| {
        Ok(vec![1.0 / shape[1..].iter().product::<usize>() as f32; shape.iter().product()])
    };
    for (name, [width, height], work, graph) in workloads() {
        let image =
            Image::packed((0..width * height * 3).map(|i| (i * 37) as u8).collect(), width, height, 3);
        let operations = u64::from(width * height) * work as u64;
        for (set, precision) in InstructionSet::available() {
            let engine = Engine { precision, cap: Some(set), ..Engine::default() };
            let network = engine.load(graph.clone(), &tensors)?;
            time(name, &format!("{set}-{precision}"), operations, &|| network.run(&image).map(drop));
        }
    }
    Ok(())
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

fn residual(name: &'static str, input: [u32; 2], channels: usize, size: usize, groups: usize) -> Workload {
    let graph = repeated(channels, |g, _, x| {
        let y = g.conv(x, Conv::new("conv", channels, size).groups(groups));
        g.add_relu(x, y)
    });
    (name, input, REPEATS * 2 * channels * channels / groups * size * size, graph)
}

fn workloads() -> [Workload; 7] {
    let strided = repeated(64, |g, first, x| {
        let coarse = g.conv(x, Conv::new("conv", 64, 3).stride(2));
        let upsampled = g.upsample(coarse, 2);
        g.add(first, upsampled)
    });
    let mut ends = Graph::new(32);
    let x = ends.conv(Graph::INPUT, Conv::new("conv", 24, 1).stride(4));
    let maps = ends.shuffle(x);
    ends.output(maps);
    [
        residual("3x3", [320, 184], 32, 3, 1),
        residual("1x1", [80, 46], 256, 1, 1),
        residual("grouped", [80, 46], 64, 3, 4),
        ("strided", [160, 92], REPEATS * 2 * 64 * 64 * 9 / 4, strided),
        ("sum", [80, 46], REPEATS * 64, repeated(64, |g, first, x| g.add(first, x))),
        ("strip-pool", [40, 23], REPEATS * 64, repeated(64, |g, _, x| g.pool(x, Pool::sliding(1, 15)))),
        ("import-and-export", [1280, 720], 1, ends),
    ]
}
