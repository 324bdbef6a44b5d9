//! Lowers a graph to steps: sums and ReLUs are fused into the layer before them, slices and joins
//! become views, and buffers whose lives don't overlap share a slot of memory.

use crate::net::layer::{Layer, Op};
use crate::net::{Graph, Input, Pool};
use crate::{Error, Result};

/// Channels in a group of a grouped convolution, and the multiple to which channels are padded:
/// one AVX-512 vector.
pub(super) const GROUP: usize = 16;
/// RGB, padded to whole words.
pub(super) const INPUT_CHANNELS: usize = 4;

/// The output of one step, or the input, which is the first buffer.
#[derive(Clone, Copy)]
pub(super) struct Buffer {
    /// With padding.
    pub(super) channels: usize,
    pub(super) stride: usize,
    pub(super) slot: usize,
    /// The layer of the graph whose values it holds.
    pub(super) layer: usize,
}

/// A run of a buffer's channels.
#[derive(Clone, Copy)]
pub(super) struct View {
    pub(super) buffer: usize,
    pub(super) start: usize,
    pub(super) channels: usize,
}

#[derive(Clone, Copy)]
pub(super) enum Work {
    /// The convolution that is this layer of the graph.
    Conv(usize),
    /// The same, with ReLU and σ after it.
    ConvSigma(usize),
    Pool(Pool),
    /// By the base-2 logarithm of the factor, and whether it unfolds.
    Upsample(u32, bool),
    Mix,
}

/// Step `i` writes buffer `i + 1`.
pub(super) struct Step {
    pub(super) work: Work,
    pub(super) sources: Vec<View>,
    /// With the base-2 logarithm of how much it is upsampled.
    pub(super) addend: Option<(View, u32)>,
    pub(super) relu: bool,
}

pub(super) struct Output {
    pub(super) view: View,
    pub(super) shuffled: bool,
}

pub(super) struct Plan {
    pub(super) steps: Vec<Step>,
    pub(super) buffers: Vec<Buffer>,
    pub(super) outputs: Vec<Output>,
    pub(super) slots: usize,
}

/// What a layer has become.
enum Value {
    /// A step that is held back, because its one reader may be fused into it.
    Open(Step),
    Stored(Stored),
}

#[derive(Clone)]
enum Stored {
    Plain(Vec<View>),
    Upsampled(View, u32),
    Shuffled(View),
}

fn unsupported<T>(what: &str) -> Result<T> {
    Err(Error::Network(format!("the native executor has no kernel for {what}")))
}

impl Stored {
    fn views(self) -> Result<Vec<View>> {
        match self {
            Self::Plain(views) => Ok(views),
            _ => unsupported(
                "an upsampled map other than in a sum or a join, or a shuffled one other than as an output",
            ),
        }
    }

    fn view(self) -> Result<View> {
        match self.views()?[..] {
            [view] => Ok(view),
            _ => unsupported("joined channels other than in a convolution of one group"),
        }
    }

    /// A view that can be read in whole vectors.
    fn vectors(self) -> Result<(View, u32)> {
        let (view, shift) = match self {
            Self::Upsampled(view, shift) => (view, shift),
            other => (other.view()?, 0),
        };
        if view.buffer == 0 || !view.start.is_multiple_of(GROUP) {
            return unsupported("pooling or adding channels that don't start at a multiple of 16");
        }
        Ok((view, shift))
    }
}

impl Step {
    fn new(work: Work, sources: Vec<View>) -> Self {
        Self { work, sources, addend: None, relu: false }
    }

    /// All that it reads.
    pub(super) fn views(&self) -> impl Iterator<Item = &View> {
        self.sources.iter().chain(self.addend.iter().map(|(view, _)| view))
    }

    fn pool(pool: Pool, source: Stored) -> Result<Self> {
        let (view, _) = Stored::Plain(source.views()?).vectors()?;
        Ok(Self::new(Work::Pool(pool), vec![view]))
    }
}

