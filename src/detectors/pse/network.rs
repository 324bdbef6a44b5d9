//! A Res2NeXt encoder, mixed pooling, a feature pyramid and the kernel head.

use super::config::{Compact, Config, Paper, Stage};
use crate::detectors::design::{Design, PART};
use crate::detectors::kernel_head;
use crate::net::{Conv, Graph, Node, Pool};

/// The encoder's largest stride.
pub(super) const ALIGNMENT: usize = 32;

impl Design for Config {
    fn is_possible(&self) -> bool {
        (1..=64).contains(&self.kernels())
            && match self {
                Self::Compact(compact) => compact.is_possible(),
                Self::Paper(paper) => 32_usize.is_multiple_of(paper.groups),
            }
    }

    fn is_paper(&self) -> bool {
        matches!(self, Self::Paper(_))
    }

    fn graphs(&self) -> Vec<(&'static str, Graph)> {
        vec![(PART, graph(self))]
    }
}

fn graph(config: &Config) -> Graph {
    let mut graph = Graph::new(ALIGNMENT);
    let g = &mut graph;
    let features = match config {
        Config::Compact(config) => compact(g, config),
        Config::Paper(config) => paper(g, config),
    };
    kernel_head::add(g, features, config.kernels());
    graph
}

fn compact(g: &mut Graph, config: &Compact) -> Node {
    let x = g.conv_relu(Graph::INPUT, Conv::new("stem.0", config.stem[0], 3).stride(2));
    let x = g.conv_relu(x, Conv::new("stem.1", config.stem[1], 3).stride(2));
    let residual = g.conv(x, Conv::new("stem.2", config.stem[1], 3));
    let mut x = g.add_relu(x, residual);

    let mut skips = Vec::new();
    for (i, stage) in config.stages.iter().enumerate() {
        skips.push(x);
        x = g.conv_relu(x, Conv::new(format!("stages.{i}.down"), stage.channels, 3).stride(2));
        for block in 0..stage.blocks {
            x = res2next(g, x, &format!("stages.{i}.blocks.{block}"), stage, config);
        }
    }

    g.end_encoder();

    let (pooling, strip) = (&config.pooling, config.pooling.strip);
    x = g.conv_relu(x, Conv::new("reduce", pooling.channels, 1));
    let pools = [Pool::blocks(2), Pool::blocks(4), Pool::sliding(1, strip), Pool::sliding(strip, 1)];
    for i in 0..pooling.modules {
        x = mixed_pooling(g, x, i, pooling.inner, |g, x, path, conv| {
            let pooled = g.pool(x, pools[path]);
            let y = g.conv(pooled, conv);
            if pools[path].stride > 1 { g.upsample(y, pools[path].stride) } else { y }
        });
    }
    pyramid(g, x, &skips, config.merges)[2]
}

fn paper(g: &mut Graph, config: &Paper) -> Node {
    const WIDTH: usize = 256;
    const BINS: [[usize; 2]; 4] = [[18, 18], [10, 10], [usize::MAX, 1], [1, usize::MAX]];
    let [_, skips @ .., mut x] = config.backbone.build(g, config.groups);
    g.end_encoder();
    if config.mixed_pooling {
        x = g.conv_relu(x, Conv::new("reduce", 1024, 1));
        for i in 0..2 {
            x = mixed_pooling(g, x, i, WIDTH, |g, x, path, conv| g.conv_in_bins(x, BINS[path], conv));
        }
    }
    let top = g.conv_relu(x, Conv::new("top", WIDTH, 1));
    let [coarse, middle, fine] = pyramid(g, top, &skips, [WIDTH; 3]);
    let levels = [fine, g.upsample(middle, 2), g.upsample(coarse, 4), g.upsample(top, 8)];
    let joined = g.concat(&levels);
    g.conv_relu(joined, Conv::new("fuse", WIDTH, 3))
}

/// The features at strides 16, 8 and 4, from `x` at 32 and the encoder's `skips` from 4 up.
fn pyramid(g: &mut Graph, mut x: Node, skips: &[Node], widths: [usize; 3]) -> [Node; 3] {
    [0, 1, 2].map(|i| {
        let lateral = g.conv(skips[2 - i], Conv::new(format!("merges.{i}.lateral"), g.channels(x), 1));
        let coarse = g.upsample(x, 2);
        let sum = g.add_relu(lateral, coarse);
        x = g.conv_relu(sum, Conv::new(format!("merges.{i}.smooth"), widths[i], 3));
        x
    })
}

