//! Tables as one Excel workbook: a sheet for each table, with real numbers and dates and no formula.

use anyhow::Result;
use rust_decimal::prelude::ToPrimitive;
use rust_xlsxwriter::{ExcelDateTime, Format, FormatAlign, FormatBorder, Workbook, Worksheet};
use strum::IntoEnumIterator;

use super::Report;
use super::tables::{Table, Topic, Value};
use crate::app::Company;
use crate::spreadsheet::Cell;
use crate::words::Language;

pub const CONTENT_TYPE: &str = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet";
/// Above it are the title, the table's explanation and a blank row.
const HEADING_ROW: u32 = 3;
const MAX_COLUMN_WIDTH: usize = 70;
/// Fewer than fit in the widest column, since a line breaks between words.
const CHARS_PER_LINE: usize = 66;
/// In points.
const LINE_HEIGHT: f64 = 15.0;
const MAX_ROW_HEIGHT: f64 = 409.0;
const A4: u8 = 9;

struct Formats {
    text: Format,
    day: Format,
    /// By the number of decimals.
    amounts: [Format; 4],
    rate: Format,
}

impl Formats {
    fn from(base: Format) -> Self {
        let base = base.set_align(FormatAlign::Top);
        let number = |pattern| base.clone().set_num_format(pattern);
        Self {
            text: base.clone().set_text_wrap().set_align(FormatAlign::Left).set_indent(1),
            day: number("dd/mm/yyyy").set_align(FormatAlign::Left).set_indent(1),
            amounts: ["#,##0", "#,##0.0", "#,##0.00", "#,##0.000"].map(number),
            rate: number("General\"%\""),
        }
    }
}

pub fn of(report: &Report, company: &Company, language: Language) -> Result<Vec<u8>> {
    let mut workbook = Workbook::new();
    for topic in Topic::iter() {
        let table = Table::of(report, company, topic, language);
        let title = format!("{}: {}, {}", table.title, company.settings.name, report.month);
        let has_filter = !matches!(topic, Topic::Summary | Topic::Clearing);
        fill(workbook.add_worksheet_with_low_memory()?, &table, &title, has_filter)?;
    }
    Ok(workbook.save_to_buffer()?)
}

/// A sheet for each table, headed by its title and `subject`.
pub fn of_tables<T>(tables: impl IntoIterator<Item = Table<T>>, subject: &str) -> Result<Vec<u8>> {
    let mut workbook = Workbook::new();
    for table in tables {
        fill(workbook.add_worksheet_with_low_memory()?, &table, &format!("{}: {subject}", table.title), true)?;
    }
    Ok(workbook.save_to_buffer()?)
}

/// Rows must be written from the top down: each goes to a temporary file when the next begins.
fn fill<T>(sheet: &mut Worksheet, table: &Table<T>, title: &str, has_filter: bool) -> Result<()> {
    let bold = Format::new().set_bold();
    let last_column = table.columns.len() as u16 - 1;
    let last_row = HEADING_ROW + table.rows.len() as u32;
    sheet.set_name(&table.title)?.set_landscape().set_paper_size(A4).set_print_fit_to_pages(1, 0);
    sheet.write_string_with_format(0, 0, title, &bold.clone().set_font_size(13))?;
    sheet.write_string_with_format(1, 0, &table.about, &Format::new().set_font_color("#59625E"))?;
    let heading = bold.clone().set_background_color("#E2F3E9").set_border_bottom(FormatBorder::Thin);
    for (index, column) in table.columns.iter().enumerate() {
        let side = if column.is_number { FormatAlign::Right } else { FormatAlign::Left };
        // The indent keeps a heading clear of the filter's button.
        let format = heading.clone().set_align(side).set_indent(1 + u8::from(column.is_number));
        sheet.write_string_with_format(HEADING_ROW, index as u16, &column.title, &format)?;
        let widest = table.rows.iter().map(|row| width(&row.values[index])).max().unwrap_or(0);
        let width = (widest + 4).max(column.title.chars().count() + 7).min(MAX_COLUMN_WIDTH);
        sheet.set_column_width(index as u16, width as u32)?;
    }
    let plain = Formats::from(Format::new());
    for (number, row) in (HEADING_ROW + 1..).zip(&table.rows) {
        write_row(sheet, number, &row.values, &plain)?;
    }
    // A row apart, so that sorting and filtering leave it alone.
    if let Some(totals) = &table.totals {
        write_row(sheet, last_row + 2, totals, &Formats::from(bold.set_border_top(FormatBorder::Thin)))?;
    }
    if has_filter {
        sheet.autofilter(HEADING_ROW, 0, last_row, last_column)?;
    }
    sheet.set_freeze_panes(HEADING_ROW + 1, 0)?.set_repeat_rows(HEADING_ROW, HEADING_ROW)?;
    Ok(())
}

fn width(value: &Value) -> usize {
    match value {
        // Ids are full of wide capitals.
        Value::Text(text) | Value::Id(text) => text.chars().count() + if text.contains('_') { 5 } else { 0 },
        _ => 10,
    }
}

fn write_row(sheet: &mut Worksheet, row: u32, values: &[Value], formats: &Formats) -> Result<()> {
    // LibreOffice does not make room for wrapped text, and prints it over the next row.
    let longest = values.iter().map(width).max().unwrap_or(0);
    if longest > CHARS_PER_LINE {
        let lines = longest.div_ceil(CHARS_PER_LINE);
        sheet.set_row_height(row, (lines as f64 * LINE_HEIGHT).min(MAX_ROW_HEIGHT))?;
    }
    for (column, value) in (0..).zip(values) {
        match value.cell() {
            Cell::Text(text) => sheet.write_string_with_format(row, column, text, &formats.text)?,
            Cell::Number(number) => {
                let is_rate = matches!(value, Value::Rate(_));
                let format = if is_rate { &formats.rate } else { &formats.amounts[number.scale().min(3) as usize] };
                // The file format has no other kind of number.
                sheet.write_number_with_format(row, column, number.to_f64().unwrap_or_default(), format)?
            }
            Cell::Day(day) => {
                let day = ExcelDateTime::from_ymd(day.year() as u16, day.month() as u8, day.day() as u8)?;
                sheet.write_datetime_with_format(row, column, day, &formats.day)?
            }
            Cell::Empty => sheet.write_blank(row, column, &formats.text)?,
        };
    }
    Ok(())
}
