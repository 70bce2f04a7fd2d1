//! Matching and showing the names that people type.

/// The most similar of `known`, if there are any.
pub(crate) fn nearest<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let name = folded(name);
    let likeness = |other: &str| strsim::jaro_winkler(&name, &folded(other));
    known
        .into_iter()
        .map(|other| (likeness(other), other))
        .min_by(|a, b| b.0.total_cmp(&a.0))
        .map(|best| best.1)
}

/// The name without what people do not mean: case and outer spaces.
pub(crate) fn folded(name: &str) -> String {
    name.trim().to_lowercase()
}

/// Lists a few names, or gives the nearest of many.
pub(crate) fn suggest(name: &str, known: &[String]) -> String {
    match nearest(name, known.iter().map(String::as_str)) {
        None => "the model has none".to_owned(),
        Some(_) if known.len() <= 32 => format!("the model has {known:?}"),
        Some(best) => format!("the nearest of the model's {} is {best:?}", known.len()),
    }
}

/// Escapes control characters, so that text from a file cannot drive a terminal or start a line.
pub(crate) fn printable(text: &str) -> String {
    let escape = |c: char| if c.is_control() { c.escape_default().collect() } else { c.to_string() };
    text.chars().map(escape).collect()
}

/// The index of the thing with this name, or failing that, with this number.
pub(crate) fn find(kind: &'static str, name_or_index: &str, known: &[String]) -> crate::Result<usize> {
    let named = known.iter().position(|name| name == name_or_index);
    let numbered = name_or_index.parse().ok().filter(|&index| index < known.len());
    named.or(numbered).ok_or_else(|| crate::Error::UnknownName {
        kind,
        name: name_or_index.to_owned(),
        known: known.to_vec(),
    })
}
