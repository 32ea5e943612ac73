//! The line in a document's notes that says which server process wrote it, and when.

use std::fmt;

use jiff::Timestamp;

use super::{MAX_NOTES_CHARS, text};

/// In Portuguese, like the document.
const LABEL: &str = "(ref. interna F";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WriterMark {
    pub writer: u32,
    /// To the second.
    pub at: Timestamp,
}

impl WriterMark {
    /// The notes, with the mark at their end.
    pub fn add_to(self, notes: &str) -> String {
        let mark = self.to_string();
        let notes = text::fit(notes, MAX_NOTES_CHARS - mark.len() - 1);
        format!("{notes} {mark}").trim_start().to_owned()
    }

    pub fn find_in(notes: &str) -> Option<Self> {
        let (_, mark) = notes.rsplit_once(LABEL)?;
        let (writer, second) = mark.split_once(')')?.0.split_once('-')?;
        let at = Timestamp::from_second(i64::from_str_radix(second, 16).ok()?).ok()?;
        Some(Self { writer: u32::from_str_radix(writer, 16).ok()?, at })
    }
}

impl fmt::Display for WriterMark {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{LABEL}{:08X}-{:X})", self.writer, self.at.as_second())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mark_is_read_back_from_notes_of_any_length() {
        let mark = WriterMark { writer: 0xA1, at: "2027-03-10T10:00:00Z".parse().unwrap() };
        for notes in [String::new(), "Crédito deduzido.".to_owned(), "ç".repeat(MAX_NOTES_CHARS)] {
            let marked = mark.add_to(&notes);
            assert_eq!(WriterMark::find_in(&marked), Some(mark));
            assert!(marked.chars().count() <= MAX_NOTES_CHARS);
        }
        assert_eq!(WriterMark::find_in("(ref. interna Fatura-loja)"), None);
    }
}
