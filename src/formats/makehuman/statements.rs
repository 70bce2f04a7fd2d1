//! The lines of MakeHuman's text files, each of which is a keyword and its values.

use crate::formats::obj::at_line;
use crate::{Error, Result};

#[derive(Clone, Copy)]
pub(super) struct Statement<'a> {
    pub keyword: &'a str,
    /// The rest of the line, which may be a file's name with spaces in it.
    pub rest: &'a str,
    line: &'a str,
    number: usize,
}

/// Leaves out blank lines and comments.
pub(super) fn statements(text: &str) -> impl Iterator<Item = Statement<'_>> {
    text.lines().flat_map(|line| line.split('\r')).zip(1..).filter_map(|(line, number)| {
        let line = line.trim();
        let (keyword, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        (!line.is_empty() && !line.starts_with('#') && !line.starts_with("//")).then_some(Statement {
            keyword,
            rest: rest.trim(),
            line,
            number,
        })
    })
}

impl<'a> Statement<'a> {
    /// All its words up to a comment, with the keyword first.
    pub fn words(&self) -> Vec<&'a str> {
        self.line.split_whitespace().take_while(|word| !word.starts_with('#')).collect()
    }

    pub fn error(&self, problem: &str) -> Error {
        at_line(self.number, self.line, problem)
    }

    /// Some locales write a decimal comma or a typographic minus.
    pub fn number(&self, word: &str) -> Result<f32> {
        let number = word
            .replace(',', ".")
            .replace('\u{2212}', "-")
            .parse()
            .ok()
            .filter(|number: &f32| number.abs() < 1e6);
        number.ok_or_else(|| self.error(&format!("{word:?} is not a number under a million")))
    }

    /// The numbers after the keyword, of which there must be `N` or more.
    pub fn numbers<const N: usize>(&self) -> Result<[f32; N]> {
        let numbers = self
            .words()
            .into_iter()
            .skip(1)
            .take(N)
            .map(|word| self.number(word))
            .collect::<Result<Vec<_>>>()?;
        numbers.try_into().map_err(|_| self.error(&format!("{} needs {N} numbers", self.keyword)))
    }
}
