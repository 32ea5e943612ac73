//! What is left to credit of a refund's invoices, and the credit notes that would do it. It writes nothing.

use anyhow::Result;

use crate::app::Company;
use crate::fiscal::credit::{self, Creditable, Grounds, Share};
use crate::fiscal::{Cents, Plan, Series};
use crate::store::Db;
use crate::store::billing::documents::{self, DocumentRow};
use crate::store::billing::refunds::RefundRow;
use crate::store::billing::sale_documents::SaleDocuments;
use crate::store::billing::sales;

/// An invoice that a refund could be credited on.
pub struct OpenInvoice {
    pub row: DocumentRow,
    pub creditable: Creditable,
}

/// Whether a person linked this credit note to the refund. One that carries the refund's id is the refund's own.
pub fn is_linked(note: &DocumentRow, refund: &RefundRow) -> bool {
    note.by_hand && sales::stripe_id_in(&note.reference) != refund.stripe.id
}

/// The sale's standing invoices that do not have this refund's own credit note yet, oldest first.
/// One whose lines were lost with the master key is left out.
pub fn open_invoices(db: &Db, refund: &RefundRow, documents: &SaleDocuments) -> Result<Vec<OpenInvoice>> {
    let is_own = |note: &DocumentRow| note.refund_id == Some(refund.id) && !is_linked(note, refund);
    let mut open = Vec::new();
    for invoice in documents.standing_invoices() {
        if documents.notes_on(invoice.id).any(|note| is_own(note) && note.stands()) {
            continue;
        }
        // The refund's own draft is the one being planned.
        let notes = documents.notes_on(invoice.id).filter(|note| !note.is_cancelled() && !is_own(note));
        let credits: Option<Vec<Plan>> = notes.map(|note| documents::plan(db, note.id)).collect::<Result<_>>()?;
        if let (Some(plan), Some(credits)) = (documents::plan(db, invoice.id)?, credits) {
            open.push(OpenInvoice { row: invoice.clone(), creditable: Creditable::new(plan, &credits) });
        }
    }
    Ok(open)
}

pub fn creditables(invoices: &[OpenInvoice]) -> Vec<&Creditable> {
    invoices.iter().map(|invoice| &invoice.creditable).collect()
}

impl OpenInvoice {
    /// The credit note for this share, dated today. `None` when the share takes nothing, or more than is left.
    pub fn plan(
        &self,
        company: &Company,
        refund: &RefundRow,
        share: &Share,
        reason: &str,
        series: Series,
    ) -> Option<Plan> {
        // One approval can cover refunds and voidings together, and nothing was refunded for a voiding.
        let is_misworded = refund.stripe.is_voiding() && reason == credit::REFUND_REASON;
        let reason = if is_misworded { credit::VOIDING_REASON } else { reason };
        let grounds = Grounds {
            invoice_number: self.row.name(),
            refund_id: &refund.stripe.id,
            refund_day: company.policy().day_of(refund.stripe.created_at),
            reason,
        };
        self.creditable.plan(share, &grounds, series, company.today())
    }
}

/// The credit notes that a refund would get.
pub struct Proposal {
    pub invoices: Vec<OpenInvoice>,
    /// One for each invoice.
    pub shares: Vec<Share>,
    /// The part of the refund that the invoices have no room for, in its own currency.
    pub shortfall: Cents,
    /// Part of the refund is credited already.
    pub has_notes: bool,
    /// Credit notes made by hand for this sale, which may be for this very refund.
    pub unassigned_notes: Vec<DocumentRow>,
}

impl Proposal {
    pub fn of(db: &Db, refund: &RefundRow) -> Result<Self> {
        let documents = match refund.sale_id {
            Some(sale) => documents::of_sale(db, sale)?,
            None => SaleDocuments::default(),
        };
        let invoices = open_invoices(db, refund, &documents)?;
        let outstanding = (refund.stripe.amount - documents.credited_for(refund.id)).max(Cents::ZERO);
        let amount = outstanding.min(credit::room(&creditables(&invoices)));
        Ok(Self {
            shares: credit::propose(&creditables(&invoices), amount, &refund.stripe_split),
            invoices,
            shortfall: outstanding - amount,
            has_notes: documents.standing_notes_for(refund.id).next().is_some(),
            unassigned_notes: documents.unassigned_notes().cloned().collect(),
        })
    }

    pub fn has_withholding(&self) -> bool {
        self.invoices.iter().any(|invoice| invoice.row.withheld.is_positive())
    }

    pub fn euros(&self) -> Cents {
        self.shares.iter().map(Share::euros).sum()
    }
}
