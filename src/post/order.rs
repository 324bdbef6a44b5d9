//! Reading order, by recursive XY-cut.

use super::blocks::blocks;
use crate::Line;
use crate::detections::dominant_turns;
use crate::geometry::{Point, Rect};
use crate::macros::named_enum;

/// Layouts that nest deeper than this are read row by row from there, which bounds the time.
const MAX_DEPTH: usize = 24;

named_enum! {
    /// The order in which lines are given.
    #[derive(Default)]
    Order, "order" {
        /// Each column from top to bottom before the next, as in a newspaper, and tables row by row.
        #[default]
        Columns = "columns",
        /// Straight across each row, as on a receipt.
        Rows = "rows",
    }
}

/// A line or a block on the upright page. Its boxes are of the cores of its lines: without their top and
/// bottom quarters, lines that are set tight still have a gap between them.
#[derive(Clone, Copy)]
struct Item {
    number: usize,
    area: Rect,
    first_line: Rect,
    lines: usize,
}

impl Item {
    fn is_prose(&self) -> bool {
        self.lines >= 3
    }

    fn starts_level_with(&self, other: &Self) -> bool {
        (self.first_line.centre().y - other.first_line.centre().y).abs() < 0.6 * self.first_line.height()
    }
}

/// `lines` in reading order. Up is that of the text, so a page may lie at any angle.
///
/// With `right_to_left`, columns and the lines of a row go from the right, and so do the words of
/// each line and their characters.
pub fn reading_order(lines: Vec<Line>, order: Order, right_to_left: bool) -> Vec<Line> {
    in_blocks(lines, order, right_to_left).into_iter().flatten().collect()
}

/// [`reading_order`], block by block.
pub(crate) fn in_blocks(lines: Vec<Line>, order: Order, right_to_left: bool) -> Vec<Vec<Line>> {
    let (across, mirror) = (page_direction(&lines), if right_to_left { -1.0 } else { 1.0 });
    let upright = |point: Point| Point::new(mirror * across.dot(point), across.cross(point));
    let item = |number: usize| {
        let ribs = lines[number].band.ribs();
        let area =
            Rect::around(ribs.flat_map(|[top, bottom]| [0.25, 0.75].map(|at| upright(top.lerp(bottom, at)))));
        Item { number, area, first_line: area, lines: 1 }
    };
    let (blocks, mut homes) = (blocks(&lines, right_to_left), vec![0; lines.len()]);
    blocks.iter().enumerate().for_each(|(block, own)| own.iter().for_each(|&line| homes[line] = block));
    let blocks: Vec<_> = blocks.into_iter().map(|own| by_rows(own.into_iter().map(item).collect())).collect();
    let whole =
        |(number, own): (usize, &Vec<Item>)| Item { number, area: bounds(own), lines: own.len(), ..own[0] };
    let ordered = match order {
        Order::Rows => by_rows(blocks.concat()),
        Order::Columns => {
            let wholes = by_columns(blocks.iter().enumerate().map(whole).collect(), MAX_DEPTH);
            wholes.iter().flat_map(|whole| &blocks[whole.number]).copied().collect()
        }
    };
    let mut lines: Vec<_> = lines.into_iter().map(Some).collect();
    lines.iter_mut().flatten().filter(|_| right_to_left).for_each(Line::reverse_order);
    let runs = ordered.chunk_by(|a, b| homes[a.number] == homes[b.number]);
    runs.map(|run| run.iter().filter_map(|item| lines[item.number].take()).collect()).collect()
}

/// The way that the page's lines run: its dominant quarter turn, with their skew.
fn page_direction(lines: &[Line]) -> Point {
    let axis = (0..dominant_turns(lines)).fold(Point::RIGHT, |axis, _| axis.turned());
    // The median by length, since long lines show the skew best.
    let mut bands: Vec<_> =
        lines.iter().map(|line| &line.band).filter(|band| band.direction().dot(axis) > 0.7).collect();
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
    Rect::around(items.iter().flat_map(|item| item.area.corners()))
}

/// Parts `items` wherever there is a gap along one axis.
fn cut(mut items: Vec<Item>, span: fn(Rect) -> [f32; 2]) -> Vec<Vec<Item>> {
    items.sort_by(|a, b| span(a.area)[0].total_cmp(&span(b.area)[0]));
    let (mut parts, mut end) = (Vec::<Vec<Item>>::new(), f32::MIN);
    for item in items {
        match parts.last_mut() {
            Some(part) if span(item.area)[0] <= end => part.push(item),
            _ => parts.push(vec![item]),
        }
        end = end.max(span(item.area)[1]);
    }
    parts
}

