//! An image's background: its colour, and whether it is plain.

use super::image::Image;

/// The median colour along the long sides and of a sample of the inside. Ink is seldom most of
/// either, and not of both at once.
pub(crate) fn background<'a>(image: &'a Image<'_>) -> &'a [u8] {
    let (width, height) = (image.width as usize, image.height as usize);
    let pixel = |x: usize, y: usize| &image.row(y)[x * image.channels..][..image.channels];
    let sides = |i| {
        if width >= height { [pixel(i, 0), pixel(i, height - 1)] } else { [pixel(0, i), pixel(width - 1, i)] }
    };
    let inside = (0..width * height).step_by(width.min(height) / 4 + 1).map(|i| pixel(i % width, i / width));
    let mut sample: Vec<_> = (0..width.max(height)).flat_map(sides).chain(inside).collect();
    let middle = sample.len() / 2;
    sample
        .select_nth_unstable_by_key(middle, |pixel| pixel.iter().map(|&value| u32::from(value)).sum::<u32>())
        .1
}

/// `parts` on the background of the first, with their top left at `corners`.
pub(crate) fn on_background(
    [width, height]: [u32; 2],
    parts: &[Image<'_>],
    corners: impl IntoIterator<Item = [u32; 2]>,
) -> Image<'static> {
    let channels = parts[0].channels;
    let mut data = background(&parts[0]).repeat(width as usize * height as usize);
    for (part, [left, top]) in parts.iter().zip(corners) {
        let rows = data.chunks_mut(width as usize * channels).skip(top as usize);
        for (row, y) in rows.zip(0..part.height as usize) {
            row[left as usize * channels..][..part.row(y).len()].copy_from_slice(part.row(y));
        }
    }
    Image::packed(data, width, height, channels)
}

/// `image` inside a border of its background.
pub(crate) fn bordered(image: &Image<'_>, border: u32) -> Image<'static> {
    let size = [image.width, image.height].map(|side| side + 2 * border);
    on_background(size, std::slice::from_ref(image), [[border; 2]])
}

/// Whether most short runs of pixels are of one colour, as on a page, a screen or a chart.
pub(crate) fn has_plain_background(image: &Image<'_>) -> bool {
    let rows = (0..image.height as usize).step_by(13).map(|y| image.row(y));
    let runs = rows.flat_map(|row| row.chunks_exact(9 * image.channels));
    let plain = runs.clone().filter(|run| run[image.channels..] == run[..8 * image.channels]);
    plain.count() as f32 >= 0.55 * runs.count() as f32
}
