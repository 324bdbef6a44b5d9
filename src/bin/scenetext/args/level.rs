//! Whether a detector can give the `--level` that is asked for.

use scenetext::{Error, Kind, Level, Result};

pub fn check_level(kind: Kind, level: Level) -> Result<()> {
    match level {
        Level::Char if !kind.finds_chars() => Err(Error::InvalidOption(format!(
            "`{kind}` finds words and lines, not characters: use `unet-gcn`"
        ))),
        _ => Ok(()),
    }
}
