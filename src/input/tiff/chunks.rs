//! Puts a page's strips or tiles together, with the samples of each pixel side by side.

use std::io::{self, BufRead, Cursor, Read, SeekFrom};

use bytemuck::Zeroable;
use half::f16;

use super::compression::{Compression, Extent};
use super::layout::{Layout, Photometric, Predictor, SampleFormat};
use crate::input::codec::{Source, undecodable};
use crate::input::depth::{from_16_bits, from_floats};
use crate::input::jpeg::cut_short;
use crate::{Error, Result};

/// The page at a byte a sample. A palette's indices are as they are, and all else is from 0 to 255.
pub(super) fn read(source: &mut dyn Source, layout: &Layout) -> Result<Vec<u8>> {
    let Layout { bits, channels, format, .. } = *layout;
    Ok(match (format, bits) {
        (SampleFormat::Unsigned, 8) => assemble(source, layout, |row, i| row[i])?,
        (SampleFormat::Unsigned, ..8) => {
            let most = if layout.photometric == Photometric::Palette { 255 } else { (1 << bits) - 1 };
            let values: [u8; 128] = std::array::from_fn(|value| (value * 255 / most) as u8);
            assemble(source, layout, |row, i| values[usize::from(packed(row, i, bits))])?
        }
        (SampleFormat::Unsigned, 16) => from_16_bits(
            &assemble(source, layout, |row, i| u16::from_le_bytes(row.as_chunks().0[i]))?,
            channels,
        ),
        (SampleFormat::Unsigned, ..16) => {
            from_16_bits(&assemble(source, layout, |row, i| packed(row, i, bits) << (16 - bits))?, channels)
        }
        _ => {
            let sample =
                |row: &[u8], i: usize| real(little_endian(&row[i * bits / 8..][..bits / 8]), format, bits);
            from_floats(&assemble(source, layout, sample)?, channels)
        }
    })
}

/// A sample that is not whole bytes. These start at the high end, whatever the file's byte order.
fn packed(row: &[u8], i: usize, bits: usize) -> u16 {
    let (start, end) = (i * bits, (i + 1) * bits);
    let window = row[start / 8..end.div_ceil(8)].iter().fold(0, |all, &byte| all << 8 | u32::from(byte));
    (window >> (end.next_multiple_of(8) - end) & ((1 << bits) - 1)) as u16
}

fn little_endian(bytes: &[u8]) -> u64 {
    bytes.iter().rev().fold(0, |value, &byte| value << 8 | u64::from(byte))
}

fn real(value: u64, format: SampleFormat, bits: usize) -> f32 {
    match (format, bits) {
        (SampleFormat::Unsigned, _) => value as f32,
        (SampleFormat::Signed, _) => ((value << (64 - bits)) as i64 >> (64 - bits)) as f32,
        (SampleFormat::Float, 16) => f16::from_bits(value as u16).into(),
        (SampleFormat::Float, 32) => f32::from_bits(value as u32),
        (SampleFormat::Float, _) => f64::from_bits(value) as f32,
    }
}

/// An error, and not an abort, where a header asks for more than there is.
fn zeroed<T: Zeroable>(factors: &[usize]) -> Result<Vec<T>> {
    let count = factors.iter().try_fold(1_usize, |count, &factor| count.checked_mul(factor));
    let values = count.and_then(|count| bytemuck::allocation::try_zeroed_vec(count).ok());
    values.ok_or_else(|| io::Error::from(io::ErrorKind::OutOfMemory).into())
}

/// `sample` gives a row's sample by its number.
fn assemble<T: Zeroable>(
    source: &mut dyn Source,
    layout: &Layout,
    sample: impl Fn(&[u8], usize) -> T,
) -> Result<Vec<T>> {
    let Layout { size: [width, height], chunk_size: [columns, rows], interleaved, .. } = *layout;
    let count = layout.channels.count();
    let (planes, used) = if layout.planar { (count, 1) } else { (1, count) };
    let (across, down) = (width.div_ceil(columns), height.div_ceil(rows));
    let mut page = zeroed(&[width, height, count])?;
    for (i, &place) in layout.chunks[..planes * down * across].iter().enumerate() {
        let (plane, top, left) = (i / across / down, i / across % down * rows, i % across * columns);
        each_row(source, layout, place, plane, rows.min(height - top), &mut |y, row| {
            let out = &mut page[((top + y) * width + left) * count..][..columns.min(width - left) * count];
            if count == interleaved {
                out.iter_mut().enumerate().for_each(|(i, value)| *value = sample(row, i));
            } else {
                for (x, pixel) in out.chunks_exact_mut(count).enumerate() {
                    (0..used).for_each(|i| pixel[plane + i] = sample(row, x * interleaved + i));
                }
            }
        })?;
    }
    Ok(page)
}

