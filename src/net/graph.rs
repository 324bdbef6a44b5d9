//! A network as a list of layers, each of which reads earlier ones.

use super::layer::{Conv, Input, Layer, Node, Op, Pool};

/// A network without its weights.
#[derive(Clone, Debug)]
pub(crate) struct Graph {
    pub(crate) layers: Vec<Layer>,
    pub(crate) outputs: Vec<Node>,
    pub(crate) alignment: usize,
    /// How many of the layers are the encoder.
    pub(crate) encoder: usize,
}

impl Graph {
    /// See [`Input`].
    pub(crate) const INPUT: Node = Node(0);

    /// A graph that has only its RGB input, whose sides are padded to multiples of `alignment`.
    pub(crate) fn new(alignment: usize) -> Self {
        Self::of(Input::Rgb, alignment)
    }

    /// The same with any input.
    pub(crate) fn of(input: Input, alignment: usize) -> Self {
        let channels = match input {
            Input::Rgb => 3,
            Input::Sigma(brightness) => 1 + usize::from(brightness),
            Input::Values(channels) => channels,
        };
        let input = Layer { op: Op::Input(input), inputs: Vec::new(), channels, stride: 1 };
        Self { layers: vec![input], outputs: Vec::new(), alignment, encoder: 1 }
    }

    pub(crate) fn input(&self) -> Input {
        let Op::Input(input) = self.layers[0].op else { unreachable!("a graph starts with its input") };
        input
    }

    pub(crate) fn layer(&self, node: Node) -> &Layer {
        &self.layers[node.0]
    }

    /// What a pixel's 8-bit value is in [`Self::INPUT`].
    #[inline(always)]
    pub(crate) fn input_value(value: u8) -> f32 {
        f32::from(value) * (2.0 / 255.0) - 1.0
    }

    /// How often each layer is read, by other layers or as an output.
    pub(crate) fn uses(&self) -> Vec<usize> {
        let mut uses = vec![0; self.layers.len()];
        let reads = self.layers.iter().flat_map(|layer| &layer.inputs).chain(&self.outputs);
        reads.for_each(|node| uses[node.0] += 1);
        uses
    }

    /// For each layer, whether it is one that `can` take in a ReLU, and only the ReLU after it reads it.
    #[cfg(feature = "burn")]
    pub(crate) fn fused_relus(&self, can: impl Fn(&Op) -> bool) -> Vec<bool> {
        let uses = self.uses();
        let fuses = |(i, layer): (usize, &Layer)| {
            let relu = |next: &Layer| matches!(next.op, Op::Relu) && next.inputs == [Node(i)];
            can(&layer.op) && uses[i] == 1 && self.layers.get(i + 1).is_some_and(relu)
        };
        self.layers.iter().enumerate().map(fuses).collect()
    }

    /// The convolutions, each with its layer's number and the shape of its weights: outputs, inputs
    /// of one group, rows and columns.
    pub(crate) fn convs(&self) -> impl Iterator<Item = (usize, &Conv, [usize; 4])> {
        self.layers.iter().enumerate().filter_map(|(i, layer)| {
            let Op::Conv(conv) = &layer.op else { return None };
            Some((
                i,
                conv,
                [conv.outputs, self.channels(layer.inputs[0]) / conv.groups, conv.size, conv.size],
            ))
        })
    }

    /// An image's height and width once it is padded.
    pub(crate) fn padded(&self, size: [usize; 2]) -> [usize; 2] {
        size.map(|side| side.next_multiple_of(self.alignment))
    }

    /// How many channels `node` has.
    pub(crate) fn channels(&self, node: Node) -> usize {
        self.layer(node).channels
    }

    /// Adds a layer shaped like its first input, until `reshape` changes that.
    fn push(&mut self, op: Op, inputs: &[Node], reshape: impl FnOnce(&mut Layer)) -> Node {
        let Layer { channels, stride, .. } = *self.layer(inputs[0]);
        assert!(inputs.iter().all(|&x| self.layer(x).stride == stride), "inputs differ in stride");
        let mut layer = Layer { op, inputs: inputs.to_vec(), channels, stride };
        reshape(&mut layer);
        self.layers.push(layer);
        Node(self.layers.len() - 1)
    }

    /// Convolves.
    pub(crate) fn conv(&mut self, x: Node, conv: Conv) -> Node {
        let Conv { outputs, stride, .. } = conv;
        self.push(Op::Conv(conv), &[x], |layer| {
            (layer.channels, layer.stride) = (outputs, layer.stride * stride)
        })
    }

