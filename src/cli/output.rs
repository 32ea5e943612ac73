//! Printing for people or, with `--json`, for scripts; and reading a file of settings.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;

use anyhow::Context as _;
use serde::Serialize;
use serde_json::Value;

use super::{Context, fail};
use crate::app::{ActionResult, parse_json};
use crate::fiscal::{Cents, money};

const MAX_FILE_BYTES: u64 = 1024 * 1024;

impl Context {
    pub(super) fn print(&self, value: &impl Serialize, text: impl Display) -> ActionResult<()> {
        let text = if self.json { serde_json::to_string_pretty(value)? } else { text.to_string() };
        Ok(writeln!(io::stdout().lock(), "{}", text.trim_end())?)
    }

    /// For a command that has only to say what it did.
    pub(super) fn done(&self, message: impl Display) -> ActionResult<()> {
        self.print(&serde_json::json!({ "message": message.to_string() }), message)
    }
}

/// Columns padded to their widest cell.
pub fn table<const N: usize>(header: [&str; N], rows: impl IntoIterator<Item = [String; N]>) -> String {
    let mut lines = vec![header.map(str::to_owned).to_vec()];
    lines.extend(rows.into_iter().map(Vec::from));
    aligned(&lines, &[false; N])
}

/// The same, with each column that is marked in `right` aligned on that side.
pub fn aligned(rows: &[Vec<String>], right: &[bool]) -> String {
    let mut widths = vec![0; right.len()];
    for row in rows {
        for (width, cell) in widths.iter_mut().zip(row) {
            *width = cell.chars().count().max(*width);
        }
    }
    let mut text = String::new();
    for row in rows {
        let mut cells = Vec::new();
        for ((cell, &width), &is_right) in row.iter().zip(&widths).zip(right) {
            cells.push(if is_right { format!("{cell:>width$}") } else { format!("{cell:width$}") });
        }
        text.push_str(cells.join("  ").trim_end());
        text.push('\n');
    }
    text
}

pub fn amount(minor_units: Cents, currency: &str) -> String {
    format!("{} {}", money::major(minor_units, currency), currency.to_uppercase())
}

/// A JSON object from a file, or from standard input for `-`.
pub fn read_json(path: &Path) -> ActionResult<Value> {
    let cannot_open = || format!("cannot open {}", path.display());
    let cannot_read = || format!("cannot read {} as UTF-8 text", path.display());
    let source: Box<dyn Read> =
        if path == "-" { Box::new(io::stdin()) } else { Box::new(File::open(path).with_context(cannot_open)?) };
    let text = io::read_to_string(source.take(MAX_FILE_BYTES + 1)).with_context(cannot_read)?;
    if text.len() as u64 > MAX_FILE_BYTES {
        return fail(format!("{} is over the limit of 1 MiB for a file of settings", path.display()));
    }
    Ok(parse_json(&text)?)
}
