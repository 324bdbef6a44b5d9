//! Weight files, executors and ONNX.

mod golden;
mod onnx;
mod weights;
