//! `saft`.

use std::fs::File;
use std::path::PathBuf;

use anyhow::Context as _;

use super::{Context, output};
use crate::app::ActionResult;
use crate::saft::{self, Summary, Tally};

#[derive(clap::Args)]
pub struct Saft {
    /// A billing SAF-T (PT), plain or zipped
    file: PathBuf,
}

impl Saft {
    pub(super) fn run(self, context: &Context) -> ActionResult<()> {
        let file = File::open(&self.file).with_context(|| format!("cannot open {}", self.file.display()))?;
        let summary = saft::read(file, |_| Ok(()), drop)?;
        context.print(&summary, summary_text(&summary))
    }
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
