//! Training and fine-tuning, and synthetic text. It needs the feature `train`, and
//! `docs/training.md` is its manual.
//!
//! ```no_run
//! use std::ops::ControlFlow;
//!
//! use scenetext::train::{Run, Settings};
//! use scenetext::{Options, Pse};
//!
//! let settings = Settings::default().with_labels(["shops/Label.txt"]).with_minutes(10.0);
//! let outcome = Run::create("tuned", settings)?.train(|progress| {
//!     println!("step {}: loss {:.3}", progress.step(), progress.loss());
//!     ControlFlow::Continue(())
//! })?;
//! let detector = Pse::new(&Options::default().with_weights(outcome.weights().clone()))?;
//! # Ok::<(), scenetext::Error>(())
//! ```

mod augment;
mod checkpoint;
mod data;
mod folder;
mod history;
mod imagenet;
mod learner;
mod logistic;
mod optimiser;
mod plot;
mod progress;
mod proposals;
mod refit;
mod run;
mod settings;
mod source;
mod start;
mod store;
mod synth;
#[cfg(test)]
mod tests;
mod warp;

pub use history::Check;
pub use optimiser::Optimiser;
pub use progress::{Outcome, Progress};
pub use proposals::train_proposals;
pub use refit::{refit_bitplane, refit_score};
pub use run::Run;
pub use settings::{Settings, Start};
pub use source::Source;
pub use synth::{Art, Picture, Synth};