struct Lowering<'a> {
    graph: &'a Graph,
    plan: Plan,
    /// An open step is taken out by its reader.
    values: Vec<Option<Value>>,
}

impl Lowering<'_> {
    fn emit(&mut self, step: Step, i: usize) -> Stored {
        let layer = &self.graph.layers[i];
        let view = View { buffer: self.plan.buffers.len(), start: 0, channels: layer.channels };
        self.plan.steps.push(step);
        self.plan.buffers.push(Buffer {
            channels: layer.channels.next_multiple_of(GROUP),
            stride: layer.stride,
            slot: 0,
            layer: i,
        });
        Stored::Plain(vec![view])
    }

    /// The value of layer `i`, in memory.
    fn stored(&mut self, i: usize) -> Stored {
        let stored = match self.values[i].take().expect("only a value with one reader stays open") {
            Value::Open(step) => self.emit(step, i),
            Value::Stored(stored) => stored,
        };
        self.values[i] = Some(Value::Stored(stored.clone()));
        stored
    }

    /// The same, with an upsampling carried out.
    fn plain(&mut self, i: usize) -> Stored {
        match self.stored(i) {
            Stored::Upsampled(view, shift) => {
                self.emit(Step::new(Work::Upsample(shift, false), vec![view]), i)
            }
            other => other,
        }
    }

    fn can_add_to(&self, i: usize) -> bool {
        matches!(self.values[i], Some(Value::Open(Step { addend: None, relu: false, .. })))
    }

    /// The open step of layer `i` if `fusable`, and otherwise a step that copies it.
    fn step(&mut self, i: usize, fusable: bool) -> Result<Step> {
        match self.values[i].take_if(|value| fusable && matches!(value, Value::Open(_))) {
            Some(Value::Open(step)) => Ok(step),
            _ => Step::pool(Pool::blocks(1), self.stored(i)),
        }
    }

    fn lower(&mut self, i: usize, layer: &Layer) -> Result<Value> {
        let first = layer.inputs.first().map_or(0, |node| node.0);
        Ok(match &layer.op {
            Op::Input(_) => {
                Value::Stored(Stored::Plain(vec![View { buffer: 0, start: 0, channels: layer.channels }]))
            }
            Op::Conv(conv) => {
                let source = self.stored(first);
                let views = if conv.groups > 1 { vec![source.view()?] } else { source.views()? };
                if conv.groups > 1 && [views[0].channels, conv.outputs] != [conv.groups * GROUP; 2] {
                    return unsupported("groups of other than 16 channels");
                }
                // A window may reach only one cell past the map, which is as wide as the border is.
                let tiles_the_map =
                    conv.size == 4 && conv.stride == 4 && self.graph.alignment.is_multiple_of(layer.stride);
                if !(matches!(conv.size, 1 | 3) || tiles_the_map)
                    || views.iter().any(|view| !view.start.is_multiple_of(INPUT_CHANNELS))
                {
                    return unsupported(
                        "convolutions other than 1×1, 3×3 and aligned 4×4 of stride 4, on channels that start at a multiple of 4",
                    );
                }
                Value::Open(Step::new(Work::Conv(i), views))
            }
            Op::Pool(pool) => Value::Open(Step::pool(*pool, self.stored(first))?),
            Op::Relu => Value::Open(Step { relu: true, ..self.step(first, true)? }),
            Op::Add => {
                let second = layer.inputs[1].0;
                let upsampled = matches!(self.values[first], Some(Value::Stored(Stored::Upsampled(..))));
                let (base, other) =
                    if upsampled || self.can_add_to(second) { (second, first) } else { (first, second) };
                let addend = Some(self.stored(other).vectors()?);
                Value::Open(Step { addend, ..self.step(base, self.can_add_to(base))? })
            }
            Op::Concat => {
                let parts = layer.inputs.iter().map(|node| self.plain(node.0).views());
                Value::Stored(Stored::Plain(parts.collect::<Result<Vec<_>>>()?.concat()))
            }
            Op::Slice(start) => {
                let view = self.stored(first).view()?;
                Value::Stored(Stored::Plain(vec![View {
                    start: view.start + start,
                    channels: layer.channels,
                    ..view
                }]))
            }
            Op::Upsample(factor) => {
                Value::Stored(Stored::Upsampled(self.stored(first).view()?, factor.ilog2()))
            }
            Op::Unfold if layer.channels.is_multiple_of(GROUP) => {
                let step = Step::new(Work::Upsample(1, true), vec![self.stored(first).view()?]);
                Value::Stored(self.emit(step, i))
            }
            Op::Unfold => return unsupported("unfolding into other than multiples of 16 channels"),
            Op::Sigma => {
                let is_dense =
                    |layer: usize| matches!(&self.graph.layers[layer].op, Op::Conv(conv) if conv.groups == 1);
                match self.values[first].take() {
                    Some(Value::Open(
                        step @ Step { work: Work::Conv(conv), addend: None, relu: true, .. },
                    )) if is_dense(conv) => {
                        Value::Stored(self.emit(Step { work: Work::ConvSigma(conv), relu: false, ..step }, i))
                    }
                    _ => return unsupported("σ other than after a convolution of one group and its ReLU"),
                }
            }
            Op::Dropout => Value::Stored(self.stored(first)),
            Op::Mix => {
                let (source, _) = Stored::Plain(self.stored(first).views()?).vectors()?;
                Value::Open(Step::new(Work::Mix, vec![source, self.stored(layer.inputs[1].0).view()?]))
            }
            Op::Bins(_) | Op::Spread => return unsupported("pooling into bins"),
            Op::Shuffle => Value::Stored(Stored::Shuffled(self.stored(first).view()?)),
        })
    }
}

