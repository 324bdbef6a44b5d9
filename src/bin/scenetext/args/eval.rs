//! The arguments of `scenetext eval`.

use std::path::PathBuf;

use clap::builder::PossibleValuesParser;
use clap::{Args, ValueEnum};
use scenetext::eval::Protocol;
use scenetext::{Kind, Level, dataset};

use super::{DetectorArguments, one_of};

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

    /// A weight file to score, beside the built-in weights unless --detector is given. May be given more than once.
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
