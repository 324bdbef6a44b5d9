//! Files and buffers to pixels.

mod buffers;
mod files;
