//! Linking invoices that were made by hand to a sale, and undoing that.

use super::review::{act, submit};
use crate::app::{ActionResult, App, Company};
use crate::fiscal::lifecycle::{Request, SaleEvent};
use crate::fiscal::{Cents, Document, DocumentKind, DocumentState, money, text};
use crate::refusal::Refusal;
use crate::store::billing::decisions::{self, RequestDetails};
use crate::store::billing::document_changes;
use crate::store::billing::documents::{self, DocumentRow, HandMade};
use crate::store::billing::sale_documents::SaleDocuments;
use crate::store::billing::sales::SaleRow;
use crate::store::billing::timeline::TimelineEvent;
use crate::store::history::entries;
use crate::store::review::findings;
use crate::store::{Db, SaleId};
use crate::transitions::hand_made::{self, Conversion};
use crate::transitions::request::Progress;
use crate::transitions::{self, Author, document};
use crate::work::{accounts, planning};

const MAX_LINKS: usize = 20;
const MAX_NUMBER_CHARS: usize = 60;

/// Documents made by hand, read from the provider and set beside the sale.
pub struct Links {
    pub documents: Vec<HandMade>,
    /// In euro cents. Unknown for a foreign sale without an exchange rate.
    pub sale_total: Option<Cents>,
}

impl Links {
    pub fn total(&self) -> Cents {
        self.documents.iter().map(|document| document.plan.total()).sum()
    }

    pub fn agrees(&self) -> bool {
        self.sale_total == Some(self.total())
    }
}

/// The final documents with these numbers, which are separated by commas, semicolons or line breaks.
pub(super) fn read_by_numbers(
    app: &App,
    company: &Company,
    numbers: &str,
    kinds: &[DocumentKind],
) -> ActionResult<Vec<Document>> {
    let numbers: Vec<&str> =
        numbers.split([',', ';', '\n']).map(str::trim).filter(|number| !number.is_empty()).collect();
    if !(1..=MAX_LINKS).contains(&numbers.len()) {
        return Err(Refusal::NumbersMissing { limit: MAX_LINKS }.into());
    }
    let mut found = Vec::new();
    for number in numbers {
        found.push(read_by_number(app, company, number, kinds)?);
    }
    found.sort_by(|one, other| one.id.cmp(&other.id));
    found.dedup_by(|one, other| one.id == other.id);
    Ok(found)
}

fn read_by_number(app: &App, company: &Company, typed: &str, kinds: &[DocumentKind]) -> ActionResult<Document> {
    let number = text::fit(&text::clean(typed), MAX_NUMBER_CHARS);
    let Some(document) = company.provider()?.find_by_number(typed)? else {
        return Err(Refusal::DocumentUnknown { number }.into());
    };
    if accounts::is_anothers(app, company, &*company.catalog()?, &document)? {
        return Err(Refusal::DocumentOfAnother { number }.into());
    }
    if !kinds.contains(&document.kind) {
        return Err(Refusal::DocumentWrongKind { number }.into());
    }
    if document.state != DocumentState::Final {
        return Err(Refusal::DocumentCancelled { number }.into());
    }
    Ok(document)
}

pub fn read(app: &App, company: &Company, sale: &SaleRow, numbers: &str) -> ActionResult<Links> {
    let found = read_by_numbers(app, company, numbers, DocumentKind::INVOICES)?;
    let catalog = company.catalog()?;
    let conversion = Conversion::of_links(sale, found.iter().map(|document| document.total).sum());
    let mut sale_total = Some(sale.total);
    if sale.currency != "eur" {
        let exchange = match &sale.exchange {
            Some(stored) => Some(stored.clone()),
            None => planning::ecb_exchange(app, company, sale)?,
        };
        sale_total = exchange.map(|exchange| exchange.to_euro_cents(sale.total, &sale.currency));
    }
    let documents = found.iter().map(|shown| hand_made::describe(shown, conversion, &catalog, company.policy()));
    Ok(Links { documents: documents.collect(), sale_total })
}

