//! The command line.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, Subcommand, ValueEnum};
use scenetext::{Error, InstructionSet, Kind, Level, Options, Precision, Result, Weights};

/// Parses one of the library's named enums, and lists its values in the help.
macro_rules! one_of {
    ($type:ty) => {
        PossibleValuesParser::new(<$type>::ALL.iter().map(|value| value.name()))
            .try_map(|name| name.parse::<$type>())
    };
}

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

    /// Add the time from decoded pixels to polygons, and take the images one at a time.
    #[arg(long)]
    pub timings: bool,

    #[command(flatten)]
    pub detector: DetectorArguments,
}

#[derive(Args)]
#[command(next_help_heading = "Detector")]
pub struct DetectorArguments {
    /// The method.
    #[arg(long = "detector", value_name = "NAME", default_value_t, value_parser = one_of!(Kind))]
    pub kind: Kind,

    /// A weight file to use in place of the built-in weights.
    #[arg(long, value_name = "FILE")]
    weights: Option<PathBuf>,

    /// Look once, with the image scaled so that its longer side has this many pixels.
    #[arg(long, value_name = "PIXELS")]
    long_side: Option<u32>,

    /// The least score to report, from 0 to 1 [default: the detector's own].
    #[arg(long, value_name = "SCORE")]
    min_score: Option<f32>,

    /// How many threads work [default: one for each core].
    #[arg(long, value_name = "N", help_heading = "Processor")]
    threads: Option<NonZeroUsize>,

    /// The number format. `auto` is bf16 where the processor has it.
    #[arg(long, default_value_t, value_parser = one_of!(Precision), help_heading = "Processor")]
    precision: Precision,

    /// Run the network on no instruction set beyond this one.
    #[arg(long, value_name = "SET", value_parser = one_of!(InstructionSet), help_heading = "Processor")]
    max_isa: Option<InstructionSet>,
}

impl DetectorArguments {
    /// Sizes rayon's global pool. Nothing may have used it yet.
    pub fn start_threads(&self) -> Result<()> {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(self.threads.map_or(0, NonZeroUsize::get));
        pool.build_global()
            .map_err(|error| Error::InvalidOption(format!("the threads can't be started: {error}")))
    }

    pub fn options(&self) -> Result<Options> {
        fn set<T>(options: Options, value: Option<T>, with: fn(Options, T) -> Options) -> Options {
            value.into_iter().fold(options, with)
        }
        let options = Options::default().with_precision(self.precision);
        let options =
            set(options, self.weights.as_ref().map(Weights::open).transpose()?, Options::with_weights);
        let options = set(options, self.long_side, Options::with_long_side);
        let options = set(options, self.min_score, Options::with_min_score);
        Ok(set(options, self.max_isa, Options::with_max_instruction_set))
    }
}
