//! Opens burn's devices, and moves values to and from them.

use burn::tensor::{Tensor, TensorData};

use crate::net::Device;
use crate::{Error, Result};

/// The best adapter. burn lets a process set it up only once.
#[cfg(feature = "wgpu")]
fn open_gpu() -> Result<burn::tensor::Device> {
    use std::sync::OnceLock;

    use burn::tensor::Device;

    static DEVICE: OnceLock<Result<Device, String>> = OnceLock::new();
    let device = DEVICE.get_or_init(|| Device::wgpu_options().init().map_err(|error| error.to_string()));
    device.clone().map_err(Error::NoGpu)
}

pub(super) fn open(device: Device) -> Result<burn::tensor::Device> {
    match device {
        // Named, because burn's default device is the GPU whenever wgpu is compiled in.
        Device::Cpu => Ok(burn::tensor::Device::flex()),
        #[cfg(feature = "wgpu")]
        Device::Gpu => open_gpu(),
        #[cfg(not(feature = "wgpu"))]
        Device::Gpu => Err(crate::net::device::lacks("wgpu", "the GPU")),
    }
}

pub(crate) fn tensor<const D: usize>(
    values: Vec<f32>,
    shape: [usize; D],
    device: &burn::tensor::Device,
) -> Tensor<D> {
    Tensor::from_data(TensorData::new(values, shape), device)
}

/// A tensor's values, once the device has them.
pub(crate) fn read<const D: usize>(tensor: Tensor<D>) -> Result<Vec<f32>> {
    let failed = |error: &dyn std::fmt::Display| Error::Network(error.to_string());
    tensor.try_into_data().map_err(|error| failed(&error))?.try_into_vec().map_err(|error| failed(&error))
}
