#![doc = include_str!("../README.md")]
#![cfg_attr(docsrs, feature(doc_cfg))]

// Each module uses only those before it.
mod macros;

pub mod geometry;

mod pixels;

mod detections;
mod detector;
mod error;
mod request;

pub mod input;

mod net;

pub mod post;

mod pipeline;

pub mod dataset;

mod detectors;

pub mod output;

pub mod eval;

#[cfg(feature = "train")]
pub mod train;

pub use detections::{Block, Detections, Level, Line, Region, Word};
pub use detector::{Candidates, Detector, Needs, Scan, Stage};
pub use detectors::{Bitplane, BitplaneConstants, Kind, Pse, SiftResnet, Sigma, UnetGcn};
pub use error::{Error, Reason, Result};
pub use input::{PixelFormat, Yuv, decode, open};
#[doc(hidden)]
pub use net::kernel_workloads;
pub use net::{Device, Executor, InstructionSet, Precision, Weights};
pub use pipeline::{Options, Passes};
pub use pixels::Image;
pub use post::Order;
pub use request::{Cancel, Request};
/// The versions of `image` and `ndarray` whose types are in this crate's interface.
pub use {image, ndarray};
