//! Reading a SAF-T, and checking a month against one.

mod damage;
mod month;
mod pages;
mod reader;

use std::io::Cursor;

use faturista::refusal::Refusal;
use faturista::saft::{self, Invoice, Summary};
use faturista::sandbox::{HeldState, SaftFile};
use jiff::civil::date;

const NIF: &str = "599999993";

fn read(bytes: &[u8]) -> Result<(Summary, Vec<Invoice>), Refusal> {
    let mut invoices = Vec::new();
    let summary = saft::read(Cursor::new(bytes), |_| Ok(()), |invoice| invoices.push(invoice))?;
    Ok((summary, invoices))
}

/// Two invoices, of which one has two rates; a cancelled one; and a credit note.
fn march() -> SaftFile {
    let mut first = SaftFile::document("FT A/1", date(2027, 3, 1), 12_300, "Formação & apoio, pi_3Exemplo");
    first.buyer.name = "Conceição & Filhos «Exemplo» 見本".into();
    first.buyer.tax_id = Some("123456789".into());
    let mut mixed = SaftFile::document("FT A/2", date(2027, 3, 2), 2_460, "Licença");
    let mut exempt = mixed.lines[0].clone();
    (exempt.rate, exempt.gross) = (0.into(), 500);
    mixed.lines.push(exempt);
    (mixed.total, mixed.exemption) = (2_960, Some("M07".into()));
    let mut cancelled = SaftFile::document("FT A/3", date(2027, 3, 3), 6_150, "Engano");
    cancelled.state = HeldState::Cancelled;
    let mut note = SaftFile::document("NC A/1", date(2027, 3, 4), 1_230, "Devolução");
    note.parent = Some(first.id.clone());
    SaftFile::new(NIF, date(2027, 3, 1), date(2027, 3, 31), vec![first, mixed, cancelled, note])
}

/// The sample in UTF-8, as it then declares.
fn march_text() -> String {
    march().text().replace("Windows-1252", "UTF-8")
}

#[track_caller]
fn changed(text: &str, old: &str, new: &str) -> String {
    assert!(text.contains(old), "no {old}");
    text.replacen(old, new, 1)
}
