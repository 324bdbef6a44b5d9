//! Samples of more than 8 bits, in 8.
//!
//! The scale comes from the samples, since files seldom say how much of their range they use. It must
//! not come from a few hot pixels or a value for "no data", which would leave all the rest black.

/// A sample in this many may be a stray, beside all those that have the very last value.
const STRAYS: usize = 1000;
/// Where the rest ends if there are strays above it, so that they still show: they may be lettering.
const BELOW_STRAYS: f32 = 160.0;

/// Which samples of a pixel are what.
#[derive(Clone, Copy)]
pub(super) struct Channels {
    pub(super) colours: usize,
    pub(super) alpha: bool,
}

impl Channels {
    pub(super) fn count(self) -> usize {
        self.colours + usize::from(self.alpha)
    }

    fn colours_of<T: Copy>(self, samples: &[T]) -> impl Iterator<Item = T> + Clone {
        samples.chunks_exact(self.count()).flat_map(move |pixel| pixel[..self.colours].iter().copied())
    }

    fn map<T: Copy>(self, samples: &[T], colour: impl Fn(T) -> u8, alpha: impl Fn(T) -> u8) -> Vec<u8> {
        let mut bytes: Vec<_> = samples.iter().map(|&sample| colour(sample)).collect();
        if self.alpha {
            let pairs = bytes.iter_mut().zip(samples).skip(self.colours).step_by(self.count());
            pairs.for_each(|(byte, &sample)| *byte = alpha(sample));
        }
        bytes
    }
}

/// The values that occur, in rising order, each with its count.
fn histogram(values: impl Iterator<Item = u16>) -> Vec<(u16, usize)> {
    let mut counts = vec![0; 1 << 16];
    values.for_each(|value| counts[usize::from(value)] += 1);
    (0..=u16::MAX).zip(counts).filter(|&(_, count)| count > 0).collect()
}

/// The last value of a histogram that is not a stray. Strays are left out only while two values or
/// more remain, since otherwise they are the picture.
fn last_of_the_bulk(histogram: &[(u16, usize)]) -> u16 {
    let [_, inner @ .., (before_last, _), _] = histogram else {
        return histogram.last().map_or(0, |last| last.0);
    };
    let mut allowed = histogram.iter().map(|entry| entry.1).sum::<usize>() / STRAYS;
    let mut inwards = histogram[1..inner.len() + 2].iter().rev();
    let last = inwards.find(|(_, count)| allowed.checked_sub(*count).map(|left| allowed = left).is_none());
    last.map_or(*before_last, |last| last.0)
}

/// Cameras and scanners store 8, 10, 12 or 14 bits in 16 without scaling them up, so colours are scaled
/// by the bits that are in use.
pub(super) fn from_16_bits(samples: &[u16], channels: Channels) -> Vec<u8> {
    let histogram = histogram(channels.colours_of(samples));
    let shift = |top: u16| (u16::BITS - (top | 0xff).leading_zeros()).next_multiple_of(2) - 8;
    let (all, bulk) = (shift(histogram.last().map_or(0, |last| last.0)), shift(last_of_the_bulk(&histogram)));
    let was_8_bits = histogram.iter().all(|(value, _)| value % 257 == 0);
    let alpha = |sample: u16| (sample >> 8) as u8;
    if bulk == all || was_8_bits {
        return channels.map(samples, |sample| (sample >> all) as u8, alpha);
    }
    let gain = BELOW_STRAYS / (256 << bulk) as f32;
    channels.map(samples, |sample| (f32::from(sample) * gain) as u8, alpha)
}

/// 16 bits that rise with a float.
fn rank(value: f32) -> u16 {
    let bits = (value.to_bits() >> 16) as u16;
    if value.is_sign_negative() { !bits } else { bits | 0x8000 }
}

fn range(values: impl Iterator<Item = f32>) -> [f32; 2] {
    values.fold([f32::MAX, f32::MIN], |[low, high], value| [low.min(value), high.max(value)])
}

/// White, if a range is one of the two that are usual for floats. Resampling overshoots them a little.
fn usual_white([low, high]: [f32; 2]) -> Option<f32> {
    let fits = |white: &f32| low >= -0.25 * white && high <= 1.25 * white && high.max(0.0) >= white / 8.0;
    [1.0, 255.0].into_iter().find(fits)
}

/// Floats from 0 to 1 or from 0 to 255 are taken as they are, and any other range is stretched.
pub(super) fn from_floats(samples: &[f32], channels: Channels) -> Vec<u8> {
    let colours = channels.colours_of(samples).filter(|value| value.is_finite());
    let mut histogram = histogram(colours.clone().map(rank));
    let top = last_of_the_bulk(&histogram);
    histogram.reverse();
    let bottom = last_of_the_bulk(&histogram);
    let [low, high] = range(colours.clone().filter(|&value| rank(value) <= top));
    let least = range(colours.clone().filter(|&value| rank(value) >= bottom))[0];
    // Only what is far beyond the bulk is a stray.
    let ceiling = 4.0 * high.abs().max(least.min(high).abs());
    let whole = [low, range(colours.clone())[1]];
    let near = range(colours.filter(|value| value.abs() <= ceiling));
    let kept = if near[0] < near[1] { near } else { whole };

    let flat = kept[0] >= kept[1];
    let [black, white] = usual_white(kept).or(flat.then_some(1.0)).map_or(kept, |white| [0.0, white]);
    let gain = if kept[1] < whole[1] { BELOW_STRAYS } else { 255.0 } / (white - black);
    let most = range(samples.iter().copied().skip(channels.colours).step_by(channels.count()))[1];
    let opaque = if most <= 1.25 { 1.0 } else { most.max(255.0) };
    channels.map(
        samples,
        |sample| ((sample - black) * gain + 0.5) as u8,
        |sample| (sample / opaque * 255.0 + 0.5) as u8,
    )
}
