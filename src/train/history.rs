//! How far a run is, and what it has measured.

use serde::{Deserialize, Serialize};

/// The mean loss over the steps since the last record.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Record {
    pub(super) step: u32,
    pub(super) seconds: f64,
    pub(super) loss: f32,
    pub(super) rate: f64,
}

/// The scores of the weights after some step, on the held-out pictures. Each is an F by the rule of
/// ICDAR 2015, from 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Check {
    pub(super) step: u32,
    pub(super) f: f64,
    pub(super) word_f: f64,
    pub(super) line_f: f64,
    /// Misses and false alarms, as in `f`.
    pub(super) errors: f64,
    pub(super) kept: bool,
}

impl Check {
    /// The steps before it. With 0, it is of the weights that the run started from.
    pub fn step(&self) -> u32 {
        self.step
    }

    /// At the level at which each picture is labelled. The best weights are those with the highest.
    pub fn f(&self) -> f64 {
        self.f
    }

    /// For words, including those that were worked out from lines.
    pub fn word_f(&self) -> f64 {
        self.word_f
    }

    /// For lines, including those that were worked out from words.
    pub fn line_f(&self) -> f64 {
        self.line_f
    }

    /// Whether these weights were the best so far.
    pub fn is_kept(&self) -> bool {
        self.kept
    }
}

/// What a run was given, by which a change is noticed when it is resumed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Inputs {
    /// Of all its pictures and labels.
    pub(super) checksum: u32,
    /// The checksums of the pictures that it has never trained on.
    pub(super) held_out: Vec<u32>,
    /// The settings that can't change.
    pub(super) settings: serde_json::Value,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct History {
    /// A checkpoint need not have them.
    #[serde(default)]
    pub(super) inputs: Option<Inputs>,
    pub(super) step: u32,
    /// Spent on training, over all the times that the run was resumed.
    pub(super) seconds: f64,
    pub(super) records: Vec<Record>,
    pub(super) checks: Vec<Check>,
}

impl History {
    pub(super) fn best(&self) -> Option<Check> {
        self.checks.iter().rfind(|check| check.kept).copied()
    }

    /// Whether `check` is better than the best. The weights that a run started from win a tie, and
    /// otherwise the later do.
    pub(super) fn is_beaten_by(&self, check: &Check) -> bool {
        self.best().is_none_or(|best| {
            if best.step == 0 { (check.f, -check.errors) > (best.f, -best.errors) } else { check.f >= best.f }
        })
    }

    /// A line of JSON for each record and each check, in order.
    pub(super) fn log(&self) -> String {
        let records = self.records.iter().map(|record| (record.step, serde_json::to_string(record)));
        let mut lines: Vec<_> = records
            .chain(self.checks.iter().map(|check| (check.step, serde_json::to_string(check))))
            .collect();
        lines.sort_by_key(|line| line.0);
        lines.into_iter().filter_map(|(_, line)| Some(line.ok()? + "\n")).collect()
    }
}
