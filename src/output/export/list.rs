//! The formats that have many images in one file.

use super::{Export, Format, json};
use crate::Result;
use crate::error::require;

/// Makes a label file of many images piece by piece, so that it can be written as they are done.
#[derive(Debug)]
pub struct LabelList {
    format: Format,
    /// COCO's entries for them, which come after all the annotations.
    images: Vec<String>,
    annotations: usize,
}

const COCO_START: &str = "{\"annotations\":[\n";

impl LabelList {
    /// Fails unless the format [is a list](Format::is_list).
    pub fn new(format: Format) -> Result<Self> {
        require(format.is_list(), &format!("`{format}` has a file for each image"))?;
        Ok(Self { format, images: Vec::new(), annotations: 0 })
    }

    /// The next piece of the file. After an error, the file can go on without that image.
    pub fn add(&mut self, export: Export<'_>) -> Result<String> {
        if self.format == Format::Paddle {
            return json::paddle(export);
        }
        self.images.push(json::coco_image(export, self.images.len() + 1)?);
        let mut text = String::new();
        for region in export.regions() {
            text += if self.annotations == 0 { COCO_START } else { ",\n" };
            self.annotations += 1;
            text += &json::coco_annotation(region, self.annotations, self.images.len());
        }
        Ok(text)
    }

    /// The last piece.
    pub fn finish(self) -> String {
        if self.format == Format::Paddle {
            return String::new();
        }
        let (start, images) =
            (if self.annotations == 0 { COCO_START } else { "\n" }, self.images.join(",\n"));
        format!("{start}],\"images\":[\n{images}\n],\"categories\":[{{\"id\":1,\"name\":\"text\"}}]}}\n")
    }
}