impl Plan {
    pub(super) fn new(graph: &Graph) -> Result<Self> {
        let channels = if let Input::Values(count) = graph.input() {
            count.next_multiple_of(GROUP)
        } else {
            INPUT_CHANNELS
        };
        let input = Buffer { channels, stride: 1, slot: 0, layer: 0 };
        let plan = Self { steps: Vec::new(), buffers: vec![input], outputs: Vec::new(), slots: 1 };
        let mut lowering = Lowering { graph, plan, values: Vec::new() };
        for ((i, layer), uses) in graph.layers.iter().enumerate().zip(graph.uses()) {
            let value = lowering.lower(i, layer)?;
            lowering.values.push(Some(value));
            if uses > 1 {
                lowering.stored(i);
            }
        }
        for node in &graph.outputs {
            let output = match lowering.stored(node.0) {
                Stored::Shuffled(view) => Output { view, shuffled: true },
                other => Output { view: other.view()?, shuffled: false },
            };
            lowering.plan.outputs.push(output);
        }
        lowering.plan.assign_slots();
        Ok(lowering.plan)
    }

    /// Gives each buffer the free slot that is nearest to it in size. Sizes are taken per input
    /// pixel, so one assignment serves every image.
    fn assign_slots(&mut self) {
        let mut last_read: Vec<usize> = (0..self.buffers.len()).collect();
        for (i, step) in self.steps.iter().enumerate() {
            step.views().for_each(|view| last_read[view.buffer] = i + 1);
        }
        self.outputs.iter().for_each(|output| last_read[output.view.buffer] = usize::MAX);
        // Each slot's size, and the last buffer whose step reads it.
        let mut slots: Vec<(f32, usize)> = Vec::new();
        for (i, buffer) in self.buffers.iter_mut().enumerate() {
            let size = buffer.channels as f32 / (buffer.stride as f32).powi(2);
            let free = (0..slots.len()).filter(|&slot| slots[slot].1 < i);
            let misfit = |slot: usize| (slots[slot].0 - size).abs();
            buffer.slot = free.min_by(|&a, &b| misfit(a).total_cmp(&misfit(b))).unwrap_or(slots.len());
            slots.resize(slots.len().max(buffer.slot + 1), (0.0, 0));
            slots[buffer.slot] = (slots[buffer.slot].0.max(size), last_read[i]);
        }
        self.slots = slots.len();
    }
}
