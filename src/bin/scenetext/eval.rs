//! `scenetext eval`.

use std::io::{self, Write};
use std::process::ExitCode;

use scenetext::dataset::Reader;
use scenetext::eval::{Predictions, write_json, write_report, write_table};
use scenetext::{Kind, Options, Result};

use crate::args::{Chosen, Eval, EvalFormat, Method, check_level};
use crate::stderr::progress_bar;
use crate::stream::unless_closed;

/// The threshold of the second run that a report's curve is drawn from.
const CURVE_FROM: f32 = 0.1;

pub fn run(arguments: Eval) -> Result<ExitCode> {
    let Eval { labels, label_format, images, protocol, level, format, report, detections, .. } = &arguments;
    arguments.options.start_threads()?;
    let reader = label_format
        .iter()
        .copied()
        .fold(Reader::default().with_before_exif(arguments.labels_before_exif), Reader::with_format);
    let dataset = images.iter().fold(reader, Reader::with_images).open(labels)?;
    // Everything is loaded before anything is run, so that a mistake shows at once.
    let saved = detections
        .iter()
        .map(|path| Predictions::open(path, &dataset, *level))
        .collect::<Result<Vec<_>>>()?;
    let build = |(name, kind, options): (String, Kind, Options)| {
        check_level(kind, level.unwrap_or_default())?;
        let wider = report.as_ref().map(|_| kind.build(&options.clone().with_min_score(CURVE_FROM)));
        Ok((name, kind.build(&options)?, wider.transpose()?))
    };
    let detectors = contestants(&arguments)?.into_iter().map(build).collect::<Result<Vec<_>>>()?;

    let runs = detectors.len() * (1 + usize::from(report.is_some()));
    let progress = progress_bar(Some((runs * dataset.samples().len()) as u64));
    let detected = detectors.iter().map(|(name, detector, wider)| {
        let run = |detector: &dyn scenetext::Detector| {
            Predictions::detect(name, detector, &dataset, level.unwrap_or_default(), || progress.inc(1))
        };
        Ok((run(&**detector)?, wider.as_deref().map(run).transpose()?))
    });
    let evaluate = |both: Result<(Predictions, Option<Predictions>)>| {
        let (predictions, wider) = both?;
        let evaluation = predictions.evaluate(&dataset, *protocol)?;
        if report.is_some() { evaluation.with_curve(&dataset, wider.as_ref()) } else { Ok(evaluation) }
    };
    let evaluations = detected
        .chain(saved.into_iter().map(|saved| Ok((saved, None))))
        .map(evaluate)
        .collect::<Result<Vec<_>>>();
    progress.finish_and_clear();
    let evaluations = evaluations?;

    // The scores are printed even if the report can't be written, and the other way round.
    let written = report.as_ref().map(|folder| write_report(folder, &dataset, &evaluations)).transpose();
    unless_closed(match format {
        EvalFormat::Text => write_table(io::stdout(), &evaluations),
        EvalFormat::Json => write_json(io::stdout(), &evaluations),
    })?;
    let written = written?;
    for evaluation in &evaluations {
        evaluation
            .notes()
            .iter()
            .try_for_each(|note| writeln!(io::stderr(), "note: {}: {note}", evaluation.name()))?;
    }
    if let Some(path) = written {
        writeln!(io::stderr(), "The report is {}", path.display())?;
    }
    Ok(ExitCode::SUCCESS)
}

/// The detectors to run, each with its name in the table.
fn contestants(arguments: &Eval) -> Result<Vec<(String, Kind, Options)>> {
    let options = arguments.options.options();
    let mut tuned = Vec::new();
    for path in &arguments.weights {
        let Chosen { kind, weights } = Method { kind: None, weights: Some(path.clone()) }.choose()?;
        tuned.push((
            path.display().to_string(),
            kind,
            weights.into_iter().fold(options.clone(), Options::with_weights),
        ));
    }
    let named = |name: &str| arguments.detectors.iter().any(|detector| detector == name);
    let nothing_named = arguments.detectors.is_empty() && tuned.is_empty() && arguments.detections.is_empty();
    let built_in = |&kind: &Kind| {
        // Weights are compared with the built-in ones, but `--detector pse --weights FILE` is one detector.
        let is_tuned = tuned.iter().any(|other| other.1 == kind);
        named("all")
            || (if is_tuned { arguments.detectors.is_empty() } else { named(kind.name()) })
            || (nothing_named && kind == Kind::default())
    };
    let mut all: Vec<_> = Kind::ALL
        .iter()
        .copied()
        .filter(built_in)
        .map(|kind| (kind.to_string(), kind, options.clone()))
        .collect();
    all.extend(tuned);
    Ok(all)
}
