//! From a file or a folder to a data set.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use serde::de::IgnoredAny;

use super::exif::turn_with_image;
use super::guess::{formats, of_line, self_describing};
use super::images::Finder;
use super::sample::Place;
use super::text::fields::number;
use super::{Dataset, Format, Sample, bad_line, json, lines, read_text};
use crate::error::{about, in_order};
use crate::input::{files_in, has_image_ending};
use crate::{Error, Reason, Result};

/// Files that lie among labels and are not labels.
const NOTES: [&str; 10] = [
    "readme",
    "license",
    "licence",
    "classes",
    "filestate",
    "notes",
    "rec_gt",
    "copying",
    "mets",
    "metadata",
];

/// Reads labels, with what can't be worked out given.
#[derive(Clone, Debug, Default)]
pub struct Reader {
    format: Option<Format>,
    images: Option<PathBuf>,
    before_exif: bool,
}

struct File {
    path: PathBuf,
    text: String,
    /// The format that it plainly is. Without one, it is judged with the files beside it.
    own: Option<Format>,
}

fn invalid(cause: impl Into<Reason>) -> Error {
    Error::InvalidLabels(cause.into())
}

impl File {
    fn read(path: PathBuf) -> Result<Self> {
        let text = read_text(&path)?;
        Ok(Self { own: self_describing(&text), path, text })
    }

    fn ends_in(path: &Path, endings: &[&str]) -> bool {
        path.extension().is_some_and(|own| endings.iter().any(|ending| own.eq_ignore_ascii_case(ending)))
    }

    /// The ending of a file that is JSON or XML.
    fn syntax(path: &Path) -> Option<&'static str> {
        ["json", "jsonl", "xml"].into_iter().find(|ending| Self::ends_in(path, &[ending]))
    }

    fn all_in(folder: &Path) -> Result<Vec<Self>> {
        let is_note = |path: &Path| {
            let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
            NOTES.contains(&name.split('.').next().unwrap_or_default())
        };
        let mut paths = files_in(folder, usize::MAX).collect::<Result<Vec<_>>>()?;
        paths.retain(|path| {
            (Self::ends_in(path, &["txt", "gt"]) || Self::syntax(path).is_some()) && !is_note(path)
        });
        in_order(paths.into_par_iter().map(Self::read))
    }

    fn is_blank(&self) -> bool {
        lines(&self.text).next().is_none()
    }

    /// Whether it only names images, as the file of a training or test split does.
    fn is_list(&self) -> bool {
        !self.is_blank()
            && lines(&self.text).all(|(_, line)| of_line(line).is_none() && has_image_ending(line.as_ref()))
    }

    /// Its first line with numbers enough for a region, which makes it labels of some kind.
    fn first_region(&self) -> Option<usize> {
        let numbers =
            |line: &str| line.split([',', ';', ' ', '\t', '"']).filter(|field| number(field).is_ok()).count();
        lines(&self.text).find(|(_, line)| numbers(line) >= 4).map(|(number, _)| number)
    }

    fn has_icdar_name(&self) -> bool {
        self.path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"gt_"))
    }

    /// The files that it is judged with: those of its folder and its syntax.
    fn set(&self) -> (&Path, Option<&'static str>) {
        (self.path.parent().unwrap_or(&self.path), Self::syntax(&self.path))
    }
}

/// The label files of one set, each with the formats that it could be in.
fn judge(set: Vec<&File>, structured: bool) -> Vec<(&File, Vec<Format>)> {
    let (plain, mut rest): (Vec<_>, Vec<_>) = set.into_iter().partition(|file| file.own.is_some());
    let fitting = if structured {
        // A file among those of a format with one for each image is one of them, however broken.
        Vec::from_iter(plain.iter().find_map(|file| file.own.filter(|own| own.is_document_per_image())))
    } else {
        let texts: Vec<_> = rest.iter().map(|file| &file.text).collect();
        formats(&texts, rest.iter().all(|file| file.has_icdar_name()))
    };
    let all_blank = !structured && plain.is_empty() && rest.iter().all(|file| file.is_blank());
    let is_labels = |file: &File| !fitting.is_empty() || (!structured && file.first_region().is_some());
    rest.retain(|file| all_blank || (is_labels(file) && !file.is_list()));
    let plain = plain.into_iter().map(|file| (file, Vec::from_iter(file.own)));
    plain.chain(rest.into_iter().map(|file| (file, fitting.clone()))).collect()
}

impl Dataset {
    /// Reads a label file, or all those in a folder. It works out the format and finds the images;
    /// a [`Reader`] can be told either.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Reader::default().open(path)
    }
}

impl Reader {
    /// Takes the labels to be in this format.
    pub fn with_format(self, format: Format) -> Self {
        Self { format: Some(format), ..self }
    }

    /// Looks for the images in this folder and below it, and nowhere else.
    pub fn with_images(self, folder: impl Into<PathBuf>) -> Self {
        Self { images: Some(folder.into()), ..self }
    }

