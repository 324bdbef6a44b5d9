//! The command line.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::builder::PossibleValuesParser;
use clap::{Args, Parser, Subcommand, ValueEnum};
use scenetext::dataset;
use scenetext::eval::Protocol;
use scenetext::geometry::Rect;
use scenetext::{Device, Error, InstructionSet, Kind, Level, Options, Order, Precision, Result};

/// Parses one of the library's named enums, and lists its values in the help.
macro_rules! one_of {
    ($type:ty) => {
        clap::builder::TypedValueParser::try_map(
            clap::builder::PossibleValuesParser::new(<$type>::ALL.iter().map(|value| value.name())),
            |name| name.parse::<$type>(),
        )
    };
}
#[cfg(feature = "train")]
pub(crate) use one_of;

/// Finds text in photographs, screenshots and scans.
#[derive(Parser)]
#[command(version)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Find the words and lines in images.
    Detect(Detect),
    /// Score detectors, weights or saved detections against labels.
    Eval(Eval),
    /// Fine-tune a detector on labelled images, or train one from scratch.
    Train(Box<crate::train::Train>),
    /// Make pictures of synthetic text, with labels.
    Synth(crate::train::Synth),
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Format {
    /// A table for each image.
    Text,
    /// A line of JSON for each image.
    Jsonl,
}

#[derive(Args)]
pub struct Detect {
    /// Image files, or folders to search. `-` reads paths from standard input, one to a line.
    #[arg(value_name = "PATH", required = true)]
    pub paths: Vec<PathBuf>,

    /// What to report.
    #[arg(long, default_value_t, value_parser = one_of!(Level))]
    pub level: Level,

    /// How to print it.
    #[arg(long, value_enum, default_value_t = Format::Text)]
    pub format: Format,

    /// Save each image with its text outlined, as DIR/NAME.outlined.png.
    #[arg(long, value_name = "DIR")]
    pub draw: Option<PathBuf>,

    /// Save pictures of the method's stages, as DIR/NAME.stages.1-STAGE.png and so on.
    #[arg(long, value_name = "DIR")]
    pub stages: Option<PathBuf>,

    /// Add the time from decoded pixels to polygons, and take the images one at a time.
    #[arg(long)]
    pub timings: bool,

    /// Refuse larger images.
    #[arg(long, value_name = "N", default_value_t = 300.0, value_parser = positive)]
    pub max_megapixels: f64,

    /// The method.
    #[arg(long = "detector", value_name = "NAME", default_value_t, value_parser = one_of!(Kind))]
    pub kind: Kind,

    /// A weight file to use in place of the built-in weights.
    #[arg(long, value_name = "FILE")]
    pub weights: Option<PathBuf>,

    #[command(flatten)]
    pub options: DetectorArguments,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum EvalFormat {
    /// One table, in percent.
    Text,
    /// A line of JSON for each detector, with figures from 0 to 1.
    Json,
}

#[derive(Args)]
pub struct Eval {
    /// A label file, or a folder of them.
    pub labels: PathBuf,

    /// A method to score, or `all`. May be given more than once [default: pse].
    #[arg(long = "detector", value_name = "NAME", value_delimiter = ',')]
    #[arg(value_parser = PossibleValuesParser::new(Kind::ALL.iter().map(|kind| kind.name()).chain(["all"])))]
    pub detectors: Vec<String>,

    /// A weight file to score. May be given more than once.
    #[arg(long, value_name = "FILE")]
    pub weights: Vec<PathBuf>,

    /// Saved detections to score: JSON Lines, or any label format. May be given more than once.
    #[arg(long, value_name = "FILE")]
    pub detections: Vec<PathBuf>,

    /// What to score [default: word, and saved detections as they are].
    #[arg(long, value_parser = one_of!(Level))]
    pub level: Option<Level>,

    /// The rule for matching detections to labels.
    #[arg(long, default_value_t, value_parser = one_of!(Protocol))]
    pub protocol: Protocol,

    /// How to print the scores.
    #[arg(long, value_enum, default_value_t = EvalFormat::Text)]
    pub format: EvalFormat,

    /// Write DIR/index.html, with the precision-recall curve and the worst images.
    #[arg(long, value_name = "DIR")]
    pub report: Option<PathBuf>,

    /// The labels' format [default: worked out].
    #[arg(long, value_name = "NAME", value_parser = one_of!(dataset::Format))]
    pub label_format: Option<dataset::Format>,

    /// The folder that has the images [default: searched for near the labels].
    #[arg(long, value_name = "DIR")]
    pub images: Option<PathBuf>,

    /// The labels are for the images as they are stored, before their EXIF rotation.
    #[arg(long)]
    pub labels_before_exif: bool,

