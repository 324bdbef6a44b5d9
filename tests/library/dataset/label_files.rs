//! Folders of labels and their images.

use std::fs;

use scenetext::image::{GrayImage, ImageFormat};
use tempfile::TempDir;

/// A folder of these files. Those whose text is [`IMAGE`] are white images of 200×100.
pub fn folder(files: &[(&str, &str)]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for &(name, text) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        match text {
            IMAGE => GrayImage::from_pixel(200, 100, [255].into())
                .save_with_format(path, ImageFormat::Png)
                .unwrap(),
            text => fs::write(path, text).unwrap(),
        }
    }
    folder
}

pub const IMAGE: &str = "an image";
