//! What a PNG says of itself after its pixels, where a decoder has not looked by the time it is asked.

use std::io::{self, Read, SeekFrom};

use flate2::read::ZlibDecoder;

use super::codec::Source;

/// EXIF data is at most 64 KB in a JPEG, which is where it comes from, and twice that as text.
const MAX_EXIF: u64 = 1 << 18;

/// Calls `visit` with the type and the data of each chunk, as far as the file goes.
fn walk(
    source: &mut dyn Source,
    mut visit: impl FnMut(&[u8], &mut dyn Read) -> io::Result<()>,
) -> io::Result<()> {
    source.seek(SeekFrom::Start(8))?;
    let mut header = [0; 8];
    while source.read_exact(&mut header).is_ok() && &header[4..] != b"IEND" {
        let length = u32::from_be_bytes([header[0], header[1], header[2], header[3]]);
        let mut data = (&mut *source).take(length.into());
        visit(&header[4..], &mut data)?;
        let with_checksum = data.limit() as i64 + 4;
        source.seek_relative(with_checksum)?;
    }
    Ok(())
}

/// The pictures in the file. An animation's default image is one even if it is not a frame, since
/// many programs show nothing else.
pub(super) fn pictures(source: &mut dyn Source) -> io::Result<usize> {
    let (mut stated, mut frames, mut frames_before_pixels) = (0, 0, None);
    walk(source, |kind, data| {
        match kind {
            b"acTL" if frames_before_pixels.is_none() => {
                let mut count = [0; 4];
                stated = data.read_exact(&mut count).map_or(0, |()| u32::from_be_bytes(count) as usize);
            }
            b"fcTL" => frames += 1,
            b"IDAT" => _ = frames_before_pixels.get_or_insert(frames),
            _ => {}
        }
        Ok(())
    })?;
    // The first frame that is missing counts, so that it gets an error.
    Ok((stated.min(frames + 1) + usize::from(frames_before_pixels == Some(0))).max(1))
}

/// The EXIF data, wherever it is.
pub(super) fn exif(source: &mut dyn Source) -> io::Result<Option<Vec<u8>>> {
    let (mut chunk, mut text) = (None, None);
    walk(source, |kind, data| {
        let mut bytes = Vec::new();
        if matches!(kind, b"eXIf" | b"tEXt" | b"zTXt") {
            data.take(MAX_EXIF).read_to_end(&mut bytes)?;
        }
        match kind {
            b"eXIf" => _ = chunk.get_or_insert(bytes),
            _ => text = text.take().or_else(|| raw_profile(&bytes, kind == b"zTXt")),
        }
        Ok(())
    })?;
    Ok(chunk.or(text))
}

/// EXIF data as it was kept before PNG had a chunk for it: a name, a length, and hexadecimal digits.
fn raw_profile(chunk: &[u8], compressed: bool) -> Option<Vec<u8>> {
    let keywords = [b"Raw profile type exif\0", b"Raw profile type APP1\0"];
    let mut data = keywords.iter().find_map(|keyword| chunk.strip_prefix(*keyword))?;
    let mut text = String::new();
    if compressed {
        ZlibDecoder::new(data.get(1..)?).take(MAX_EXIF).read_to_string(&mut text).ok()?;
    } else {
        data.read_to_string(&mut text).ok()?;
    }
    let digits = text.split_whitespace().skip(2).flat_map(str::chars).map(|digit| digit.to_digit(16));
    let digits = digits.collect::<Option<Vec<_>>>()?;
    Some(digits.as_chunks().0.iter().map(|[high, low]| (16 * high + low) as u8).collect())
}
