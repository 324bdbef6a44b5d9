//! The `scenetext` command, but for training.

#[path = "../common/mod.rs"]
mod common;
mod detect;
mod eval;
mod exports;
mod folders;
mod harness;
mod redaction;
mod resume;
mod video;
