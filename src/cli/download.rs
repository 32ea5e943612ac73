//! `download`.

use std::io::BufWriter;
use std::path::{Path, PathBuf};

use anyhow::Context as _;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use tempfile::NamedTempFile;

use super::{Context, fail};
use crate::app::ActionResult;
use crate::close::books::download;
use crate::fiscal::Period;
use crate::words::Language;

#[derive(clap::Args)]
pub struct Download {
    /// A month or a quarter
    #[arg(long, value_name = "YYYY-MM | YYYY-Qn")]
    period: Period,
    /// The zip to write [default: faturista-PERIOD.zip]
    file: Option<PathBuf>,
    /// The language of the files
    #[arg(long, default_value = "pt", ignore_case = true)]
    #[arg(value_parser = PossibleValuesParser::new(["pt", "en"]).try_map(|name| name.to_lowercase().parse::<Language>()))]
    language: Language,
}

impl Download {
    pub(super) fn run(self, context: &Context) -> ActionResult<()> {
        let app = context.open()?;
        let companies: Vec<_> = app.directory().in_use().cloned().collect();
        let path = self.file.unwrap_or_else(|| download::file_name(self.period).into());
        let cannot_write = || format!("cannot write {}", path.display());
        // It gets its name only when it is whole.
        let folder = path.parent().filter(|folder| *folder != "").unwrap_or(Path::new("."));
        let mut file = NamedTempFile::new_in(folder).with_context(cannot_write)?;
        let count = download::write(&app, &companies, self.period, self.language, BufWriter::new(&mut file))?;
        if count == 0 {
            return fail(format!("no company has a month in {}", self.period));
        }
        file.persist(&path).map_err(|failed| failed.error).with_context(cannot_write)?;
        let companies = if count == 1 { "company" } else { "companies" };
        context.done(format!("Wrote the returns and the books of {count} {companies} to {}.", path.display()))
    }
}
