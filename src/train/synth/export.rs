//! Synthetic pictures as a data set on disk.

use std::io::Write;
use std::path::Path;

use rayon::prelude::*;

use super::{Synth, check_size};
use crate::dataset::Label;
use crate::error::about;
use crate::output::export::paddle_line;
use crate::output::{jpeg, write_atomically};
use crate::train::folder::create_empty;
use crate::{Level, Result};

/// The label files. Their ending keeps all but the words from being read with the folder.
const FILES: [(Level, &str); 3] =
    [(Level::Word, "labels.txt"), (Level::Line, "lines.tsv"), (Level::Char, "chars.tsv")];

fn labels_line(name: &str, labels: &[Label]) -> String {
    paddle_line(name, labels.iter().map(|label| (label.text().unwrap_or("###"), label.polygon())))
}

impl Synth {
    /// Writes `count` pictures into `folder/images`, and their labels in PaddleOCR's format: words in
    /// `labels.txt`, lines in `lines.tsv` and characters in `chars.tsv`. The folder must be new or
    /// empty. `progress` is called after each picture.
    pub fn write(
        &self,
        folder: impl AsRef<Path>,
        count: u64,
        size: [u32; 2],
        seed: u64,
        progress: impl Fn() + Sync,
    ) -> Result<()> {
        /// Pictures whose labels are held before they are written.
        const RUN: u64 = 64;
        let folder = folder.as_ref();
        check_size(size)?;
        create_empty(folder)?;
        about(folder, || Ok(std::fs::create_dir(folder.join("images"))?))?;
        let files = FILES
            .iter()
            .map(|(_, name)| about(&folder.join(name), || Ok(std::fs::File::create_new(folder.join(name))?)));
        let mut files = files.collect::<Result<Vec<_>>>()?;
        let one = |number: u64| {
            let (picture, name) = (self.picture(size, seed, number)?, format!("images/{number:06}.jpg"));
            about(&folder.join(&name), || {
                Ok(write_atomically(&folder.join(&name), &jpeg(&picture.image.to_rgb8(), 95)?)?)
            })?;
            progress();
            Ok(FILES.map(|(level, _)| labels_line(&name, &picture.labels(level))))
        };
        for first in (0..count).step_by(RUN as usize) {
            let lines: Vec<_> = (first..count.min(first + RUN)).into_par_iter().map(one).collect();
            let lines = lines.into_iter().collect::<Result<Vec<_>>>()?;
            for (i, (file, (_, name))) in files.iter_mut().zip(FILES).enumerate() {
                let text: String = lines.iter().map(|lines| &lines[i][..]).collect();
                about(&folder.join(name), || Ok(file.write_all(text.as_bytes())?))?;
            }
        }
        Ok(())
    }
}
