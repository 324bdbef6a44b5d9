//! A TIFF's directories, each of which describes one picture by numbered fields.

use std::io::{self, Read, SeekFrom};

use crate::input::codec::{Source, damaged};
use crate::{Error, Reason, Result};

/// The numbers of the fields that are read.
#[derive(Clone, Copy, Debug)]
pub(super) enum Tag {
    NewSubfileType = 254,
    ImageWidth = 256,
    ImageLength = 257,
    BitsPerSample = 258,
    Compression = 259,
    PhotometricInterpretation = 262,
    FillOrder = 266,
    StripOffsets = 273,
    Orientation = 274,
    SamplesPerPixel = 277,
    RowsPerStrip = 278,
    StripByteCounts = 279,
    PlanarConfiguration = 284,
    T4Options = 292,
    Predictor = 317,
    ColorMap = 320,
    TileWidth = 322,
    TileLength = 323,
    TileOffsets = 324,
    TileByteCounts = 325,
    ExtraSamples = 338,
    SampleFormat = 339,
    JpegTables = 347,
    YCbCrCoefficients = 529,
    YCbCrSubSampling = 530,
    ReferenceBlackWhite = 532,
    IccProfile = 34675,
}

/// The byte order of a file, and the size of its offsets: 4, or 8 in a BigTIFF.
#[derive(Clone, Copy)]
struct Form {
    big_endian: bool,
    word: usize,
}

impl Form {
    fn of(source: &mut dyn Source) -> io::Result<Self> {
        let mut start = [0; 4];
        source.rewind()?;
        source.read_exact(&mut start)?;
        Ok(Self { big_endian: start[0] == b'M', word: if start.contains(&43) { 8 } else { 4 } })
    }

    fn value(self, bytes: &[u8]) -> u64 {
        let shift_in = |value: u64, &byte: &u8| value << 8 | u64::from(byte);
        if self.big_endian { bytes.iter().fold(0, shift_in) } else { bytes.iter().rev().fold(0, shift_in) }
    }

    fn read(self, source: &mut dyn Source, size: usize) -> io::Result<u64> {
        let bytes = &mut [0; 8][..size];
        source.read_exact(bytes)?;
        Ok(self.value(bytes))
    }
}

struct Entry {
    tag: u16,
    /// The bytes in one number. A fraction is two numbers.
    size: usize,
    /// The bytes in all of them.
    length: u64,
    /// The numbers if they fit, and otherwise where they are.
    field: [u8; 8],
}

pub(super) struct Directory<'a> {
    pub(super) source: &'a mut dyn Source,
    form: Form,
    entries: Vec<Entry>,
    /// Where the next one is, or zero.
    pub(super) next: u64,
}

fn cut_short(error: io::Error) -> Error {
    Error::DamagedImage(Reason::new(format!("a page's directory is missing or cut short ({error})"), error))
}

impl<'a> Directory<'a> {
    /// Where the first one is.
    pub(super) fn first(source: &mut dyn Source) -> Result<u64> {
        let form = Form::of(source).map_err(cut_short)?;
        source
            .seek(SeekFrom::Start(form.word as u64))
            .and_then(|_| form.read(source, form.word))
            .map_err(cut_short)
    }

    pub(super) fn read(source: &'a mut dyn Source, at: u64) -> Result<Self> {
        let mut read = || {
            let (form, mut entries) = (Form::of(source)?, Vec::new());
            source.seek(SeekFrom::Start(at))?;
            for _ in 0..form.read(source, if form.word == 8 { 8 } else { 2 })?.min(u16::MAX.into()) {
                let (tag, kind) = (form.read(source, 2)? as u16, form.read(source, 2)?);
                let (count, mut field) = (form.read(source, form.word)?, [0; 8]);
                source.read_exact(&mut field[..form.word])?;
                let (size, parts) = match kind {
                    1 | 6 | 7 => (1, 1),
                    3 | 8 => (2, 1),
                    4 | 9 => (4, 1),
                    5 | 10 => (4, 2),
                    16 | 17 => (8, 1),
                    _ => continue,
                };
                entries.push(Entry { tag, size, length: count.saturating_mul(parts * size as u64), field });
            }
            Ok((form, entries, form.read(source, form.word)?))
        };
        let (form, entries, next) = read().map_err(cut_short)?;
        Ok(Self { source, form, entries, next })
    }

    pub(super) fn is_big_endian(&self) -> bool {
        self.form.big_endian
    }

    fn entry(&self, tag: Tag) -> Option<&Entry> {
        self.entries.iter().rfind(|entry| entry.tag == tag as u16)
    }

    /// A field that is one whole number.
    pub(super) fn number(&self, tag: Tag) -> Option<u64> {
        let entry = self.entry(tag).filter(|entry| entry.length == entry.size as u64)?;
        Some(self.form.value(&entry.field[..entry.size]))
    }

    /// A field's bytes. There are none if it is absent.
    pub(super) fn bytes(&mut self, tag: Tag) -> Result<Vec<u8>> {
        let Some(&Entry { length, field, .. }) = self.entry(tag) else { return Ok(Vec::new()) };
        if length <= self.form.word as u64 {
            return Ok(field[..length as usize].into());
        }
        let mut bytes = Vec::new();
        self.source.seek(SeekFrom::Start(self.form.value(&field[..self.form.word])))?;
        if (&mut *self.source).take(length).read_to_end(&mut bytes)? as u64 != length {
            return Err(damaged(format_args!("its {tag:?} is cut short")));
        }
        Ok(bytes)
    }

    pub(super) fn numbers(&mut self, tag: Tag) -> Result<Vec<u64>> {
        let size = self.entry(tag).map_or(1, |entry| entry.size);
        Ok(self.bytes(tag)?.chunks_exact(size).map(|bytes| self.form.value(bytes)).collect())
    }

    /// A field of `N` fractions, unless it is absent or is something else.
    pub(super) fn fractions<const N: usize>(&mut self, tag: Tag) -> Result<Option<[f32; N]>> {
        let numbers = self.numbers(tag)?;
        let values = numbers.as_chunks().0.iter().map(|&[above, below]| above as f32 / below as f32);
        Ok(Vec::from_iter(values.filter(|value| value.is_finite())).try_into().ok())
    }
}
