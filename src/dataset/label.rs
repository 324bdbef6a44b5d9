//! One labelled region.

use crate::geometry::{Point, polygon};
use crate::{Error, Result};

/// No image is this many pixels across.
const FAR: f32 = 1e7;

/// A region that a person or a program has marked as text.
#[derive(Clone, Debug, PartialEq)]
#[doc(alias("annotation", "ground_truth"))]
pub struct Label {
    pub(crate) polygon: Vec<Point>,
    pub(crate) text: Option<String>,
    pub(crate) ignored: bool,
    /// Where a line's words start and end, in fractions of its length.
    pub(crate) word_spans: Vec<[f32; 2]>,
}

impl Label {
    /// A label with these corners, in either winding. The text `###` marks it as ignored.
    pub fn new(polygon: Vec<Point>, text: Option<&str>) -> Result<Self> {
        Self::checked(polygon, text, false).map_err(|cause| Error::InvalidLabels(cause.into()))
    }

    pub(crate) fn checked(
        mut polygon: Vec<Point>,
        text: Option<&str>,
        ignored: bool,
    ) -> Result<Self, String> {
        let ignored = ignored || text.is_some_and(|text| text.trim() == "###");
        if polygon.len() < if ignored { 1 } else { 3 } {
            return Err(format!("a region needs 3 points or more, and this has {}", polygon.len()));
        }
        if let Some(point) = polygon.iter().find(|point| !(point.x.abs() < FAR && point.y.abs() < FAR)) {
            return Err(format!("{point:?} is not a place in an image"));
        }
        polygon::make_clockwise(&mut polygon);
        let text = text.filter(|text| !text.is_empty() && text.trim() != "###");
        Ok(Self { polygon, text: text.map(String::from), ignored, word_spans: Vec::new() })
    }

    /// For formats that allow an outline of one or two points, which is then a don't-care region.
    pub(super) fn lenient(polygon: Vec<Point>, text: Option<&str>, ignored: bool) -> Result<Self, String> {
        let ignored = ignored || polygon.len() < 3;
        Self::checked(polygon, text, ignored)
    }

    /// The corners, clockwise on screen from the one that the file gives first.
    pub fn polygon(&self) -> &[Point] {
        &self.polygon
    }

    /// The transcription, if there is one.
    pub fn text(&self) -> Option<&str> {
        self.text.as_deref()
    }

    /// Whether it is a don't-care region, which counts neither if it is found nor if it is missed.
    #[doc(alias("dont_care", "difficult"))]
    pub fn is_ignored(&self) -> bool {
        self.ignored
    }
}