    /// Convolves, then applies ReLU.
    pub(crate) fn conv_relu(&mut self, x: Node, conv: Conv) -> Node {
        let y = self.conv(x, conv);
        self.relu(y)
    }

    /// Pools.
    pub(crate) fn pool(&mut self, x: Node, pool: Pool) -> Node {
        self.push(Op::Pool(pool), &[x], |layer| layer.stride *= pool.stride)
    }

    /// Averages over `bins`, as rows and columns, convolves those, and stretches the result back.
    /// A map with fewer cells than bins along an axis keeps its cells.
    pub(crate) fn conv_in_bins(&mut self, x: Node, bins: [usize; 2], conv: Conv) -> Node {
        let means = self.push(Op::Bins(bins), &[x], |_| ());
        let y = self.conv(means, conv);
        self.push(Op::Spread, &[y], |_| ())
    }

    /// Sets negative values to zero.
    pub(crate) fn relu(&mut self, x: Node) -> Node {
        self.push(Op::Relu, &[x], |_| ())
    }

    /// Adds two nodes of one shape.
    pub(crate) fn add(&mut self, a: Node, b: Node) -> Node {
        assert_eq!(self.channels(a), self.channels(b), "the terms of a sum differ in channels");
        self.push(Op::Add, &[a, b], |_| ())
    }

    /// Adds, then applies ReLU.
    pub(crate) fn add_relu(&mut self, a: Node, b: Node) -> Node {
        let sum = self.add(a, b);
        self.relu(sum)
    }

    /// Joins nodes along their channels.
    pub(crate) fn concat(&mut self, parts: &[Node]) -> Node {
        let channels = parts.iter().map(|&part| self.channels(part)).sum();
        self.push(Op::Concat, parts, |layer| layer.channels = channels)
    }

    /// Takes `count` channels from `start` on.
    pub(crate) fn slice(&mut self, x: Node, start: usize, count: usize) -> Node {
        assert!(start + count <= self.channels(x), "the slice is past the last channel");
        self.push(Op::Slice(start), &[x], |layer| layer.channels = count)
    }

    /// Upsamples by repeating cells. `factor` is a power of two.
    pub(crate) fn upsample(&mut self, x: Node, factor: usize) -> Node {
        assert!(factor.is_power_of_two() && self.layer(x).stride.is_multiple_of(factor));
        self.push(Op::Upsample(factor), &[x], |layer| layer.stride /= factor)
    }

    /// Turns each four channels into one of twice the resolution.
    pub(crate) fn shuffle(&mut self, x: Node) -> Node {
        assert!(self.channels(x).is_multiple_of(4) && self.layer(x).stride.is_multiple_of(2));
        self.push(Op::Shuffle, &[x], |layer| {
            (layer.channels, layer.stride) = (layer.channels / 4, layer.stride / 2)
        })
    }

    /// The same, where each quarter of the channels is one of a cell's four places. After a 1×1
    /// convolution, this is a transposed one of 2×2.
    pub(crate) fn unfold(&mut self, x: Node) -> Node {
        let y = self.shuffle(x);
        self.layers[y.0].op = Op::Unfold;
        y
    }

    /// Takes each three channels as a point, and gives 4σ − 1, where σ is the standard deviation of
    /// its distances to the corners of the unit cube (σNet, section 3.1, equations 1 and 2).
    pub(crate) fn sigma(&mut self, x: Node) -> Node {
        assert!(self.channels(x).is_multiple_of(3));
        self.push(Op::Sigma, &[x], |layer| layer.channels /= 3)
    }

    /// Drops a tenth of the values in training, and does nothing otherwise.
    pub(crate) fn dropout(&mut self, x: Node) -> Node {
        self.push(Op::Dropout, &[x], |_| ())
    }

    /// Makes each cell the sum of the cells in its row, where that in column `j` is weighted by the
    /// cell's own channel `j` of `weights`. With a row for each graph, this passes messages.
    pub(crate) fn mix(&mut self, x: Node, weights: Node) -> Node {
        self.push(Op::Mix, &[x, weights], |_| ())
    }

    /// Makes the layers so far the encoder, which training can leave as it is.
    pub(crate) fn end_encoder(&mut self) {
        self.encoder = self.layers.len();
    }

    /// Makes `x` the next of the network's outputs.
    pub(crate) fn output(&mut self, x: Node) {
        self.outputs.push(x);
    }
}
