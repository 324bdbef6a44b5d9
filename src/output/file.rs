//! Writes a file so that it is either whole or as it was.

use std::fs::{self, File};
use std::io::{self, BufWriter, Cursor, Write};
use std::path::{Path, PathBuf};

use image::codecs::jpeg::JpegEncoder;
use image::{EncodableLayout, ImageBuffer, ImageFormat, PixelWithColorType};
use tempfile::TempPath;

use crate::Result;
use crate::error::{about, require};

/// A file that is written under a hidden name, and takes its own only when it is
/// [finished](Self::finish). A pipe or a device is written to directly.
#[derive(Debug)]
pub struct OutputFile {
    file: BufWriter<File>,
    draft: Option<TempPath>,
    path: PathBuf,
}

impl OutputFile {
    /// Fails if `path` is one of `inputs`, under any of its names. It also fails if a file is there
    /// whose name does not have this `ending`, since that was more likely meant as an input.
    pub fn create<'a>(
        path: impl AsRef<Path>,
        ending: &str,
        inputs: impl IntoIterator<Item = &'a Path>,
    ) -> Result<Self> {
        let path = path.as_ref();
        if let Some(real) = path.canonicalize().ok().filter(|real| real.is_file()) {
            let is_other = inputs.into_iter().all(|input| input.canonicalize().ok().as_ref() != Some(&real));
            require(is_other, &format!("{}: it is also an input", path.display()))?;
            let same_kind = path.extension().is_some_and(|own| own.eq_ignore_ascii_case(ending));
            require(
                same_kind,
                &format!(
                    "{}: it is there already, and only a .{ending} file would be replaced",
                    path.display()
                ),
            )?;
        }
        about(path, || Ok(Self::open(path)?))
    }

    pub(super) fn open(path: &Path) -> io::Result<Self> {
        let (file, draft) = if fs::metadata(path).is_ok_and(|found| !found.is_file()) {
            (File::options().write(true).open(path)?, None)
        } else {
            let folder = path.parent().unwrap_or(Path::new(""));
            // Opened by `File`, so that it has the usual permissions and not those of a temporary file.
            let (file, draft) =
                tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?.into_parts();
            (file, Some(draft))
        };
        Ok(Self { file: BufWriter::new(file), draft, path: path.into() })
    }

    /// Gives the file its name. If this is never called, nothing is left.
    pub fn finish(self) -> Result<()> {
        let path = self.path.clone();
        about(&path, || Ok(self.persist()?))
    }

    fn persist(mut self) -> io::Result<()> {
        self.file.flush()?;
        drop(self.file);
        Ok(self.draft.map_or(Ok(()), |draft| draft.persist(&self.path))?)
    }
}

impl Write for OutputFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}

pub(super) fn png<P: PixelWithColorType>(picture: &ImageBuffer<P, Vec<P::Subpixel>>) -> io::Result<Vec<u8>>
where
    [P::Subpixel]: EncodableLayout,
{
    let mut bytes = Cursor::new(Vec::new());
    picture.write_to(&mut bytes, ImageFormat::Png).map_err(io::Error::other)?;
    Ok(bytes.into_inner())
}

pub(crate) fn jpeg(picture: &image::RgbImage, quality: u8) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    JpegEncoder::new_with_quality(&mut bytes, quality).encode_image(picture).map_err(io::Error::other)?;
    Ok(bytes)
}

/// Saves the pixels of `picture`, and nothing else, so that the file at `path` is either whole or
/// as it was.
pub fn save_png(picture: &image::RgbImage, path: impl AsRef<Path>) -> Result<()> {
    about(path.as_ref(), || Ok(write_atomically(path.as_ref(), &png(picture)?)?))
}

fn drafted(path: &Path, bytes: &[u8]) -> io::Result<OutputFile> {
    let mut file = OutputFile::open(path)?;
    file.write_all(bytes).and_then(|()| file.flush()).map(|()| file)
}

pub(crate) fn write_atomically(path: &Path, bytes: &[u8]) -> io::Result<()> {
    drafted(path, bytes)?.persist()
}

/// Atomically even if the power fails, for what can't be quickly made again.
#[cfg(feature = "train")]
pub(crate) fn write_durably(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let file = drafted(path, bytes)?;
    file.file.get_ref().sync_data()?;
    file.persist()
}

/// For labels, which people correct where they lie: a file that is there and differs is an error.
pub(super) fn write_new(path: &Path, bytes: &[u8]) -> io::Result<()> {
    match fs::read(path) {
        Ok(old) if old == bytes => Ok(()),
        Ok(_) => Err(io::Error::new(
            io::ErrorKind::AlreadyExists,
            "other labels are there, which may be corrected ones: remove them, or name another folder",
        )),
        Err(error) if error.kind() == io::ErrorKind::NotFound => write_atomically(path, bytes),
        Err(error) => Err(error),
    }
}
