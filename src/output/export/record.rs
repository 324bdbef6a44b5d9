//! What is exported for one image.

use std::path::Path;

use crate::geometry::Rect;
use crate::{Detections, Error, Level, Region, Result};

/// One image's detections, to be exported.
#[derive(Clone, Copy, Debug)]
pub struct Export<'a> {
    pub(super) source: &'a Path,
    pub(super) found: &'a Detections,
    pub(super) level: Level,
}

impl<'a> Export<'a> {
    /// `source` is the image's path as the export is to give it.
    pub fn new(source: &'a Path, found: &'a Detections, level: Level) -> Self {
        Self { source, found, level }
    }

    pub(super) fn regions(self) -> Vec<&'a Region> {
        self.found.regions(self.level)
    }

    pub(super) fn frame(self) -> Rect {
        self.found.frame()
    }

    /// The image's path as labels give it.
    pub(super) fn name(self) -> Result<String> {
        let unnamed = || Error::InvalidLabels("labels can't name a file whose name is not UTF-8".into());
        Ok(self.source.to_str().ok_or_else(unnamed)?.replace(std::path::MAIN_SEPARATOR, "/"))
    }
}
