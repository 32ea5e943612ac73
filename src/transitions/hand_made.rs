//! Records the invoices and credit notes that we did not make, or no longer know that we made.

use anyhow::Result;

use super::document;
use crate::fiscal::{Catalog, Cents, Document, DocumentState, Plan, Policy, money};
use crate::store::billing::documents::{self, DocumentRow, HandMade, Mail, NewDocument};
use crate::store::billing::sales::SaleRow;
use crate::store::review::findings::{self, FindingKind};
use crate::store::{Db, DocumentId};

/// How a document's euros turn into the sale's currency: so much of the sale for so many euro cents.
#[derive(Clone, Copy)]
pub struct Conversion {
    pub amount: Cents,
    pub euros: Cents,
}

impl Conversion {
    pub const EUROS: Self = Self { amount: Cents(1), euros: Cents(1) };

    /// For invoices that come to `euros`, and are to cover the whole sale.
    pub fn of_links(sale: &SaleRow, euros: Cents) -> Self {
        if sale.currency == "eur" { Self::EUROS } else { Self { amount: sale.total, euros } }
    }

    pub fn of(invoice: &DocumentRow) -> Self {
        Self { amount: invoice.amount, euros: invoice.payable() }
    }
}

pub fn describe(shown: &Document, conversion: Conversion, catalog: &Catalog, policy: &Policy) -> HandMade {
    let amount = money::share(conversion.amount, shown.payable(), conversion.euros);
    HandMade {
        account: catalog.account.clone(),
        provider_id: shown.id.clone(),
        number: shown.number.clone().unwrap_or_default(),
        reference: shown.reference.clone(),
        tax: shown.tax,
        plan: Plan { amount, ..Plan::describing(shown, catalog, policy) },
    }
}

/// Records a final invoice or credit note as one of the sale's.
pub fn record(db: &Db, sale: &SaleRow, made: &HandMade, parent_id: Option<DocumentId>) -> Result<DocumentRow> {
    let plan = &made.plan;
    // Whatever else a person typed as the reference could name the buyer, so it is not kept.
    let is_a_refunds = crate::stripe::is_refund(&made.reference);
    let new = NewDocument {
        company_id: sale.company_id,
        sale_id: sale.id,
        refund_id: None,
        parent_id,
        kind: plan.kind,
        reference: if is_a_refunds { made.reference.clone() } else { String::new() },
        request_key: String::new(),
        account: made.account.clone(),
        series: plan.series.name.clone(),
        date: plan.date,
        total: plan.total(),
        tax: made.tax,
        amount: plan.amount,
        finalise: false,
        wants_receipt: false,
        mail: Mail::None,
        by_hand: true,
        buyer_hash: None,
    };
    let shown = Document {
        id: made.provider_id.clone(),
        kind: plan.kind,
        state: DocumentState::Final,
        number: Some(made.number.clone()),
        date: plan.date,
        total: plan.total(),
        tax: made.tax,
        withholding: plan.withholding,
        ..Document::default()
    };
    let id = documents::insert(db, &new)?.id;
    documents::set_plan(db, id, plan)?;
    findings::close(db, sale.company_id, FindingKind::DocumentWithoutPayment, &made.provider_id)?;
    document::save_issued(db, id, &shown, Some(plan))
}
