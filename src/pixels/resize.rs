//! Resizes images with a triangle filter, straight from rows of any stride.

use pic_scale::{
    ImageSize, ImageStore, ImageStoreMut, PicScaleError, Resampling, ResamplingFunction, Scaler,
};

use super::image::Image;

type Plan<const N: usize> = Result<std::sync::Arc<Resampling<u8, N>>, PicScaleError>;

/// `image` resampled to a size that is not empty.
pub(crate) fn resized(image: &Image<'_>, [width, height]: [u32; 2]) -> Image<'static> {
    let scaler = Scaler::new(ResamplingFunction::Bilinear);
    let from = ImageSize::new(image.width as usize, image.height as usize);
    let to = ImageSize::new(width as usize, height as usize);
    let data = match image.channels {
        1 => resample(image, scaler.plan_planar_resampling(from, to)),
        _ => resample(image, scaler.plan_rgb_resampling(from, to)),
    };
    Image::packed(data.expect("neither size is empty"), width, height, image.channels)
}

fn resample<const N: usize>(image: &Image<'_>, plan: Plan<N>) -> Result<Vec<u8>, PicScaleError> {
    let plan = plan?;
    let (ImageSize { width, height }, to) = (plan.source_size(), plan.target_size());
    let buffer = image.data[..image.stride * (height - 1) + width * N].into();
    let source = ImageStore { buffer, channels: N, width, height, stride: image.stride, bit_depth: 8 };
    let mut data = vec![0; to.width * to.height * N];
    plan.resample(&source, &mut ImageStoreMut::from_slice(&mut data, to.width, to.height)?)?;
    Ok(data)
}

#[cfg(test)]
mod tests {
    use image::imageops::{FilterType, resize};

    use super::*;

    #[test]
    fn parts_of_any_shape_agree_with_the_image_crate() {
        let sizes = [[37, 23], [37, 9], [26, 23], [90, 51], [5, 3], [1, 40], [1, 1]];
        for channels in [1, 3] {
            let values = (0..90 * 51 * channels).map(|i| (i * i % 256) as u8);
            let image = Image::packed(values.collect(), 90, 51, channels);
            for (from, to) in sizes.into_iter().flat_map(|from| sizes.map(|to| (from, to))) {
                let part = image.crop(90 - from[0], 51 - from[1], from[0], from[1]);
                let ours = resized(&part, to).to_rgb8();
                let theirs = resize(&part.to_rgb8(), to[0], to[1], FilterType::Triangle);
                let worst = ours.iter().zip(theirs.iter()).map(|(a, b)| a.abs_diff(*b)).max();
                assert!(worst <= Some(2), "{channels} channels, {from:?} to {to:?}: {worst:?}");
            }
        }
    }
}
