//! Training and synthetic text.

mod changes;
#[cfg(feature = "cli")]
mod command;
#[path = "../common/mod.rs"]
mod common;
mod runs;
mod synth;
