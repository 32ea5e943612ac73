//! What people decided about sales, customers and refunds. All of it is sealed.

use anyhow::Result;
use rusqlite::params;

use super::documents::{self, HandMade};
use super::sales::SaleRow;
use crate::fiscal::credit::Share;
use crate::fiscal::{BuyerCorrection, Decisions};
use crate::store::database::sealed::{CUSTOMER_CORRECTION, REFUND_APPROVAL, SALE_DECISIONS, SALE_REQUEST};
use crate::store::{CompanyId, Db, DocumentId, RefundId, SaleId};

/// What goes with the request that a sale's state names.
#[derive(Clone, Debug, Default)]
pub struct RequestDetails {
    pub actor: String,
    /// Why the sale is excluded.
    pub note: String,
    /// The documents to link.
    pub links: Vec<HandMade>,
}

/// A person's consent to a refund's credit notes.
#[derive(Clone, Debug)]
pub struct Approval {
    /// The invoices that they saw.
    pub invoices: Vec<DocumentId>,
    /// One for each invoice, when they changed the proposal.
    pub shares: Option<Vec<Share>>,
    pub reason: String,
    /// Credit notes made by hand that they said are not for this refund.
    pub unrelated_notes: Vec<DocumentId>,
    /// A draft from an earlier approval, which is to be withdrawn.
    pub earlier_draft: Option<DocumentId>,
}

impl RequestDetails {
    pub fn by(actor: &str) -> Self {
        Self { actor: actor.to_owned(), ..Self::default() }
    }
}

/// What was decided on this sale itself.
pub fn own(db: &Db, sale: SaleId) -> Result<Decisions> {
    Ok(db.unseal(SALE_DECISIONS, sale)?.unwrap_or_default())
}

/// What its next invoice would go by: its own decisions, over any correction of its customer.
pub fn in_force(db: &Db, sale: &SaleRow) -> Result<Decisions> {
    let of_customer = Decisions { buyer: customer_correction(db, sale)?, ..Decisions::default() };
    Ok(of_customer.followed_by(own(db, sale.id)?))
}

/// The same for a sale whose invoice is to be replaced. The correction that the invoice carries still holds.
pub fn for_next_invoice(db: &Db, sale: &SaleRow) -> Result<Decisions> {
    let is_replacement = documents::of_sale(db, sale.id)?.current_invoices().any(|invoice| !invoice.is_open());
    let buyer = customer_correction(db, sale)?;
    let implied = Decisions { buyer, not_invoiced_elsewhere: is_replacement, ..Decisions::default() };
    Ok(implied.followed_by(own_with_carried(db, sale.id)?))
}

/// The correction that its invoice carries or, without an invoice, that the next one would.
pub fn shown_correction(db: &Db, sale: &SaleRow) -> Result<Option<BuyerCorrection>> {
    match documents::of_sale(db, sale.id)?.standing_invoices().next() {
        Some(invoice) => documents::correction(db, invoice.id),
        None => Ok(for_next_invoice(db, sale)?.buyer),
    }
}

/// Makes the correction that the sale's issued invoice carries one of its own, before that invoice is replaced.
pub fn keep_carried_correction(db: &Db, sale: SaleId) -> Result<()> {
    let decisions = own_with_carried(db, sale)?;
    if decisions.buyer.is_none() {
        return Ok(());
    }
    db.seal(SALE_DECISIONS, sale, &decisions)
}

fn own_with_carried(db: &Db, sale: SaleId) -> Result<Decisions> {
    let documents = documents::of_sale(db, sale)?;
    let carried = match documents.current_invoices().find(|invoice| !invoice.is_open() && !invoice.by_hand) {
        Some(invoice) => documents::correction(db, invoice.id)?,
        None => None,
    };
    Ok(Decisions { buyer: carried, ..Decisions::default() }.followed_by(own(db, sale)?))
}

/// Gives a sale the correction of the buyer that was made on the sale whose payment it takes over.
pub fn hand_over_correction(db: &Db, from: SaleId, to: SaleId) -> Result<()> {
    let Decisions { buyer, decided_by, .. } = own(db, from)?;
    if buyer.is_none() {
        return Ok(());
    }
    let inherited = Decisions { buyer, decided_by, ..Decisions::default() };
    db.seal(SALE_DECISIONS, to, &inherited.followed_by(own(db, to)?))
}

