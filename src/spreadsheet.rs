//! CSV that opens correctly in a Portuguese Excel: UTF-8 with a BOM, semicolons, CRLF, decimal commas, day first.

use std::io::Write;

use anyhow::Result;
use jiff::civil::Date;
use rust_decimal::Decimal;

use crate::fiscal::{Cents, calendar, money};

#[derive(Clone, Debug, PartialEq)]
pub enum Cell {
    Text(String),
    Number(Decimal),
    Day(Date),
    Empty,
}

impl Cell {
    pub fn text(text: impl ToString) -> Self {
        Self::Text(text.to_string())
    }

    pub fn amount(minor_units: Cents, currency: &str) -> Self {
        Self::Number(money::major(minor_units, currency))
    }

    fn into_csv_field(self) -> String {
        match self {
            // A spreadsheet would run it as a formula.
            Self::Text(text) if text.trim_start().starts_with(['=', '+', '-', '@']) => format!("'{text}"),
            Self::Text(text) => text,
            Self::Number(number) => money::with_comma(number),
            Self::Day(day) => calendar::portuguese(day),
            Self::Empty => String::new(),
        }
    }
}

pub struct Csv<W: Write>(csv::Writer<W>);

impl<W: Write> Csv<W> {
    pub fn new(mut out: W) -> Result<Self> {
        out.write_all("\u{feff}".as_bytes())?;
        Ok(Self(
            csv::WriterBuilder::new().delimiter(b';').terminator(csv::Terminator::CRLF).flexible(true).from_writer(out),
        ))
    }

    pub fn row(&mut self, cells: impl IntoIterator<Item = Cell>) -> Result<()> {
        Ok(self.0.write_record(cells.into_iter().map(Cell::into_csv_field))?)
    }

    pub fn finish(mut self) -> Result<()> {
        Ok(self.0.flush()?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_stays_text_and_numbers_stay_numbers() {
        let mut out = Vec::new();
        let mut csv = Csv::new(&mut out).unwrap();
        let day = Cell::Day(jiff::civil::date(2027, 1, 2));
        csv.row([Cell::text("=1+1"), Cell::text("a;b"), Cell::amount(Cents(-123_456), "eur"), day, Cell::Empty])
            .unwrap();
        csv.finish().unwrap();
        assert_eq!(String::from_utf8(out).unwrap(), "\u{feff}'=1+1;\"a;b\";-1234,56;02/01/2027;\r\n");
    }
}
