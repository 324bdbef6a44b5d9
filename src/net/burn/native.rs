//! A whole graph on this crate's CPU kernels, as one operation that burn can differentiate.

use std::fmt;
use std::sync::{Arc, Mutex, PoisonError};

use burn::backend::autodiff::checkpoint::base::Checkpointer;
use burn::backend::autodiff::checkpoint::strategy::NoCheckpointing;
use burn::backend::autodiff::grads::Gradients;
use burn::backend::autodiff::ops::{Backward, Ops, OpsKind};
use burn::backend::tensor::FloatTensor;
use burn::backend::{Autodiff, Flex};
use burn::tensor::{Tensor, TensorData};
use ndarray::Array4;

use crate::net::cpu::learn::{self, PackedGradients};

type Plain = FloatTensor<Flex>;
type Tracked = FloatTensor<Autodiff<Flex>>;

/// Where an operation leaves the gradients of its weights, which burn does not see.
pub(super) type Mailbox = Arc<Mutex<PackedGradients>>;

struct Operation {
    backward: learn::Backward,
    /// Of the outputs, which lie end to end in the one tensor that an operation has.
    shapes: Vec<[usize; 4]>,
    mailbox: Mailbox,
}

impl fmt::Debug for Operation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Operation")
    }
}

impl Backward<Flex, 2> for Operation {
    type State = ();

    fn backward(self, ops: Ops<(), 2>, gradients: &mut Gradients, _: &mut Checkpointer) {
        let gradient = gradients.consume::<Flex>(&ops.node).to_contiguous();
        let mut rest: &[f32] = gradient.as_slice().expect("it was made contiguous");
        let part = |shape: &[usize; 4]| {
            let own = rest.split_off(..shape.iter().product()).expect("it is as long as the outputs");
            Array4::from_shape_vec(*shape, own.into()).expect("it has this shape")
        };
        let (of_input, of_weights) = (self.backward)(self.shapes.iter().map(part).collect());
        self.mailbox.lock().unwrap_or_else(PoisonError::into_inner).extend(of_weights);
        if let (Some(parent), Some(gradient)) = (&ops.parents[0], of_input) {
            let data = TensorData::new(gradient.iter().copied().collect(), shape_of(&gradient));
            gradients.register::<Flex>(parent.id, Plain::from_data(data));
        }
    }
}

fn shape_of(planes: &Array4<f32>) -> [usize; 4] {
    planes.dim().into()
}

fn tracked<const D: usize>(x: Tensor<D>) -> Tracked {
    x.try_into_primitive::<Autodiff<Flex>>().expect("training on the CPU uses flex")
}

/// Records that `outputs` were made of `input` and of weights. `weights` stands for all of those,
/// and needs a gradient if any of them does.
pub(super) fn recorded(
    (input, weights): (Tensor<4>, Tensor<1>),
    (outputs, backward): (Vec<Array4<f32>>, learn::Backward),
    mailbox: Mailbox,
) -> Vec<Tensor<4>> {
    let shapes: Vec<_> = outputs.iter().map(shape_of).collect();
    let values = outputs.iter().filter_map(|output| output.as_slice()).collect::<Vec<_>>().concat();
    let length = values.len();
    let all = Plain::from_data(TensorData::new(values, [length]));
    let parents = [tracked(input), tracked(weights)];
    let operation = Operation { backward, shapes: shapes.clone(), mailbox };
    let operation = operation.prepare::<NoCheckpointing>(parents.each_ref().map(Tracked::node));
    let all = Tensor::<1>::from_primitive::<Autodiff<Flex>>(match operation.compute_bound().stateful() {
        OpsKind::Tracked(operation) => operation.finish((), all),
        OpsKind::UnTracked(operation) => operation.finish(all),
    });
    let mut end = 0;
    let part = |shape: [usize; 4]| {
        let length = shape.iter().product();
        end += length;
        all.clone().narrow(0, end - length, length).reshape(shape)
    };
    shapes.into_iter().map(part).collect()
}