pub fn add(db: &Db, sale: SaleId, later: Decisions) -> Result<()> {
    db.seal(SALE_DECISIONS, sale, &own(db, sale)?.followed_by(later))
}

/// A person's word that nothing else invoices the sale may have been overtaken, so it has to be given again.
pub fn withdraw_confirmation(db: &Db, sale: SaleId) -> Result<()> {
    let decisions = own(db, sale)?;
    if !decisions.not_invoiced_elsewhere {
        return Ok(());
    }
    db.seal(SALE_DECISIONS, sale, &Decisions { not_invoiced_elsewhere: false, was_asked_for: true, ..decisions })
}

pub fn clear(db: &Db, sale: SaleId) -> Result<()> {
    db.clear_sealed(SALE_DECISIONS, sale)
}

/// The correction kept for later sales of this sale's customer.
pub fn customer_correction(db: &Db, sale: &SaleRow) -> Result<Option<BuyerCorrection>> {
    let sql = "SELECT id FROM buyer_corrections WHERE company_id = ?1 AND customer = ?2";
    let Some(id) = db.value::<i64>(sql, params![sale.company_id, sale.customer])? else { return Ok(None) };
    db.unseal(CUSTOMER_CORRECTION, id)
}

pub fn set_customer_correction(
    db: &Db,
    company: CompanyId,
    customer: &str,
    correction: &BuyerCorrection,
) -> Result<()> {
    let sql = "INSERT OR REPLACE INTO buyer_corrections (company_id, customer) VALUES (?1, ?2)";
    let id = db.insert(sql, params![company, customer])?;
    db.seal(CUSTOMER_CORRECTION, id, correction)
}

/// Every correction that is kept for later sales, with its customer.
pub fn customer_corrections(db: &Db, company: CompanyId) -> Result<Vec<(String, BuyerCorrection)>> {
    let sql = "SELECT id, customer FROM buyer_corrections WHERE company_id = ?1";
    let mut corrections = Vec::new();
    db.each(sql, [company], |row| {
        if let Some(correction) = db.unseal(CUSTOMER_CORRECTION, row.get::<i64>("id")?)? {
            corrections.push((row.get("customer")?, correction));
        }
        Ok(())
    })?;
    Ok(corrections)
}

pub fn end_customer_corrections(db: &Db, company: CompanyId) -> Result<()> {
    db.execute("DELETE FROM buyer_corrections WHERE company_id = ?1", [company])?;
    Ok(())
}

pub fn end_customer_correction(db: &Db, sale: &SaleRow) -> Result<()> {
    let sql = "DELETE FROM buyer_corrections WHERE company_id = ?1 AND customer = ?2";
    db.execute(sql, params![sale.company_id, sale.customer])?;
    Ok(())
}

pub fn request_details(db: &Db, sale: SaleId) -> Result<Option<RequestDetails>> {
    db.unseal(SALE_REQUEST, sale)
}

pub fn set_request_details(db: &Db, sale: SaleId, details: &RequestDetails) -> Result<()> {
    db.seal(SALE_REQUEST, sale, details)
}

pub fn clear_request_details(db: &Db, sale: SaleId) -> Result<()> {
    db.clear_sealed(SALE_REQUEST, sale)
}

/// The documents that wait to be linked to any of the company's sales.
pub fn waiting_links(db: &Db, company: CompanyId) -> Result<Vec<HandMade>> {
    let sql = "SELECT id FROM sales WHERE company_id = ?1 AND request_sealed IS NOT NULL";
    let requests = db.all(sql, [company], |row| request_details(db, row.get("id")?))?;
    Ok(requests.into_iter().flatten().flat_map(|details| details.links).collect())
}

pub fn approval(db: &Db, refund: RefundId) -> Result<Option<Approval>> {
    db.unseal(REFUND_APPROVAL, refund)
}

pub fn set_approval(db: &Db, refund: RefundId, approval: &Approval) -> Result<()> {
    db.seal(REFUND_APPROVAL, refund, approval)
}
