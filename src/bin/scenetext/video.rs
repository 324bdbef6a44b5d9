//! `scenetext video`.

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, BufRead, BufReader, IsTerminal};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use scenetext::input::{Frame, Y4m};
use scenetext::output::{Change, Changes, Hold, Tracker, draw_tracks, write_spans, write_tracks};
use scenetext::{Detections, Detector, Error, Result};

use crate::args::{Video, check_level};
use crate::inputs::is_stdin;
use crate::ordered;
use crate::stream::Stream;

/// The memory that held frames may take, unless they are no more than by default.
const HELD_BYTES: usize = 1 << 30;

fn check_hold(frames: u16, frame_bytes: usize) -> Result<()> {
    let most = (HELD_BYTES / frame_bytes).max(Video::HOLD.into());
    if usize::from(frames) <= most {
        return Ok(());
    }
    let gigabytes = f64::from(frames) * frame_bytes as f64 / 1e9;
    Err(Error::InvalidOption(format!(
        "--hold {frames} would keep {gigabytes:.1} GB of frames in memory: at this size, the most is {most}"
    )))
}

pub fn run(arguments: Video) -> Result<ExitCode> {
    let Video { input, output, tracks, spans, draw, level, method, options, .. } = &arguments;
    if (is_stdin(input) && io::stdin().is_terminal()) || (is_stdin(output) && io::stdout().is_terminal()) {
        return Err(Error::InvalidOption(
            "video needs a pipe or a file on each side: see `scenetext video --help`".into(),
        ));
    }
    let places = [Some(output), tracks.as_ref(), spans.as_ref()].into_iter().flatten();
    if places.clone().map(|path| std::path::absolute(path).ok()).collect::<HashSet<_>>().len()
        < places.count()
    {
        return Err(Error::InvalidOption(
            "the video, the tracks and the spans can't go to the same place".into(),
        ));
    }
    let chosen = method.choose()?;
    check_level(chosen.kind, *level)?;
    options.start_threads()?;
    let options = options.options().with_high_recall(options.high_recall || !draw);
    let (detector, redactor) =
        (Arc::<dyn Detector>::from(chosen.build(options.clone())?), arguments.hiding.redactor()?);
    let (source, name): (Box<dyn BufRead + Send>, _) = match is_stdin(input) {
        true => (Box::new(BufReader::new(io::stdin())), Path::new("standard input")),
        false => (
            Box::new(BufReader::new(File::open(input).map_err(|error| Error::from(error).in_file(input))?)),
            &**input,
        ),
    };
    let frames = Y4m::new(source).map_err(|error| error.in_file(name))?;
    check_hold(arguments.hold, frames.frame_bytes())?;
    // The shell may have opened a file as standard input.
    let inputs: Vec<_> =
        [&**input, "/dev/stdin".as_ref()].into_iter().chain(method.weights.as_deref()).collect();
    let mut out = Stream::create(output, "y4m", &inputs)?;
    let log = |path: &Option<PathBuf>| {
        path.as_deref().map(|path| Stream::create(path, "jsonl", &inputs)).transpose()
    };
    let (mut tracks, mut spans, frame_rate) = (log(tracks)?, log(spans)?, frames.frame_rate());
    out.write(|out| out.write_all(frames.header()))?;

    let (mut changes, finder) = (Changes::default(), Arc::clone(&detector));
    let frames = frames.map(move |frame| frame.map(|frame| (changes.of(&frame), frame)));
    let find = move |job: Result<(Change, Frame)>| {
        job.and_then(|(change, frame)| Ok((change.detect(&*finder, &frame)?, change, frame)))
    };
    let (mut tracker, mut hold, mut ending) = (Tracker::default(), Hold::new(arguments.hold.into()), Ok(()));
    let hide = |out: &mut Stream, (mut frame, hidden): (Frame, Detections)| {
        redactor.redact_frame(&mut frame, &hidden)?;
        out.write(|out| frame.write_to(out))
    };
    let mut found = Detections::new(0, 0, Vec::new());
    for (number, result) in ordered::map(frames, rayon::current_num_threads() + 1, find).enumerate() {
        let Ok((new, change, mut frame)) = result.map_err(|error| ending = Err(error.in_file(name))) else {
            break;
        };
        found = change.merge(&found, new, &options).map_or_else(|| detector.detect(&frame.to_image()), Ok)?;
        let (regions, tracked) = (found.regions(*level), *draw || tracks.is_some() || spans.is_some());
        let ids = if tracked { tracker.update_with(&frame.brightness(), &regions) } else { Vec::new() };
        tracks.iter_mut().try_for_each(|log| log.write(|log| write_tracks(log, number, &regions, &ids)))?;
        spans
            .iter_mut()
            .try_for_each(|log| log.write(|log| write_spans(log, tracker.ended(), frame_rate)))?;
        if *draw {
            draw_tracks(&mut frame, &regions, &ids);
            out.write(|out| frame.write_to(out))?;
        } else if let Some(held) = hold.push(frame, &found) {
            hide(&mut out, held)?;
        }
        if tracks.iter().chain(&spans).chain([&out]).all(Stream::is_closed) {
            break;
        }
    }
    // A pipe still gets the frames before a damaged one. A file is whole or is not made.
    std::iter::from_fn(|| hold.pop()).try_for_each(|held| hide(&mut out, held))?;
    spans.iter_mut().try_for_each(|log| log.write(|log| write_spans(log, tracker.tracks(), frame_rate)))?;
    ending?;
    tracks.into_iter().chain(spans).chain([out]).try_for_each(Stream::finish).map(|()| ExitCode::SUCCESS)
}
