//! The crate's one error type.

use std::path::{Path, PathBuf};

/// A result whose error is [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Everything that can go wrong. Each message is complete: it names the file, where there is one,
/// and the cause.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Another error, and the file that it is about. [`Error::cause`] looks through this.
    #[error("{}: {cause}", path.display())]
    #[non_exhaustive]
    File {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        cause: Box<Error>,
    },

    /// Another error, and the page that it is about, in a file that has several.
    #[error("page {page}: {cause}")]
    #[non_exhaustive]
    Page {
        /// Counted from 1.
        page: usize,
        /// What is wrong with it.
        cause: Box<Error>,
    },

    /// Reading or writing failed.
    #[error(transparent)]
    Io(#[from] std::io::Error),

    /// There are no bytes to decode.
    #[error("the file is empty")]
    Empty,

    /// The bytes are not an image, or are one of a kind that can't be read.
    #[error("{0}")]
    UnsupportedImage(String),

    /// The image is damaged or cut short.
    #[error("the image is damaged: {0}")]
    DamagedImage(String),

    /// The image has more pixels than the limit allows.
    #[error("the image is {width}×{height}, which is over the limit of {} megapixels", *limit as f64 / 1e6)]
    #[non_exhaustive]
    TooLarge {
        /// The width that the image's header gives.
        width: u32,
        /// The height that the image's header gives.
        height: u32,
        /// The most pixels allowed.
        limit: u64,
    },

    /// A pixel buffer does not fit the size, stride or shape given for it.
    #[error("the pixels can't be used: {0}")]
    InvalidPixels(String),

    /// The weights are damaged, or are not in this crate's format.
    #[error("not a usable weight file: {0}")]
    InvalidWeights(String),

    /// The weights are for another detector.
    #[error("the weights are for the detector `{found}`, not for `{expected}`")]
    #[non_exhaustive]
    WrongDetector {
        /// The detector that the weights were given to.
        expected: String,
        /// The detector that they are for.
        found: String,
    },

    /// The weights were written by a later version of this crate.
    #[error(
        "the weights have format version {found}, which is newer than this scenetext reads ({supported}): upgrade scenetext"
    )]
    #[non_exhaustive]
    NewerFormat {
        /// The file's format version.
        found: u32,
        /// The latest one that this crate reads.
        supported: u32,
    },

    /// Labels or saved detections can't be read, or don't go with their images.
    #[error("{0}")]
    InvalidLabels(String),

    /// An option has a value that can't be used.
    #[error("{0}")]
    InvalidOption(String),

    /// A network could not be planned or run.
    #[error("the network can't run: {0}")]
    Network(String),

    /// The GPU was asked for, and there is none that works.
    #[error("there is no usable GPU adapter: {0}")]
    NoGpu(String),

    /// Fonts or words for synthetic text can't be used.
    #[error("{0}")]
    InvalidArt(String),

    /// A folder can't take a training run, or does not hold one that can go on.
    #[error("{0}")]
    InvalidRun(String),

    /// Training was stopped because its numbers were no longer finite.
    #[error("the loss is not finite at step {step}. The last good weights are kept; try a lower `rate`")]
    #[non_exhaustive]
    Diverged {
        /// Counted from 1.
        step: u64,
    },

    /// An error from a [`Scan`](crate::Scan) or [`Detector`](crate::Detector) outside this crate.
    #[error(transparent)]
    Other(Box<dyn std::error::Error + Send + Sync>),
}

impl Error {
    /// This error as being about the file at `path`, unless it names a file already.
    pub fn in_file(self, path: impl AsRef<Path>) -> Self {
        match self {
            Self::File { .. } => self,
            cause => Self::File { path: path.as_ref().into(), cause: Box::new(cause) },
        }
    }

    /// The error without its file and page, to match on.
    pub fn cause(&self) -> &Self {
        match self {
            Self::File { cause, .. } | Self::Page { cause, .. } => cause.cause(),
            other => other,
        }
    }
}

/// Runs `work`, and names `path` in its error.
pub(crate) fn about<T>(path: &Path, work: impl FnOnce() -> Result<T>) -> Result<T> {
    work().map_err(|error| error.in_file(path))
}

/// An [`Error::InvalidOption`] that states `rule`, unless it `holds`.
pub(crate) fn require(holds: bool, rule: &str) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::InvalidOption(rule.into())) }
}
