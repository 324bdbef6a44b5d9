//! What the decoders of all the formats take and give.

use std::io::{BufRead, Seek};
use std::panic::{AssertUnwindSafe, catch_unwind};

use image::metadata::Orientation;

use crate::{Error, Image, Reason, Result};

pub(super) trait Source: BufRead + Seek + Send {}

impl<T: BufRead + Seek + Send> Source for T {}

/// What a file says of how a page is displayed.
#[derive(Clone)]
pub(super) struct Metadata {
    pub(super) orientation: Option<Orientation>,
    pub(super) profile: Option<Vec<u8>>,
}

/// A page before it is turned. It is flattened first, so that turning it copies 3 bytes a pixel at most.
pub(super) struct Stored {
    pub(super) image: Image<'static>,
    pub(super) metadata: Metadata,
}

/// The most pixels that a page may have.
#[derive(Clone, Copy, Debug)]
pub(super) struct PixelLimit(pub(super) u64);

impl PixelLimit {
    pub(super) fn check(self, (width, height): (u32, u32)) -> Result<()> {
        if u64::from(width) * u64::from(height) > self.0 {
            Err(Error::TooLarge { width, height, limit: self.0 })
        } else {
            Ok(())
        }
    }
}

/// Runs a decoder, which is others' code on users' bytes, so that one file can't end a whole job.
pub(super) fn guarded<T>(decode: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(decode)).unwrap_or_else(|_| Err(damaged("its decoder gave up")))
}

pub(super) fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::DamagedImage(cause.to_string().into())
}

/// The image is damaged, as a codec's `error` says.
pub(super) fn undecodable(error: impl std::error::Error + Send + Sync + 'static) -> Error {
    Error::DamagedImage(Reason::of(error))
}
