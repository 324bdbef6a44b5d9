//! From an image to its detections.

mod detect;
mod hard_cases;
mod options;
mod recall;
mod request;
