//! The 50-layer residual networks that the papers start from, laid out as in timm so that its
//! ImageNet weights fit.

use serde::{Deserialize, Serialize};

use crate::net::{Conv, Graph, Node, Pool};

/// What the names of a backbone's tensors start with.
pub(crate) const PREFIX: &str = "backbone.";

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Backbone {
    ResNet,
    ResNeXt,
    Res2Net,
    Res2NeXt,
}

fn conv(name: impl std::fmt::Display, outputs: usize, size: usize) -> Conv {
    Conv::new(format!("{PREFIX}{name}"), outputs, size)
}

/// Makes each block start close to doing nothing.
#[cfg(feature = "train")]
pub(super) fn adjust_start(name: &str, values: &mut [f32]) {
    if name.starts_with(PREFIX) && name.ends_with(".conv3.norm.weight") {
        values.fill(0.2);
    }
}

impl Backbone {
    /// Adds it to `g`, and returns its features at each stride from 2 to 32. `groups` is for the
    /// kinds that have them, and divides 32.
    pub(crate) fn build(self, g: &mut Graph, groups: usize) -> [Node; 5] {
        let stem = g.conv_relu(Graph::INPUT, conv("conv1", 64, 7).stride(2));
        let mut x = g.pool(stem, Pool::sliding(3, 3).stride(2).max());
        let [a, b, c, d] =
            [(1, 64, 3), (2, 128, 4), (3, 256, 6), (4, 512, 3)].map(|(stage, planes, blocks)| {
                for block in 0..blocks {
                    let stride = (block == 0).then_some(stage.min(2));
                    x = self.bottleneck(g, x, &format!("layer{stage}.{block}"), planes, groups, stride);
                }
                x
            });
        [stem, a, b, c, d]
    }

    /// Only a stage's first block has a stride, if only of 1.
    fn bottleneck(
        self,
        g: &mut Graph,
        x: Node,
        name: &str,
        planes: usize,
        groups: usize,
        stride: Option<usize>,
    ) -> Node {
        let (width, groups, scales) = match self {
            Self::ResNet => (planes, 1, 1),
            Self::ResNeXt => (2 * planes, groups, 1),
            Self::Res2Net => (planes * 26 / 64, 1, 4),
            Self::Res2NeXt => (planes / 2, groups, 4),
        };
        let middle = |part: &str| {
            conv(format_args!("{name}.{part}"), width, 3).groups(groups).stride(stride.unwrap_or(1))
        };
        let wide = g.conv_relu(x, conv(format_args!("{name}.conv1"), width * scales, 1));
        let y = if scales == 1 {
            g.conv_relu(wide, middle("conv2"))
        } else {
            let mut parts: Vec<_> = (0..scales).map(|i| g.slice(wide, i * width, width)).collect();
            for i in 0..scales - 1 {
                let input = if i == 0 || stride.is_some() { parts[i] } else { g.add(parts[i], parts[i - 1]) };
                parts[i] = g.conv_relu(input, middle(&format!("convs.{i}")));
            }
            if let Some(stride) = stride {
                parts[scales - 1] = g.pool(parts[scales - 1], Pool::sliding(3, 3).stride(stride));
            }
            g.concat(&parts)
        };
        let residual = g.conv(y, conv(format_args!("{name}.conv3"), 4 * planes, 1));
        let shortcut = stride.map_or(x, |stride| {
            g.conv(x, conv(format_args!("{name}.downsample"), 4 * planes, 1).stride(stride))
        });
        g.add_relu(shortcut, residual)
    }
}
