//! Replacing an invoice, most often for a wrong or late NIF. The original must first be cancelled or fully
//! credited at the provider, by a person. The sale keeps the whole chain.

use jiff::ToSpan;

use super::decisions;
use super::review::act;
use crate::app::{ActionResult, App, Company};
use crate::fiscal::lifecycle::SaleEvent;
use crate::fiscal::{Catalog, Cents, Decisions, Document, DocumentKind, DocumentState};
use crate::provider::{Provider, Search};
use crate::refusal::Refusal;
use crate::store::Db;
use crate::store::billing::documents::{self, DocumentRow};
use crate::store::billing::sales::SaleRow;
use crate::store::billing::timeline::TimelineEvent;
use crate::transitions::hand_made::{self, Conversion};
use crate::transitions::{self, Author, consequences, document, follow_ups};

/// One of the sale's invoices, as the provider shows it now.
pub struct Original {
    pub invoice: Document,
    pub credit_notes: Vec<Document>,
    receipts: Vec<Document>,
}

impl Original {
    fn read(provider: &dyn Provider, kind: DocumentKind, id: &str) -> ActionResult<Self> {
        let invoice = provider.read(kind, id)?.ok_or(Refusal::OriginalNotShown)?;
        let credit_notes = provider.credit_notes(&invoice)?;
        let receipts = if kind == DocumentKind::FT { provider.receipts(&invoice)? } else { Vec::new() };
        Ok(Self { invoice, credit_notes, receipts })
    }

    pub fn credited(&self) -> Cents {
        self.credit_notes.iter().filter(|note| note.state == DocumentState::Final).map(|note| note.total).sum()
    }

    /// Cancelled or fully credited.
    pub fn is_void(&self) -> bool {
        self.invoice.state == DocumentState::Cancelled || self.credited() >= self.invoice.total
    }
}

/// The sale's issued invoices. Where none is recorded, those at the provider that carry its reference.
pub fn originals(app: &App, company: &Company, sale: &SaleRow) -> ActionResult<Vec<Original>> {
    let provider = company.provider()?;
    let catalog = company.catalog()?;
    let documents = app.store.read(|db| documents::of_sale(db, sale.id))?;
    let mut originals = Vec::new();
    for invoice in documents.current_invoices().filter(|invoice| !invoice.is_open()) {
        if invoice.account != catalog.account {
            return Err(Refusal::OtherAccount.into());
        }
        originals.push(Original::read(provider, invoice.kind, invoice.provider_id()?)?);
    }
    if !originals.is_empty() {
        return Ok(originals);
    }
    let since = sale.tax_point - 1.day();
    let search = Search { reference: &sale.reference(), kinds: DocumentKind::INVOICES, since, thorough: true };
    for found in provider.find(&search)?.iter().filter(|found| found.state != DocumentState::Draft) {
        originals.push(Original::read(provider, found.kind, &found.id)?);
    }
    Ok(originals)
}

/// Issues a new invoice for the sale, with these decisions added, once the provider shows the old ones void.
pub fn replace(
    app: &App,
    actor: &str,
    company: &Company,
    sale: &SaleRow,
    seen: Option<i64>,
    added: Decisions,
    for_customer: bool,
) -> ActionResult<()> {
    decisions::check_not_the_seller(company.policy(), &added)?;
    let catalog = company.catalog()?;
    let originals = originals(app, company, sale)?;
    if originals.is_empty() {
        return Err(Refusal::NothingToReplace.into());
    }
    if let Some(standing) = originals.iter().find(|original| !original.is_void()) {
        return Err(Refusal::OriginalStands { number: standing.invoice.number.clone().unwrap_or_default() }.into());
    }
    // The provider was read for this version of the sale.
    let seen = seen.unwrap_or(sale.version);
    act(app, actor, sale.id, Some(seen), "sale_replaced", |db, sale| {
        sale.state.permits(&SaleEvent::Replaced)?;
        if documents::of_sale(db, sale.id)?.iter().any(|row| row.is_open() && row.kind != DocumentKind::RC) {
            return Err(Refusal::DraftUnderWay.into());
        }
        let mut rows = Vec::new();
        for original in &originals {
            rows.push(record_original(db, company, &catalog, sale, original)?);
        }
        document::retire(db, sale)?;
        for (row, original) in rows.iter().zip(&originals) {
            // It is marked as replaced first, so that its cancellation does not send the sale to review.
            consequences::follow_provider(db, row.id, &original.invoice)?;
            follow_ups::record_receipts(db, row.id, &original.receipts)?;
            TimelineEvent::Replaced.entry().by(Some(actor)).with("document", row.name()).add(db, sale.id)?;
        }
        // The start date and the exclusions may have changed since the original, and must not skip its replacement.
        let added = Decisions { not_invoiced_elsewhere: true, ..added };
        decisions::store(db, actor, sale, added, for_customer)?;
        transitions::sale::apply(db, sale.id, &SaleEvent::Replaced, Author::person(actor))?;
        Ok(())
    })
}

/// Makes sure that the original and its credit notes are on record.
fn record_original(
    db: &Db,
    company: &Company,
    catalog: &Catalog,
    sale: &SaleRow,
    original: &Original,
) -> ActionResult<DocumentRow> {
    let Original { invoice, credit_notes, .. } = original;
    let row = match documents::at_provider(db, &catalog.account, &invoice.id)? {
        Some(row) if row.sale_id == sale.id => row,
        Some(row) => return Err(Refusal::DocumentTaken { number: row.name().to_owned() }.into()),
        None => {
            let conversion = Conversion { amount: sale.total, euros: invoice.total };
            hand_made::record(db, sale, &hand_made::describe(invoice, conversion, catalog, company.policy()), None)?
        }
    };
    follow_ups::record_credit_notes(db, sale, &row, credit_notes, catalog, company.policy())?;
    Ok(row)
}
