//! Words into lines, and lines into order.

use scenetext::geometry::Rect;
use scenetext::post::{group, reading_order};
use scenetext::{Candidates, Line, Order, Region};

fn at(left: f32, top: f32, width: f32, score: f32) -> Region {
    Region::new(Rect::new(left, top, width, 20.0).into(), score)
}

/// The left and right of each line's words.
fn grouped(words: Vec<Region>, lines: Vec<Region>) -> Vec<Vec<[i32; 2]>> {
    let span =
        |word: &scenetext::Word| [word.bounds().left(), word.bounds().right()].map(|x| x.round() as i32);
    let mut lines: Vec<Vec<_>> = group(Candidates::new(words, lines), 0.5, None)
        .iter()
        .map(|line| line.words().iter().map(span).collect())
        .collect();
    lines.sort();
    lines
}

#[test]
fn a_line_takes_its_words_in_order_even_across_a_wide_gap() {
    let words = vec![at(85.0, 0.0, 40.0, 0.9), at(0.0, 0.0, 50.0, 0.9), at(5.0, 22.0, 50.0, 0.9)];
    assert_eq!(grouped(words, vec![at(0.0, 0.0, 125.0, 0.9)]), [vec![[0, 50], [85, 125]], vec![[5, 55]]]);
}

#[test]
fn words_without_a_line_are_linked_by_where_they_lie() {
    let words = [120.0, 0.0, 60.0, 300.0].map(|left| at(left, 0.0, 50.0, 0.9));
    assert_eq!(grouped(words.into(), vec![]), [vec![[0, 50], [60, 110], [120, 170]], vec![[300, 350]]]);
}

#[test]
fn a_line_without_words_is_its_own_word() {
    assert_eq!(grouped(vec![], vec![at(0.0, 0.0, 90.0, 0.9), at(0.0, 50.0, 70.0, 0.4)]), [[[0, 90]]]);
}

#[test]
fn a_long_bare_stretch_of_a_line_becomes_a_word() {
    assert_eq!(
        grouped(vec![at(0.0, 0.0, 50.0, 0.9)], vec![at(0.0, 0.0, 200.0, 0.9)]),
        [[[0, 50], [50, 200]]]
    );
}

#[test]
fn a_word_over_two_pieces_of_line_is_given_once_and_its_line_holds_it() {
    let candidates =
        Candidates::new([at(0.0, 0.0, 100.0, 0.9)], vec![at(0.0, 0.0, 50.0, 0.9), at(60.0, 0.0, 40.0, 0.9)]);
    let lines = group(candidates, 0.5, None);
    assert_eq!(
        lines.iter().map(|line| (line.words().len(), line.bounds().width())).collect::<Vec<_>>(),
        [(1, 100.0)]
    );
}

#[test]
fn the_widest_gap_parts_and_joins_lines() {
    let words = [0.0, 60.0, 150.0, 400.0].map(|left| at(left, 0.0, 50.0, 0.9));
    let sizes = |gap| {
        let lines = group(Candidates::new(words.clone(), vec![at(0.0, 0.0, 200.0, 0.9)]), 0.5, gap);
        lines.iter().map(|line| line.words().len()).collect::<Vec<_>>()
    };
    assert_eq!([None, Some(1.0), Some(11.0)].map(sizes), [vec![3, 1], vec![2, 1, 1], vec![4]]);
}

/// Asserts that lines at these lefts, tops and widths are read in this order, however they come.
#[track_caller]
fn assert_read_in_order(order: Order, boxes: &[[u16; 3]]) {
    let line =
        |&[left, top, width]: &[u16; 3]| Line::new(at(left.into(), top.into(), width.into(), 0.9), vec![]);
    let lines: Vec<_> = boxes.iter().map(line).collect();
    let corners = |lines: &[Line]| lines.iter().map(|line| line.polygon()[0]).collect::<Vec<_>>();
    assert_eq!(corners(&reading_order(lines.iter().rev().cloned().collect(), order, false)), corners(&lines));
}

#[test]
fn columns_between_a_title_and_a_page_number() {
    let (left, right) = ([50, 75, 100].map(|top| [0, top, 200]), [50, 75].map(|top| [260, top, 200]));
    assert_read_in_order(Order::Columns, &[&[[100, 0, 260]], &left[..], &right, &[[220, 150, 20]]].concat());
}

#[test]
fn columns_whose_rows_are_staggered() {
    let (left, right) = ([0, 50, 100].map(|top| [0, top, 200]), [25, 75, 125].map(|top| [260, top, 200]));
    assert_read_in_order(Order::Columns, &[left, right].concat());
}

#[test]
fn signs_that_are_not_side_by_side_go_from_the_top() {
    assert_read_in_order(Order::Columns, &[[400, 0, 100], [200, 100, 100], [0, 200, 100]]);
}

#[test]
fn a_receipt_goes_across_even_where_its_rows_waver() {
    assert_read_in_order(Order::Rows, &[[0, 4, 120], [300, 0, 40], [0, 22, 90], [300, 26, 40]]);
}
