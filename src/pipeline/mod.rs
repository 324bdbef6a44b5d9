//! Makes a detector of a scan, in the steps that `passes.rs` lists. `docs/pipeline.md` gives their reasons.

mod cover;
mod merge;
mod mosaic;
mod options;
mod orient;
mod passes;
mod propose;
pub(crate) mod proposer;
mod recall;
mod refine;
mod scan;
mod select;
mod stitch;
mod view;
mod window;

pub use options::Options;
pub use passes::Passes;
