//! `saft`.

use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::Context as _;

use super::{ACTOR, Context, output};
use crate::actions::saft::{Compared, check_month, compare, fetch_month};
use crate::app::ActionResult;
use crate::fiscal::calendar::Month;
use crate::saft::{self, Summary, Tally};
use crate::words::Language;

#[derive(clap::Args)]
pub struct Saft {
    /// A billing SAF-T (PT), plain or zipped
    #[arg(required_unless_present = "fetch")]
    file: Option<PathBuf>,
    /// Also compare it with this company's documents
    #[arg(long, value_name = "SLUG")]
    company: Option<String>,
    /// Compare only this month, and record the result in its close
    #[arg(long, value_name = "YYYY-MM", requires = "company")]
    month: Option<Month>,
    /// Have the invoicing program export the month's file, where its API can
    #[arg(long, requires = "month", conflicts_with = "file")]
    fetch: bool,
}

impl Saft {
    pub(super) fn run(self, context: &Context) -> ActionResult<()> {
        let path = self.file.unwrap_or_default();
        let Some(slug) = &self.company else {
            let summary = saft::read(open(&path)?, |_| Ok(()), drop)?;
            return context.print(&summary, summary_text(&summary));
        };
        let app = context.open()?;
        let company = app.company_by_slug(slug)?;
        let compared = match self.month {
            Some(month) if self.fetch => fetch_month(&app, ACTOR, &company, month)?,
            Some(month) => {
                let name = path.file_name().unwrap_or_default().to_string_lossy();
                check_month(&app, ACTOR, &company, month, Some(&name), open(&path)?)?
            }
            None => compare(&app, &company, open(&path)?)?,
        };
        context.print(&compared, format!("{}\n{}", summary_text(&compared.summary), comparison_text(&compared)))
    }
}

fn open(path: &Path) -> anyhow::Result<File> {
    File::open(path).with_context(|| format!("cannot open {}", path.display()))
}

fn comparison_text(Compared { differences, tie_out, .. }: &Compared) -> String {
    let mut lines =
        vec![format!("Documents of ours in the file: {}. Differences: {}.", tie_out.found, differences.len())];
    if tie_out.buyers_unchecked > 0 {
        lines.push(format!("Buyers that could not be compared: {}.", tie_out.buyers_unchecked));
    }
    lines.extend(differences.iter().map(|difference| format!("- {}", difference.say(Language::En))));
    if !tie_out.other_series.is_empty() {
        let mut rows = vec![["OTHER DOCUMENTS", "COUNT", "NET", "VAT"].map(str::to_owned).to_vec()];
        for series in &tie_out.other_series {
            let (net, tax) = (output::amount(series.net, "eur"), output::amount(series.tax, "eur"));
            rows.push(vec![series.name.clone(), series.count.to_string(), net, tax]);
        }
        lines.push(format!("\n{}", output::aligned(&rows, &[false, true, true, true])));
    }
    lines.join("\n")
}

fn summary_text(summary: &Summary) -> String {
    let header = &summary.header;
    let verdict = if summary.control_totals_agree { "agree" } else { "DO NOT agree" };
    let mut parts = vec![
        format!(
            "NIF {}, {} to {}. Its control totals {verdict} with its documents.\n",
            header.tax_id, header.from, header.to
        ),
        tallies_text(summary.documents.iter().chain(&summary.receipts)),
    ];
    let mut rows = vec![["REGION", "RATE", "EXEMPTION", "NET", "NET × RATE"].map(str::to_owned).to_vec()];
    for band in &summary.vat {
        let exemption = band.exemption.clone().unwrap_or_default();
        let (net, tax) = (output::amount(band.net, "eur"), output::amount(band.tax, "eur"));
        rows.push(vec![band.region.clone(), format!("{}%", band.rate), exemption, net, tax]);
    }
    parts.push(output::aligned(&rows, &[false, true, false, true, true]));
    parts.join("\n")
}

fn tallies_text<'a>(tallies: impl Iterator<Item = &'a Tally>) -> String {
    let mut rows = vec![["TYPE", "STATUS", "COUNT", "NET", "VAT", "GROSS"].map(str::to_owned).to_vec()];
    for tally in tallies {
        let mut row = vec![tally.kind.clone(), tally.status.to_string(), tally.count.to_string()];
        row.extend([tally.net, tally.tax, tally.gross].map(|amount| output::amount(amount, "eur")));
        rows.push(row);
    }
    output::aligned(&rows, &[false, false, true, true, true, true])
}
