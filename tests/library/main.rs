//! The library, part by part as in `src/`.

#[path = "../common/mod.rs"]
mod common;
mod dataset;
mod detections;
mod detectors;
mod error;
mod eval;
mod input;
mod net;
mod output;
mod pipeline;
mod post;
