//! Normalises OBJ and MTL text for ufbx, and finds the line of an error, which ufbx does not report.

use crate::Error;
use crate::base::error::invalid;
use std::borrow::Cow;

/// Statements that take nothing but numbers, each with its minimum count.
const OBJ_NUMBERS: &[(&str, usize)] = &[("v", 3), ("vn", 3), ("vt", 1)];
pub(super) const MTL_NUMBERS: &[(&str, usize)] =
    &[("Kd", 1), ("Ke", 1), ("Ns", 1), ("d", 1), ("Tr", 1), ("Tf", 1), ("Pr", 1), ("Pm", 1)];

pub(super) fn words(line: &str) -> impl Iterator<Item = &str> {
    line.split_whitespace().take_while(|word| !word.starts_with('#'))
}

/// Returns the text with plain line ends and spaces, and points in place of the decimal commas that some locales write.
pub(super) fn normalized(text: &str) -> Cow<'_, str> {
    let has_bare_returns = text.contains('\r') && !text.contains('\n');
    if !has_bare_returns && !text.contains([',', '\u{a0}', '\u{2212}']) {
        return text.into();
    }
    let mut plain = String::new();
    for line in text.split(if has_bare_returns { '\r' } else { '\n' }) {
        let takes_numbers = |first: &str| {
            OBJ_NUMBERS.iter().chain(MTL_NUMBERS).any(|(statement, _)| statement.eq_ignore_ascii_case(first))
        };
        if line.split_whitespace().next().is_some_and(takes_numbers) {
            for word in words(line) {
                let is_decimal = word.matches([',', '.']).count() == 1 && !word.ends_with(',');
                let word = word.replace('\u{2212}', "-");
                plain.extend([&if is_decimal { word.replace(',', ".") } else { word }, " "]);
            }
        } else {
            plain.push_str(&line.replace('\u{a0}', " "));
        }
        plain.push('\n');
    }
    plain.into()
}

pub(crate) fn at_line(number: usize, line: &str, problem: &str) -> Error {
    invalid!("line {number}: {problem}: {:?}", line.trim().chars().take(120).collect::<String>())
}

pub(super) fn number_problem(line: &str, statements: &[(&str, usize)]) -> Option<String> {
    let mut words = words(line);
    let first = words.next()?;
    let (_, minimum) = statements.iter().find(|(statement, _)| *statement == first)?;
    let mut count = 0;
    for word in words {
        if !word.parse::<f32>().is_ok_and(f32::is_finite) {
            return Some(format!("{word:?} is not a finite number"));
        }
        count += 1;
    }
    (count < *minimum).then(|| format!("{first} needs {minimum} numbers"))
}

/// The first line of an OBJ that is wrong, for when the parser has refused it without saying where.
pub(super) fn first_error(text: &str) -> Option<Error> {
    let kind = |line: &str| ["v", "vt", "vn"].iter().position(|kind| words(line).next() == Some(kind));
    let mut totals = [0; 3];
    text.lines().filter_map(kind).for_each(|kind| totals[kind] += 1);
    let mut so_far = [0; 3];
    for (line, number) in text.lines().zip(1..).filter(|(line, _)| !line.ends_with('\\')) {
        if let Some(kind) = kind(line) {
            so_far[kind] += 1;
        }
        if let Some(problem) = number_problem(line, OBJ_NUMBERS) {
            return Some(at_line(number, line, &problem));
        }
        let corners = words(line).skip(1).filter(|_| matches!(words(line).next(), Some("f" | "l" | "p")));
        for (kind, index) in corners.flat_map(|corner| corner.split('/').take(3).enumerate()) {
            let exists =
                |index: i64| (1..=totals[kind]).contains(&index) || (-so_far[kind]..0).contains(&index);
            if !index.is_empty() && !index.parse().is_ok_and(exists) {
                let what = ["vertices", "UVs", "normals"][kind];
                let problem = format!("the index {index} is not one of its {} {what}", totals[kind]);
                return Some(at_line(number, line, &problem));
            }
        }
    }
    None
}
