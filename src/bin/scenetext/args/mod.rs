//! The command line.

mod detect;
mod detector;
mod eval;
mod job;
mod level;
mod one_of;

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand};
use scenetext::Level;

pub use self::detect::{Detect, Format, Hiding};
#[cfg(feature = "train")]
pub use self::detector::Threads;
pub use self::detector::{Chosen, DetectorArguments, Method};
pub use self::eval::{Eval, EvalFormat};
pub use self::level::check_level;
pub(crate) use self::one_of::one_of;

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
    Detect(Box<Detect>),
    /// Hide or follow the text in y4m video, in a pipe between two ffmpegs.
    ///
    /// This keeps the sound and the colour tags:
    ///
    /// tags=$(ffprobe -v error -select_streams v:0 -show_entries stream=color_space,color_transfer,color_primaries \
    ///   -of default=nw=1 in.mp4 | sed 's/_space/space/; s/transfer/trc/; s/gbr/smpte170m/' | sort -u | paste -sd: -)
    /// ffmpeg -v error -i in.mp4 -pix_fmt yuv420p -f yuv4mpegpipe - | scenetext video |
    ///   ffmpeg -i - -i in.mp4 -map 0:v -map '1:a?' -vf "setparams=$tags" -c:a copy hidden.mp4
    #[command(verbatim_doc_comment)]
    Video(Video),
    /// Score detectors, weights or saved detections against labels.
    Eval(Eval),
    /// Fine-tune a detector on labelled images, or train one from scratch.
    Train(Box<crate::train::Train>),
    /// Make pictures of synthetic text, with labels.
    Synth(crate::train::Synth),
    /// Write the network of `pse` or `sigma` as an ONNX model.
    Export(Export),
}

#[derive(Args)]
pub struct Video {
    /// A y4m file, or `-` for standard input.
    #[arg(default_value = "-")]
    pub input: PathBuf,

    /// Where to write y4m, or `-` for standard output.
    #[arg(default_value = "-")]
    pub output: PathBuf,

    /// Hide the text, which is the default.
    #[arg(long)]
    redact: bool,

    /// Don't hide the text, but outline it in a colour for each id.
    #[arg(long, conflicts_with_all = ["redact", "blur", "fill", "redact_margin", "hold"])]
    pub draw: bool,

    /// Keep text hidden for this many frames before and after each in which it is found.
    #[arg(long, value_name = "FRAMES", default_value_t = Self::HOLD, value_parser = clap::value_parser!(u16).range(..=300))]
    pub hold: u16,

    #[command(flatten)]
    pub hiding: Hiding,

    /// Write a line of JSON for each frame, with its regions and their ids.
    #[arg(long, value_name = "FILE")]
    pub tracks: Option<PathBuf>,

    /// Write a line of JSON for each id, with its first and last frame and their times.
    #[arg(long, value_name = "FILE")]
    pub spans: Option<PathBuf>,

    /// What to outline, and to give ids to.
    #[arg(long, default_value_t, value_parser = one_of!(Level))]
    pub level: Level,

    #[command(flatten)]
    pub method: Method,

    #[command(flatten)]
    pub options: DetectorArguments,
}

impl Video {
    pub const HOLD: u16 = 10;
}

#[derive(Args)]
pub struct Export {
    /// The model to write, such as pse.onnx.
    pub file: PathBuf,

    #[command(flatten)]
    pub method: Method,
}
