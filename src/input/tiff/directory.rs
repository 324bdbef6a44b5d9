//! The little of a TIFF's structure that is needed to show the `tiff` crate one page at a time, in
//! a form that it reads.

use std::io::{self, Read, Seek, SeekFrom};

use tiff::tags::Tag;

use crate::{Error, Result};

const PALETTE: u64 = 3;
const BLACK_IS_ZERO: u64 = 1;

/// The byte order of a file, and the size of its offsets: 4, or 8 in a BigTIFF.
#[derive(Clone, Copy)]
struct Form {
    big_endian: bool,
    word: usize,
}

impl Form {
    fn of(source: &mut (impl Read + Seek)) -> io::Result<Self> {
        let mut start = [0; 4];
        source.rewind()?;
        source.read_exact(&mut start)?;
        Ok(Self { big_endian: start[0] == b'M', word: if start.contains(&43) { 8 } else { 4 } })
    }

    fn value(self, bytes: &[u8]) -> u64 {
        let shift_in = |value: u64, &byte: &u8| value << 8 | u64::from(byte);
        if self.big_endian { bytes.iter().fold(0, shift_in) } else { bytes.iter().rev().fold(0, shift_in) }
    }

    fn read(self, source: &mut impl Read, size: usize) -> io::Result<u64> {
        let bytes = &mut [0; 8][..size];
        source.read_exact(bytes)?;
        Ok(self.value(bytes))
    }

    /// Each place and byte of a number of `size` bytes that is written at `at`.
    fn bytes(self, at: u64, size: usize, value: u64) -> impl Iterator<Item = (u64, u8)> {
        (0..size).map(move |i| {
            (at + if self.big_endian { size - 1 - i } else { i } as u64, (value >> (8 * i)) as u8)
        })
    }
}

/// An entry that is one whole number.
struct Entry {
    tag: u16,
    at: u64,
    size: usize,
    value: u64,
}

pub(super) struct Directory {
    form: Form,
    at: u64,
    entries: Vec<Entry>,
    /// Where the next one is, or zero.
    pub(super) next: u64,
}

fn cut_short(error: io::Error) -> Error {
    Error::DamagedImage(format!("a page's directory is missing or cut short ({error})"))
}

impl Directory {
    /// Where the first one is.
    pub(super) fn first(source: &mut (impl Read + Seek)) -> Result<u64> {
        let form = Form::of(source).map_err(cut_short)?;
        source
            .seek(SeekFrom::Start(form.word as u64))
            .and_then(|_| form.read(source, form.word))
            .map_err(cut_short)
    }

    pub(super) fn read(source: &mut (impl Read + Seek), at: u64) -> Result<Self> {
        let mut read = || {
            let form = Form::of(source)?;
            source.seek(SeekFrom::Start(at))?;
            let count_size = if form.word == 8 { 8 } else { 2 };
            let (mut entries, mut place) = (Vec::new(), at + count_size as u64);
            for _ in 0..form.read(source, count_size)?.min(u16::MAX.into()) {
                let bytes = &mut [0; 20][..4 + 2 * form.word];
                source.read_exact(bytes)?;
                place += bytes.len() as u64;
                let (tag, kind, count) = (
                    form.value(&bytes[..2]) as u16,
                    form.value(&bytes[2..4]),
                    form.value(&bytes[4..4 + form.word]),
                );
                let size = match (kind, count) {
                    (1, 1) => 1,
                    (3, 1) => 2,
                    (4, 1) => 4,
                    (16, 1) => form.word,
                    _ => continue,
                };
                entries.push(Entry {
                    tag,
                    at: place - form.word as u64,
                    size,
                    value: form.value(&bytes[4 + form.word..][..size]),
                });
            }
            Ok(Self { form, at, entries, next: form.read(source, form.word)? })
        };
        read().map_err(cut_short)
    }

    fn entry(&self, tag: Tag) -> Option<&Entry> {
        self.entries.iter().rfind(|entry| entry.tag == tag.to_u16())
    }

    pub(super) fn number(&self, tag: Tag) -> Option<u64> {
        self.entry(tag).map(|entry| entry.value)
    }

    pub(super) fn is_palette(&self) -> bool {
        self.number(Tag::PhotometricInterpretation) == Some(PALETTE)
    }
}

/// A file as if one directory were its first, and that page's palette indices were greys. The crate
/// refuses palettes, and gives up on a whole file if it can't read the first page.
pub(super) struct Patched<R> {
    source: R,
    position: u64,
    patches: Vec<(u64, u8)>,
    /// Set before the strips are read, if their bits run from the low end of each byte, as those of
    /// many faxes do. The crate takes no notice of that.
    pub(super) reverse_bits: bool,
}

impl<R: Seek> Patched<R> {
    pub(super) fn new(mut source: R, directory: &Directory) -> io::Result<Self> {
        let form = directory.form;
        let mut patches: Vec<_> = form.bytes(form.word as u64, form.word, directory.at).collect();
        if let Some(entry) =
            directory.entry(Tag::PhotometricInterpretation).filter(|_| directory.is_palette())
        {
            patches.extend(form.bytes(entry.at, entry.size, BLACK_IS_ZERO));
        }
        source.rewind()?;
        Ok(Self { source, position: 0, patches, reverse_bits: false })
    }
}

impl<R: Read> Read for Patched<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.source.read(buffer)?;
        let range = self.position..self.position + count as u64;
        for &(at, byte) in self.patches.iter().filter(|(at, _)| range.contains(at)) {
            buffer[(at - range.start) as usize] = byte;
        }
        if self.reverse_bits {
            buffer[..count].iter_mut().for_each(|byte| *byte = byte.reverse_bits());
        }
        self.position = range.end;
        Ok(count)
    }
}

impl<R: Seek> Seek for Patched<R> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.position = self.source.seek(to)?;
        Ok(self.position)
    }
}
