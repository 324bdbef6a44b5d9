//! The arguments that choose a detector and its options, which several commands share.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::Args;
use scenetext::geometry::Rect;
use scenetext::{Detector, Device, Error, InstructionSet, Kind, Options, Order, Precision, Result, Weights};
use serde::Serialize;

use super::one_of;

#[derive(Args)]
#[command(next_help_heading = "Detector")]
pub struct Method {
    /// The method [default: that of the weights, or pse].
    #[arg(long = "detector", value_name = "NAME", value_parser = one_of!(Kind))]
    pub kind: Option<Kind>,

    /// A weight file to use in place of the built-in weights.
    #[arg(long, value_name = "FILE")]
    pub weights: Option<PathBuf>,
}

/// A method, and the weights that are given for it.
pub struct Chosen {
    pub kind: Kind,
    pub weights: Option<Weights>,
}

impl Method {
    pub fn choose(&self) -> Result<Chosen> {
        let weights = self.weights.as_ref().map(Weights::open).transpose()?;
        let kind = match (self.kind, self.weights.as_ref().zip(weights.as_ref())) {
            (None, Some((path, weights))) => {
                weights.detector().parse().map_err(|error: Error| error.in_file(path))?
            }
            (kind, _) => kind.unwrap_or_default(),
        };
        Ok(Chosen { kind, weights })
    }
}

impl Chosen {
    pub fn build(&self, options: Options) -> Result<Box<dyn Detector>> {
        self.kind.build(&self.weights.iter().cloned().fold(options, Options::with_weights))
    }
}

// Those that are serialized change the result, and so must stay the same in a job that is resumed.
#[derive(Args, Serialize)]
#[command(next_help_heading = "Detector")]
pub struct DetectorArguments {
    /// Make one pass, with the image scaled by this factor [default: scales chosen for each image].
    #[arg(long, value_name = "FACTOR", conflicts_with = "long_side")]
    scale: Option<f32>,

    /// Make one pass, with the image scaled so that its longer side has this many pixels.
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

    /// Widen each region on all sides by this fraction of its height.
    #[arg(long, value_name = "FRACTION", default_value_t = 0.0)]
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

    /// The score threshold, from 0 to 1 [default: the detector's own].
    #[arg(long, value_name = "SCORE")]
    min_score: Option<f32>,

    /// Lean towards reporting what may be text, as redaction does.
    #[arg(long)]
    pub high_recall: bool,

    /// Where the network runs.
    #[arg(long, default_value_t, value_parser = one_of!(Device), help_heading = "Processor")]
    #[serde(skip)]
    device: Device,

    #[command(flatten, next_help_heading = "Processor")]
    #[serde(skip)]
    threads: Threads,

    /// The number format. `auto` is int8 where the weights and the processor allow it, and else bf16 or f32.
    #[arg(long, default_value_t, value_parser = one_of!(Precision), help_heading = "Processor")]
    precision: Precision,

    /// Run the network on no instruction set beyond this one.
    #[arg(long, value_name = "SET", value_parser = one_of!(InstructionSet), help_heading = "Processor")]
    #[serde(skip)]
    max_isa: Option<InstructionSet>,
}

#[derive(Args)]
pub struct Threads {
    /// How many threads work, up to eight for each core [default: one for each core, and two with a GPU].
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,
}

impl Threads {
    /// More only wait for each other, each with an image in memory. The result is the same.
    const MOST_PER_CORE: usize = 8;

    /// Sizes rayon's global pool. Nothing may have used it yet.
    pub fn start(&self, device: Device) -> Result<()> {
        let cores = std::thread::available_parallelism().map_or(1, NonZeroUsize::get);
        let count = match self.threads {
            Some(count) => count.get().min(Self::MOST_PER_CORE * cores),
            // Threads that wait for the GPU leave their cores to others, which decode and post-process.
            None if device == Device::Gpu => 2 * cores,
            None => 0,
        };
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
            .with_high_recall(self.high_recall)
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

fn rectangle(text: &str) -> Result<Rect, &'static str> {
    match text.split(',').map(|number| number.trim().parse()).collect::<Result<Vec<f32>, _>>().as_deref() {
        Ok(&[left, top, width, height]) => Ok(Rect::new(left, top, width, height)),
        _ => Err("expected left, top, width and height in pixels, such as 10,20,300,40"),
    }
}
