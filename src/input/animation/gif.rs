//! The frames of a GIF.

use std::io::{self, SeekFrom};

use gif::{ColorOutput, DecodeOptions, DisposalMethod};
use image::{DynamicImage, RgbaImage};

use super::canvas::{Canvas, Disposal, Patch};
use crate::Result;
use crate::input::codec::{PixelLimit, Source, damaged, undecodable};

const EXTENSION: u8 = b'!';
const IMAGE: u8 = b',';

fn byte(source: &mut dyn Source) -> io::Result<u8> {
    let mut byte = [0];
    source.read_exact(&mut byte).map(|()| byte[0])
}

/// Passes the byte of flags that is next, `gap` bytes after it, and the palette that it may announce.
fn skip_palette(source: &mut dyn Source, gap: i64) -> io::Result<()> {
    let flags = byte(source)?;
    source.seek_relative(gap + if flags & 0x80 == 0 { 0 } else { 6 << (flags & 7) })
}

fn skip_block(source: &mut dyn Source, kind: u8) -> io::Result<()> {
    if kind == IMAGE {
        source.seek_relative(8)?;
        skip_palette(source, 0)?;
    }
    byte(source)?;
    while let length @ 1.. = byte(source)? {
        source.seek_relative(length.into())?;
    }
    Ok(())
}

/// Counts by the blocks' lengths. The crate can't tell a file that is cut short from one that lacks only
/// its last byte, as many do.
pub(super) fn count(source: &mut dyn Source) -> io::Result<usize> {
    source.seek(SeekFrom::Start(10))?;
    let mut frames = 0;
    if skip_palette(source, 2).is_ok() {
        while let Ok(kind @ (0 | EXTENSION | IMAGE)) = byte(source) {
            // Some writers pad between blocks.
            if kind != 0 && skip_block(source, kind).is_err() {
                return Ok(frames + 1);
            }
            frames += usize::from(kind == IMAGE);
        }
    }
    Ok(frames.max(1))
}

pub(super) fn play<'a>(
    source: Box<dyn Source + 'a>,
    limit: PixelLimit,
) -> Result<impl FnMut() -> Result<DynamicImage> + Send + 'a> {
    let mut options = DecodeOptions::new();
    options.set_color_output(ColorOutput::RGBA);
    let mut decoder = options.read_info(source).map_err(undecodable)?;
    let mut canvas = Canvas::new(decoder.width().into(), decoder.height().into());
    Ok(move || -> Result<DynamicImage> {
        let frame =
            decoder.next_frame_info().map_err(undecodable)?.ok_or_else(|| damaged("a frame is missing"))?;
        let [left, top, width, height] = [frame.left, frame.top, frame.width, frame.height].map(u32::from);
        let disposal = match frame.dispose {
            DisposalMethod::Any | DisposalMethod::Keep => Disposal::Keep,
            DisposalMethod::Background => Disposal::Clear,
            DisposalMethod::Previous => Disposal::Restore,
        };
        limit.check((width, height))?;
        let mut pixels = RgbaImage::new(width, height);
        decoder.read_into_buffer(&mut pixels).map_err(undecodable)?;
        Ok(canvas.show(Patch { pixels, at: [left, top], blended: true, disposal }).into())
    })
}