/// A bottleneck whose width is split into parts, each of which sees the result of the one before.
fn res2next(g: &mut Graph, x: Node, name: &str, stage: &Stage, config: &Compact) -> Node {
    let split = stage.width / config.scales;
    let wide = g.conv_relu(x, Conv::new(format!("{name}.expand"), stage.width, 1));
    let mut parts = vec![g.slice(wide, 0, split)];
    for i in 1..config.scales {
        let part = g.slice(wide, i * split, split);
        let input = if i == 1 { part } else { g.add(part, parts[i - 1]) };
        let conv = Conv::new(format!("{name}.scales.{}", i - 1), split, 3).groups(split / config.group_width);
        parts.push(g.conv_relu(input, conv));
    }
    let joined = g.concat(&parts);
    let residual = g.conv(joined, Conv::new(format!("{name}.project"), stage.channels, 1));
    g.add_relu(x, residual)
}

/// Five summed paths: unpooled, two square pools, along rows and along columns. `pooled` makes one
/// of the last four, given its number and its convolution.
fn mixed_pooling(
    g: &mut Graph,
    x: Node,
    module: usize,
    inner: usize,
    pooled: impl Fn(&mut Graph, Node, usize, Conv) -> Node,
) -> Node {
    let conv = |part: &str, outputs, size| Conv::new(format!("pooling.{module}.{part}"), outputs, size);
    let reduced = g.conv_relu(x, conv("reduce", inner, 1));
    let mut total = g.conv(reduced, conv("local", inner, 3));
    for (path, (part, size)) in
        [("fine", 3), ("coarse", 3), ("row", 1), ("column", 1)].into_iter().enumerate()
    {
        let path = pooled(g, reduced, path, conv(part, inner, size));
        total = g.add(total, path);
    }
    let total = g.relu(total);
    let residual = g.conv(total, conv("project", g.channels(x), 1));
    g.add_relu(x, residual)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::detectors::backbone::{Backbone, PREFIX};

    fn shape(graph: &Graph, name: &str) -> Option<([usize; 4], usize)> {
        let found = graph.convs().find(|(_, conv, _)| conv.name == name);
        found.map(|(layer, _, shape)| (shape, graph.layers[layer].stride))
    }

    #[test]
    fn the_paper_config_has_the_papers_shapes() {
        let graph = graph(&Config::Paper(Paper::default()));
        // Four scales, of which three are convolved, each in 32 groups.
        assert_eq!(shape(&graph, "backbone.layer4.2.conv1"), Some(([4 * 256, 2048, 1, 1], 32)));
        assert_eq!(shape(&graph, "backbone.layer4.2.convs.2"), Some(([256, 256 / 32, 3, 3], 32)));
        assert_eq!(shape(&graph, "backbone.layer4.2.convs.3"), None);
        assert_eq!(shape(&graph, "reduce"), Some(([1024, 2048, 1, 1], 32)));
        assert_eq!(shape(&graph, "pooling.1.project"), Some(([1024, 256, 1, 1], 32)));
        assert_eq!(shape(&graph, "pooling.2.project"), None);
        assert_eq!(shape(&graph, "fuse"), Some(([256, 1024, 3, 3], 4)));
        let bins = graph.layers.iter().filter_map(|layer| match layer.op {
            crate::net::Op::Bins(bins) => Some(bins),
            _ => None,
        });
        assert_eq!(
            bins.collect::<Vec<_>>(),
            [[18, 18], [10, 10], [usize::MAX, 1], [1, usize::MAX]].repeat(2)
        );
        assert_eq!(graph.channels(graph.outputs[0]), 2 * 6);
    }

    #[test]
    fn the_backbones_have_their_published_sizes() {
        // In tens of thousands of parameters, with the classifier of 1,000 classes that is not built here.
        let published = [
            (Backbone::ResNet, 32, 2556),
            (Backbone::ResNeXt, 32, 2503),
            (Backbone::Res2Net, 32, 2570),
            (Backbone::Res2NeXt, 8, 2467),
        ];
        for (backbone, groups, size) in published {
            let graph = graph(&Config::Paper(Paper { backbone, groups, mixed_pooling: false, kernels: 6 }));
            let own = graph.convs().filter(|(_, conv, _)| conv.name.starts_with(PREFIX));
            let count: usize = own.map(|(_, _, shape)| shape.iter().product::<usize>() + 2 * shape[0]).sum();
            assert_eq!((count + 2049 * 1000 + 5000) / 10_000, size, "{backbone:?}");
            assert_eq!(
                (shape(&graph, "reduce"), shape(&graph, "top")),
                (None, Some(([256, 2048, 1, 1], 32)))
            );
        }
    }
}
