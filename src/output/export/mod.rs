//! Detections in the formats of other tools. `docs/exports.md` describes each.

mod json;
mod list;
mod xml;

use std::path::Path;
use std::{fs, io};

use image::{ExtendedColorType, GrayImage};

#[cfg(feature = "train")]
pub(crate) use self::json::paddle_line;
pub use self::list::LabelList;
use super::encode::png;
pub use super::folder::relative_path;
use super::write_atomically;
use crate::pixels::canvas::Canvas;
use crate::error::about;
use crate::geometry::{Point, Rect};
use crate::names::named_enum;
use crate::{Detections, Error, Image, Level, Region, Result};

named_enum! {
    /// A format to export to.
    Format, "export format" {
        /// PaddleOCR's and PPOCRLabel's labels, with all the images in one [`LabelList`].
        Paddle = "paddle",
        /// COCO JSON, with all the images in one [`LabelList`].
        Coco = "coco",
        /// LabelMe JSON.
        LabelMe = "labelme",
        /// A submission to ICDAR 2013: upright boxes.
        Icdar2013 = "icdar2013",
        /// A submission to ICDAR 2015: four corners.
        Icdar2015 = "icdar2015",
        /// A submission to ICDAR MLT: four corners and a score.
        Mlt = "mlt",
        /// PAGE XML 2019, with both lines and words.
        Page = "page",
        /// The image with outlines over it.
        Svg = "svg",
        /// A grey PNG that is white on text and black elsewhere.
        Mask = "mask",
    }
}

/// One image's detections, to be exported.
#[derive(Clone, Copy, Debug)]
pub struct Export<'a> {
    source: &'a Path,
    found: &'a Detections,
    level: Level,
}

impl Format {
    /// What a file's name has before and after its image's stem and a dot. For a format that has one
    /// file for all images, that is its own stem and its ending.
    pub fn affixes(self) -> [&'static str; 2] {
        match self {
            Self::Paddle => ["Label", "txt"],
            Self::Coco => ["coco", "json"],
            Self::LabelMe => ["", "json"],
            Self::Icdar2013 | Self::Icdar2015 | Self::Mlt => ["res_", "txt"],
            Self::Page => ["", "xml"],
            Self::Svg => ["", "svg"],
            Self::Mask => ["", "mask.png"],
        }
    }

    /// Whether all the images go in one [`LabelList`].
    pub fn is_list(self) -> bool {
        matches!(self, Self::Paddle | Self::Coco)
    }

    /// Whether it shows an image, and does not label one. Labels can't refer to one page of a file.
    pub fn is_picture(self) -> bool {
        matches!(self, Self::Svg | Self::Mask)
    }

    /// Writes a file of this format, whole or not at all. Labels never replace a file that differs,
    /// since that may have been corrected by hand.
    pub fn save(self, path: impl AsRef<Path>, bytes: &[u8]) -> Result<()> {
        let path = path.as_ref();
        about(path, || match fs::read(path) {
            Ok(old) if self.says_the_same(&old, bytes) => Ok(()),
            // PPOCRLabel leaves an empty file in each folder that it opens.
            Ok(old) if !(self.is_picture() || (self == Self::Paddle && old.is_empty())) => {
                let cause = "other labels are there, which may be corrected ones: remove them, or name another folder";
                Err(io::Error::new(io::ErrorKind::AlreadyExists, cause).into())
            }
            Err(error) if error.kind() != io::ErrorKind::NotFound => Err(error.into()),
            _ => Ok(write_atomically(path, bytes)?),
        })
    }

    fn says_the_same(self, old: &[u8], new: &[u8]) -> bool {
        old == new
            || (self == Self::Page && xml::undated(old).is_some_and(|old| Some(old) == xml::undated(new)))
    }
}

impl<'a> Export<'a> {
    /// `source` is the image's path as the export is to give it.
    pub fn new(source: &'a Path, found: &'a Detections, level: Level) -> Self {
        Self { source, found, level }
    }

    /// The file in `format` for this image alone.
    pub fn to_bytes(self, format: Format, image: &Image<'_>) -> Result<Vec<u8>> {
        let submission = |fields: fn(&Region) -> Vec<String>| {
            self.regions().into_iter().map(|region| fields(region).join(",") + "\r\n").collect::<String>()
        };
        let text = match format {
            Format::Paddle | Format::Coco => {
                let mut list = LabelList::new(format)?;
                list.add(self)? + &list.finish()
            }
            Format::LabelMe => json::labelme(self)?,
            Format::Icdar2013 => submission(|region| {
                let [start, _, end, _] = region.bounds().corners();
                whole_numbers(&[start, end])
            }),
            Format::Icdar2015 => submission(|region| whole_numbers(&region.quad())),
            Format::Mlt => submission(|region| {
                [whole_numbers(&region.quad()), vec![format!("{:.3}", region.score)]].concat()
            }),
            Format::Page => xml::page(self)?,
            Format::Svg => xml::svg(self, image)?,
            Format::Mask => {
                let mask = mask(self.found, self.level);
                return Ok(png(&mask, mask.dimensions(), ExtendedColorType::L8, None)?);
            }
        };
        Ok(text.into_bytes())
    }

    fn regions(self) -> Vec<&'a Region> {
        self.found.regions(self.level)
    }

    fn frame(self) -> Rect {
        Rect::new(0.0, 0.0, self.found.width() as f32, self.found.height() as f32)
    }

    /// The image's path as labels give it.
    fn name(self) -> Result<String> {
        let unnamed = || Error::InvalidLabels("labels can't name a file whose name is not UTF-8".into());
        Ok(self.source.to_str().ok_or_else(unnamed)?.replace(std::path::MAIN_SEPARATOR, "/"))
    }
}

fn whole_numbers(corners: &[Point]) -> Vec<String> {
    corners.iter().flat_map(|corner| [corner.x, corner.y]).map(|at| (at.round() as i32).to_string()).collect()
}

/// A picture that is 255 in the regions of one level, and 0 elsewhere.
pub fn mask(found: &Detections, level: Level) -> GrayImage {
    let (mut mask, size) = (GrayImage::new(found.width(), found.height()), [found.width(), found.height()]);
    let outlines: Vec<_> = found.regions(level).into_iter().map(Region::polygon).collect();
    Canvas { data: &mut mask, size, channels: 1, scale: [1.0; 2] }.fill(&outlines, 255);
    mask
}
