//! Lays each frame on what the earlier ones left.

use image::{Pixel, Rgba, RgbaImage};

/// What becomes of a frame's rectangle before the next frame.
pub(super) enum Disposal {
    Keep,
    /// To transparent, as browsers do, whatever background colour the file has.
    Clear,
    Restore,
}

/// A frame as it is stored.
pub(super) struct Patch {
    pub(super) pixels: RgbaImage,
    /// Its top left corner. It may reach beyond the canvas.
    pub(super) at: [u32; 2],
    /// Whether what is under it shows through its transparency.
    pub(super) blended: bool,
    pub(super) disposal: Disposal,
}

pub(super) struct Canvas(RgbaImage);

impl Canvas {
    pub(super) fn new(width: u32, height: u32) -> Self {
        Self(RgbaImage::new(width, height))
    }

    /// The whole picture while `patch` is displayed.
    pub(super) fn show(&mut self, patch: Patch) -> RgbaImage {
        let mut shown = self.0.clone();
        for (x, y, pixel) in patch.pixels.enumerate_pixels() {
            let at = (x.saturating_add(patch.at[0]), y.saturating_add(patch.at[1]));
            let Some(under) = shown.get_pixel_mut_checked(at.0, at.1) else { continue };
            if patch.blended {
                under.blend(pixel);
            } else {
                *under = *pixel;
            }
            match patch.disposal {
                Disposal::Keep => self.0[at] = *under,
                Disposal::Clear => self.0[at] = Rgba([0; 4]),
                Disposal::Restore => {}
            }
        }
        shown
    }
}
