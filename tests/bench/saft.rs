//! Reading a large SAF-T, against the time that `xmllint` takes only to parse it.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use faturista::sandbox::{HeldDocument, SaftFile, zip_of};
use jiff::ToSpan;
use jiff::civil::date;
use serde_json::Value;

use crate::Scale;
use crate::process::peak_memory_of;
use crate::report::{Report, Times};

/// Each has a buyer of its own, which is the worst case for memory. They come to just over 200 MB.
const INVOICES: usize = 106_000;
const RUNS: usize = 5;

pub fn measure(report: &mut Report, scale: Scale) -> Result<()> {
    let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR"))?;
    let (plain, zipped) = (folder.path().join("saft.xml"), folder.path().join("saft.zip"));
    let count = scale.of(INVOICES);
    let documents = (1..=count).map(invoice).collect();
    let bytes = SaftFile::new("599999993", date(2026, 1, 1), date(2026, 12, 31), documents).bytes();
    std::fs::write(&plain, &bytes)?;
    std::fs::write(&zipped, zip_of(&[("saft.xml", &bytes)]))?;
    let what = format!("a SAF-T of {:.0} MB, with {count} invoices and as many customers", bytes.len() as f64 / 1e6);
    drop(bytes);

    let ours = Times::of(RUNS, || read(&plain, count))?.percentile(50);
    let xmllint = Times::of(RUNS, || parse_with_xmllint(&plain))?.percentile(50);
    let measured =
        format!("{ours:.0} ms; `xmllint --stream --noout` {xmllint:.0} ms, {:.1} times as long", xmllint / ours);
    report.target(&format!("Reading {what}"), measured, "Twice as fast as `xmllint`", ours * 2.0 <= xmllint);
    let peak = peak_memory_of(&mut faturista(&plain))?;
    report.peak_memory("Its peak memory", peak);
    let from_zip = Times::of(RUNS, || read(&zipped, count))?.percentile(50);
    let peak = peak_memory_of(&mut faturista(&zipped))?;
    report.figure("The same file, zipped", format!("{from_zip:.0} ms, peak {peak:.1} MB"));
    Ok(())
}

fn invoice(number: usize) -> HeldDocument {
    let day = date(2026, 1, 1) + ((number * 364 / INVOICES) as i64).days();
    let total = 500 + (number as i64 * 37) % 20_000;
    let mut document = SaftFile::document(&format!("FR WEB/{number}"), day, total, "Subscrição mensal, plano básico");
    document.buyer.name = format!("Cliente de Demonstração n.º {number}");
    document.buyer.tax_id = Some((200_000_000 + number).to_string());
    document
}

fn faturista(file: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_faturista"));
    command.args(["saft", "--json"]).arg(file);
    command
}

fn read(file: &Path, count: usize) -> Result<()> {
    let summary: Value = serde_json::from_slice(&faturista(file).output()?.stdout)?;
    ensure!(summary["documents"][0]["count"] == count && summary["control_totals_agree"] == true, "it read {summary}");
    Ok(())
}

fn parse_with_xmllint(file: &Path) -> Result<()> {
    let status = Command::new("xmllint").args(["--stream", "--noout"]).arg(file).status();
    ensure!(status.context("cannot run xmllint, which is in libxml2-utils")?.success(), "xmllint refused the file");
    Ok(())
}
