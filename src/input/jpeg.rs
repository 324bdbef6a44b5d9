//! JPEG, through the decoder that `image` uses. `image` itself paints the rest of a file that is
//! cut short grey and says nothing, and it reads a whole file before it looks at the header.

use zune_jpeg::JpegDecoder;
use zune_jpeg::errors::DecodeErrors;
use zune_jpeg::zune_core::bytestream::ZCursor;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;

use super::codec::{Metadata, PixelLimit, Source, Stored, damaged};
use super::{PixelFormat, orientation};
use crate::{Error, Image, Reason, Result};

const CUT_SHORT: &str = "the file is cut short";

pub(super) fn read(mut source: impl Source, limit: PixelLimit) -> Result<Stored> {
    let options =
        DecoderOptions::default().set_strict_mode(false).set_max_width(usize::MAX).set_max_height(usize::MAX);
    let mut header = JpegDecoder::new_with_options(&mut source, options);
    header.decode_headers().map_err(failure)?;
    let (width, height) = header.info().map_or((0, 0), |info| (info.width.into(), info.height.into()));
    limit.check((width, height))?;
    let orientation = header.exif().and_then(|exif| orientation::from_exif(exif));
    let profile = header.icc_profile();
    let grey = header.input_colorspace() == Some(ColorSpace::Luma);

    let progressive = header.info().is_some_and(|info| info.sof.is_progressive());

    let mut bytes = Vec::new();
    source.rewind()?;
    source.read_to_end(&mut bytes)?;
    let options = options.jpeg_set_out_colorspace(if grey { ColorSpace::Luma } else { ColorSpace::RGB });
    let ended = has_end_mark(&bytes);
    if !ended && progressive {
        return Err(cut_short());
    }
    // With the mark put back, strict decoding tells whether any pixels are missing too. It is not
    // used otherwise, since it refuses flaws that viewers pass over.
    if !ended {
        bytes.extend([0xff, 0xd9]);
    }
    let pixels =
        JpegDecoder::new_with_options(ZCursor::new(&bytes[..]), options.set_strict_mode(!ended)).decode();
    let pixels = pixels.map_err(|error| {
        if ended { failure(error) } else { Error::DamagedImage(Reason::new(CUT_SHORT, error)) }
    })?;
    let image =
        Image::from_file(pixels, (width, height), PixelFormat::of(!grey, false)).map_err(|_| cut_short())?;
    Ok(Stored { image, metadata: Metadata { orientation, profile } })
}

/// Whether the picture has its end mark. A thumbnail's, which lies inside a segment, does not count.
pub(super) fn has_end_mark(mut bytes: &[u8]) -> bool {
    while let Some(at) = bytes.iter().position(|&byte| byte == 0xff) {
        let skip = match bytes[at + 1..] {
            [0xd9, ..] => return true,
            // Stuffing, fill, and the marks that have no segment.
            [0x00 | 0x01 | 0xd0..=0xd8 | 0xff, ..] => 1,
            [_, high, low, ..] => 2 + usize::from(u16::from_be_bytes([high, low])),
            _ => break,
        };
        bytes = bytes.get(at + skip..).unwrap_or_default();
    }
    false
}

pub(super) fn cut_short() -> Error {
    damaged(CUT_SHORT)
}

pub(super) fn failure(error: DecodeErrors) -> Error {
    let cause = error.to_string().trim().trim_matches('"').to_owned();
    match error {
        DecodeErrors::Unsupported(_) => {
            Error::UnsupportedImage(Reason::new(format!("this kind of JPEG can't be read: {cause}"), error))
        }
        _ => Error::DamagedImage(Reason::new(cause, error)),
    }
}
