//! Each month's figures, the months that a person has signed off, and the flags on what touched them afterwards.

use std::ops::Range;

use anyhow::Result;
use jiff::Timestamp;
use rusqlite::params;
use serde::Serialize;

use crate::fiscal::calendar::Month;
use crate::fiscal::returns::is_portuguese;
use crate::fiscal::{Cents, VatBand};
use crate::store::database::sealed::CLOSING_NOTE;
use crate::store::review::findings::{self, DocumentLabel, Finding, FindingKind, NewFinding};
use crate::store::{CompanyId, Db, Row, to_json};
use crate::words;

/// What a sign-off keeps, in euro cents.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Figures {
    /// What came through Stripe for the month's payments.
    pub stripe_total: Cents,
    /// The invoices that stand for those payments, whatever their date.
    pub documented_total: Cents,
    /// The refunds made in the month, whenever their payment was.
    pub refunded_total: Cents,
    /// The credit notes for those refunds.
    pub refunds_credited_total: Cents,
    /// By document date, net of credit notes.
    pub vat: Vec<VatBand>,
    /// By tax point, net of credit notes. `None` in the figures that format 1 kept.
    pub portuguese_vat: Option<Cents>,
}

impl Figures {
    /// Figures of format 1 give it by document date.
    pub fn vat_in_portugal(&self) -> Cents {
        let by_date = || self.vat.iter().filter(|band| is_portuguese(band)).map(|band| band.tax).sum();
        self.portuguese_vat.unwrap_or_else(by_date)
    }

    /// Whether today's figures differ in anything that these kept.
    pub fn differ_from(&self, today: &Self) -> bool {
        let portuguese_vat = self.portuguese_vat.and(today.portuguese_vat);
        *self != Self { portuguese_vat, ..today.clone() }
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct SignOff {
    pub signed_by: String,
    pub signed_at: Timestamp,
    pub figures: Figures,
    pub balanced: bool,
    /// Why a month that did not balance was signed off.
    pub note: Option<String>,
}

pub fn is_signed_off(db: &Db, company: CompanyId, month: Month) -> Result<bool> {
    db.exists("SELECT 1 FROM closings WHERE company_id = ?1 AND month = ?2", params![company, month.to_string()])
}

pub fn get(db: &Db, company: CompanyId, month: Month) -> Result<Option<SignOff>> {
    let sql = "SELECT signed_by, signed_at, figures, balanced, id FROM closings WHERE company_id = ?1 AND month = ?2";
    db.first(sql, params![company, month.to_string()], |row| {
        let note = db.unseal(CLOSING_NOTE, row.get::<i64>("id")?)?;
        sign_off_from(row, note)
    })
}

pub(super) fn sign_off_from(row: &Row, note: Option<String>) -> Result<SignOff> {
    Ok(SignOff {
        signed_by: row.get("signed_by")?,
        signed_at: row.time("signed_at")?,
        figures: row.stored("figures")?,
        balanced: row.get("balanced")?,
        note,
    })
}

pub fn sign(db: &Db, company: CompanyId, month: Month, span: Range<Timestamp>, signed: &SignOff) -> Result<()> {
    let [from, to, at] = [span.start, span.end, signed.signed_at].map(|time| time.as_millisecond());
    let id = db.insert(
        "INSERT INTO closings (company_id, month, starts_at, ends_at, signed_by, signed_at, figures, balanced)
         VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8)",
        params![company, month.to_string(), from, to, signed.signed_by, at, to_json(&signed.figures), signed.balanced],
    )?;
    match &signed.note {
        Some(note) => db.seal(CLOSING_NOTE, id, note),
        None => Ok(()),
    }
}

pub fn reopen(db: &Db, company: CompanyId, month: Month) -> Result<()> {
    for flag in flags(db, company, month)? {
        findings::close(db, company, flag.kind, &flag.subject)?;
    }
    db.execute("DELETE FROM closings WHERE company_id = ?1 AND month = ?2", params![company, month.to_string()])?;
    Ok(())
}

/// Something that changed in a month after it was signed off.
pub struct LateChange<'a> {
    /// A time within the month.
    pub at: Timestamp,
    /// The id of what changed.
    pub subject: &'a str,
    pub document: Option<DocumentLabel>,
    pub description: &'a str,
}

/// Opens a finding for the change if its month is signed off.
pub fn flag(db: &Db, company: CompanyId, change: LateChange) -> Result<()> {
    let sql = "SELECT month FROM closings WHERE company_id = ?1 AND starts_at <= ?2 AND ?2 < ends_at";
    let month = db.first(sql, params![company, change.at.as_millisecond()], |row| row.parse::<Month>("month"))?;
    let Some(month) = month else {
        return Ok(());
    };
    let number = change.document.as_ref().and_then(|document| document.number.as_deref());
    let name = number.unwrap_or(change.subject);
    let finding = NewFinding {
        company_id: company,
        kind: FindingKind::ClosedMonthTouched,
        subject: change.subject,
        sale_id: None,
        day: month.last_day(),
        args: words::args([("document", &name), ("change", &change.description)]),
        document: change.document,
    };
    findings::open(db, &finding)
}

/// Explained or not.
pub fn flags(db: &Db, company: CompanyId, month: Month) -> Result<Vec<Finding>> {
    let mut flags = findings::of_kind(db, company, FindingKind::ClosedMonthTouched)?;
    flags.retain(|flag| Month::of(flag.day) == month);
    Ok(flags)
}

pub fn save_figures(db: &Db, company: CompanyId, month: Month, figures: &Figures) -> Result<()> {
    let sql = "INSERT OR REPLACE INTO month_figures (company_id, month, figures) VALUES (?1, ?2, ?3)";
    db.execute(sql, params![company, month.to_string(), to_json(figures)])?;
    Ok(())
}

/// As of the month's last comparison with the provider.
pub struct SavedFigures {
    pub figures: Figures,
    /// One of the month's payments or documents has changed since. Triggers set this.
    pub is_outdated: bool,
}

pub fn last_figures(db: &Db, company: CompanyId, month: Month) -> Result<Option<SavedFigures>> {
    let sql = "SELECT figures, outdated FROM month_figures WHERE company_id = ?1 AND month = ?2";
    db.first(sql, params![company, month.to_string()], |row| {
        Ok(SavedFigures { figures: row.stored("figures")?, is_outdated: row.get("outdated")? })
    })
}
