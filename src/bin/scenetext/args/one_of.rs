//! Arguments whose value is one of a few names.

/// Parses one of the library's named enums, and lists its values in the help.
macro_rules! one_of {
    ($type:ty) => {
        clap::builder::TypedValueParser::try_map(
            clap::builder::PossibleValuesParser::new(<$type>::ALL.iter().map(|value| value.name())),
            |name| name.parse::<$type>(),
        )
    };
}
pub(crate) use one_of;
