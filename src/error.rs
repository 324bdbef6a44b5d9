//! The crate's one error type.

use std::fmt;
use std::ops::Deref;
use std::path::{Path, PathBuf};

use rayon::iter::ParallelIterator;

/// A result whose error is [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Everything that can go wrong. Each message is complete: it names the file, where there is one,
/// and the cause. The error of another library that lies behind it is in its chain of
/// [sources](std::error::Error::source).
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
        #[source]
        cause: Box<Error>,
    },

    /// Another error, and the page that it is about, in a file that has several.
    #[error("page {page}: {cause}")]
    #[non_exhaustive]
    Page {
        /// Counted from 1.
        page: usize,
        /// What is wrong with it.
        #[source]
        cause: Box<Error>,
    },

    /// Reading or writing failed.
    #[error("{0}")]
    Io(#[from] std::io::Error),

    /// There are no bytes to decode.
    #[error("the file is empty")]
    Empty,

    /// The bytes are not an image, or are one of a kind that can't be read.
    #[error(transparent)]
    UnsupportedImage(Reason),

    /// The image is damaged or cut short.
    #[error("the image is damaged: {0}")]
    DamagedImage(#[source] Reason),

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
    InvalidWeights(#[source] Reason),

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
    #[error(transparent)]
    InvalidLabels(Reason),

    /// An option has a value that can't be used.
    #[error("{0}")]
    InvalidOption(String),

    /// A network could not be planned or run.
    #[error("the network can't run: {0}")]
    Network(String),

    /// The detection was [cancelled](crate::Cancel).
    #[error("the detection was cancelled")]
    Cancelled,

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

/// What is wrong with some data, as a `str`. Its [source](std::error::Error::source) is the error of the
/// decoder or parser that found it, if there is one.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct Reason {
    message: String,
    #[source]
    source: Option<Box<dyn std::error::Error + Send + Sync>>,
}

impl Reason {
    /// `message` should say what `source` does, since only it is displayed.
    pub(crate) fn new(
        message: impl fmt::Display,
        source: impl std::error::Error + Send + Sync + 'static,
    ) -> Self {
        Self { message: message.to_string(), source: Some(Box::new(source)) }
    }

    /// In the words of `source` itself.
    pub(crate) fn of(source: impl std::error::Error + Send + Sync + 'static) -> Self {
        Self::new(source.to_string(), source)
    }
}

impl From<String> for Reason {
    fn from(message: String) -> Self {
        Self { message, source: None }
    }
}

impl From<&str> for Reason {
    fn from(message: &str) -> Self {
        message.to_owned().into()
    }
}

impl Deref for Reason {
    type Target = str;

    fn deref(&self) -> &str {
        &self.message
    }
}

/// Runs `work`, and names `path` in its error.
pub(crate) fn about<T>(path: &Path, work: impl FnOnce() -> Result<T>) -> Result<T> {
    work().map_err(|error| error.in_file(path))
}

/// All the values, or the first error in their order. rayon's own `collect` gives whichever error a thread
/// meets first, which differs from run to run.
pub(crate) fn in_order<T: Send>(results: impl ParallelIterator<Item = Result<T>>) -> Result<Vec<T>> {
    results.collect::<Vec<_>>().into_iter().collect()
}

/// An [`Error::InvalidOption`] that states `rule`, unless it `holds`.
pub(crate) fn require(holds: bool, rule: &str) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::InvalidOption(rule.into())) }
}
