//! The one stream that `scenetext detect` writes: a table, JSON Lines or a label file.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use scenetext::output::export::{self, Export, LabelList, relative_path};
use scenetext::output::{OutputFolder, Report};
use scenetext::{Error, Level, Result};

use crate::args::{Detect, Format};
use crate::detect::Outcome;
use crate::saving::check_page;

enum Sink {
    /// With its name.
    Stream(Box<dyn Write>, PathBuf),
    /// A label file, which is saved at the end.
    Later(export::Format, PathBuf, Vec<u8>),
}

pub struct Printer {
    format: Format,
    level: Level,
    resuming: bool,
    list: Option<LabelList>,
    sink: Sink,
}

pub const STDOUT: &str = "standard output";

impl Printer {
    /// `resumed` is the file of `--resume`.
    pub fn new(arguments: &Detect, inputs: &[&Path], resumed: Option<std::fs::File>) -> Result<Self> {
        let Detect { format, level, .. } = *arguments;
        let listed = format.export().filter(|format| format.is_list());
        let sink = match (listed.zip(arguments.out.as_ref()), resumed.zip(arguments.resume.clone())) {
            (Some((format, folder)), _) => {
                let [stem, ending] = format.affixes();
                let path =
                    OutputFolder::create(folder, inputs.iter().copied())?.reserve(stem.as_ref(), ending);
                Sink::Later(format, path, Vec::new())
            }
            (_, Some((file, path))) => Sink::Stream(Box::new(file), path),
            _ => Sink::Stream(Box::new(io::stdout()), STDOUT.into()),
        };
        Ok(Self {
            format,
            level,
            resuming: arguments.resume.is_some(),
            list: listed.map(LabelList::new).transpose()?,
            sink,
        })
    }

    /// What there is to write for one image. An error here costs only that image.
    pub fn text(&mut self, Outcome { path, page, found, time, unsaved }: &Outcome) -> Result<Vec<u8>> {
        let (report, mut text) =
            (Report::new(path, found.as_ref()).with_page(*page).with_time(*time), Vec::new());
        match (self.format, found, &mut self.list) {
            // With its regions, it would count as done, and its files would never be made.
            _ if self.resuming && !unsaved.is_empty() => {
                Report::new(path, Err(&unsaved[0])).with_page(*page).write_jsonl(&mut text, self.level)?
            }
            (Format::Jsonl, ..) => report.write_jsonl(&mut text, self.level)?,
            (Format::Text, Ok(_), _) => report.write_text(&mut text, self.level)?,
            (Format::Export(format), Ok(found), Some(list)) => {
                check_page(format, *page)?;
                let source = match &self.sink {
                    Sink::Later(_, file, _) => relative_path(file.parent().unwrap_or(file), path)?,
                    Sink::Stream(..) => path.clone(),
                };
                text = list.add(Export::new(&source, found, self.level))?.into();
            }
            _ => {}
        }
        Ok(text)
    }

    pub fn write(&mut self, text: &[u8]) -> Result<()> {
        match &mut self.sink {
            Sink::Stream(out, name) => out
                .write_all(text)
                .and_then(|()| out.flush())
                .map_err(|error| Error::from(error).in_file(name)),
            Sink::Later(.., bytes) => Ok(bytes.write_all(text)?),
        }
    }

    pub fn finish(mut self) -> Result<()> {
        let end = self.list.take().map(LabelList::finish).unwrap_or_default();
        self.write(end.as_bytes())?;
        match self.sink {
            Sink::Later(format, path, bytes) => format.save(path, &bytes),
            Sink::Stream(..) => Ok(()),
        }
    }
}
