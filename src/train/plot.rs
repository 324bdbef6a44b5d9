//! A run's curves, as SVG.

use super::history::{Check, History};

const STYLE: &str = "text{font:13px sans-serif;fill:#333}line{stroke:#ddd}polyline{fill:none;stroke-width:2}";
const WIDTH: f64 = 620.0;
const HEIGHT: f64 = 200.0;

struct Curve {
    name: &'static str,
    colour: &'static str,
    /// Steps and values.
    points: Vec<[f64; 2]>,
}

/// About five round numbers that reach from below `low` to above `high`.
fn ticks(low: f64, high: f64) -> Vec<f64> {
    let rough = ((high - low) / 5.0).max(high.abs() / 1e3).max(1e-3);
    let unit = 10_f64.powf(rough.log10().floor());
    let gap = [1.0, 2.0, 5.0]
        .into_iter()
        .map(|times| times * unit)
        .find(|&gap| gap >= rough)
        .unwrap_or(10.0 * unit);
    let first = (low / gap).floor() as i64;
    (first..=((high / gap).ceil() as i64).max(first + 1))
        .map(|i| (i as f64 * gap * 1e6).round() / 1e6)
        .collect()
}

/// One chart, with a ring around `marked`.
fn chart(top: f64, title: &str, steps: u32, curves: &[Curve], marked: Option<[f64; 2]>) -> String {
    let values = curves.iter().flat_map(|curve| &curve.points).map(|point| point[1]);
    let (low, high) =
        (values.clone().reduce(f64::min).unwrap_or(0.0), values.reduce(f64::max).unwrap_or(1.0));
    let (across, up) = (ticks(0.0, steps.max(5).into()), ticks(low, high));
    let fraction = |value: f64, ticks: &[f64]| (value - ticks[0]) / (ticks[ticks.len() - 1] - ticks[0]);
    let place =
        |[step, value]: [f64; 2]| (WIDTH * fraction(step, &across), HEIGHT * (1.0 - fraction(value, &up)));
    let mut svg =
        format!(r#"<g transform="translate(60 {top})"><text y="-14" font-weight="bold">{title}</text>"#);
    for &step in &across {
        let (x, y) = (place([step, 0.0]).0, HEIGHT + 18.0);
        svg += &format!(
            r#"<line x1="{x:.1}" x2="{x:.1}" y2="{HEIGHT}"/><text x="{x:.1}" y="{y}" text-anchor="middle">{step}</text>"#
        );
    }
    for &value in &up {
        let y = place([0.0, value]).1;
        svg += &format!(
            r#"<line y1="{y:.1}" y2="{y:.1}" x2="{WIDTH}"/><text x="-8" y="{y:.1}" dy="4" text-anchor="end">{value}</text>"#
        );
    }
    for (Curve { name, colour, points }, i) in curves.iter().zip(1..) {
        let points: String =
            points.iter().map(|&point| place(point)).map(|(x, y)| format!("{x:.1},{y:.1} ")).collect();
        let x = WIDTH - 60.0 * f64::from(i);
        svg += &format!(
            r#"<polyline stroke="{colour}" points="{points}"/><text x="{x}" y="-14" style="fill:{colour}">{name}</text>"#
        );
    }
    svg.extend(
        marked
            .map(place)
            .map(|(x, y)| format!(r##"<circle cx="{x:.1}" cy="{y:.1}" r="6" fill="none" stroke="#333"/>"##)),
    );
    svg + "</g>\n"
}

pub(super) fn curves(history: &History) -> String {
    let losses = history.records.iter().map(|record| [record.step.into(), record.loss.into()]).collect();
    let scores = |name, colour, f: fn(&Check) -> f64| Curve {
        name,
        colour,
        points: history.checks.iter().map(|check| [check.step.into(), 100.0 * f(check)]).collect(),
    };
    let scores = [scores("lines", "#d55e00", Check::line_f), scores("words", "#0072b2", Check::word_f)];
    let best = history.best().map(|best| [best.step.into(), 100.0 * best.f]);
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 720 560\"><style>{STYLE}</style><rect width=\"720\" height=\"560\" fill=\"#fff\"/>\n{}{}</svg>\n",
        chart(
            40.0,
            "Loss, by step",
            history.step,
            &[Curve { name: "", colour: "#333", points: losses }],
            None
        ),
        chart(
            320.0,
            "F on the held-out pictures. The ring is the weights that are kept.",
            history.step,
            &scores,
            best
        ),
    )
}
