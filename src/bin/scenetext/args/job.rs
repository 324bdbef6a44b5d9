//! The options of a job as one text, by which `--resume` tells whether they are still the same.

use clap::Parser;
use scenetext::Kind;
use serde_json::{Map, Value};

use super::{Arguments, Chosen, Command, Detect};

fn fields(arguments: &Detect) -> Map<String, Value> {
    // By way of text, since an f32 gains digits as a `Value`.
    serde_json::to_string(arguments)
        .and_then(|text| serde_json::from_str(&text))
        .expect("they are plain data")
}

impl Detect {
    /// It has only those that are not at their defaults, so a release that adds an option can resume
    /// the jobs of this one. Weights are known by their content, which training may have changed.
    pub fn job(&self, Chosen { kind, weights }: &Chosen) -> String {
        let Command::Detect(defaults) = Arguments::parse_from(["scenetext", "detect", "-"]).command else {
            unreachable!("that is the command that was parsed")
        };
        let defaults = fields(&defaults);
        let changed = fields(self).into_iter().filter(|(name, value)| defaults[name] != *value);
        let mut flags: Vec<_> = changed
            .map(|(name, value)| match (name.replace('_', "-"), value) {
                (name, Value::Bool(_)) => format!("--{name}"),
                (name, Value::String(text)) => format!("--{name} {text}"),
                (name, value) => format!("--{name} {value}"),
            })
            .collect();
        flags.extend((*kind != Kind::default()).then(|| format!("--detector {kind}")));
        flags.extend(
            weights
                .iter()
                .map(|weights| format!("--weights crc32:{:08x}", crc32fast::hash(weights.as_bytes()))),
        );
        flags.sort();
        flags.join(" ")
    }
}
