//! One image and its labels.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use base64::prelude::{BASE64_STANDARD, Engine};

use crate::error::about;
use crate::geometry::{Point, Rect, polygon};
use crate::{Error, Image, Result};

/// No image is this many pixels across.
const FAR: f32 = 1e7;

/// A region that a person or a program has marked as text.
#[derive(Clone, Debug, PartialEq)]
pub struct Label {
    pub(crate) polygon: Vec<Point>,
    pub(crate) text: Option<String>,
    pub(crate) ignored: bool,
    /// Where a line's words start and end, in shares of its length.
    pub(crate) word_spans: Vec<[f32; 2]>,
}

impl Label {
    /// A label with these corners, in either winding. The text `###` marks it as ignored.
    pub fn new(polygon: Vec<Point>, text: Option<&str>) -> Result<Self> {
        Self::checked(polygon, text, false).map_err(Error::InvalidLabels)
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

    /// The corners, clockwise on screen from the one that the file gives first.
    pub fn polygon(&self) -> &[Point] {
        &self.polygon
    }

    /// The transcription, if there is one.
    pub fn text(&self) -> Option<&str> {
        self.text.as_deref()
    }

    /// Whether it is a don't-care region, which counts neither if it is found nor if it is missed.
    pub fn is_ignored(&self) -> bool {
        self.ignored
    }
}

#[derive(Clone, Debug, Default)]
pub(super) enum Place {
    #[default]
    Missing,
    File(PathBuf),
    /// Two files that fit equally well.
    Either(PathBuf, PathBuf),
    /// The bytes of the file, in base64.
    Embedded(String),
}

/// One labelled image.
#[derive(Clone, Debug, Default)]
pub struct Sample {
    /// With forward slashes.
    pub(super) name: String,
    /// Whether the name is only a stem, as in the formats that have a file for each image.
    pub(crate) stem_only: bool,
    pub(super) labels: Vec<Label>,
    /// Whether the labels are in shares of the image's width and height.
    pub(super) relative: bool,
    /// As the labels state it.
    pub(super) size: Option<[u32; 2]>,
    pub(super) place: Place,
    pub(crate) source: PathBuf,
}

impl Sample {
    pub(super) fn named(name: &str, labels: Vec<Label>) -> Self {
        Self { name: name.trim().replace('\\', "/"), labels, ..Self::default() }
    }

    /// The image that the label file at `path` is named after.
    pub(super) fn of_file(path: &Path, labels: Vec<Label>, relative: bool) -> Self {
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        let prefixes = if relative { &[][..] } else { &["poly_gt_", "gt_", "GT_", "res_"] };
        let stem = prefixes.iter().find_map(|prefix| stem.strip_prefix(prefix)).unwrap_or(&stem);
        // DB names the labels of `a.jpg` `a.jpg.txt`.
        Self {
            stem_only: !crate::input::has_image_ending(stem.as_ref()),
            relative,
            ..Self::named(stem, labels)
        }
    }

    /// The image at `path`, which has no text.
    pub(crate) fn without_text(path: PathBuf) -> Self {
        let sample = Self::of_file(&path, Vec::new(), true);
        Self { source: path.clone(), place: Place::File(path), ..sample }
    }

    /// The image as the labels name it: a path, or only a stem.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The image's file, if it was found.
    pub fn path(&self) -> Option<&Path> {
        if let Place::File(path) = &self.place { Some(path) } else { None }
    }

    /// Fails, without reading anything, if there is no one image for these labels.
    pub fn check_image(&self) -> Result<()> {
        let cause = match &self.place {
            Place::File(_) | Place::Embedded(_) => return Ok(()),
            Place::Missing => format!("the image `{}` is missing", self.name),
            Place::Either(a, b) => {
                format!("both {} and {} could be the image `{}`", a.display(), b.display(), self.name)
            }
        };
        Err(Error::InvalidLabels(format!("{cause}; if need be, name the images' folder with --images"))
            .in_file(&self.source))
    }

    /// Reads the image.
    pub fn image(&self) -> Result<Image<'static>> {
        self.check_image()?;
        let Place::Embedded(data) = &self.place else {
            return crate::open(self.path().unwrap_or(&self.source));
        };
        about(&self.source, || {
            let bytes =
                BASE64_STANDARD.decode(data).map_err(|error| Error::DamagedImage(error.to_string()))?;
            crate::decode(&bytes)
        })
    }

    /// The labels, unchecked. `None` for YOLO, whose labels are shares of the image's size.
    pub fn labels(&self) -> Option<&[Label]> {
        (!self.relative).then_some(&self.labels)
    }

    /// The labels in the pixels of an image that is displayed at this size. It is an error if they
    /// plainly belong to an image of another size.
    pub fn labels_on(&self, width: u32, height: u32) -> Result<Cow<'_, [Label]>> {
        if self.relative {
            let scaled = |point: &Point| Point::new(point.x * width as f32, point.y * height as f32);
            let label = |label: &Label| Label {
                polygon: label.polygon.iter().map(scaled).collect(),
                ..label.clone()
            };
            return Ok(self.labels.iter().map(label).collect());
        }
        let Some(misfit) = self.misfit([width, height]) else { return Ok(Cow::Borrowed(&self.labels)) };
        let turned = self.misfit([height, width]).is_none();
        let hint = if turned {
            ". They would fit it on its side: if they were made before its EXIF rotation, give --labels-before-exif"
        } else {
            ""
        };
        let cause =
            format!("the labels don't fit `{}`, which is {width}×{height}: {misfit}{hint}", self.name);
        Err(Error::InvalidLabels(cause).in_file(&self.source))
    }

    /// The labels for an image whose size may not be known. It is read only if they need it.
    pub(crate) fn labels_at(&self, size: Option<[u32; 2]>) -> Result<Cow<'_, [Label]>> {
        match (size, self.labels()) {
            (Some([width, height]), _) => self.labels_on(width, height),
            (None, Some(labels)) => Ok(labels.into()),
            (None, None) => self.image().and_then(|image| self.labels_on(image.width, image.height)),
        }
    }

    pub(super) fn misfit(&self, size: [u32; 2]) -> Option<String> {
        if let Some([width, height]) = self.size.filter(|&stated| stated != size && !stated.contains(&0)) {
            return Some(format!("they are for {width}×{height}"));
        }
        // Real labels stray over the edge, and now and then one lies beyond it.
        let frame =
            Rect::new(0.0, 0.0, size[0] as f32, size[1] as f32).grown(0.02 * size[0].max(size[1]) as f32);
        let beyond = |label: &&Label| {
            !label.polygon.iter().any(|&point| frame.contains(point))
                && !frame.contains(Rect::around(label.polygon.clone()).centre())
        };
        let (outside, all) = (self.labels.iter().filter(beyond).count(), self.labels.len());
        (4 * outside > all).then(|| format!("{outside} of {all} lie outside it"))
    }
}
