//! What `scenetext detect` writes for all its images together: a table, JSON Lines or a list of labels.

use std::path::Path;

use scenetext::output::Report;
use scenetext::output::export::{Export, LabelList};
use scenetext::{Error, Level, Result};

use crate::args::{Detect, Format};
use crate::inputs::Input;
use crate::label_files::LabelFiles;
use crate::outcome::Outcome;
use crate::saving::check_nameable;
use crate::stream::Stream;

enum Form {
    Text,
    Jsonl,
    /// With the job's options.
    Resumable(String),
    List(LabelList),
    Files(Box<LabelFiles>),
    /// Each image has a file of its own.
    Nothing,
}

pub struct Printer {
    form: Form,
    format: Format,
    level: Level,
    pub stream: Stream,
}

impl Printer {
    /// `resumed` is the file of `--resume`, and the job's options.
    pub fn new(arguments: &Detect, inputs: &[&Path], resumed: Option<(Stream, String)>) -> Result<Self> {
        let (Detect { format, level, out, .. }, (stream, job)) = (arguments, resumed.unzip());
        let form = match (*format, out) {
            (Format::Text, _) => Form::Text,
            (Format::Jsonl, _) => job.map_or(Form::Jsonl, Form::Resumable),
            (Format::Export(format), _) if !format.is_list() => Form::Nothing,
            (Format::Export(format), Some(out)) => Form::Files(LabelFiles::new(format, out, inputs)?.into()),
            (Format::Export(format), None) => Form::List(LabelList::new(format)?),
        };
        Ok(Self { form, format: *format, level: *level, stream: stream.unwrap_or_else(Stream::stdout) })
    }

    /// What there is to write for one image or page. An error here costs only that one.
    pub fn text(&mut self, input: &Input, outcome: &Outcome) -> Result<Vec<u8>> {
        let (Outcome { page, pages, found, time, unsaved }, path, level) = (outcome, &input.path, self.level);
        let (report, mut text) =
            (|result| Report::new(path, result).with_page(*page).with_time(*time), Vec::new());
        let nameable = || self.format.export().map_or(Ok(()), |format| check_nameable(format, input, *page));
        match (&mut self.form, found.as_ref()) {
            (Form::Resumable(job), found) => {
                // With its regions, it would count as done, and its files would never be made.
                let result = unsaved.first().map_or(found, Err);
                report(result).resumable(job, *pages).write_jsonl(&mut text, level)?
            }
            (Form::Jsonl, found) => report(found).write_jsonl(&mut text, level)?,
            (Form::Text, Ok(found)) => report(Ok(found)).write_text(&mut text, level)?,
            (Form::List(list), Ok(found)) => {
                text = nameable().and_then(|()| list.add(Export::new(path, found, level)))?.into()
            }
            (Form::Files(files), Ok(found)) => nameable().and_then(|()| files.add(input, found, level))?,
            _ => {}
        }
        Ok(text)
    }

    /// Gives the errors.
    pub fn finish(mut self) -> Vec<Error> {
        match self.form {
            Form::List(list) => {
                Vec::from_iter(self.stream.write(|out| out.write_all(list.finish().as_bytes())).err())
            }
            Form::Files(files) => files.save(),
            _ => Vec::new(),
        }
    }
}
