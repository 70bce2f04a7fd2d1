//! Matching and showing the names that people type.

use rustc_hash::FxHashMap;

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

/// Things by name. A name means itself, or else the only one that differs from it in case or outer spaces.
#[derive(Clone, Debug)]
pub(crate) struct Directory<T> {
    exact: FxHashMap<String, Vec<T>>,
    /// `None` where several names fold alike.
    loose: FxHashMap<String, Option<String>>,
}

impl<T> Directory<T> {
    pub fn new<'a>(entries: impl Iterator<Item = (&'a str, T)>) -> Self {
        let mut exact: FxHashMap<String, Vec<T>> = FxHashMap::default();
        entries.for_each(|(name, item)| exact.entry(name.to_owned()).or_default().push(item));
        let mut loose = FxHashMap::default();
        for name in exact.keys() {
            loose.entry(folded(name)).and_modify(|only| *only = None).or_insert_with(|| Some(name.clone()));
        }
        Self { exact, loose }
    }

    pub fn find(&self, name: &str) -> Option<(&String, &Vec<T>)> {
        self.exact
            .get_key_value(name)
            .or_else(|| self.exact.get_key_value(self.loose.get(&folded(name))?.as_ref()?))
    }

    pub fn nearest(&self, name: &str) -> Option<String> {
        let mut known: Vec<&str> = self.exact.keys().map(String::as_str).collect();
        known.sort_unstable();
        nearest(name, known).map(str::to_owned)
    }
}
