//! Summing up a figure over the rounds of a benchmark.

/// The least, the median and the most, to about three figures.
pub fn spread(mut values: Vec<f64>) -> [String; 3] {
    values.sort_by(f64::total_cmp);
    let shown = |value: &f64| format!("{value:.*}", (2.0 - value.log10().floor()).clamp(0.0, 2.0) as usize);
    [values.first(), values.get(values.len() / 2), values.last()]
        .map(|value| value.map_or("–".to_owned(), shown))
}
