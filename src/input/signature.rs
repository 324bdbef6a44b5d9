//! What a file is, by its first bytes.

use image::ImageFormat::{self, Bmp, Gif, Jpeg, Png, Tiff, WebP};

use crate::{Error, Result};

pub(super) const SIGNATURE_BYTES: u64 = 64;

/// The name of a format that people may take for an image, and that is not read.
fn foreign(start: &[u8]) -> Option<&'static str> {
    let has = |mark: &[u8]| {
        start[..start.len().min(SIGNATURE_BYTES as usize)].windows(mark.len()).any(|bytes| bytes == mark)
    };
    Some(match start {
        [b'%', b'P', b'D', b'F', ..] => "PDF",
        [_, _, _, _, b'f', b't', b'y', b'p', ..] if has(b"avif") || has(b"avis") => "AVIF",
        [_, _, _, _, b'f', b't', b'y', b'p', ..] if has(b"hei") || has(b"mif1") || has(b"hev") => "HEIC",
        [_, _, _, _, b'f', b't', b'y', b'p', ..] => "MP4 or QuickTime video",
        [0xff, 0x0a, ..] | [_, _, _, _, b'J', b'X', b'L', b' ', ..] => "JPEG XL",
        [0xff, 0x4f, 0xff, 0x51, ..] | [_, _, _, _, b'j', b'P', b' ', b' ', ..] => "JPEG 2000",
        [b'8', b'B', b'P', b'S', ..] => "Photoshop",
        _ if has(b"<svg") => "SVG",
        _ => return None,
    })
}

/// The format of a file that starts so, if it is one that is read.
pub(super) fn format_of(start: &[u8]) -> Result<ImageFormat> {
    const READ: &str = "JPEG, PNG, WebP, TIFF, BMP or GIF";
    let name = match (start, image::guess_format(start)) {
        ([], _) => return Err(Error::Empty),
        // BigTIFF.
        ([b'I', b'I', 43, 0, ..] | [b'M', b'M', 0, 43, ..], _) => return Ok(Tiff),
        (_, Ok(format @ (Jpeg | Png | WebP | Tiff | Gif))) => return Ok(format),
        // Two letters are all that marks a BMP, so text could pass for one. No header is text.
        (_, Ok(Bmp)) if start.iter().take(18).any(|&byte| byte == 0) => return Ok(Bmp),
        _ => foreign(start),
    };
    let cause = match name {
        Some(name) => format!("{name} can't be read: convert it to {READ}"),
        None => format!("not a {READ} image"),
    };
    Err(Error::UnsupportedImage(cause.into()))
}
