//! Decoded pictures, as many as a budget allows.

use std::borrow::Cow;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

use crate::{Error, Image, Result};

pub(super) struct Store(Vec<Option<Image<'static>>>);

impl Store {
    /// Loads every picture once, so that all the bad ones show now and not in the middle of a run.
    pub(super) fn fill(
        count: usize,
        megabytes: usize,
        load: impl Fn(usize) -> Result<Image<'static>> + Sync,
    ) -> Result<Self> {
        let used = AtomicUsize::new(0);
        let fits = |image: &Image<'_>| {
            (used.fetch_add(image.data.len(), Ordering::Relaxed) + image.data.len()) >> 20 < megabytes
        };
        let (mut images, mut errors) = (Vec::new(), Vec::new());
        let all: Vec<_> = (0..count).into_par_iter().map(|i| Ok(Some(load(i)?).filter(fits))).collect();
        for loaded in all {
            match loaded {
                Ok(image) => images.push(image),
                Err(error) => errors.push(error),
            }
        }
        if errors.len() > 1 {
            let list: Vec<_> = errors.iter().map(Error::to_string).collect();
            return Err(Error::InvalidRun(format!(
                "{} pictures can't be used:\n{}",
                list.len(),
                list.join("\n")
            )));
        }
        errors.pop().map_or(Ok(Self(images)), Err)
    }

    pub(super) fn get(
        &self,
        i: usize,
        load: impl FnOnce() -> Result<Image<'static>>,
    ) -> Result<Cow<'_, Image<'static>>> {
        self.0[i].as_ref().map_or_else(|| load().map(Cow::Owned), |image| Ok(Cow::Borrowed(image)))
    }
}
