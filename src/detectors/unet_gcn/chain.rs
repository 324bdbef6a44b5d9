//! Sorts a group of characters, and draws the outline that follows them.

use super::components::Character;
use crate::geometry::{Band, Point, Rect, Spine, polygon};

/// Centres may stray from a straight line by this fraction of the height.
const STRAIGHT: f32 = 0.22;

fn mean<T: Copy + Default + std::ops::Add<Output = T> + std::ops::Mul<f32, Output = T>>(
    characters: &[Character],
    of: impl Fn(&Character) -> T,
) -> T {
    characters.iter().map(of).fold(T::default(), |sum, value| sum + value) * (characters.len() as f32).recip()
}

/// Puts `characters` in reading order, by walking from one end to the nearest that is left.
fn sort(characters: &mut [Character]) {
    let farthest = |from: Point| {
        (0..characters.len()).max_by(|&a, &b| {
            (characters[a].centre - from).length().total_cmp(&(characters[b].centre - from).length())
        })
    };
    let end = farthest(mean(characters, |character| character.centre)).unwrap_or(0);
    characters.swap(0, end);
    for i in 1..characters.len() {
        let distance = |j: &usize| (characters[*j].centre - characters[i - 1].centre).length();
        let next = (i..characters.len()).min_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap_or(i);
        characters.swap(i, next);
    }
    if agreement(characters) < 0.0 {
        characters.reverse();
    }
}

/// From -1 to 1: how well the directions that the network gives agree with the order.
fn agreement(characters: &[Character]) -> f32 {
    let steps = characters
        .windows(2)
        .map(|pair| (pair[1].centre - pair[0].centre).unit().dot(pair[0].direction + pair[1].direction));
    if let [only] = characters {
        only.direction.length()
    } else {
        steps.sum::<f32>() / (2 * characters.len() - 2) as f32
    }
}

/// The middle line: straight if that fits, and otherwise through the means of short runs.
fn spine(characters: &[Character], height: f32) -> Spine {
    let (centre, said) =
        (mean(characters, |character| character.centre), mean(characters, |character| character.direction));
    let (first, last) = characters.split_at(characters.len() / 2);
    let run = if first.is_empty() {
        said
    } else {
        mean(last, |character| character.centre) - mean(first, |character| character.centre)
    };
    // Two close centres say little about the angle, so the network's own word counts too.
    let along = (run + said * (0.5 * height).copysign(said.dot(run))).unit();
    let straight = Spine::new(vec![centre - along, centre + along]);
    let stray = mean(characters, |character| along.cross(character.centre - centre).powi(2)).sqrt();
    if characters.len() < 3 || stray < STRAIGHT / 2.0 * height {
        return straight;
    }
    let smoothed = (0..characters.len()).map(|i| {
        let reach = i.min(characters.len() - 1 - i).min(usize::from(characters.len() > 5));
        mean(&characters[i - reach..=i + reach], |character| character.centre)
    });
    let mut points: Vec<_> = smoothed.collect();
    let end = points[points.len() - 1];
    points.dedup_by(|next, kept| (*next - *kept).length() < height || (*next - end).length() < 0.7 * height);
    points.push(end);
    if points.len() > 2 { Spine::new(points) } else { straight }
}

/// Sorts `characters`, and returns their band and how sure its direction is.
pub(super) fn outline(characters: &mut [Character]) -> (Band, f32) {
    sort(characters);
    let height = mean(characters, |character| character.height);
    let spine = spine(characters, height);
    let ends = characters.iter().flat_map(|character| {
        [-0.5, 0.5].map(|side| spine.locate(character.centre) + Point::new(side * character.width, 0.0))
    });
    let band = spine.band(Rect { top: -height / 2.0, bottom: height / 2.0, ..Rect::around(ends) });
    let band = if polygon::is_simple(&band.polygon()) {
        band
    } else {
        Band::from_quad(band.rotated_rect().corners())
    };
    (band, agreement(characters))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shuffled_characters_on_an_arc_get_a_band_that_follows_it() {
        let on_arc = |i: u8| {
            let (sine, cosine) = (0.3 * f32::from(i) - 1.35).sin_cos();
            Character {
                centre: Point::new(sine, -cosine) * 60.0,
                width: 18.0,
                height: 20.0,
                direction: Point::new(cosine, sine),
                heat: 1.0,
            }
        };
        let mut characters = [4, 9, 0, 2, 7, 5, 1, 8, 3, 6].map(on_arc);
        let (band, sure) = outline(&mut characters);
        assert!(characters.is_sorted_by_key(|character| character.centre.x) && sure > 0.9);
        assert!(
            (band.length() - 180.0).abs() < 12.0
                && characters.iter().all(|character| character.band().ioa(&band) > 0.75)
        );
    }
}
