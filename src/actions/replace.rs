//! Replacing a document, most often for a wrong or late NIF. The original must first be cancelled or fully
//! credited at the provider, by a person. The sale keeps the whole chain.

use anyhow::{Context, Result};
use jiff::ToSpan;

use super::review::{act, check_decisions, keep_for_customer};
use crate::app::{App, Company};
use crate::fiscal::{Cents, Decisions, Document, DocumentKind, DocumentState};
use crate::provider::Search;
use crate::refusal::Refusal;
use crate::store::billing::documents::{self, Step};
use crate::store::billing::sales::{self, SaleRow};
use crate::store::billing::timeline::TimelineEvent;
use crate::work::issuing::record::{self, ByHand};
use crate::work::{credit, requests};

/// One of the sale's invoices, as the provider shows it now.
pub struct Original {
    pub invoice: Document,
    pub credit_notes: Vec<Document>,
}

impl Original {
    pub fn credited(&self) -> Cents {
        self.credit_notes.iter().filter(|note| note.state == DocumentState::Final).map(|note| note.total).sum()
    }

    /// Cancelled or fully credited.
    pub fn is_void(&self) -> bool {
        self.invoice.state == DocumentState::Cancelled || self.credited() >= self.invoice.total
    }
}

/// Every issued document that stands for the sale, or that carries its reference.
pub fn originals(app: &App, company: &Company, sale: &SaleRow) -> Result<Vec<Original>> {
    let (provider, account) = (company.provider()?, company.catalog()?.account.clone());
    let mut known = app.store.read(|db| documents::of_sale(db, sale.id))?;
    known.retain(|row| row.kind.is_invoice() && !row.is_open() && !row.replaced);
    if known.iter().any(|row| row.account != account) {
        return Err(Refusal::OtherAccount.into());
    }
    let mut ids: Vec<_> = known.into_iter().filter_map(|row| Some((row.kind, row.provider_id?))).collect();
    if ids.is_empty() {
        let search = Search {
            reference: &sale.reference(),
            kinds: DocumentKind::INVOICES,
            since: sale.paid_on - 1.day(),
            thorough: true,
        };
        ids.extend(
            provider
                .find(&search)?
                .into_iter()
                .filter(|it| it.state != DocumentState::Draft)
                .map(|it| (it.kind, it.id)),
        );
    }
    let original = |(kind, id): (DocumentKind, String)| {
        let invoice = provider.read(kind, &id)?.context("the provider no longer shows the document")?;
        Ok(Original { credit_notes: provider.credit_notes(&invoice)?, invoice })
    };
    ids.into_iter().map(original).collect()
}

/// Issues a new document for the sale, with these decisions added, once the provider shows the old ones void.
pub fn replace(
    app: &App,
    actor: &str,
    company: &Company,
    sale: &SaleRow,
    seen: Option<i64>,
    decisions: Decisions,
    for_customer: bool,
) -> Result<()> {
    let decisions = Decisions { decided_by: actor.to_owned(), ..check_decisions(sale, decisions)? };
    let (catalog, originals) = (company.catalog()?, originals(app, company, sale)?);
    if originals.is_empty() {
        return Err(Refusal::NothingToReplace.into());
    }
    if let Some(standing) = originals.iter().find(|original| !original.is_void()) {
        return Err(Refusal::OriginalStands { number: standing.invoice.number.clone().unwrap_or_default() }.into());
    }
    act(app, actor, (sale.id, seen.or(Some(sale.version))), "sale_replaced", |db, sale, known| {
        if known.iter().any(|row| row.is_open() && row.kind != DocumentKind::RC) {
            return Err(Refusal::DraftUnderWay.into());
        }
        for Original { invoice, credit_notes } in &originals {
            let mut row = match documents::at_provider(db, &catalog.account, &invoice.id)? {
                Some(row) => row,
                None => ByHand::new(company, &catalog, invoice, (sale.total, invoice.total)).save(db, sale, None)?,
            };
            credit::record_credit_notes(db, company, &catalog, sale, &row, credit_notes)?;
            if invoice.state == DocumentState::Cancelled && row.step != Step::Cancelled {
                record::cancelled(db, &mut row)?;
            }
            TimelineEvent::Replaced
                .note()
                .by(actor)
                .with("document", row.number.unwrap_or_default())
                .add(db, sale.id)?;
        }
        requests::retire(db, sale)?;
        keep_for_customer(db, sale, &decisions, for_customer)?;
        sales::add_decisions(db, sale.id, decisions)?;
        requests::resume(db, sale)
    })
}
