//! Documents, from the intent to issue one to what the provider finally holds.

use anyhow::{Context, Result};
use jiff::Timestamp;
use jiff::civil::Date;
use rusqlite::{Row, params};

use crate::fiscal::{Cents, DocumentKind, DocumentState, Plan, VatBand};
use crate::store::{CompanyId, Db, DocumentId, RefundId, RowExt, SaleId, Sealed, json, sql_text_enum};
use crate::vault::Hash;

const PLAN: Sealed = Sealed("documents", "plan_sealed");

sql_text_enum! {
    /// How far a document has come. Each step is committed before the next call to the provider.
    #[derive(Default)]
    pub enum Step {
        /// A request to create it may have been sent.
        #[default]
        Creating,
        /// The draft has its id, and a request to add a line may have been sent.
        Filling,
        /// The draft lacks lines, and no request is in doubt.
        Paused,
        /// The draft was read back and agreed. A request to finalise it may have been sent.
        Drafted,
        Final,
        Cancelled,
    }
}

sql_text_enum! {
    #[derive(Default)]
    pub enum Mail { #[default] None, Due, Sending, Sent }
}

#[derive(Clone, Debug, Default)]
pub struct DocumentRow {
    /// 0 until it is first saved.
    pub id: DocumentId,
    pub company_id: CompanyId,
    pub sale_id: SaleId,
    pub refund_id: Option<RefundId>,
    pub parent_id: Option<DocumentId>,
    pub kind: DocumentKind,
    pub step: Step,
    pub reference: String,
    pub request_key: String,
    pub account: String,
    pub provider_id: Option<String>,
    pub series: String,
    pub number: Option<String>,
    pub date: Date,
    pub total: Cents,
    pub tax: Cents,
    pub rounding: Cents,
    pub vat: Vec<VatBand>,
    /// Whether we finalise it, or leave the draft to a person.
    pub finalise: bool,
    pub wants_receipt: bool,
    pub mail: Mail,
    pub by_hand: bool,
    pub replaced: bool,
    pub buyer_hash: Option<Hash>,
    pub look_after: Option<Timestamp>,
    pub created_at: Timestamp,
}

impl DocumentRow {
    /// Not yet issued.
    pub fn is_open(&self) -> bool {
        !matches!(self.step, Step::Final | Step::Cancelled)
    }

    /// An invoice that stands for its sale today.
    pub fn is_live_invoice(&self) -> bool {
        self.kind.is_invoice() && self.step == Step::Final && !self.replaced
    }

    /// `None` while nothing is known to exist at the provider.
    pub fn state(&self) -> Option<DocumentState> {
        match self.step {
            Step::Creating => None,
            Step::Filling | Step::Paused | Step::Drafted => Some(DocumentState::Draft),
            Step::Final => Some(DocumentState::Final),
            Step::Cancelled => Some(DocumentState::Cancelled),
        }
    }
}

/// In the order of `from_row` and of `save`'s parameters.
const COLUMNS: &str = "id, company_id, sale_id, refund_id, parent_id, kind, step, reference, request_key, account,
    provider_id, series, number, date, total, tax, rounding, vat, finalise, wants_receipt, mail, by_hand, replaced,
    buyer_hash, look_after, created_at";

fn from_row(row: &Row) -> Result<DocumentRow> {
    Ok(DocumentRow {
        id: row.get(0)?,
        company_id: row.get(1)?,
        sale_id: row.get(2)?,
        refund_id: row.get(3)?,
        parent_id: row.get(4)?,
        kind: row.parse(5)?,
        step: row.parse(6)?,
        reference: row.get(7)?,
        request_key: row.get(8)?,
        account: row.get(9)?,
        provider_id: row.get(10)?,
        series: row.get(11)?,
        number: row.get(12)?,
        date: row.parse(13)?,
        total: row.get(14)?,
        tax: row.get(15)?,
        rounding: row.get(16)?,
        vat: row.json(17)?,
        finalise: row.get(18)?,
        wants_receipt: row.get(19)?,
        mail: row.parse(20)?,
        by_hand: row.get(21)?,
        replaced: row.get(22)?,
        buyer_hash: row.get(23)?,
        look_after: row.optional_time(24)?,
        created_at: row.time(25)?,
    })
}

pub(in crate::store) fn select(db: &Db, condition: &str, params: impl rusqlite::Params) -> Result<Vec<DocumentRow>> {
    db.all(&format!("SELECT {COLUMNS} FROM documents WHERE {condition}"), params, from_row)
}

pub fn get(db: &Db, id: DocumentId) -> Result<DocumentRow> {
    select(db, "id = ?1", [id])?.pop().context("no such document")
}

/// Oldest first.
pub fn of_sale(db: &Db, sale: SaleId) -> Result<Vec<DocumentRow>> {
    select(db, "sale_id = ?1 ORDER BY id", [sale])
}

/// The invoice or credit note with this id at the provider, whichever company has it.
pub fn at_provider(db: &Db, account: &str, provider_id: &str) -> Result<Option<DocumentRow>> {
    Ok(select(db, "provider_id = ?1 AND account = ?2 AND kind <> 'RC'", [provider_id, account])?.pop())
}

/// Inserts the row, giving it its id, or writes what can change in it.
pub fn save(db: &Db, document: &mut DocumentRow) -> Result<()> {
    let d = &*document;
    let sql = format!(
        "INSERT INTO documents ({COLUMNS}) VALUES (nullif(?1, 0), ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13,
            ?14, ?15, ?16, ?17, ?18, ?19, ?20, ?21, ?22, ?23, ?24, ?25, ?26)
         ON CONFLICT (id) DO UPDATE SET refund_id = ?4, kind = ?6, step = ?7, request_key = ?9, provider_id = ?11,
            series = ?12, number = ?13, date = ?14, total = ?15, tax = ?16, rounding = ?17, vat = ?18,
            wants_receipt = ?20, mail = ?21, by_hand = ?22, replaced = ?23, look_after = ?25
         RETURNING id"
    );
    let id = db.value(
        &sql,
        params![
            d.id,
            d.company_id,
            d.sale_id,
            d.refund_id,
            d.parent_id,
            <&str>::from(d.kind),
            d.step,
            d.reference,
            d.request_key,
            d.account,
            d.provider_id,
            d.series,
            d.number,
            d.date.to_string(),
            d.total,
            d.tax,
            d.rounding,
            json(&d.vat),
            d.finalise,
            d.wants_receipt,
            d.mail,
            d.by_hand,
            d.replaced,
            d.buyer_hash,
            d.look_after.map(|time| time.as_millisecond()),
            d.created_at.as_millisecond(),
        ],
    )?;
    document.id = id.context("the document was not saved")?;
    Ok(())
}