fn by_rows(mut items: Vec<Item>) -> Vec<Item> {
    items.sort_by(|a, b| a.first_line.centre().y.total_cmp(&b.first_line.centre().y));
    let mut rest = &mut items[..];
    while let Some(&Item { first_line: first, .. }) = rest.first() {
        let level = |Item { first_line: rect, .. }: &&Item| {
            rect.centre().y - first.centre().y <= rect.height().min(first.height())
        };
        let (row, below) = rest.split_at_mut(rest.iter().take_while(level).count().max(1));
        row.sort_by(|a, b| a.area.left.total_cmp(&b.area.left));
        rest = below;
    }
    items
}

/// Whether two columns have the rows of a table: their blocks start level, or have level middles.
fn are_a_table(a: &[Item], b: &[Item]) -> bool {
    let (few, many) = if a.len() < b.len() { (a, b) } else { (b, a) };
    let has_partner = |own: &&Item| {
        let next = many.partition_point(|other| other.area.top <= own.area.centre().y);
        many[next.saturating_sub(2)..next].iter().any(|other| {
            own.starts_level_with(other)
                || (own.area.centre().y - other.area.centre().y).abs() < 0.6 * own.first_line.height()
        })
    };
    let is_prose = |column: &[Item]| {
        let lines = |prose: bool| {
            column.iter().filter(|item| item.is_prose() == prose).map(|item| item.lines).sum::<usize>()
        };
        lines(true) > lines(false)
    };
    let rows = few.iter().filter(has_partner).count();
    match [few, many].map(is_prose) {
        [true, true] => false,
        [false, false] => many.len() >= 2 && 5 * rows >= 4 * few.len(),
        _ => rows >= 3 && 5 * rows >= 4 * many.len(),
    }
}

/// Parts `items` into columns, keeping those of a table together. Text that is above or below other
/// text, not beside it, is not a column.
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
    let columns: Vec<_> = columns.into_iter().map(|(_, column)| cut(column, vertical).concat()).collect();
    columns.chunk_by(|a, b| are_a_table(a, b)).map(<[_]>::concat).collect()
}

/// Whether `rows[i]` belongs to no column: it is a heading under which several start afresh, or a
/// running head or foot that is set well apart from prose.
fn stands_alone(rows: &[Vec<Item>], i: usize) -> bool {
    let (row, has_prose) = (&rows[i], |row: &&Vec<Item>| row.iter().any(Item::is_prose));
    let (above, below) = (rows[..i].last(), rows.get(i + 1));
    let starts_afresh =
        |below: &Vec<Item>| below.get(1).is_some_and(|second| second.starts_level_with(&below[0]));
    let apart = |upper: &[Item], lower: &[Item]| {
        bounds(lower).top - bounds(upper).bottom > 4.0 * row[0].first_line.height()
    };
    !has_prose(&row)
        && match (above, below.filter(has_prose)) {
            (_, Some(below)) if row.len() == 1 && starts_afresh(below) => true,
            (None, Some(below)) => apart(row, below),
            (Some(above), _) => below.is_none() && has_prose(&above) && apart(above, row),
            (None, None) => false,
        }
}

/// Parts `items` from top to bottom, keeping together the rows that share a gutter.
fn sections(items: Vec<Item>) -> Vec<Vec<Item>> {
    let rows = cut(items, vertical);
    let mut sections: Vec<Vec<Item>> = Vec::new();
    // One item for each stretch of the width that the last section's text covers.
    let mut covered: Vec<Item> = Vec::new();
    let stretches = |items: Vec<Item>| {
        Vec::from_iter(cut(items, horizontal).iter().map(|part| Item { area: bounds(part), ..part[0] }))
    };
    for (i, row) in rows.iter().enumerate() {
        let (own, together) = (stretches(row.clone()), stretches([&covered[..], row].concat()));
        // A row that lies wholly in a gutter, as a page number does, is not part of the columns.
        let in_gutter = together.len() == covered.len() + own.len() && covered.len() > 1;
        let parted = in_gutter || stands_alone(&rows, i) || stands_alone(&rows, i.saturating_sub(1));
        match sections.last_mut() {
            Some(section) if together.len() > 1 && !parted => {
                section.extend(row);
                covered = together;
            }
            _ => {
                sections.push(row.clone());
                covered = own;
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
