//! Our documents as a SAF-T should show them, and each month's latest check against one.

use std::ops::RangeInclusive;

use anyhow::Result;
use jiff::Timestamp;
use jiff::civil::Date;
use rusqlite::params;
use serde::Serialize;

use crate::fiscal::calendar::{self, Month};
use crate::fiscal::{Cents, DocumentKind, VatBand};
use crate::store::{CompanyId, Db, SaleId, to_json};
use crate::vault::Hash;
use crate::words::{self, Language};

/// An invoice or a credit note that was issued or linked.
#[derive(Clone, Debug)]
pub struct OwnDocument {
    pub sale_id: SaleId,
    pub kind: DocumentKind,
    pub number: String,
    pub cancelled: bool,
    pub by_hand: bool,
    pub date: Date,
    pub total: Cents,
    pub tax: Cents,
    pub vat: Vec<VatBand>,
    pub buyer: KnownBuyer,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum KnownBuyer {
    FinalConsumer,
    TaxId(Hash),
    /// The document was made by hand, or the hash was erased.
    Unknown,
}

/// Tells one file from every other, without anything of its buyers.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct CheckedFile {
    /// `None` when it was fetched from the provider.
    pub name: Option<String>,
    /// Of the file as it came, zipped or not.
    pub sha256: String,
    pub tax_id: String,
    pub from: Date,
    pub to: Date,
    pub checked_at: Timestamp,
    pub checked_by: String,
}

impl CheckedFile {
    pub fn describe(&self, language: Language) -> String {
        let key = if self.name.is_some() { "saft-file-sent" } else { "saft-file-fetched" };
        let name = self.name.as_deref().unwrap_or_default();
        let (from, to) = (calendar::portuguese(self.from), calendar::portuguese(self.to));
        language.say(key, &words::args([("name", &name), ("nif", &self.tax_id), ("from", &from), ("to", &to)]))
    }
}

/// What a file holds for the days that were compared. VAT is net of credit notes, without cancelled documents.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct TieOut {
    /// How many of our documents are in the file.
    pub found: usize,
    /// Of those, how many have a buyer that either side does not know.
    pub buyers_unchecked: usize,
    pub own_vat: Vec<VatBand>,
    /// Of every document that is not ours, in whatever series.
    pub other_vat: Vec<VatBand>,
    pub other_series: Vec<SeriesTotal>,
}

/// The documents of one type and series that are not ours. Credit notes are negative.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct SeriesTotal {
    pub name: String,
    pub count: usize,
    pub net: Cents,
    pub tax: Cents,
}

#[derive(Clone, Debug, Serialize)]
pub struct SaftCheck {
    pub file: CheckedFile,
    /// How many it found, explained since or not.
    pub differences: usize,
    #[serde(flatten)]
    pub tie_out: TieOut,
    /// Of our documents of the month at the time.
    #[serde(skip)]
    pub fingerprint: String,
}

/// Oldest first. A credit note has the buyer of the invoice that it corrects.
pub fn own_documents(db: &Db, company: CompanyId, live: bool, days: &RangeInclusive<Date>) -> Result<Vec<OwnDocument>> {
    let sql = "
        SELECT d.sale_id, d.kind, coalesce(d.number, d.provider_id) AS number, d.step = 'cancelled' AS cancelled,
            d.by_hand, d.date, d.total, d.tax, d.vat, invoice.buyer_hash,
            coalesce(d.by_hand OR invoice.by_hand OR invoice.buyer_forgotten, TRUE) AS buyer_unknown
        FROM documents d CROSS JOIN sales s ON s.id = d.sale_id
            LEFT JOIN documents invoice ON invoice.id = iif(d.kind = 'NC', d.parent_id, d.id)
        WHERE d.company_id = ?1 AND d.date BETWEEN ?2 AND ?3 AND s.live = ?4
            AND d.kind <> 'RC' AND d.step IN ('final', 'cancelled')
        ORDER BY d.date, d.id";
    db.all(sql, params![company, days.start().to_string(), days.end().to_string(), live], |row| {
        let buyer = match row.get("buyer_hash")? {
            _ if row.get("buyer_unknown")? => KnownBuyer::Unknown,
            Some(hash) => KnownBuyer::TaxId(hash),
            None => KnownBuyer::FinalConsumer,
        };
        Ok(OwnDocument {
            sale_id: row.get("sale_id")?,
            kind: row.parse("kind")?,
            number: row.get("number")?,
            cancelled: row.get("cancelled")?,
            by_hand: row.get("by_hand")?,
            date: row.parse("date")?,
            total: row.get("total")?,
            tax: row.get("tax")?,
            vat: row.stored("vat")?,
            buyer,
        })
    })
}

pub fn save(db: &Db, company: CompanyId, month: Month, check: &SaftCheck) -> Result<()> {
    let sql = "INSERT OR REPLACE INTO saft_checks (company_id, month, result) VALUES (?1, ?2, ?3)";
    db.execute(sql, params![company, month.to_string(), to_json(check)])?;
    Ok(())
}

pub fn get(db: &Db, company: CompanyId, month: Month) -> Result<Option<SaftCheck>> {
    let sql = "SELECT result FROM saft_checks WHERE company_id = ?1 AND month = ?2";
    db.first(sql, params![company, month.to_string()], |row| row.stored("result"))
}