    /// Takes the labels to be for the images as they are stored, and turns them by each image's EXIF
    /// rotation. The images must then be there.
    pub fn with_before_exif(self, before_exif: bool) -> Self {
        Self { before_exif, ..self }
    }

    /// Reads a label file, or all those in and below a folder.
    ///
    /// An image that is missing is an error only when it is asked for, so that saved detections can
    /// be scored without the images.
    pub fn open(&self, path: impl AsRef<Path>) -> Result<Dataset> {
        let path = path.as_ref();
        about(path, || {
            let (format, mut samples) = self.read(path)?;
            self.find_images(&mut samples, format == Format::Yolo && path.is_dir())?;
            if self.before_exif {
                samples.iter_mut().try_for_each(turn_with_image)?;
            }
            Ok(Dataset { samples, format })
        })
    }

    /// The labels, without looking for their images.
    pub(super) fn read(&self, path: &Path) -> Result<(Format, Vec<Sample>)> {
        let files = if path.is_dir() { File::all_in(path)? } else { vec![File::read(path.into())?] };
        if let [file @ File { own: None, .. }] = &files[..]
            && File::ends_in(&file.path, &["json"])
        {
            json::parse::<IgnoredAny>(&file.text, 1, "JSON").map_err(|error| error.in_file(&file.path))?;
        }
        let (format, files) = self.choose(&files)?;
        let parsed = in_order(files.par_iter().map(|file| format.parse_clean(&file.text, &file.path)))?;
        let samples: Vec<_> = parsed.into_iter().flatten().collect();
        if samples.is_empty() {
            return Err(invalid(format!("there are no {format} labels in it")));
        }
        Ok((format, samples))
    }

    /// The format, and those of `files` that are in it.
    fn choose<'a>(&self, files: &'a [File]) -> Result<(Format, Vec<&'a File>)> {
        if let (Some(format), [file]) = (self.format, files) {
            return Ok((format, vec![file]));
        }
        let mut sets = BTreeMap::<_, Vec<&File>>::new();
        files.iter().for_each(|file| sets.entry(file.set()).or_default().push(file));
        let mut judged: Vec<_> =
            sets.into_iter().flat_map(|((_, syntax), set)| judge(set, syntax.is_some())).collect();
        let mut examples: Vec<(Format, &Path)> = Vec::new();
        for (file, fitting) in &judged {
            for &format in fitting {
                if !examples.iter().any(|example| example.0 == format) {
                    examples.push((format, &file.path));
                }
            }
        }
        let format = match (self.format, &examples[..]) {
            (Some(format), _) | (None, &[(format, _)]) => format,
            (None, []) => {
                let advice = "name their format with --label-format to see why";
                return Err(
                    match judged.iter().find_map(|(file, _)| Some((file.first_region()?, &file.path))) {
                        Some((line, path)) => bad_line(
                            line,
                            format_args!("it fits no label format; if these are labels, {advice}"),
                        )
                        .in_file(path),
                        None => {
                            invalid(format!("no labels were recognised in it; if there are any, {advice}"))
                        }
                    },
                );
            }
            (None, several) => {
                let named: Vec<_> =
                    several.iter().map(|(format, path)| format!("{format} ({})", path.display())).collect();
                return Err(invalid(format!(
                    "the labels could be {}: choose with --label-format",
                    named.join(" or ")
                )));
            }
        };
        // The user's word holds for text files that look like another format, unless some do look right.
        let by_lines = format.is_by_lines();
        let none_fit = !examples.iter().any(|example| example.0 == format);
        judged.retain(|(file, fitting)| {
            fitting.contains(&format) || (by_lines && file.own.is_none() && (none_fit || fitting.is_empty()))
        });
        judged.sort_by_key(|(file, _)| &file.path);
        Ok((format, judged.into_iter().map(|(file, _)| file).collect()))
    }

    /// With `backgrounds`, images beside the labelled ones count as having no text, as in YOLO.
    fn find_images(&self, samples: &mut Vec<Sample>, backgrounds: bool) -> Result<()> {
        let mut finder = Finder::new(self.images.as_deref());
        let mut labelled = HashMap::new();
        for sample in samples.iter_mut() {
            match finder.find(sample) {
                Place::Missing => {}
                place => sample.place = place,
            }
            let image =
                sample.path().map_or_else(|| sample.source.with_file_name(&sample.name), Path::to_owned);
            if let Some(first) = labelled.insert(image, sample.source.clone()) {
                let cause =
                    format!("the image `{}` is labelled twice, here and in {}", sample.name, first.display());
                return Err(invalid(cause).in_file(&sample.source));
            }
        }
        let folders: BTreeSet<_> =
            samples.iter().filter_map(|sample| Some(sample.path()?.parent()?.to_owned())).collect();
        for path in folders.iter().filter(|_| backgrounds).flat_map(|folder| finder.all_in(folder)) {
            if !labelled.contains_key(&path) {
                samples.push(Sample::without_text(path));
            }
        }
        Ok(())
    }
}