    #[command(flatten)]
    pub options: DetectorArguments,
}

#[derive(Args)]
#[command(next_help_heading = "Detector")]
pub struct DetectorArguments {
    /// Look once, with the image enlarged by this factor [default: scales chosen for each image].
    #[arg(long, value_name = "FACTOR", conflicts_with = "long_side")]
    scale: Option<f32>,

    /// Look once, with the image scaled so that its longer side has this many pixels.
    #[arg(long, value_name = "PIXELS")]
    long_side: Option<u32>,

    /// Report only words in this rectangle. May be given more than once.
    #[arg(long, value_name = "X,Y,W,H", value_parser = rectangle, allow_hyphen_values = true)]
    search: Vec<Rect>,

    /// Leave out words in this rectangle. May be given more than once.
    #[arg(long, value_name = "X,Y,W,H", value_parser = rectangle, allow_hyphen_values = true)]
    ignore: Vec<Rect>,

    /// Leave out words that are lower than this.
    #[arg(long, value_name = "PIXELS")]
    min_height: Option<f32>,

    /// Leave out words that are higher than this.
    #[arg(long, value_name = "PIXELS")]
    max_height: Option<f32>,

    /// Widen each region on all sides by this share of its height.
    #[arg(long, value_name = "SHARE", default_value_t = 0.0)]
    margin: f32,

    /// The order of the lines: column by column, or straight across as on a receipt.
    #[arg(long, default_value_t, value_parser = one_of!(Order), help_heading = "Reading order")]
    order: Order,

    /// Go from right to left, as in Arabic and Hebrew.
    #[arg(long, help_heading = "Reading order")]
    right_to_left: bool,

    /// The widest gap inside a line, in text heights [default: the detector decides].
    #[arg(long, value_name = "HEIGHTS", help_heading = "Reading order")]
    max_gap: Option<f32>,

    /// The least score to report, from 0 to 1 [default: the detector's own].
    #[arg(long, value_name = "SCORE")]
    min_score: Option<f32>,

    /// Where the network runs.
    #[arg(long, default_value_t, value_parser = one_of!(Device), help_heading = "Processor")]
    device: Device,

    #[command(flatten, next_help_heading = "Processor")]
    threads: Threads,

    /// The number format. `auto` is int8 where the weights and the processor allow it, and else bf16 or f32.
    #[arg(long, default_value_t, value_parser = one_of!(Precision), help_heading = "Processor")]
    precision: Precision,

    /// Run the network on no instruction set beyond this one.
    #[arg(long, value_name = "SET", value_parser = one_of!(InstructionSet), help_heading = "Processor")]
    max_isa: Option<InstructionSet>,
}

#[derive(Args)]
pub struct Threads {
    /// How many threads work [default: one for each core, and two with a GPU].
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,
}

impl Threads {
    /// Sizes rayon's global pool. Nothing may have used it yet.
    pub fn start(&self, device: Device) -> Result<()> {
        // Threads that wait for the GPU leave their cores to others, which decode and post-process.
        let twice = || std::thread::available_parallelism().map_or(0, |cores| 2 * cores.get());
        let count = self.threads.map_or(if device == Device::Gpu { twice() } else { 0 }, NonZeroUsize::get);
        let pool = rayon::ThreadPoolBuilder::new().num_threads(count);
        pool.build_global()
            .map_err(|error| Error::InvalidOption(format!("the threads can't be started: {error}")))
    }
}

impl DetectorArguments {
    pub fn start_threads(&self) -> Result<()> {
        self.threads.start(self.device)
    }

    pub fn options(&self) -> Options {
        fn set<T>(
            options: Options,
            values: impl IntoIterator<Item = T>,
            with: fn(Options, T) -> Options,
        ) -> Options {
            values.into_iter().fold(options, with)
        }
        let options = (Options::default().with_precision(self.precision).with_margin(self.margin))
            .with_device(self.device)
            .with_order(self.order)
            .with_right_to_left(self.right_to_left);
        let options = set(options, self.scale, Options::with_scale);
        let options = set(options, self.long_side, Options::with_long_side);
        let options = set(options, self.search.clone(), Options::with_search);
        let options = set(options, self.ignore.clone(), Options::with_ignore);
        let options = set(options, self.min_height, Options::with_min_height);
        let options = set(options, self.max_height, Options::with_max_height);
        let options = set(options, self.min_score, Options::with_min_score);
        let options = set(options, self.max_gap, Options::with_max_gap);
        set(options, self.max_isa, Options::with_max_instruction_set)
    }
}

fn positive(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|&number| number > 0.0).ok_or("expected a number above 0")
}

fn rectangle(text: &str) -> Result<Rect, &'static str> {
    match text.split(',').map(|number| number.trim().parse()).collect::<Result<Vec<f32>, _>>().as_deref() {
        Ok(&[left, top, width, height]) => Ok(Rect::new(left, top, width, height)),
        _ => Err("expected left, top, width and height in pixels, such as 10,20,300,40"),
    }
}
