//! `scenetext detect`.

use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};
use scenetext::input::image_files;
use scenetext::output::{OutputFolder, Report, draw, save_png};
use scenetext::{Detections, Detector, Error, Level, Result};

use crate::args::{Detect, Format};
use crate::{complain, ordered};

type Files = Box<dyn Iterator<Item = Result<PathBuf>> + Send>;

struct Outcome {
    path: PathBuf,
    found: Result<Detections>,
    time: Option<Duration>,
    /// A picture that can't be saved does not cost the detections.
    drawn: Result<()>,
}

pub fn run(arguments: Detect) -> Result<ExitCode> {
    let Detect { paths, level, format, draw, timings, detector } = arguments;
    if level == Level::Char {
        return Err(Error::InvalidOption(format!(
            "`{}` finds words and lines, not characters",
            detector.kind
        )));
    }
    detector.start_threads()?;
    let detector = detector.kind.build(&detector.options()?)?;

    let streaming = draw.is_none() && paths.iter().any(|path| is_stdin(path));
    let mut files: Files = Box::new(paths.into_iter().flat_map(files_of));
    let (mut folder, mut total) = (None, None);
    if !streaming {
        // No picture can be named until all the inputs that it must not replace are known.
        let all: Vec<_> = files.collect();
        folder = draw
            .map(|path| OutputFolder::create(path, all.iter().flatten().map(PathBuf::as_path)))
            .transpose()?;
        total = Some(all.len() as u64);
        files = Box::new(all.into_iter());
    }
    let jobs = files.map(move |file| {
        let picture = folder
            .as_mut()
            .zip(file.as_ref().ok())
            .map(|(folder, file)| folder.reserve(file, "outlined.png"));
        (file, picture)
    });

    let progress = progress_bar(total);
    let at_once = if timings { 1 } else { rayon::current_num_threads() };
    let mut status = ExitCode::SUCCESS;
    for outcome in
        ordered::map(jobs, at_once, move |(file, picture)| process(&*detector, file, picture, level))
    {
        let report =
            Report::new(&outcome.path, outcome.found.as_ref()).with_time(outcome.time.filter(|_| timings));
        let mut text = Vec::new();
        match format {
            Format::Jsonl => report.write_jsonl(&mut text, level)?,
            Format::Text if outcome.found.is_ok() => report.write_text(&mut text, level)?,
            Format::Text => {}
        }
        progress.suspend(|| {
            for error in outcome.found.as_ref().err().into_iter().chain(outcome.drawn.as_ref().err()) {
                complain(error);
                status = ExitCode::FAILURE;
            }
            io::stdout().write_all(&text)
        })?;
        progress.inc(1);
    }
    progress.finish_and_clear();
    Ok(status)
}

fn is_stdin(path: &Path) -> bool {
    path.as_os_str() == "-"
}

fn files_of(path: PathBuf) -> Files {
    if !is_stdin(&path) {
        return Box::new(image_files(path).into_iter());
    }
    // A line that is not UTF-8 is an error of its own. Any other failure to read ends the list.
    let mut readable = true;
    let lines = BufReader::new(io::stdin()).lines().take_while(move |line| {
        let goes_on = line.as_ref().err().is_none_or(|error| error.kind() == io::ErrorKind::InvalidData);
        std::mem::replace(&mut readable, goes_on)
    });
    Box::new(lines.flat_map(|line| match line.as_ref().map(|line| line.trim_start_matches('\u{feff}')) {
        Ok(line) if line.trim().is_empty() => Vec::new(),
        // Spaces around a path are a slip of the hand, unless the file really has them.
        Ok(line) => image_files(if Path::new(line).exists() { line } else { line.trim() }),
        Err(error) => vec![Err(Error::Io(io::Error::new(error.kind(), error.to_string())).in_file("-"))],
    }))
}

fn process(
    detector: &dyn Detector,
    file: Result<PathBuf>,
    picture: Option<PathBuf>,
    level: Level,
) -> Outcome {
    let path = match &file {
        Ok(path) | Err(Error::File { path, .. }) => path.clone(),
        Err(_) => PathBuf::new(),
    };
    let (mut time, mut drawn) = (None, Ok(()));
    let found = file.and_then(scenetext::open).and_then(|image| {
        let start = Instant::now();
        let found = detector.detect(&image)?;
        time = Some(start.elapsed());
        if let Some(picture) = picture {
            drawn = save_png(&draw(&image, &found, level), picture);
        }
        Ok(found)
    });
    Outcome { found: found.map_err(|error| error.in_file(&path)), path, time, drawn }
}

/// A bar on standard error, which shows only on a terminal.
fn progress_bar(total: Option<u64>) -> ProgressBar {
    let (bar, template) = match total {
        Some(0 | 1) => return ProgressBar::hidden(),
        Some(total) => (ProgressBar::new(total), "{wide_bar} {pos}/{len} images, {eta} left"),
        None => (ProgressBar::no_length(), "{spinner} {pos} images in {elapsed}"),
    };
    bar.with_style(ProgressStyle::with_template(template).expect("the template is valid"))
}