/// Forgets an intent of which nothing exists at the provider.
pub fn discard(db: &Db, id: DocumentId) -> Result<()> {
    db.execute("DELETE FROM documents WHERE id = ?1 AND step NOT IN ('final', 'cancelled')", [id]).map(drop)
}

/// Absent for a receipt, and after the master key was lost.
pub fn plan(db: &Db, id: DocumentId) -> Result<Option<Plan>> {
    db.unseal(PLAN, id)
}

pub fn set_plan(db: &Db, id: DocumentId, plan: &Plan) -> Result<()> {
    db.seal(PLAN, id, Some(plan))
}

pub fn series_date(
    db: &Db,
    company: CompanyId,
    account: &str,
    series: &str,
    kind: DocumentKind,
) -> Result<Option<Date>> {
    let sql = "SELECT date FROM series_dates WHERE company_id = ?1 AND account = ?2 AND series = ?3 AND kind = ?4";
    db.first(sql, params![company, account, series, <&str>::from(kind)], |row| row.parse(0))
}

/// Notes that the document's series has reached this date.
pub fn advance_series(db: &Db, document: &DocumentRow, date: Date) -> Result<()> {
    db.execute(
        "INSERT INTO series_dates (company_id, account, series, kind, date) VALUES (?1, ?2, ?3, ?4, ?5)
         ON CONFLICT DO UPDATE SET date = ?5 WHERE date < ?5",
        params![document.company_id, document.account, document.series, <&str>::from(document.kind), date.to_string()],
    )
    .map(drop)
}
