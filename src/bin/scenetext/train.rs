//! `scenetext train` and `scenetext synth`.

use std::io::{self, Write};
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::atomic::{AtomicBool, Ordering};

use clap::Args;
use indicatif::{FormattedDuration, ProgressBar, ProgressStyle};
use scenetext::train::{self, Art, Check, Run, Settings, Source};
use scenetext::{Device, Kind, Level, Result, dataset};

use crate::args::{Threads, one_of};
use crate::stderr::progress_bar;

/// The exit status of a process that Ctrl-C has ended.
const INTERRUPTED: u8 = 130;

#[derive(Args)]
pub struct Train {
    /// Label files, or folders of them.
    #[arg(value_name = "LABELS", required_unless_present_any = ["resume", "config"])]
    labels: Vec<PathBuf>,

    /// A new or empty folder for the run. It gets weights.safetensors.
    #[arg(long, value_name = "DIR")]
    out: PathBuf,

    /// Go on with the run in DIR from its last checkpoint.
    #[arg(long)]
    resume: bool,

    /// A TOML file of settings, such as an earlier run's. The other options override it.
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,

    /// The method [default: that of the file of --from, or else pse].
    #[arg(long, value_name = "NAME", value_parser = one_of!(Kind))]
    detector: Option<Kind>,

    /// The first weights [default: pretrained, or scratch if a network is chosen].
    #[arg(long, value_name = "pretrained|scratch|FILE")]
    from: Option<PathBuf>,

    /// Train for this long [default: 10].
    #[arg(long, value_name = "N", conflicts_with = "steps")]
    minutes: Option<f64>,

    /// Train for this many batches.
    #[arg(long, value_name = "N")]
    steps: Option<u32>,

    /// The crops in a step [default: 8].
    #[arg(long, value_name = "N")]
    batch: Option<usize>,

    /// The side of a crop in pixels, a multiple of 64 [default: 384].
    #[arg(long, value_name = "N")]
    crop: Option<u32>,

    /// The highest learning rate [default: 1e-4, or 2e-3 from random weights].
    #[arg(long, value_name = "R")]
    rate: Option<f64>,

    /// The seed of the split, the crops and any random weights [default: 0].
    #[arg(long, value_name = "N")]
    seed: Option<u32>,

    /// Where to train [default: cpu].
    #[arg(long, value_parser = one_of!(Device))]
    device: Option<Device>,

    #[command(flatten)]
    threads: Threads,

    /// Labels of the pictures by which the best weights are chosen [default: some of the others].
    #[arg(long, value_name = "LABELS", help_heading = "Labels")]
    val: Vec<PathBuf>,

    /// A folder of pictures that have no text. May be given more than once.
    #[arg(long, value_name = "DIR", requires = "labels", help_heading = "Labels")]
    no_text: Vec<PathBuf>,

    /// Whether the labels are words or lines [default: worked out for each set].
    #[arg(long, value_parser = one_of!(Level), requires = "labels", help_heading = "Labels")]
    level: Option<Level>,

    /// The labels' format [default: worked out].
    #[arg(long, value_name = "NAME", value_parser = one_of!(dataset::Format), requires = "labels", help_heading = "Labels")]
    label_format: Option<dataset::Format>,

    /// The folder that has the images [default: searched for near the labels].
    #[arg(long, value_name = "DIR", requires = "labels", help_heading = "Labels")]
    images: Option<PathBuf>,

    /// The labels are for the images as they are stored, before their EXIF rotation.
    #[arg(long, requires = "labels", help_heading = "Labels")]
    labels_before_exif: bool,

    /// The size of a network that is trained from scratch [default: compact].
    #[arg(long, value_parser = ["compact", "paper"], help_heading = "Network")]
    network: Option<String>,

    /// The backbone of the paper's network [default: res2next].
    #[arg(long, value_parser = ["resnet", "resnext", "res2net", "res2next"], help_heading = "Network")]
    backbone: Option<String>,

