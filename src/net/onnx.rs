//! Writes a graph as an ONNX model. The numbers of the fields are those of `onnx.proto`.

use super::layer::{Layer, Op};
use super::params::{ConvParams, SIGMA_EPSILON, little_endian};
use super::protobuf::Message;
use super::{Graph, Input, Pool, Tensors};
use crate::{Error, Result};

const IR_VERSION: i64 = 7;
const OPSET: i64 = 13;
/// Element types.
const FLOAT: i64 = 1;
const INT64: i64 = 7;
const INPUT: &str = "image";

/// The name of a value in the model.
type Value = String;

fn attribute(name: &str, kind: i64) -> Message {
    Message::default().bytes(1, name).int(20, kind)
}

fn int(name: &str, value: usize) -> Message {
    attribute(name, 2).int(3, value as i64)
}

fn text(name: &str, value: &str) -> Message {
    attribute(name, 3).bytes(4, value)
}

fn ints(name: &str, values: &[usize]) -> Message {
    attribute(name, 7).ints(8, &values.iter().map(|&value| value as i64).collect::<Vec<_>>())
}

/// An input or an output: any number of pictures × `channels` × any rows × any columns.
fn port(name: &str, channels: usize) -> Message {
    let free = |name: &str| Message::default().bytes(2, name);
    let sides = [free(&format!("{name}_height")), free(&format!("{name}_width"))];
    let shape = Message::default()
        .each(1, [free("batch"), Message::default().int(1, channels as i64)])
        .each(1, sides);
    let tensor = Message::default().int(1, FLOAT).bytes(2, shape);
    Message::default().bytes(1, name).bytes(2, Message::default().bytes(1, tensor))
}

#[derive(Default)]
struct Model {
    nodes: Vec<Message>,
    constants: Vec<Message>,
}

impl Model {
    fn constant(&mut self, kind: i64, shape: &[usize], data: Vec<u8>) -> Value {
        let (name, shape) =
            (format!("c{}", self.constants.len()), Vec::from_iter(shape.iter().map(|&side| side as i64)));
        self.constants.push(Message::default().ints(1, &shape).int(2, kind).bytes(8, &name).bytes(9, data));
        name
    }

    fn floats(&mut self, shape: &[usize], values: &[f32]) -> Value {
        self.constant(FLOAT, shape, little_endian(values))
    }

    fn list(&mut self, values: &[usize]) -> Value {
        self.constant(
            INT64,
            &[values.len()],
            values.iter().flat_map(|&value| (value as i64).to_le_bytes()).collect(),
        )
    }

    fn named(&mut self, name: &str, op: &str, inputs: &[&str], attributes: &[Message]) -> Value {
        self.nodes.push(Message::default().each(1, inputs).bytes(2, name).bytes(4, op).each(5, attributes));
        name.into()
    }

    fn node(&mut self, op: &str, inputs: &[&str], attributes: &[Message]) -> Value {
        self.named(&format!("v{}", self.nodes.len()), op, inputs, attributes)
    }

    /// An operation on `x` and one number.
    fn with(&mut self, op: &str, x: &str, number: f32) -> Value {
        let number = self.floats(&[], &[number]);
        self.node(op, &[x, &number], &[])
    }

    /// Every `step`th along one axis, from `start` and before `end`.
    fn slice(&mut self, x: &str, axis: usize, [start, end, step]: [usize; 3]) -> Value {
        let [start, end, axis, step] = [start, end, axis, step].map(|value| self.list(&[value]));
        self.node("Slice", &[x, &start, &end, &axis, &step], &[])
    }

    /// Rows and columns over `stride`, rounded up.
    fn cells(&mut self, size: &str, stride: usize) -> Value {
        let [more, stride] = [stride - 1, stride].map(|value| self.list(&[value]));
        let sum = self.node("Add", &[size, &more], &[]);
        self.node("Div", &[&sum, &stride], &[])
    }

    /// The top left of `x` that covers `size` at a stride.
    fn crop(&mut self, x: &str, size: &str, stride: usize) -> Value {
        let (start, end, axes) = (self.list(&[0, 0]), self.cells(size, stride), self.list(&[2, 3]));
        self.node("Slice", &[x, &start, &end, &axes], &[])
    }

    /// See [`Graph::sigma`].
    fn sigma(&mut self, x: &str, channels: usize) -> Value {
        let squares = [0, 1, 2].map(|axis| {
            let near = self.slice(x, 1, [axis, channels, 3]);
            let far = self.with("Sub", &near, 1.0);
            let squares = [near, far].map(|offset| self.node("Mul", &[&offset, &offset], &[]));
            squares.map(|square| if axis == 0 { self.with("Add", &square, SIGMA_EPSILON) } else { square })
        });
        let distances: [Value; 8] = std::array::from_fn(|corner| {
            let sum = self.node("Sum", &[0, 1, 2].map(|axis| &squares[axis][corner >> axis & 1][..]), &[]);
            self.node("Sqrt", &[&sum], &[])
        });
        let mean = self.node("Mean", &distances.each_ref().map(String::as_str), &[]);
        let deviations = distances.map(|distance| {
            let deviation = self.node("Sub", &[&distance, &mean], &[]);
            self.node("Mul", &[&deviation, &deviation], &[])
        });
        let variance = self.node("Mean", &deviations.each_ref().map(String::as_str), &[]);
        let variance = self.with("Add", &variance, SIGMA_EPSILON);
        let sigma = self.node("Sqrt", &[&variance], &[]);
        self.centred(&sigma, 4.0)
    }

