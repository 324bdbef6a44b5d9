#![doc = include_str!("../README.md")]
#![cfg_attr(docsrs, feature(doc_cfg))]

// Each module uses only those before it.
mod macros;
mod sorting;

pub mod geometry;

mod canvas;
mod detections;
mod detector;
#[cfg(feature = "train")]
mod dice;
mod error;
mod parallel;
mod pixels;

pub mod input;

#[doc(hidden)]
pub mod net;

pub mod post;

mod passes;

pub mod dataset;

mod detectors;

pub mod output;

pub mod eval;

#[cfg(feature = "train")]
pub mod train;

pub use detections::{Detections, Level, Line, Region, Word};
pub use detector::{Candidates, Detector, Needs, Scan, Stage};
pub use detectors::{Bitplane, BitplaneConstants, Kind, Pse, SiftResnet, Sigma, UnetGcn};
pub use error::{Error, Reason, Result};
pub use input::{PixelFormat, decode, open};
pub use net::{Device, Executor, InstructionSet, Precision, Weights};
pub use passes::{Options, Passes};
pub use pixels::Image;
pub use post::Order;
/// The versions of `image` and `ndarray` whose types are in this crate's interface.
pub use {image, ndarray};