    /// ImageNet weights for the backbone: a safetensors file of timm's.
    #[arg(long, value_name = "FILE", help_heading = "Network")]
    backbone_weights: Option<PathBuf>,

    /// Leave mixed pooling out of the paper's network.
    #[arg(long, help_heading = "Network")]
    no_mixed_pooling: bool,

    /// Mix in no synthetic text, so that only the labelled kind of text is learned.
    #[arg(long, help_heading = "Synthetic text")]
    no_synthetic: bool,

    #[command(flatten)]
    art: ArtArguments,
}

#[derive(Args)]
#[command(next_help_heading = "Synthetic text")]
struct ArtArguments {
    /// A font, or a folder of them. May be given more than once [default: the machine's].
    #[arg(long, value_name = "PATH")]
    fonts: Vec<PathBuf>,

    /// Use only the built-in font, so that every machine draws the same.
    #[arg(long, conflicts_with = "fonts")]
    no_system_fonts: bool,

    /// A picture without text, or a folder of them. May be given more than once [default: drawn].
    #[arg(long, value_name = "PATH")]
    backgrounds: Vec<PathBuf>,

    /// A text file whose words are written [default: made-up words in 14 scripts].
    #[arg(long, value_name = "FILE")]
    words: Option<PathBuf>,
}

#[derive(Args)]
pub struct Synth {
    /// A new or empty folder for the pictures and their labels.
    #[arg(long, value_name = "DIR")]
    out: PathBuf,

    /// How many pictures.
    #[arg(long, value_name = "N", default_value_t = 100)]
    count: u64,

    /// Their size in pixels.
    #[arg(long, value_name = "WxH", default_value = "640x480", value_parser = size)]
    size: [u32; 2],

    /// The same seed and art give the same pictures.
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,

    #[command(flatten)]
    threads: Threads,

    #[command(flatten)]
    art: ArtArguments,
}

fn size(text: &str) -> Result<[u32; 2], &'static str> {
    let (width, height) = text.split_once(['x', 'X', '×']).unwrap_or((text, text));
    width
        .parse()
        .ok()
        .zip(height.parse().ok())
        .map(Into::into)
        .ok_or("expected a width and a height, such as 640x480")
}

/// `thing`, changed by `with` if there is a `value`.
fn set<T, V>(thing: T, value: Option<V>, with: impl Fn(T, V) -> T) -> T {
    value.into_iter().fold(thing, with)
}

fn given<T>(values: Vec<T>) -> Option<Vec<T>> {
    Some(values).filter(|values| !values.is_empty())
}

impl ArtArguments {
    fn over(&self, art: Art) -> Art {
        let art = set(art, given(self.fonts.clone()), Art::with_fonts);
        let art = set(art, given(self.backgrounds.clone()), Art::with_backgrounds);
        let art = set(art, self.no_system_fonts.then_some(false), Art::with_system_fonts);
        set(art, self.words.clone(), Art::with_words)
    }
}

impl Train {
    fn sources(&self, paths: &[PathBuf]) -> Vec<Source> {
        let source = |path: &PathBuf| {
            let source = set(
                Source::from(path).with_before_exif(self.labels_before_exif),
                self.level,
                Source::with_level,
            );
            set(set(source, self.label_format, Source::with_format), self.images.clone(), Source::with_images)
        };
        paths.iter().map(source).collect()
    }

