//! `scenetext detect`.

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Instant;

use scenetext::dataset::SavedDetections;
use scenetext::input::Decoder;
use scenetext::output::Done;
use scenetext::{Detector, Error, Result};

use crate::args::{Detect, check_level};
use crate::inputs::{Input, Inputs, inputs_of, is_stdin, without_outputs};
use crate::ordered;
use crate::outcome::Outcome;
use crate::printing::Printer;
use crate::saving::{Saver, Subject};
use crate::stderr::{complain, progress_bar};
use crate::stream::Stream;

enum Finder {
    Detector(Box<dyn Detector>),
    Saved(SavedDetections),
}

struct Worker {
    decoder: Decoder,
    finder: Finder,
    saver: Saver,
    timings: bool,
    /// An option that knows an image by its path.
    by_path: Option<&'static str>,
}

pub fn run(mut arguments: Detect) -> Result<ExitCode> {
    arguments.settle()?;
    let Detect { method, options, level, timings, detections, redact, resume, skip, .. } = &arguments;
    let chosen = method.choose()?;
    check_level(chosen.kind, *level)?;
    options.start_threads()?;
    let build = || chosen.build(options.options().with_high_recall(options.high_recall || redact.is_some()));
    let detector = detections.is_none().then(build).transpose()?;

    // No file can be named until all the inputs that it must not replace are known.
    let streaming = !arguments.needs_all_paths() && arguments.paths.iter().any(|path| is_stdin(path));
    let mut coming: Inputs = Box::new(arguments.paths.clone().into_iter().flat_map(inputs_of));
    let known =
        if streaming { Vec::new() } else { without_outputs(coming.by_ref().collect(), arguments.folders())? };
    let images: Vec<_> = known.iter().flatten().collect();
    let paths = images.iter().map(|input| input.path.as_path());
    let finder = match detections {
        Some(path) => Finder::Saved(SavedDetections::open(path, paths.clone())?),
        None => Finder::Detector(detector.expect("it is built unless detections are given")),
    };
    let others = [&method.weights, detections, skip, resume];
    let inputs: Vec<_> = paths.chain(others.into_iter().flatten().map(PathBuf::as_path)).collect();
    let (done, resumed) = match resume.as_ref().map(|path| (path, arguments.job(&chosen))) {
        Some((path, job)) => Done::resume_with_options(path, &job)
            .map(|(done, file)| (done, Some((Stream::of(file, path), job))))?,
        None => (skip.as_ref().map(Done::open).transpose()?.unwrap_or_default(), None),
    };
    let saver = Saver::new(&arguments, &images, &inputs)?;
    let printer = Printer::new(&arguments, &inputs, resumed)?;

    let is_open = move |input: &Result<Input>| {
        !input.as_ref().is_ok_and(|input| input.bytes.is_none() && done.contains(&input.path))
    };
    let total = (!streaming).then(|| known.iter().filter(|input| is_open(input)).count() as u64);
    let decoder = Decoder::default().with_max_pixels((arguments.max_megapixels * 1e6) as u64);
    let by_path = resume.as_ref().map(|_| "--resume").or(detections.as_ref().map(|_| "--detections"));
    let worker = Worker { decoder, finder, saver, timings: *timings, by_path };
    let numbered = known.into_iter().chain(coming).scan(0, |count, input| {
        let number = *count;
        *count += usize::from(input.is_ok());
        Some((number, input))
    });
    let jobs = numbered.filter(move |(_, input)| is_open(input));
    // With one more than there are threads, none waits while a result is written.
    let at_once = if *timings { 1 } else { rayon::current_num_threads() + 1 };
    let results = ordered::map(jobs, at_once, move |(number, input)| worker.file(number, input));
    report(results, printer, total, arguments.folders().next().is_some())
}

/// Takes each result as it comes. A job that `saves` files goes on when nobody reads what it prints.
fn report(
    results: impl Iterator<Item = (Input, Vec<Outcome>)>,
    mut printer: Printer,
    total: Option<u64>,
    saves: bool,
) -> Result<ExitCode> {
    let (progress, mut status) = (progress_bar(total), ExitCode::SUCCESS);
    let mut fail = |error: &Error| {
        complain(error);
        status = ExitCode::FAILURE;
    };
    for (input, outcomes) in results {
        for outcome in outcomes {
            let text = printer.text(&input, &outcome).map_err(|error| error.in_file(&input.path));
            progress.suspend(|| {
                let errors = [outcome.found.as_ref().err(), text.as_ref().err()];
                errors.into_iter().flatten().chain(&outcome.unsaved).for_each(&mut fail);
                printer.stream.write(|out| out.write_all(text.as_deref().unwrap_or_default()))
            })?;
        }
        if printer.stream.is_closed() && !saves {
            break;
        }
        progress.inc(1);
    }
    progress.finish_and_clear();
    printer.finish().iter().for_each(fail);
    Ok(status)
}

impl Worker {
    fn file(&self, number: usize, input: Result<Input>) -> (Input, Vec<Outcome>) {
        match input {
            Ok(input) => {
                let failed = |error: Error| vec![Outcome::of(Err(error.in_file(&input.path)))];
                let outcomes = self.pages(number, &input).unwrap_or_else(failed);
                (input, outcomes)
            }
            Err(error) => {
                let path = if let Error::File { path, .. } = &error { path.clone() } else { PathBuf::new() };
                (Input { path, subfolder: None, bytes: None }, vec![Outcome::of(Err(error))])
            }
        }
    }

    fn pages(&self, number: usize, input: &Input) -> Result<Vec<Outcome>> {
        let file = match (&input.bytes, self.by_path) {
            (None, _) => self.decoder.open(&input.path)?,
            (Some(bytes), None) => self.decoder.decode(bytes)?,
            (Some(_), Some(option)) => {
                let cause = format!(
                    "{option} can't tell one image on standard input from another: save it as a file"
                );
                return Err(Error::InvalidOption(cause));
            }
        };
        let pages = Some(file.len()).filter(|&count| count > 1);
        let outcome = |(decoded, page): (Result<(_, Option<Vec<u8>>)>, usize)| {
            let page = pages.map(|_| page);
            let outcome = decoded.and_then(|(image, profile)| {
                let start = Instant::now();
                let (found, detector) = match &self.finder {
                    Finder::Detector(detector) => (detector.detect(&image)?, Some(&**detector)),
                    Finder::Saved(saved) => (saved.of(&input.path, page, &image)?, None),
                };
                let time = self.timings.then(|| start.elapsed());
                let subject = Subject {
                    number,
                    input,
                    page,
                    image: &image,
                    profile: profile.as_deref(),
                    found: &found,
                };
                let unsaved = self.saver.save(&subject, detector);
                Ok(Outcome { time, unsaved, ..Outcome::of(Ok(found)) })
            });
            Outcome {
                page,
                pages,
                ..outcome.unwrap_or_else(|error| Outcome::of(Err(error.in_file(&input.path))))
            }
        };
        Ok(file.with_icc_profiles().zip(1..).map(outcome).collect())
    }
}