/// Gives the first `rows` rows of a strip or tile, at full resolution and little-endian.
fn each_row(
    source: &mut dyn Source,
    layout: &Layout,
    (offset, length): (u64, u64),
    plane: usize,
    rows: usize,
    visit: &mut dyn FnMut(usize, &[u8]),
) -> Result<()> {
    let [across, down] = if layout.planar && plane == 0 { [1, 1] } else { layout.subsampling };
    let subsampled = across * down > 1;
    // Interleaved, each block of subsampled pixels is all its lumas and then its two chromas.
    let samples = if subsampled && !layout.planar { across * down + 2 } else { layout.interleaved };
    let columns = layout.chunk_size[0].div_ceil(across);
    let row_bits = columns as u64 * (samples * layout.bits) as u64;
    let mut row = zeroed(&[usize::try_from(row_bits.div_ceil(8)).unwrap_or(usize::MAX)])?;
    let extent =
        Extent { columns, rows: rows.div_ceil(down), most_rows: layout.chunk_size[1], row_bytes: row.len() };
    let mut data = layout.compression.expand(stored(source, layout, offset, length)?, extent)?;

    let mut full = Vec::new();
    for y in 0..rows {
        if y % down == 0 {
            data.read_exact(&mut row).map_err(unreadable)?;
            restore(&mut row, layout);
        }
        if subsampled {
            full.clear();
            for block in row.chunks_exact(samples) {
                match block {
                    [lumas @ .., blue, red] => {
                        full.extend(
                            lumas[y % down * across..][..across].iter().flat_map(|&luma| [luma, *blue, *red]),
                        );
                    }
                    _ => full.extend(std::iter::repeat_n(block[0], across)),
                }
            }
        }
        visit(y, if subsampled { &full } else { &row });
    }
    Ok(())
}

fn unreadable(error: io::Error) -> Error {
    if error.kind() == io::ErrorKind::UnexpectedEof { cut_short() } else { undecodable(error) }
}

/// The bytes of a strip or a tile, with their bits in the usual order.
fn stored<'a>(
    source: &'a mut dyn Source,
    layout: &Layout,
    offset: u64,
    length: u64,
) -> Result<Box<dyn BufRead + 'a>> {
    source.seek(SeekFrom::Start(offset)).map_err(unreadable)?;
    if layout.reversed {
        let mut bytes = Vec::new();
        source.take(length).read_to_end(&mut bytes)?;
        bytes.iter_mut().for_each(|byte| *byte = byte.reverse_bits());
        return Ok(Box::new(Cursor::new(bytes)));
    }
    // The length of what is not compressed is known, and some writers state it wrongly.
    let plain = matches!(layout.compression, Compression::None);
    Ok(Box::new(source.take(if plain { u64::MAX } else { length })))
}

/// Undoes the predictor, and makes samples of several bytes little-endian.
fn restore(row: &mut [u8], layout: &Layout) {
    let (size, step) = (layout.bits / 8, layout.interleaved);
    let sum_bytes =
        |row: &mut [u8]| (step..row.len()).for_each(|i| row[i] = row[i].wrapping_add(row[i - step]));
    if layout.predictor == Predictor::Float {
        sum_bytes(row);
        // All the highest bytes come first, then all the next.
        let (planes, count) = (row.to_vec(), row.len() / size);
        row.iter_mut()
            .enumerate()
            .for_each(|(i, byte)| *byte = planes[(size - 1 - i % size) * count + i / size]);
        return;
    }
    if layout.big_endian && size > 1 {
        row.chunks_exact_mut(size).for_each(<[u8]>::reverse);
    }
    match layout.predictor {
        Predictor::Horizontal if size == 1 => sum_bytes(row),
        Predictor::Horizontal => {
            for at in (step * size..row.len()).step_by(size) {
                let [before, own] = [at - step * size, at].map(|at| little_endian(&row[at..][..size]));
                row[at..][..size].copy_from_slice(&before.wrapping_add(own).to_le_bytes()[..size]);
            }
        }
        _ => {}
    }
}
