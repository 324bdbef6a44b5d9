//! `scenetext detect`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;
use std::time::{Duration, Instant};

use scenetext::dataset::SavedDetections;
use scenetext::input::{Decoder, Pages};
use scenetext::output::Done;
use scenetext::{Detections, Detector, Error, Image, Result};

use crate::args::Detect;
use crate::paths::{Files, files_of, is_stdin};
use crate::printing::Printer;
use crate::saving::{Names, Saver, Subject};
use crate::{check_level, complain, ordered, progress_bar};

/// What became of one image or page.
pub struct Outcome {
    pub path: PathBuf,
    pub page: Option<usize>,
    pub found: Result<Detections>,
    pub time: Option<Duration>,
    /// A file that can't be saved does not cost the detections.
    pub unsaved: Vec<Error>,
}

enum Finder {
    Detector(Box<dyn Detector>),
    Saved(SavedDetections),
}

struct Worker {
    decoder: Decoder,
    finder: Finder,
    saver: Saver,
    timings: bool,
}

pub fn run(mut arguments: Detect) -> Result<ExitCode> {
    arguments.settle()?;
    let Detect { method, options, level, timings, detections, .. } = &arguments;
    check_level(method.kind, *level)?;
    options.start_threads()?;
    let build = || {
        method.build(options.options().with_high_recall(options.high_recall || arguments.redact.is_some()))
    };
    let detector = detections.is_none().then(build).transpose()?;

    // No file can be named until all the inputs that it must not replace are known.
    let streaming = !arguments.needs_all_paths() && arguments.paths.iter().any(|path| is_stdin(path));
    let mut coming: Files = Box::new(arguments.paths.clone().into_iter().flat_map(files_of));
    let known: Vec<_> = if streaming { Vec::new() } else { coming.by_ref().collect() };
    let images: Vec<_> = known.iter().flatten().map(PathBuf::as_path).collect();
    let finder = match detections {
        Some(path) => Finder::Saved(SavedDetections::open(path, images.iter().copied())?),
        None => Finder::Detector(detector.expect("it is built unless detections are given")),
    };
    let others = [&method.weights, detections, &arguments.skip, &arguments.resume];
    let inputs: Vec<_> =
        images.into_iter().chain(others.into_iter().flatten().map(PathBuf::as_path)).collect();
    let saver = Saver::new(&arguments, &inputs)?;
    let (done, resumed) = match (&arguments.resume, &arguments.skip) {
        (Some(path), _) => Done::resume(path).map(|(done, file)| (done, Some(file)))?,
        (None, skip) => (skip.as_ref().map(Done::open).transpose()?.unwrap_or_default(), None),
    };
    let mut printer = Printer::new(&arguments, &inputs, resumed)?;

    let is_open = move |file: &Result<PathBuf>| !file.as_ref().is_ok_and(|path| done.contains(path));
    let progress =
        progress_bar((!streaming).then(|| known.iter().filter(|file| is_open(file)).count() as u64));
    let decoder = Decoder::default().with_max_pixels((arguments.max_megapixels * 1e6) as u64);
    let worker = Arc::new(Worker { decoder, finder, saver, timings: *timings });
    // Images that are skipped keep their names, so that the others get the same ones as before.
    let namer = Arc::clone(&worker);
    let named = move |file: Result<PathBuf>| {
        (file.as_ref().map(|path| namer.saver.names(path)).unwrap_or_default(), file)
    };
    let jobs = known.into_iter().chain(coming).map(named).filter(move |(_, file)| is_open(file));

    // With one more than there are threads, none waits while a result is written.
    let at_once = if *timings { 1 } else { rayon::current_num_threads() + 1 };
    let mut status = ExitCode::SUCCESS;
    for pages in ordered::map(jobs, at_once, move |(names, file)| worker.file(file, &names)) {
        for outcome in pages {
            let text = printer.text(&outcome).map_err(|error| error.in_file(&outcome.path));
            progress.suspend(|| {
                for error in [outcome.found.as_ref().err(), text.as_ref().err()]
                    .into_iter()
                    .flatten()
                    .chain(&outcome.unsaved)
                {
                    complain(error);
                    status = ExitCode::FAILURE;
                }
                printer.write(text.as_deref().unwrap_or_default())
            })?;
        }
        progress.inc(1);
    }
    progress.finish_and_clear();
    printer.finish().map(|()| status)
}

impl Worker {
    fn file(&self, file: Result<PathBuf>, names: &Names) -> Vec<Outcome> {
        let path = match &file {
            Ok(path) | Err(Error::File { path, .. }) => path.clone(),
            Err(_) => PathBuf::new(),
        };
        match file.and_then(|file| self.decoder.open(file)) {
            Ok(pages) if pages.len() > 1 => {
                pages.zip(1..).map(|(image, page)| self.page(&path, Some(page), image, names)).collect()
            }
            pages => vec![self.page(&path, None, pages.and_then(Pages::single), names)],
        }
    }

    fn page(&self, path: &Path, page: Option<usize>, image: Result<Image<'_>>, names: &Names) -> Outcome {
        let (mut time, mut unsaved) = (None, Vec::new());
        let found = image.and_then(|image| {
            let start = Instant::now();
            let (found, detector) = match &self.finder {
                Finder::Detector(detector) => (detector.detect(&image)?, Some(&**detector)),
                Finder::Saved(saved) => (saved.of(path, page, &image)?, None),
            };
            time = self.timings.then(|| start.elapsed());
            unsaved = self.saver.save(&Subject { path, page, image: &image, found: &found }, names, detector);
            Ok(found)
        });
        Outcome { path: path.into(), page, found: found.map_err(|error| error.in_file(path)), time, unsaved }
    }
}
