//! What a person should look at, apart from sales and refunds in review. Each closes itself when it is gone, or is explained.

use anyhow::{Context, Result};
use jiff::civil::Date;
use jiff::tz::TimeZone;
use rusqlite::params;

use crate::fiscal::DocumentKind;
use crate::store::database::sealed::FINDING_NOTE;
use crate::store::{CompanyId, Db, FindingId, SERVER, SaleId, sql_text_enum, to_json};
use crate::words::Args;

sql_text_enum! {
    /// Each has the messages `finding-{kind}` (filled from its arguments), `…-title` and `…-advice`.
    pub enum FindingKind {
        DocumentCancelled,
        TotalDiffers,
        DocumentWithoutPayment,
        ClosedMonthTouched,
        DisputeLost,
        RefundOfSkippedSale,
        RefundFailedAfterCredit,
        StripeCreditWithoutRefund,
        PaidAfterIssue,
        InvoiceOnTerms,
        InvoiceWrittenOff,
        SettledWithoutPayment,
        PaymentInvoicedTwice,
        VatIdInvalid,
        VatIdUnchecked,
        ViesRequesterRefused,
        ViesBlocked,
        EmailRefused,
        JobFailed,
        MailFailed,
        MailNotSetUp,
        AlertUndelivered,
        BuyerNotReached,
        SummaryUndelivered,
        DocumentChanged,
        DocumentMissing,
        DocumentsOutOfReach,
        CreditWithoutRefund,
        BackupFailed,
        CertificateFailed,
        KeyNotSaved,
        ChargeWithoutSale,
        WebhookDisabled,
        WebhookSilent,
        WebhookRefused,
        WebhookOutdated,
        SeriesUnusable,
        SelftestDue,
        VatProfileMissing,
        ThresholdNear,
        ThresholdPassed,
        ReceiptSeriesDiffers,
        SettingsUnreadable,
        SettingsRestored,
        RequestTooLate,
        ReceiptCancelled,
        DocumentDuplicated,
        MissingFromSaft,
        SaftDiffers,
        UnknownDocument,
        NumberGap,
        NumberRepeated,
        SaftControlTotals,
        SaftMoreDifferences,
    }
}

#[derive(Clone, Debug)]
pub struct NewFinding<'a> {
    pub company_id: CompanyId,
    pub kind: FindingKind,
    /// What it is about, such as a Stripe id or a document's number. With the kind, it names the finding.
    pub subject: &'a str,
    pub sale_id: Option<SaleId>,
    pub day: Date,
    pub document: Option<DocumentLabel>,
    /// The values for its message. No personal data.
    pub args: Args,
}

impl<'a> NewFinding<'a> {
    /// One that is about no sale and no document.
    pub fn new(company_id: CompanyId, kind: FindingKind, subject: &'a str, day: Date, args: Args) -> Self {
        Self { company_id, kind, subject, sale_id: None, day, document: None, args }
    }

    /// One about the server itself, dated today.
    pub fn of_server(db: &Db, kind: FindingKind, subject: &'a str, args: Args) -> Self {
        Self::new(SERVER, kind, subject, TimeZone::UTC.to_datetime(db.now).date(), args)
    }
}

/// The document that a finding is about.
#[derive(Clone, Debug)]
pub struct DocumentLabel {
    pub kind: DocumentKind,
    /// A draft has none.
    pub number: Option<String>,
}

#[derive(Clone, Debug)]
pub struct Finding {
    pub id: FindingId,
    pub company_id: CompanyId,
    pub kind: FindingKind,
    pub subject: String,
    pub sale_id: Option<SaleId>,
    pub day: Date,
    pub document_kind: Option<DocumentKind>,
    pub document_number: Option<String>,
    pub args: Args,
    pub explained_by: Option<String>,
}

pub(in crate::store) fn select(db: &Db, condition: &str, params: impl rusqlite::Params) -> Result<Vec<Finding>> {
    let columns = "id, company_id, kind, subject, sale_id, day, args, explained_by, document_kind,
        document_number";
    db.all(&format!("SELECT {columns} FROM findings WHERE {condition}"), params, |row| {
        Ok(Finding {
            id: row.get("id")?,
            company_id: row.get("company_id")?,
            kind: row.parse("kind")?,
            subject: row.get("subject")?,
            sale_id: row.get("sale_id")?,
            day: row.parse("day")?,
            document_kind: row.parse_optional("document_kind")?,
            document_number: row.get("document_number")?,
            args: row.stored("args")?,
            explained_by: row.get("explained_by")?,
        })
    })
}

