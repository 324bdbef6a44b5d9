//! The frames of GIF, APNG and WebP, each as it is displayed.
//!
//! These go to the codecs that `image` uses. Its own frames can't be counted or sent to another thread,
//! and it gives up on an APNG of 16 bits.

mod canvas;
mod gif;

use std::io::SeekFrom;

use image::{DynamicImage, ImageBuffer, ImageFormat, RgbaImage};
use image_webp::WebPDecoder;
use png::{BlendOp, ColorType, DisposeOp, Transformations};

use self::canvas::{Canvas, Disposal, Patch};
use super::codec::{PixelLimit, Source, damaged, undecodable};
use crate::Result;

/// How many pictures a file has. Where it is cut short, the one that is missing counts, so that it gets
/// an error in its turn.
pub(super) fn count(source: &mut dyn Source, format: ImageFormat) -> Result<usize> {
    Ok(match format {
        ImageFormat::Gif => gif::count(source)?,
        ImageFormat::Png => super::png::pictures(source)?,
        ImageFormat::WebP => {
            let (length, mut start) = (source.seek(SeekFrom::End(0))?, [0; 8]);
            source.rewind()?;
            source.read_exact(&mut start)?;
            let cut_short = length < 8 + u64::from(u32::from_le_bytes([4, 5, 6, 7].map(|i| start[i])));
            source.rewind()?;
            let decoder = WebPDecoder::new(source).ok().filter(WebPDecoder::is_animated);
            decoder.map_or(1, |decoder| decoder.num_frames().max(1) as usize + usize::from(cut_short))
        }
        _ => 1,
    })
}

/// Gives the next picture at each call.
pub(super) type Player<'a> = Box<dyn FnMut() -> Result<DynamicImage> + Send + 'a>;

/// Plays a file whose size has been checked.
pub(super) fn play<'a>(
    mut source: Box<dyn Source + 'a>,
    format: ImageFormat,
    limit: PixelLimit,
) -> Result<Player<'a>> {
    source.rewind()?;
    match format {
        ImageFormat::Gif => Ok(Box::new(gif::play(source, limit)?)),
        ImageFormat::Png => apng(source),
        _ => webp(source),
    }
}

fn webp<'a>(source: Box<dyn Source + 'a>) -> Result<Player<'a>> {
    let mut decoder = WebPDecoder::new(source).map_err(undecodable)?;
    Ok(Box::new(move || {
        let (width, height) = decoder.dimensions();
        let mut data = vec![0; decoder.output_buffer_size().ok_or_else(|| damaged("it is too large"))?];
        decoder.read_frame(&mut data).map_err(undecodable)?;
        let image = if decoder.has_alpha() {
            ImageBuffer::from_raw(width, height, data).map(DynamicImage::ImageRgba8)
        } else {
            ImageBuffer::from_raw(width, height, data).map(DynamicImage::ImageRgb8)
        };
        image.ok_or_else(|| damaged("a frame is cut short"))
    }))
}

fn apng<'a>(source: Box<dyn Source + 'a>) -> Result<Player<'a>> {
    // The first page has passed the limits, and no frame is larger.
    let mut decoder = png::Decoder::new_with_limits(source, png::Limits { bytes: usize::MAX });
    decoder.set_transformations(Transformations::normalize_to_color8() | Transformations::ALPHA);
    let mut reader = decoder.read_info().map_err(undecodable)?;
    let (width, height) = reader.info().size();
    let mut canvas = Canvas::new(width, height);
    Ok(Box::new(move || {
        let mut data = vec![0; reader.output_buffer_size().ok_or_else(|| damaged("it is too large"))?];
        let frame = reader.next_frame(&mut data).map_err(undecodable)?;
        let (grey, size) = (frame.color_type == ColorType::GrayscaleAlpha, frame.color_type.samples());
        // The crate lays an interlaced frame out in rows as long as the whole picture's.
        let stride = if reader.info().interlaced { width as usize * size } else { frame.line_size };
        let pixels = RgbaImage::from_fn(frame.width, frame.height, |x, y| {
            let pixel = &data[y as usize * stride + x as usize * size..];
            if grey { [0, 0, 0, 1] } else { [0, 1, 2, 3] }.map(|i| pixel[i]).into()
        });
        let shown = match reader.info().frame_control {
            Some(control) => canvas.show(Patch {
                pixels,
                at: [control.x_offset, control.y_offset],
                blended: control.blend_op == BlendOp::Over,
                disposal: match control.dispose_op {
                    DisposeOp::None => Disposal::Keep,
                    DisposeOp::Background => Disposal::Clear,
                    DisposeOp::Previous => Disposal::Restore,
                },
            }),
            None => pixels,
        };
        if !grey {
            return Ok(shown.into());
        }
        let pixel = |x, y| image::LumaA([shown[(x, y)][0], shown[(x, y)][3]]);
        Ok(ImageBuffer::from_fn(shown.width(), shown.height(), pixel).into())
    }))
}