    /// `x` × `gain` − 1.
    fn centred(&mut self, x: &str, gain: f32) -> Value {
        let scaled = self.with("Mul", x, gain);
        self.with("Sub", &scaled, 1.0)
    }

    /// The graph's first layer, from an image of `size` that is `padded` with mid grey.
    fn input(&mut self, input: Input, size: &str, padded: &str) -> Value {
        let (before, after) = (self.list(&[0; 6]), self.node("Sub", &[padded, size], &[]));
        let (pads, grey) =
            (self.node("Concat", &[&before, &after], &[int("axis", 0)]), self.floats(&[], &[0.5]));
        let rgb = self.node("Pad", &[INPUT, &pads, &grey], &[]);
        let Input::Sigma(with_brightness) = input else { return self.centred(&rgb, 2.0) };
        let sigma = self.sigma(&rgb, 3);
        if !with_brightness {
            return sigma;
        }
        let mean = self.node("ReduceMean", &[&rgb], &[ints("axes", &[1])]);
        let brightness = self.centred(&mean, 2.0);
        self.node("Concat", &[&sigma, &brightness], &[int("axis", 1)])
    }

    /// A layer that has no weights.
    fn layer(&mut self, layer: &Layer, inputs: &[&str], padded: &str) -> Result<Value> {
        Ok(match layer.op {
            Op::Pool(Pool { size, stride, before, max }) => {
                let (pads, ceil) = ([before; 2].concat(), usize::from(before == [0; 2]));
                let window = [
                    ints("kernel_shape", &size),
                    ints("strides", &[stride; 2]),
                    ints("pads", &pads),
                    int("ceil_mode", ceil),
                ];
                self.node(if max { "MaxPool" } else { "AveragePool" }, inputs, &window)
            }
            Op::Relu => self.node("Relu", inputs, &[]),
            Op::Add => self.node("Add", inputs, &[]),
            Op::Concat => self.node("Concat", inputs, &[int("axis", 1)]),
            Op::Slice(start) => self.slice(inputs[0], 1, [start, start + layer.channels, 1]),
            Op::Upsample(factor) => {
                let scales = self.floats(&[4], &[1.0, 1.0, factor as f32, factor as f32]);
                let rule =
                    [text("coordinate_transformation_mode", "asymmetric"), text("nearest_mode", "floor")];
                let upsampled = self.node("Resize", &[inputs[0], "", &scales], &rule);
                self.crop(&upsampled, padded, layer.stride)
            }
            Op::Shuffle => self.node("DepthToSpace", inputs, &[int("blocksize", 2), text("mode", "CRD")]),
            Op::Unfold => self.node("DepthToSpace", inputs, &[int("blocksize", 2), text("mode", "DCR")]),
            Op::Sigma => self.sigma(inputs[0], 3 * layer.channels),
            Op::Dropout => inputs[0].into(),
            _ => {
                let cause = "it pools into a fixed number of bins, which ONNX can't do at a free size";
                return Err(Error::Network(cause.into()));
            }
        })
    }
}

/// The model of a graph that takes images. `names` are those of its outputs.
pub(super) fn model(graph: &Graph, tensors: &Tensors<'_>, names: &[&str]) -> Result<Vec<u8>> {
    let mut model = Model::default();
    let (shape, alignment) = (model.node("Shape", &[INPUT], &[]), graph.padded([1; 2])[0]);
    let size = model.slice(&shape, 0, [2, 4, 1]);
    let (blocks, side) = (model.cells(&size, alignment), model.list(&[alignment]));
    let padded = model.node("Mul", &[&blocks, &side], &[]);

    let (mut values, mut convs) =
        (vec![model.input(graph.input(), &size, &padded)], graph.convs().peekable());
    for (i, layer) in graph.layers.iter().enumerate().skip(1) {
        let inputs: Vec<_> = layer.inputs.iter().map(|node| &values[node.0][..]).collect();
        let Some((_, conv, shape)) = convs.next_if(|conv| conv.0 == i) else {
            values.push(model.layer(layer, &inputs, &padded)?);
            continue;
        };
        let ConvParams { weight, bias, .. } = ConvParams::load(conv, shape, tensors)?;
        let (weight, bias) = (model.floats(&shape, &weight), model.floats(&shape[..1], &bias));
        let pads = [[conv.padding(); 2], [conv.size - 1 - conv.padding(); 2]].concat();
        let window = [
            ints("kernel_shape", &shape[2..]),
            ints("strides", &[conv.stride; 2]),
            ints("pads", &pads),
            int("group", conv.groups),
        ];
        values.push(model.node("Conv", &[inputs[0], &weight, &bias], &window));
    }
    let mut ports = Vec::new();
    for (&node, name) in graph.outputs.iter().zip(names) {
        let cropped = model.crop(&values[node.0], &size, graph.layer(node).stride);
        ports.push(port(&model.named(name, "Identity", &[&cropped], &[]), graph.channels(node)));
    }
    let graph = Message::default().each(1, model.nodes).bytes(2, "scenetext").each(5, model.constants);
    let graph = graph.bytes(11, port(INPUT, 3)).each(12, ports);
    let opset = Message::default().int(2, OPSET);
    Ok(Message::default().int(1, IR_VERSION).bytes(2, "scenetext").bytes(7, graph).bytes(8, opset).0)
}
