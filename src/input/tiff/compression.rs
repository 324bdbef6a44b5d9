//! From the bytes of a strip or a tile to its rows.

use std::io::{BufRead, Cursor, Read};

use flate2::bufread::ZlibDecoder;
use hayro_ccitt::{DecodeSettings, EncodingMode};
use weezl::{BitOrder, LzwStatus};
use zune_jpeg::JpegDecoder;
use zune_jpeg::zune_core::bytestream::ZCursor;
use zune_jpeg::zune_core::options::DecoderOptions;

use super::directory::{Directory, Tag};
use crate::input::codec::{damaged, undecodable};
use crate::input::jpeg;
use crate::{Error, Result};

pub(super) enum Compression {
    None,
    /// With whether each row starts at a byte.
    Fax(EncodingMode, bool),
    Lzw,
    /// With the tables that all the strips share, if there are any.
    Jpeg(Vec<u8>),
    Deflate,
    PackBits,
}

/// What a strip or a tile holds.
#[derive(Clone, Copy)]
pub(super) struct Extent {
    pub(super) columns: usize,
    /// Those that are wanted. A tile at the bottom has more.
    pub(super) rows: usize,
    pub(super) most_rows: usize,
    pub(super) row_bytes: usize,
}

impl Compression {
    pub(super) fn of(directory: &mut Directory<'_>) -> Result<Self> {
        let two_dimensional = directory.number(Tag::T4Options).is_some_and(|options| options & 1 == 1);
        let name = match directory.number(Tag::Compression).unwrap_or(1) {
            1 => return Ok(Self::None),
            2 => return Ok(Self::Fax(EncodingMode::Group3_1D, true)),
            3 if two_dimensional => return Ok(Self::Fax(EncodingMode::Group3_2D, false)),
            3 => return Ok(Self::Fax(EncodingMode::Group3_1D, false)),
            4 => return Ok(Self::Fax(EncodingMode::Group4, false)),
            5 => return Ok(Self::Lzw),
            7 => return Ok(Self::Jpeg(directory.bytes(Tag::JpegTables)?)),
            8 | 32946 => return Ok(Self::Deflate),
            32773 => return Ok(Self::PackBits),
            6 => "old-style JPEG".into(),
            34661 => "JBIG".into(),
            33003 | 33005 | 34712 => "JPEG 2000".into(),
            34925 => "LZMA".into(),
            50000 => "Zstandard".into(),
            50001 => "WebP".into(),
            other => format!("type {other}"),
        };
        Err(Error::UnsupportedImage(
            format!(
                "{name} compression can't be read: save the TIFF with Group 4, LZW or Deflate compression"
            )
            .into(),
        ))
    }

    /// The rows, end to end. There may be too few.
    pub(super) fn expand<'a>(
        &self,
        mut data: impl BufRead + 'a,
        extent: Extent,
    ) -> Result<Box<dyn Read + 'a>> {
        // One strip may be the whole page, so these two are not held in memory beside it.
        match self {
            Self::None => return Ok(Box::new(data)),
            Self::Deflate => return Ok(Box::new(ZlibDecoder::new(data))),
            _ => {}
        }
        let (mut bytes, length) = (Vec::new(), extent.rows.saturating_mul(extent.row_bytes));
        data.read_to_end(&mut bytes)?;
        Ok(Box::new(Cursor::new(match self {
            Self::Fax(encoding, aligned) => fax(&bytes, *encoding, *aligned, extent)?,
            Self::Jpeg(tables) => jpeg(&bytes, tables, extent)?,
            Self::Lzw => lzw(&bytes, length)?,
            _ => pack_bits(&bytes, length),
        })))
    }
}

fn lzw(mut bytes: &[u8], length: usize) -> Result<Vec<u8>> {
    /// No code stands for more bytes than this, and none is shorter than a byte.
    const LONGEST: usize = 4096;
    // What follows the last row need not be valid: some writers leave the end code out.
    let configuration = weezl::decode::Configuration::with_tiff_size_switch(BitOrder::Msb, 8);
    let mut decoder = configuration.with_yield_on_full_buffer(true).build();
    let (mut out, mut done) = (vec![0; length.min(bytes.len().saturating_mul(LONGEST))], 0);
    while done < out.len() {
        let step = decoder.decode_bytes(bytes, &mut out[done..]);
        (bytes, done) = (&bytes[step.consumed_in..], done + step.consumed_out);
        let ended = matches!(step.status.map_err(undecodable)?, LzwStatus::Done);
        if ended || step.consumed_in + step.consumed_out == 0 {
            break;
        }
    }
    out.truncate(done);
    Ok(out)
}

fn pack_bits(mut bytes: &[u8], length: usize) -> Vec<u8> {
    let mut out = Vec::new();
    while out.len() < length
        && let [header, rest @ ..] = bytes
    {
        let (taken, times) = match usize::from(*header) {
            literal @ ..128 => (literal + 1, 1),
            128 => (0, 0),
            run => (1, 257 - run),
        };
        let (run, after) = rest.split_at(taken.min(rest.len()));
        (0..times).for_each(|_| out.extend_from_slice(run));
        bytes = after;
    }
    out
}

/// Rows of one bit a pixel, which is set in a black run.
struct FaxRows {
    bytes: Vec<u8>,
    columns: u32,
}

impl hayro_ccitt::Decoder for FaxRows {
    fn push_row(&mut self, changes: &[u32]) {
        let start = self.bytes.len();
        self.bytes.resize(start + self.columns.div_ceil(8) as usize, 0);
        for run in changes.chunks(2) {
            for x in run[0]..*run.get(1).unwrap_or(&self.columns) {
                self.bytes[start + x as usize / 8] |= 0x80 >> (x % 8);
            }
        }
    }
}

fn fax(bytes: &[u8], encoding: EncodingMode, aligned: bool, extent: Extent) -> Result<Vec<u8>> {
    let settings = DecodeSettings {
        columns: extent.columns as u32,
        rows: extent.rows as u32,
        end_of_block: true,
        end_of_line: false,
        rows_are_byte_aligned: aligned,
        encoding,
        // A fax that was received has a bad line now and then, and goes on after it.
        strict: false,
        cancel: None,
    };
    let mut rows = FaxRows { bytes: Vec::new(), columns: settings.columns };
    hayro_ccitt::decode(bytes, &mut rows, &settings).map_err(undecodable)?;
    Ok(rows.bytes)
}

fn jpeg(bytes: &[u8], tables: &[u8], extent: Extent) -> Result<Vec<u8>> {
    // Each has the marks of a whole file at its start and its end.
    let whole = match (tables, bytes) {
        ([tables @ .., _, _], [_, _, scan @ ..]) => [tables, scan].concat(),
        _ => bytes.into(),
    };
    if !jpeg::has_end_mark(&whole) {
        return Err(jpeg::cut_short());
    }
    let options = DecoderOptions::default()
        .set_max_width(extent.columns)
        .set_max_height(extent.most_rows.next_multiple_of(16));
    let mut decoder = JpegDecoder::new_with_options(ZCursor::new(&whole[..]), options);
    decoder.decode_headers().map_err(jpeg::failure)?;
    let row_bytes = decoder.info().map(|info| usize::from(info.width) * usize::from(info.components));
    let Some(space) = decoder.input_colorspace().filter(|_| row_bytes == Some(extent.row_bytes)) else {
        return Err(damaged("a strip or tile is not of the size that the page gives"));
    };
    // What the samples mean is for the page to say.
    decoder.set_options(options.jpeg_set_out_colorspace(space));
    decoder.decode().map_err(jpeg::failure)
}
