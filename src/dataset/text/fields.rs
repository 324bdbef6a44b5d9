//! A line as fields between commas, semicolons, tabs or spaces.

pub(in crate::dataset) fn number(field: &str) -> Result<f32, String> {
    let value = field.trim().parse().ok().filter(|value: &f32| value.is_finite());
    value.ok_or_else(|| format!("`{:.30}` is not a number", field.trim()))
}

/// The fields that are left of a line. A line has one kind of separator, so that the others can be in
/// its text, and a decimal comma is never taken for one.
#[derive(Clone, Copy)]
pub(in crate::dataset) struct Fields<'a> {
    rest: Option<&'a str>,
    pub(in crate::dataset) separator: char,
}

impl<'a> Fields<'a> {
    pub(in crate::dataset) fn of(line: &'a str) -> Self {
        let after_first = line.trim_start_matches(|c: char| !(c.is_whitespace() || c == ',' || c == ';'));
        let with = |separator| Self { rest: Some(line), separator };
        match after_first.trim_start().chars().next() {
            Some(mark @ (',' | ';')) => with(mark),
            _ if line.contains('\t') && with('\t').numeric() >= 4 => with('\t'),
            _ => with(' '),
        }
    }

    /// All that is left, separators and all.
    pub(in crate::dataset) fn rest(self) -> &'a str {
        self.rest.unwrap_or_default().trim()
    }

    /// How many fields at the start are numbers.
    pub(in crate::dataset) fn numeric(self) -> usize {
        self.take_while(|field| number(field).is_ok()).count()
    }

    /// All the fields, as numbers.
    pub(in crate::dataset) fn numbers(self) -> Result<Vec<f32>, String> {
        self.map(number).collect()
    }

    /// Whether there are only pairs of numbers.
    pub(in crate::dataset) fn is_bare(self) -> bool {
        self.numbers().is_ok_and(|numbers| numbers.len().is_multiple_of(2))
    }

    /// How many fields are coordinates, in a line of any number of points. Unless the whole file is
    /// `bare` of transcriptions, the last field is text, even if it is a number.
    pub(in crate::dataset) fn coordinates(self, bare: bool) -> usize {
        self.numeric().min(self.count().saturating_sub(usize::from(!bare))) / 2 * 2
    }

    /// The first `count` fields as coordinates in pixels, and the fields after them.
    pub(in crate::dataset) fn leading(mut self, count: usize) -> Result<(Vec<f32>, Self), String> {
        let mut numbers = Vec::new();
        while numbers.len() < count {
            let whole = self.rest();
            let mut field =
                self.next().ok_or_else(|| format!("it needs {count} numbers, and has {}", numbers.len()))?;
            // A tab or a quotation mark may set the text apart.
            if let Some(end) = field.find(['\t', '"']).filter(|&end| end > 0 && numbers.len() + 1 == count) {
                (field, self.rest) = (&whole[..end], Some(&whole[end..]));
            }
            numbers.push(number(field).map_err(|cause| format!("it needs {count} numbers, and {cause}"))?);
        }
        if numbers.iter().all(|value| value.abs() <= 1.5) && numbers.iter().any(|value| value.fract() != 0.0)
        {
            return Err("its coordinates are shares of the image's size, and must be pixels".into());
        }
        Ok((numbers, self))
    }
}

impl<'a> Iterator for Fields<'a> {
    type Item = &'a str;

    fn next(&mut self) -> Option<&'a str> {
        let rest = self.rest.take()?.trim_start();
        let parts =
            rest.split_once(|c: char| c == self.separator || (self.separator == ' ' && c.is_whitespace()));
        self.rest = parts.map(|(_, after)| after);
        Some(parts.map_or(rest, |(field, _)| field).trim_end())
    }
}
