//! Labels and saved detections.

mod label_files;
mod labels;
mod labels_as_detections;
