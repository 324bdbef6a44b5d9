//! Maps to words, lines and reading order.

mod any_maps;
mod grouping;
mod layout;
