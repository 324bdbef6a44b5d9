//! Makes the file of each format, and saves it.

use std::path::Path;
use std::{fs, io};

use image::ExtendedColorType;

use super::{Export, Format, LabelList, alto, hocr, json, mask, page, svg};
use crate::error::about;
use crate::geometry::Point;
use crate::output::encode::png;
use crate::output::write_atomically;
use crate::{Image, Region, Result};

impl Format {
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
            || (self == Self::Page && page::undated(old).is_some_and(|old| Some(old) == page::undated(new)))
    }
}

impl Export<'_> {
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
            Format::Page => page::page(self)?,
            Format::Hocr => hocr::hocr(self)?,
            Format::Alto => alto::alto(self)?,
            Format::Svg => svg::svg(self, image)?,
            Format::Mask => {
                let mask = mask(self.found, self.level);
                return Ok(png(&mask, mask.dimensions(), ExtendedColorType::L8, None)?);
            }
        };
        Ok(text.into_bytes())
    }
}

fn whole_numbers(corners: &[Point]) -> Vec<String> {
    corners.iter().flat_map(|corner| [corner.x, corner.y]).map(|at| (at.round() as i32).to_string()).collect()
}
