//! The arguments of `scenetext detect`.

use std::path::{Component, PathBuf};

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use scenetext::output::{Cropper, Redactor, export};
use scenetext::{Error, Level, Result};
use serde::{Serialize, Serializer};

use super::{DetectorArguments, Method, one_of};

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Text,
    Jsonl,
    Export(export::Format),
}

impl Format {
    fn parser() -> impl TypedValueParser<Value = Self> {
        let names =
            ["text", "jsonl"].into_iter().chain(export::Format::ALL.iter().map(|format| format.name()));
        PossibleValuesParser::new(names).try_map(|name| match &name[..] {
            "text" => Ok(Self::Text),
            "jsonl" => Ok(Self::Jsonl),
            other => other.parse().map(Self::Export),
        })
    }

    pub fn export(self) -> Option<export::Format> {
        if let Self::Export(format) = self { Some(format) } else { None }
    }
}

#[derive(Args, Serialize)]
pub struct Hiding {
    /// Blur in place of the black fill. Text can sometimes be worked out from a blur.
    #[arg(long)]
    blur: bool,

    /// What to paint with: black, white, #rrggbb, or background for the colour around each text.
    #[arg(long, value_name = "COLOUR", conflicts_with = "blur")]
    fill: Option<String>,

    /// Hide this much more on all sides, as a fraction of the text's height.
    #[arg(long, value_name = "FRACTION", default_value_t = Redactor::MARGIN)]
    redact_margin: f32,
}

impl Hiding {
    pub fn redactor(&self) -> Result<Redactor> {
        let redactor = Redactor::new(self.redact_margin)?.with_blur(self.blur);
        self.fill.as_ref().map_or(Ok(redactor), |fill| Ok(redactor.with_fill(fill.parse()?)))
    }
}

// Those that are serialized change the rows or the files, and so must stay the same in a job that is resumed.
#[derive(Args, Serialize)]
pub struct Detect {
    /// Image files, or folders to search. `-` is standard input: an image, or paths, one to a line.
    #[arg(value_name = "PATH", required = true)]
    #[serde(skip)]
    pub paths: Vec<PathBuf>,

    /// What to report.
    #[arg(long, default_value_t, value_parser = one_of!(Level))]
    pub level: Level,

    /// A table for each image, a line of JSON for each, or an export.
    #[arg(long, default_value = "text", value_parser = Format::parser())]
    #[serde(skip)]
    pub format: Format,

    /// Where an export's files go. Without it, paddle and coco are printed.
    #[arg(long, value_name = "DIR")]
    #[serde(skip)]
    pub out: Option<PathBuf>,

    /// Save each image with its text outlined, as DIR/NAME.outlined.png.
    #[arg(long, value_name = "DIR")]
    #[serde(serialize_with = "plain_path")]
    pub draw: Option<PathBuf>,

    /// Save pictures of the method's stages, as DIR/NAME.stages.1-STAGE.png and so on.
    #[arg(long, value_name = "DIR")]
    #[serde(serialize_with = "plain_path")]
    pub stages: Option<PathBuf>,

    /// Save each region upright, as DIR/NAME.crops.0000.png and so on, listed in DIR/NAME.crops.jsonl.
    #[arg(long, value_name = "DIR")]
    #[serde(serialize_with = "plain_path")]
    pub crops: Option<PathBuf>,

    /// The height of a crop, with its margin.
    #[arg(long, value_name = "PIXELS", default_value_t = Cropper::HEIGHT, requires = "crops")]
    pub crop_height: u32,

    /// The margin on all sides of a crop, as a fraction of the text's height.
    #[arg(long, value_name = "FRACTION", default_value_t = Cropper::MARGIN, requires = "crops")]
    pub crop_margin: f32,

    /// Save each image with its text hidden, as DIR/NAME.redacted.png. It implies --high-recall.
    #[arg(long, value_name = "DIR")]
    #[serde(serialize_with = "plain_path")]
    pub redact: Option<PathBuf>,

    #[command(flatten)]
    #[serde(flatten)]
    pub hiding: Hiding,

    /// Use saved or corrected detections in place of a detector: JSON Lines, or any label format.
    #[arg(long, value_name = "FILE", conflicts_with_all = ["stages", "kind", "weights", "search", "ignore", "min_score", "min_height", "max_height", "margin"])]
    #[serde(serialize_with = "plain_path")]
    pub detections: Option<PathBuf>,

    /// Add JSON Lines to FILE in place of printing them, and skip the images that it already has.
    #[arg(long, value_name = "FILE", conflicts_with = "skip")]
    #[serde(skip)]
    pub resume: Option<PathBuf>,

    /// Skip the images that the JSON Lines in FILE already have.
    #[arg(long, value_name = "FILE")]
    #[serde(skip)]
    pub skip: Option<PathBuf>,

    /// Add the time from decoded pixels to polygons, and take the images one at a time.
    #[arg(long)]
    #[serde(skip)]
    pub timings: bool,

    /// Refuse larger images.
    #[arg(long, value_name = "N", default_value_t = 300.0, value_parser = positive)]
    #[serde(skip)]
    pub max_megapixels: f64,

    #[command(flatten)]
    #[serde(skip)]
    pub method: Method,

    #[command(flatten)]
    #[serde(flatten)]
    pub options: DetectorArguments,
}

impl Detect {
    /// Checks the rules between options that clap can't.
    pub fn settle(&mut self) -> Result<()> {
        let broken = match self.format.export() {
            Some(format) if self.out.is_none() && !format.is_list() => {
                format!("`{format}` has a file for each image: name their folder with --out DIR")
            }
            Some(_) if self.resume.is_some() => "--resume writes JSON Lines, and no other format".into(),
            None if self.out.is_some() => "--out is for exports: choose one with --format".into(),
            _ if self.hiding.blur && self.redact.is_none() => "--blur needs --redact DIR".into(),
            _ if self.hiding.fill.is_some() && self.redact.is_none() => "--fill needs --redact DIR".into(),
            _ => {
                self.format = if self.resume.is_some() { Format::Jsonl } else { self.format };
                return Ok(());
            }
        };
        Err(Error::InvalidOption(broken))
    }

    /// The folders in which it saves files.
    pub fn folders(&self) -> impl Iterator<Item = &PathBuf> {
        [&self.out, &self.draw, &self.stages, &self.crops, &self.redact].into_iter().flatten()
    }

    /// Whether it must know all its images before it starts on one.
    pub fn needs_all_paths(&self) -> bool {
        self.folders().next().is_some() || self.detections.is_some()
    }
}

fn positive(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|&number| number > 0.0).ok_or("expected a number above 0")
}

/// So that `./out/` is the same as `out`.
fn plain_path<S: Serializer>(path: &Option<PathBuf>, serializer: S) -> Result<S::Ok, S::Error> {
    let Some(path) = path else { return serializer.serialize_none() };
    let plain: PathBuf = path.components().filter(|part| *part != Component::CurDir).collect();
    serializer.serialize_str(&if plain.as_os_str().is_empty() { ".".into() } else { plain.to_string_lossy() })
}
