//! Reading order, by recursive XY-cut.

use crate::Line;
use crate::geometry::{Point, Rect};
use crate::macros::named_enum;

/// Layouts that nest deeper than this are read row by row from there, which bounds the time.
const MAX_DEPTH: usize = 24;

named_enum! {
    /// The order in which lines are given.
    #[derive(Default)]
    Order, "order" {
        /// Each column from top to bottom before the next, as in a newspaper.
        #[default]
        Columns = "columns",
        /// Straight across each row, as on a receipt.
        Rows = "rows",
    }
}

/// A line's place in the list, and the box of its core on the upright page.
type Item = (usize, Rect);

/// `lines` in reading order. Up is that of the text, so a page may lie at any angle.
///
/// With `right_to_left`, columns and the lines of a row go from the right, and so do the words of
/// each line and their characters.
pub fn reading_order(lines: Vec<Line>, order: Order, right_to_left: bool) -> Vec<Line> {
    let across = page_direction(&lines);
    let mirror = if right_to_left { -1.0 } else { 1.0 };
    let upright = |point: Point| Point::new(mirror * across.dot(point), across.cross(point));
    // Without their top and bottom quarters, lines that are set tight still have a gap between them.
    let core = |line: &Line| {
        Rect::around(
            line.band.ribs().flat_map(|[top, bottom]| [0.25, 0.75].map(|at| upright(top.lerp(bottom, at)))),
        )
    };
    let items = lines.iter().map(core).enumerate().collect();
    let items = match order {
        Order::Columns => by_columns(items, MAX_DEPTH),
        Order::Rows => by_rows(items),
    };
    let mut lines: Vec<_> = lines.into_iter().map(Some).collect();
    let mut ordered: Vec<_> = items.into_iter().filter_map(|(i, _)| lines[i].take()).collect();
    if right_to_left {
        ordered.iter_mut().for_each(Line::reverse_order);
    }
    ordered
}

/// The way that the page's lines run: rightwards, give or take a skew, unless most go another way.
fn page_direction(lines: &[Line]) -> Point {
    let near = |axis: Point| {
        lines.iter().map(|line| &line.band).filter(move |band| band.direction().dot(axis) > 0.7)
    };
    let weight = |axis: Point| near(axis).map(|band| band.length() / band.height().max(1.0)).sum::<f32>();
    let right = Point::RIGHT;
    let axes = [(right.turned(), 1.0), (-right, 1.0), (-right.turned(), 1.0), (right, 1.5)];
    let (axis, _) = axes
        .map(|(axis, favour)| (axis, favour * weight(axis)))
        .into_iter()
        .max_by(|a, b| a.1.total_cmp(&b.1))
        .unwrap_or_default();
    // The median by length, since long lines show the skew best.
    let mut bands: Vec<_> = near(axis).collect();
    bands.sort_by(|a, b| axis.cross(a.direction()).total_cmp(&axis.cross(b.direction())));
    let mut left = bands.iter().map(|band| band.length()).sum::<f32>() / 2.0;
    let median = bands.into_iter().find(|band| {
        left -= band.length();
        left <= 0.0
    });
    median.map_or(axis, |band| band.direction())
}

fn horizontal(rect: Rect) -> [f32; 2] {
    [rect.left, rect.right]
}

fn vertical(rect: Rect) -> [f32; 2] {
    [rect.top, rect.bottom]
}

fn bounds(items: &[Item]) -> Rect {
    Rect::around(items.iter().flat_map(|(_, rect)| rect.corners()))
}

/// Parts `items` wherever there is a gap along one axis.
fn cut(mut items: Vec<Item>, span: fn(Rect) -> [f32; 2]) -> Vec<Vec<Item>> {
    items.sort_by(|a, b| span(a.1)[0].total_cmp(&span(b.1)[0]));
    let (mut parts, mut end) = (Vec::<Vec<Item>>::new(), f32::MIN);
    for item in items {
        match parts.last_mut() {
            Some(part) if span(item.1)[0] <= end => part.push(item),
            _ => parts.push(vec![item]),
        }
        end = end.max(span(item.1)[1]);
    }
    parts
}

fn by_rows(mut items: Vec<Item>) -> Vec<Item> {
    items.sort_by(|a, b| a.1.centre().y.total_cmp(&b.1.centre().y));
    let mut rest = &mut items[..];
    while let Some(&(_, first)) = rest.first() {
        let level =
            |(_, rect): &&Item| rect.centre().y - first.centre().y <= rect.height().min(first.height());
        let (row, below) = rest.split_at_mut(rest.iter().take_while(level).count().max(1));
        row.sort_by(|a, b| a.1.left.total_cmp(&b.1.left));
        rest = below;
    }
    items
}

/// Parts `items` into columns. Text that is above or below other text, not beside it, is not one.
fn columns(items: Vec<Item>) -> Vec<Vec<Item>> {
    let mut columns: Vec<(Rect, Vec<Item>)> = Vec::new();
    for part in cut(items, horizontal) {
        let own = bounds(&part);
        match columns.last_mut() {
            Some((last, column)) if own.top > last.bottom || own.bottom < last.top => {
                *last = last.union(own);
                column.extend(part);
            }
            _ => columns.push((own, part)),
        }
    }
    columns.into_iter().map(|(_, column)| column).collect()
}

/// Parts `items` from top to bottom, keeping together the rows that share a gutter.
fn sections(items: Vec<Item>) -> Vec<Vec<Item>> {
    let rows = cut(items, vertical);
    let mut sections: Vec<Vec<Item>> = Vec::new();
    // One box for each stretch of the width that the last section's text covers.
    let mut covered: Vec<Item> = Vec::new();
    let stretches =
        |items: Vec<Item>| cut(items, horizontal).iter().map(|part| (0, bounds(part))).collect::<Vec<_>>();
    for row in &rows {
        let together = stretches([&covered[..], row].concat());
        // A row that lies wholly in a gutter, as a page number does, is not part of the columns.
        let in_gutter = together.len() == covered.len() + stretches(row.clone()).len() && covered.len() > 1;
        match sections.last_mut() {
            Some(section) if together.len() > 1 && !in_gutter => {
                section.extend(row);
                covered = together;
            }
            _ => {
                sections.push(row.clone());
                covered = stretches(row.clone());
            }
        }
    }
    sections
}

fn by_columns(items: Vec<Item>, depth: usize) -> Vec<Item> {
    if items.len() < 2 || depth == 0 {
        return by_rows(items);
    }
    let rows = |items| cut(items, vertical);
    let parts =
        [sections, columns, rows].into_iter().map(|part| part(items.clone())).find(|parts| parts.len() > 1);
    match parts {
        Some(parts) => parts.into_iter().flat_map(|part| by_columns(part, depth - 1)).collect(),
        None => by_rows(items),
    }
}
