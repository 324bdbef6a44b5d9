//! The sample pictures at any size.

use scenetext::Image;
use scenetext::image::imageops::{self, FilterType};

pub const SHOP: &[u8] = include_bytes!("../../assets/shop.jpg");
pub const NOTICE: &[u8] = include_bytes!("../../assets/notice.png");

pub fn sized(bytes: &[u8], width: u32, height: u32) -> Image<'static> {
    let resized =
        imageops::resize(&scenetext::decode(bytes).unwrap().to_rgb8(), width, height, FilterType::Triangle);
    scenetext::image::DynamicImage::from(resized).try_into().unwrap()
}

pub fn of_every_size() -> [(&'static str, Image<'static>); 4] {
    [
        ("64x32", sized(SHOP, 64, 32)),
        ("720p", sized(SHOP, 1280, 720)),
        ("12-megapixels", sized(SHOP, 4000, 3000)),
        ("page", sized(NOTICE, 900, 520)),
    ]
}
