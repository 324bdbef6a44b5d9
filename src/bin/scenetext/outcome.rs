//! The result of `scenetext detect` for one image.

use std::time::Duration;

use scenetext::{Detections, Error, Result};

/// What became of one image or page.
pub struct Outcome {
    /// Which it is and how many there are, if the file has several.
    pub page: Option<usize>,
    pub pages: Option<usize>,
    pub found: Result<Detections>,
    pub time: Option<Duration>,
    /// A file that can't be saved does not cost the detections.
    pub unsaved: Vec<Error>,
}

impl Outcome {
    pub fn of(found: Result<Detections>) -> Self {
        Self { page: None, pages: None, found, time: None, unsaved: Vec::new() }
    }
}