/// Refuses a sale that cannot be linked, and documents that already belong to a sale.
pub fn check(db: &Db, sale: &SaleRow, links: &Links) -> ActionResult<()> {
    sale.state.permits(&SaleEvent::Requested(Request::Link))?;
    let waiting = decisions::waiting_links(db, sale.company_id)?;
    for made in &links.documents {
        let is_waiting = waiting.iter().any(|other| other.provider_id == made.provider_id);
        if is_waiting || documents::at_provider(db, &made.account, &made.provider_id)?.is_some() {
            return Err(Refusal::DocumentTaken { number: made.number.clone() }.into());
        }
    }
    Ok(())
}

/// Records documents made by hand as this sale's. A total that differs takes `accept_difference`.
pub fn link(
    app: &App,
    actor: &str,
    id: SaleId,
    seen: Option<i64>,
    links: Links,
    accept_difference: bool,
) -> ActionResult<Progress> {
    if !links.agrees() && !accept_difference {
        let sale = links.sale_total.map_or_else(|| "?".to_owned(), money::in_euros);
        return Err(Refusal::LinkTotal { documents: money::in_euros(links.total()), sale }.into());
    }
    act(app, actor, id, seen, "sale_linked", |db, sale| {
        check(db, sale, &links)?;
        submit(db, sale, Request::Link, &RequestDetails { links: links.documents, ..RequestDetails::by(actor) })
    })
}

/// The invoices that a person linked to the sale.
pub fn linked_invoices(documents: &SaleDocuments) -> impl Iterator<Item = &DocumentRow> {
    documents.current_invoices().filter(|invoice| invoice.by_hand)
}

/// Undoes a link, also one that still waits for a draft's deletion. Nothing is issued until a person confirms it.
pub fn unlink(app: &App, actor: &str, id: SaleId, seen: Option<i64>) -> ActionResult<()> {
    act(app, actor, id, seen, "sale_unlinked", |db, sale| {
        sale.state.permits(&SaleEvent::Unlinked)?;
        let documents = documents::of_sale(db, id)?;
        let mut numbers = Vec::new();
        for invoice in linked_invoices(&documents) {
            forget_linked(db, &documents, invoice)?;
            numbers.push(invoice.name().to_owned());
        }
        let waiting = decisions::request_details(db, id)?.unwrap_or_default().links;
        numbers.extend(waiting.into_iter().map(|made| made.number));
        if numbers.is_empty() || documents.standing_invoices().any(|invoice| !invoice.by_hand) {
            return Err(Refusal::NothingLinked.into());
        }
        entries::disown(db, sale.company_id, &sale.stripe_id)?;
        TimelineEvent::Unlinked.entry().by(Some(actor)).with("document", numbers.join(", ")).add(db, id)?;
        transitions::sale::apply(db, id, &SaleEvent::Unlinked, Author::person(actor))?;
        Ok(())
    })
}

/// Forgets a linked invoice with the credit notes that a person made on it. One that we made has to be cancelled first.
fn forget_linked(db: &Db, documents: &SaleDocuments, invoice: &DocumentRow) -> ActionResult<()> {
    for note in documents.notes_on(invoice.id) {
        if note.by_hand {
            forget(db, note)?;
        } else if note.is_open() {
            return Err(Refusal::DraftUnderWay.into());
        } else if !note.is_cancelled() {
            return Err(Refusal::LinkCredited { number: note.name().to_owned() }.into());
        }
    }
    forget(db, invoice)
}

fn forget(db: &Db, row: &DocumentRow) -> ActionResult<()> {
    findings::close_about_document(db, row.sale_id, row.provider_id()?)?;
    document::flag_closed_month(db, row, "unlinked")?;
    document_changes::unlink(db, row.id)?;
    Ok(())
}
