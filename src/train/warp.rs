//! Perspective maps of points and of pictures.

use image::RgbImage;
use imageproc::geometric_transformations::Projection;

use crate::Image;
use crate::dice::Dice;
use crate::geometry::{Point, Rect};
use crate::passes::for_sampling;

#[derive(Clone, Copy)]
pub(super) struct Warp(Projection);

impl Warp {
    pub(super) fn shift(by: Point) -> Self {
        Self(Projection::translate(by.x, by.y))
    }

    pub(super) fn shifted(self, by: Point) -> Self {
        Self(self.0.and_then(Self::shift(by).0))
    }

    pub(super) fn scaled(self, across: f32, down: f32) -> Self {
        Self(self.0.and_then(Projection::scale(across, down)))
    }

    pub(super) fn turned(self, degrees: f32) -> Self {
        Self(self.0.and_then(Projection::rotate(degrees.to_radians())))
    }

    /// Seen from aside: sheared, and foreshortened by up to `depth` for each unit from the origin.
    pub(super) fn leaning(self, dice: &mut Dice, shear: f32, depth: f32) -> Self {
        let [across, down] = [(); 2].map(|()| dice.normal(shear).clamp(-0.4, 0.4));
        let matrix =
            [1.0, across, 0.0, down, 1.0, 0.0, dice.between(-depth, depth), dice.between(-depth, depth), 1.0];
        Projection::from_matrix(matrix).map_or(self, |lean| Self(self.0.and_then(lean)))
    }

    pub(super) fn of(self, point: Point) -> Point {
        let (x, y) = self.0 * (point.x, point.y);
        Point::new(x, y)
    }

    /// What is mapped to `area`, and some around it.
    pub(super) fn source(self, area: Rect) -> Rect {
        Rect::around(area.corners().map(|corner| Self(self.0.invert()).of(corner)))
    }

    /// Draws `image` onto `picture`, which stays as it is where the image does not reach. `scale`
    /// is about how much the map enlarges.
    pub(super) fn draw(self, image: &Image<'_>, scale: f32, picture: &mut RgbImage) {
        let whole = Rect::new(0.0, 0.0, image.width as f32, image.height as f32);
        let ((source, place), back) =
            (for_sampling(image, self.source(frame(picture)), scale), Self(self.0.invert()));
        for (x, y, pixel) in picture.enumerate_pixels_mut() {
            let at = back.of(Point::new(x as f32 + 0.5, y as f32 + 0.5));
            if whole.contains(at) {
                pixel.0 = source.sample(place(at), |colour| colour).map(|value| (value + 0.5) as u8);
            }
        }
    }
}

pub(super) fn frame(picture: &RgbImage) -> Rect {
    Rect::new(0.0, 0.0, picture.width() as f32, picture.height() as f32)
}