    /// `settings`, with what the command line says in place of what they say.
    fn over(&self, settings: Settings) -> Settings {
        let labels =
            self.sources(&self.labels).into_iter().chain(self.no_text.iter().map(Source::without_text));
        let network = |key| move |settings: Settings, value: &str| settings.with_network(key, value);
        let settings = set(settings, given(labels.collect()), Settings::with_labels);
        let settings = set(settings, given(self.sources(&self.val)), Settings::with_val);
        let settings = set(settings, self.detector, Settings::with_detector);
        let settings = set(settings, self.from.clone().map(Into::into), Settings::with_start);
        let settings = set(settings, self.minutes, Settings::with_minutes);
        let settings = set(settings, self.steps, Settings::with_steps);
        let settings = set(settings, self.batch, Settings::with_batch);
        let settings = set(settings, self.crop, Settings::with_crop);
        let settings = set(settings, self.rate, Settings::with_rate);
        let settings = set(settings, self.seed, Settings::with_seed);
        let settings = set(settings, self.device, Settings::with_device);
        let settings = set(settings, self.no_synthetic.then_some(0.0), Settings::with_synthetic);
        let settings = set(settings, self.backbone_weights.clone(), Settings::with_backbone_weights);
        let settings = set(settings, self.network.as_deref(), network("config"));
        let settings = set(settings, self.backbone.as_deref(), network("backbone"));
        let settings = set(settings, self.no_mixed_pooling.then_some(false), |settings, on| {
            settings.with_network("mixed_pooling", on)
        });
        settings.with_art(|art| self.art.over(art))
    }
}

fn say(line: impl std::fmt::Display) {
    // A run is not given up because no one is listening.
    let _ = writeln!(io::stderr(), "{line}");
}

fn described(check: Check) -> String {
    let [f, words, lines] = [check.f(), check.word_f(), check.line_f()].map(|f| 100.0 * f);
    format!("step {}: F {f:.1} (words {words:.1}, lines {lines:.1})", check.step())
}

pub fn train(arguments: Train) -> Result<ExitCode> {
    static STOP: AtomicBool = AtomicBool::new(false);
    arguments.threads.start(Device::Cpu)?;
    let config = arguments.config.as_ref().map(Settings::open).transpose()?;
    let run = if arguments.resume {
        Run::resume(&arguments.out, |saved| arguments.over(config.unwrap_or(saved)))?
    } else {
        Run::create(&arguments.out, arguments.over(config.unwrap_or_default()))?
    };
    run.notes().iter().for_each(say);
    let on_signal = || {
        // The second one does not wait for the step to end.
        if STOP.swap(true, Ordering::Relaxed) {
            std::process::exit(INTERRUPTED.into());
        }
    };
    ctrlc::set_handler(on_signal).map_err(io::Error::other)?;

    let style = ProgressStyle::with_template("{wide_bar} {percent}% {msg}").expect("the template is valid");
    let bar = ProgressBar::new(1000).with_style(style);
    let outcome = run.train(|progress| {
        if let Some(check) = progress.check() {
            let loss =
                if check.step() > 0 { format!(", loss {:.3}", progress.loss()) } else { String::new() };
            bar.suspend(|| {
                say(format_args!(
                    "{}{loss}{}",
                    described(check),
                    if check.is_kept() { ", the best so far" } else { "" }
                ))
            });
        }
        bar.set_position((1000.0 * progress.done()) as u64);
        bar.set_message(format!(
            "step {}, loss {:.3}, {} left",
            progress.step(),
            progress.loss(),
            FormattedDuration(progress.time_left())
        ));
        if STOP.load(Ordering::Relaxed) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    });
    bar.finish_and_clear();
    let (outcome, weights) = (outcome?, arguments.out.join("weights.safetensors"));
    if !outcome.is_finished() {
        say(format_args!("Stopped. To go on: scenetext train --resume --out {}", arguments.out.display()));
        return Ok(INTERRUPTED.into());
    }
    match outcome.best() {
        Some(best) if best.step() > 0 => {
            say(format_args!("{} has the weights of {}", weights.display(), described(best)))
        }
        _ => {
            say(format_args!("Nothing did better than the first weights, so {} has those", weights.display()))
        }
    }
    Ok(ExitCode::SUCCESS)
}

pub fn synth(arguments: Synth) -> Result<ExitCode> {
    let Synth { out, count, size, seed, threads, art } = arguments;
    threads.start(Device::Cpu)?;
    let (synth, bar) = (train::Synth::new(&art.over(Art::default()))?, progress_bar(Some(count)));
    let written = synth.write(&out, count, size, seed, || bar.inc(1));
    bar.finish_and_clear();
    written.map(|()| ExitCode::SUCCESS)
}
