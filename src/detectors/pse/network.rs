//! A Res2NeXt encoder, mixed pooling, a feature pyramid and the kernel head.

use super::config::{Config, Pooling, Stage};
use crate::net::{Conv, Graph, Node, Pool};

/// The encoder's greatest stride.
pub(super) const ALIGNMENT: usize = 32;
/// Pixels to a cell of the kernel maps.
pub(super) const KERNEL_STRIDE: f32 = 2.0;

/// The outputs are the kernel logits at stride 2 and the reading direction at stride 4.
pub(super) fn graph(config: &Config) -> Graph {
    let mut graph = Graph::new(ALIGNMENT);
    let g = &mut graph;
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

    x = g.conv_relu(x, Conv::new("reduce", config.pooling.channels, 1));
    for i in 0..config.pooling.modules {
        x = mixed_pooling(g, x, &format!("pooling.{i}"), &config.pooling);
    }

    for (i, (skip, outputs)) in skips.into_iter().rev().zip(config.merges).enumerate() {
        let lateral = g.conv(skip, Conv::new(format!("merges.{i}.lateral"), g.channels(x), 1));
        let coarse = g.enlarge(x, 2);
        let sum = g.add_relu(lateral, coarse);
        x = g.conv_relu(sum, Conv::new(format!("merges.{i}.smooth"), outputs, 3));
    }

    let logits = 2 * config.kernels * 4;
    let head = g.conv(x, Conv::new("head.out", logits + 2, 1).with_bias());
    let (kernels, direction) = (g.slice(head, 0, logits), g.slice(head, logits, 2));
    let kernels = g.shuffle(kernels);
    g.output(kernels);
    g.output(direction);
    graph
}

/// A bottleneck whose width is split into parts, each of which sees the result of the one before.
fn res2next(g: &mut Graph, x: Node, name: &str, stage: &Stage, config: &Config) -> Node {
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

/// Five summed paths: unpooled, two square pools, a strip of a row and a strip of a column.
fn mixed_pooling(g: &mut Graph, x: Node, name: &str, pooling: &Pooling) -> Node {
    let conv = |part: &str, size| Conv::new(format!("{name}.{part}"), pooling.inner, size);
    let reduced = g.conv_relu(x, conv("reduce", 1));
    let mut total = g.conv(reduced, conv("local", 3));
    for (part, side) in [("fine", 2), ("coarse", 4)] {
        let pooled = g.pool(reduced, Pool::blocks(side));
        let path = g.conv(pooled, conv(part, 3));
        let path = g.enlarge(path, side);
        total = g.add(total, path);
    }
    for (part, strip) in
        [("row", Pool::sliding(1, pooling.strip)), ("column", Pool::sliding(pooling.strip, 1))]
    {
        let pooled = g.pool(reduced, strip);
        let path = g.conv(pooled, conv(part, 1));
        total = g.add(total, path);
    }
    let total = g.relu(total);
    let residual = g.conv(total, Conv::new(format!("{name}.project"), pooling.channels, 1));
    g.add_relu(x, residual)
}
