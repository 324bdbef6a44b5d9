//! Upright pictures of words and lines, for a recogniser.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use image::RgbImage;
use rayon::prelude::*;
use serde::Serialize;

use super::{encode_png, write_atomically};
use crate::detections::Entry;
use crate::error::{about, in_order, require};
use crate::pixels::straightened;
use crate::{Image, Region, Result};

/// A longer crop is squeezed to this many times its height.
const LONGEST: f32 = 256.0;

/// Cuts regions out of their image: level, the right way up, and straightened if they are curved.
///
/// ```
/// use scenetext::output::Cropper;
/// use scenetext::{Detector, Pse};
///
/// let image = scenetext::open("assets/shop.jpg")?;
/// for word in Pse::pretrained()?.detect(&image)?.words() {
///     assert_eq!(Cropper::default().crop(&image, word).height(), 48);
/// }
/// # Ok::<(), scenetext::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
#[doc(alias("rectify", "get_rotate_crop_image"))]
pub struct Cropper {
    height: u32,
    margin: f32,
}

impl Default for Cropper {
    fn default() -> Self {
        Self { height: Self::HEIGHT, margin: Self::MARGIN }
    }
}

#[derive(Serialize)]
struct Row<'a> {
    crop: Cow<'a, str>,
    image: Cow<'a, str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    page: Option<usize>,
    region: usize,
    #[serde(flatten)]
    entry: Entry,
}

impl Cropper {
    /// The default height, which is what PaddleOCR's recognisers take.
    pub const HEIGHT: u32 = 48;
    /// The default margin.
    pub const MARGIN: f32 = 0.1;

    /// Crops are `height` pixels high, from 1 to 1024. That includes a `margin` on every side, which
    /// is a fraction of the text's height from 0 to 10.
    pub fn new(height: u32, margin: f32) -> Result<Self> {
        require((1..=1024).contains(&height), "a crop's height must be from 1 to 1024 pixels")?;
        require((0.0..=10.0).contains(&margin), "a crop's margin must be from 0 to 10 text heights")?;
        Ok(Self { height, margin })
    }

    /// The picture of one region. Its width keeps the text's proportions.
    pub fn crop(&self, image: &Image<'_>, region: &Region) -> RgbImage {
        let band = region.band.grown(self.margin * region.band.height());
        let width = (band.length() / band.height()).min(LONGEST) * self.height as f32;
        straightened(image, &band, [(width.round() as u32).max(1), self.height]).to_rgb8()
    }

    /// Saves each region's crop at the path that comes with it, and then a `manifest` with a line of
    /// JSON for each. `source` is the image's file and its page, if it has several.
    pub fn save(
        &self,
        image: &Image<'_>,
        (source, page): (&Path, Option<usize>),
        crops: &[(&Region, PathBuf)],
        manifest: &Path,
    ) -> Result<()> {
        let files = self.files(image, None, (source, page), crops, manifest)?;
        files.iter().try_for_each(|(path, bytes)| about(path, || Ok(write_atomically(path, bytes)?)))
    }

    /// The files that [`Self::save`] writes, in its order, with the image's colour `profile` in each crop.
    pub fn files(
        &self,
        image: &Image<'_>,
        profile: Option<&[u8]>,
        (source, page): (&Path, Option<usize>),
        crops: &[(&Region, PathBuf)],
        manifest: &Path,
    ) -> Result<Vec<(PathBuf, Vec<u8>)>> {
        let mut rows = Vec::new();
        for (i, (region, path)) in crops.iter().enumerate() {
            let crop =
                path.strip_prefix(manifest.parent().unwrap_or(manifest)).unwrap_or(path).to_string_lossy();
            let row =
                Row { crop, image: source.to_string_lossy(), page, region: i, entry: Entry::from(*region) };
            serde_json::to_writer(&mut rows, &row).map_err(std::io::Error::from)?;
            rows.push(b'\n');
        }
        let mut files = in_order(
            crops
                .par_iter()
                .map(|(region, path)| Ok((path.clone(), encode_png(&self.crop(image, region), profile)?))),
        )?;
        files.push((manifest.into(), rows));
        Ok(files)
    }
}
