//! Runs the scan on views: large ones in tiles, and small ones packed into mosaics.

use rayon::prelude::*;

use super::mosaic::{Mosaic, pack};
use super::stitch::stitch;
use super::view::{Levels, Scanned, View};
use super::window::Window;
use crate::{Cancel, Candidates, Error, Image, Result, Scan};

/// Low mosaics stay in cache, and a network parts words better with few strangers in its view.
const MOSAIC_HEIGHT: u32 = 128;
/// The pixels that are scanned at once, which bounds the memory in use.
const BATCH_PIXELS: u64 = 1 << 20;

pub(super) fn scan(
    scan: &impl Scan,
    image: &Image<'_>,
    views: &[View],
    cancel: &Cancel,
) -> Result<Vec<Scanned>> {
    let needs = scan.needs();
    let overlap = (4 * needs.margin.max(16)).next_multiple_of(needs.alignment);
    let (mut windows, mut wholes, mut own, mut shared) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for &view in views {
        let alignment = if view.isolated { 1 } else { needs.alignment };
        let whole = Window::new(image, view, alignment).bordered(image, &needs);
        let tiles = whole.tiles(overlap);
        wholes.push((View { area: whole.area(), ..view }, tiles.len()));
        // A tile has text up to its edges, where a neighbour would seem to go on with it.
        let list = if view.isolated && tiles.len() == 1 { &mut shared } else { &mut own };
        list.extend((windows.len()..).zip(tiles.iter().map(Window::size)));
        windows.extend(tiles);
    }
    let mut mosaics = pack(shared, MOSAIC_HEIGHT, needs.alignment);
    mosaics.extend(own.into_iter().map(|(i, size)| Mosaic { size, places: vec![(i, [0; 2])] }));

    let mut found = windows.iter().zip(scan_mosaics(scan, image, &mosaics, &windows, cancel)?);
    let stitched = |(view, count): (View, usize)| {
        let tile =
            |(window, found): (&Window, _)| Scanned { view: View { area: window.area(), ..view }, found };
        stitch(found.by_ref().take(count).map(tile).collect(), view)
    };
    Ok(wholes.into_iter().map(stitched).collect())
}

/// Scans `mosaics`, a few at a time, and gives what each of `windows` has.
fn scan_mosaics(
    scan: &impl Scan,
    image: &Image<'_>,
    mut mosaics: &[Mosaic],
    windows: &[Window],
    cancel: &Cancel,
) -> Result<Vec<Levels>> {
    let mut found = vec![Levels::default(); windows.len()];
    let sizes: Vec<_> = windows.iter().map(Window::size).collect();
    while !mosaics.is_empty() {
        let totals = mosaics.iter().scan(0, |total, mosaic| {
            *total += u64::from(mosaic.size[0]) * u64::from(mosaic.size[1]);
            Some(*total)
        });
        cancel.check()?;
        let batch;
        (batch, mosaics) = mosaics.split_at(totals.take_while(|&total| total <= BATCH_PIXELS).count().max(1));
        let drawn = batch.par_iter().map(|mosaic| (mosaic, mosaic.draw(|i| windows[i].cut(image))));
        let (batch, pictures): (Vec<_>, Vec<_>) = drawn.filter(|(_, picture)| !is_blank(picture)).unzip();
        for (mosaic, candidates) in batch.into_iter().zip(scan_all(scan, &pictures, cancel)?) {
            for (&(i, _), candidates) in mosaic.places.iter().zip(mosaic.unpack(candidates, &sizes)) {
                found[i] = windows[i].place(candidates);
            }
        }
    }
    Ok(found)
}

/// Whether the image is one colour all over, and so not worth a scan.
fn is_blank(image: &Image<'_>) -> bool {
    let first = image.row(0);
    first[image.channels..] == first[..first.len() - image.channels]
        && (1..image.height as usize).all(|y| image.row(y) == first)
}

/// One result for each of `windows`.
pub(super) fn scan_all(scan: &impl Scan, windows: &[Image<'_>], cancel: &Cancel) -> Result<Vec<Candidates>> {
    let found = if windows.is_empty() { Vec::new() } else { scan.scan_until(windows, cancel)? };
    if found.len() != windows.len() {
        let cause = format!("the scan gave {} results for {} windows", found.len(), windows.len());
        return Err(Error::Other(cause.into()));
    }
    Ok(found)
}
