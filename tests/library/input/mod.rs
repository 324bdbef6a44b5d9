//! Files and buffers to pixels.

mod buffers;
mod camera;
mod files;