/// An explanation stands for as long as the finding's arguments stay the same.
pub fn open(db: &Db, finding: &NewFinding) -> Result<()> {
    let sql = "
        INSERT INTO findings (company_id, kind, subject, sale_id, day, document_kind, document_number, args, opened_at)
        VALUES (:company, :kind, :subject, :sale, :day, :document_kind, :number, :args, :now)
        ON CONFLICT DO UPDATE SET sale_id = :sale, day = :day, document_kind = :document_kind,
            document_number = :number, args = :args, explained_by = NULL
        WHERE args <> :args";
    let document = finding.document.as_ref();
    let values = rusqlite::named_params! {
        ":company": finding.company_id,
        ":kind": finding.kind,
        ":subject": finding.subject,
        ":sale": finding.sale_id,
        ":day": finding.day.to_string(),
        ":document_kind": document.map(|document| document.kind),
        ":number": document.and_then(|document| document.number.as_deref()),
        ":args": to_json(&finding.args),
        ":now": db.millis(),
    };
    db.execute(sql, values)?;
    Ok(())
}

pub fn close(db: &Db, company: CompanyId, kind: FindingKind, subject: &str) -> Result<()> {
    let sql = "DELETE FROM findings WHERE company_id = ?1 AND kind = ?2 AND subject = ?3";
    db.execute(sql, params![company, kind, subject])?;
    Ok(())
}

pub fn close_of_sale(db: &Db, sale: SaleId, kind: FindingKind) -> Result<()> {
    db.execute("DELETE FROM findings WHERE sale_id = ?1 AND kind = ?2", params![sale, kind])?;
    Ok(())
}

/// Closes every finding about the sale's document with this id at the provider.
pub fn close_about_document(db: &Db, sale: SaleId, provider_id: &str) -> Result<()> {
    db.execute("DELETE FROM findings WHERE sale_id = ?1 AND subject = ?2", params![sale, provider_id])?;
    Ok(())
}

pub fn close_about_number(db: &Db, company: CompanyId, kind: FindingKind, number: &str) -> Result<()> {
    let sql = "DELETE FROM findings WHERE company_id = ?1 AND kind = ?2 AND document_number = ?3";
    db.execute(sql, params![company, kind, number])?;
    Ok(())
}

/// Opens the finding while it `holds`, and closes it once it does not.
pub fn set(db: &Db, holds: bool, finding: &NewFinding) -> Result<()> {
    if holds { open(db, finding) } else { close(db, finding.company_id, finding.kind, finding.subject) }
}

/// The same, for something about the server itself, of which there is at most one of a kind.
pub fn set_for_server(db: &Db, holds: bool, kind: FindingKind, args: Args) -> Result<()> {
    set(db, holds, &NewFinding::of_server(db, kind, "", args))
}

pub fn get(db: &Db, id: FindingId) -> Result<Option<Finding>> {
    Ok(select(db, "id = ?1", [id])?.pop())
}

pub fn of_sale(db: &Db, sale: SaleId) -> Result<Vec<Finding>> {
    select(db, "sale_id = ?1 ORDER BY id", [sale])
}

pub fn find(db: &Db, company: CompanyId, kind: FindingKind, subject: &str) -> Result<Option<Finding>> {
    Ok(select(db, "company_id = ?1 AND kind = ?2 AND subject = ?3", params![company, kind, subject])?.pop())
}

/// Closes what the comparison with the provider found about a sale's documents, where a person has since settled it.
pub fn close_settled(db: &Db, sale: SaleId) -> Result<()> {
    db.execute(
        "DELETE FROM findings AS f WHERE sale_id = ?1
         AND kind IN ('document_changed', 'document_missing', 'credit_without_refund', 'receipt_cancelled')
         AND EXISTS (SELECT 1 FROM documents WHERE sale_id = ?1 AND provider_id = f.subject AND kind <> 'RC'
            AND (replaced OR step = 'cancelled' OR (f.kind = 'credit_without_refund' AND refund_id IS NOT NULL)))",
        [sale],
    )?;
    Ok(())
}

/// Explained or not.
pub fn of_kind(db: &Db, company: CompanyId, kind: FindingKind) -> Result<Vec<Finding>> {
    select(db, "company_id = ?1 AND kind = ?2", params![company, kind])
}

/// Those that nobody has explained, oldest first.
pub fn unexplained(db: &Db, company: CompanyId) -> Result<Vec<Finding>> {
    select(db, "company_id = ?1 AND explained_by IS NULL ORDER BY day, id", [company])
}

pub fn any_unexplained(db: &Db, company: CompanyId, kind: FindingKind) -> Result<bool> {
    let sql = "SELECT 1 FROM findings WHERE kind = ?1 AND company_id = ?2 AND explained_by IS NULL";
    db.exists(sql, params![kind, company])
}

pub fn explain(db: &Db, id: FindingId, actor: &str, note: &str) -> Result<()> {
    db.value::<i64>("UPDATE findings SET explained_by = ?2 WHERE id = ?1 RETURNING id", params![id, actor])?
        .context("no such finding")?;
    db.seal(FINDING_NOTE, id, &note.to_owned())
}

pub fn note(db: &Db, id: FindingId) -> Result<Option<String>> {
    db.unseal(FINDING_NOTE, id)
}
