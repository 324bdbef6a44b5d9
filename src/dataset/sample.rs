//! One image and its labels.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use base64::prelude::{BASE64_STANDARD, Engine};

use super::Label;
use super::label_set::LabelSet;
use crate::error::about;
use crate::geometry::{Point, Rect};
use crate::input::has_image_ending;
use crate::{Error, Image, Level, Reason, Result};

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
    /// What the image is called if there is none of that name: a file name, or a stem.
    pub(super) alias: Option<String>,
    pub(super) label_set: LabelSet,
    /// Whether the labels are in fractions of the image's width and height.
    pub(super) relative: bool,
    /// As the labels state it.
    pub(super) size: Option<[u32; 2]>,
    pub(super) place: Place,
    pub(crate) source: PathBuf,
}

/// Some tools write zero for a size that they don't know.
pub(super) fn stated_size(width: Option<f64>, height: Option<f64>) -> Option<[u32; 2]> {
    Some([width? as u32, height? as u32]).filter(|size| !size.contains(&0))
}

impl Sample {
    pub(super) fn named(name: &str, label_set: LabelSet) -> Self {
        Self { name: name.trim().replace('\\', "/"), label_set, ..Self::default() }
    }

    /// The image that the label file at `path` is named after.
    pub(super) fn of_file(path: &Path, label_set: LabelSet, relative: bool) -> Self {
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        let prefixes = if relative { &[][..] } else { &["poly_gt_", "gt_", "GT_", "res_"] };
        let stem = prefixes.iter().find_map(|prefix| stem.strip_prefix(prefix)).unwrap_or(&stem);
        // DB names the labels of `a.jpg` `a.jpg.txt`.
        Self { stem_only: !has_image_ending(stem.as_ref()), relative, ..Self::named(stem, label_set) }
    }

    /// The image at `path`, which has no text.
    pub(crate) fn without_text(path: PathBuf) -> Self {
        let sample = Self::of_file(&path, LabelSet::default(), true);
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
    pub(crate) fn check_image(&self) -> Result<()> {
        let cause = match &self.place {
            Place::File(_) | Place::Embedded(_) => return Ok(()),
            Place::Missing => format!("the image `{}` is missing", self.name),
            Place::Either(a, b) => {
                format!("both {} and {} could be the image `{}`", a.display(), b.display(), self.name)
            }
        };
        Err(Error::InvalidLabels(
            format!("{cause}; if need be, name the images' folder with --images").into(),
        )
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
                BASE64_STANDARD.decode(data).map_err(|error| Error::DamagedImage(Reason::of(error)))?;
            crate::decode(&bytes)
        })
    }

    /// The sample with the labels of one level. HierText, PAGE and ALTO have both words and lines, and
    /// give words unless they are asked for lines. Other formats have one level, which they give for any.
    pub fn at_level(&self, level: Level) -> Cow<'_, Self> {
        if level != Level::Line || self.label_set.lines.is_empty() {
            return Cow::Borrowed(self);
        }
        let label_set = self.label_set.lines.iter().map(|(line, _)| line.clone()).collect();
        Cow::Owned(Self { label_set, ..self.clone() })
    }

    /// The labels, unchecked. `None` if they are fractions of the image's size, as in YOLO.
    pub fn labels(&self) -> Option<&[Label]> {
        (!self.relative).then_some(&self.label_set.labels)
    }

    /// The labels in the pixels of an image that is displayed at this size. It is an error if they
    /// plainly belong to an image of another size.
    pub fn labels_on(&self, width: u32, height: u32) -> Result<Cow<'_, [Label]>> {
        if self.relative {
            return Ok(self.marks_on(width, height).labels.into());
        }
        let Some(misfit) = self.misfit([width, height]) else {
            return Ok(Cow::Borrowed(&self.label_set.labels));
        };
        let turned = self.misfit([height, width]).is_none();
        let hint = if turned {
            ". They would fit it on its side: if they were made before its EXIF rotation, give --labels-before-exif"
        } else {
            ""
        };
        let cause =
            format!("the labels don't fit `{}`, which is {width}×{height}: {misfit}{hint}", self.name);
        Err(Error::InvalidLabels(cause.into()).in_file(&self.source))
    }

    /// All that is marked, in the pixels of an image of this size.
    pub(super) fn marks_on(&self, width: u32, height: u32) -> LabelSet {
        let mut label_set = self.label_set.clone();
        if self.relative {
            label_set.move_points(|point| Point::new(point.x * width as f32, point.y * height as f32));
        }
        label_set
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
        if let Some([width, height]) = self.size.filter(|&stated| stated != size) {
            return Some(format!("they are for {width}×{height}"));
        }
        // Real labels stray over the edge, and now and then one lies beyond it.
        let frame =
            Rect::new(0.0, 0.0, size[0] as f32, size[1] as f32).grown(0.02 * size[0].max(size[1]) as f32);
        let beyond = |label: &&Label| {
            !label.polygon.iter().any(|&point| frame.contains(point))
                && !frame.contains(Rect::around(label.polygon.clone()).centre())
        };
        let (outside, all) =
            (self.label_set.labels.iter().filter(beyond).count(), self.label_set.labels.len());
        (4 * outside > all).then(|| format!("{outside} of {all} lie outside it"))
    }
}
