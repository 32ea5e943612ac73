//! An audit whose documents come from SAF-T files, and which needs no provider.

use std::io::{Read, Seek};

use jiff::ToSpan;
use jiff::civil::Date;

use super::{Period, begin, go_on, refuse_if_busy};
use crate::actions::saft::require_own;
use crate::app::{ActionResult, App, Company};
use crate::fiscal::matching::{Identity, Issued, MAX_DAYS_LATE, Quotes};
use crate::fiscal::{Cents, calendar};
use crate::refusal::Refusal;
use crate::saft::{self, Header, Invoice, Status, Summary};
use crate::store::Db;
use crate::store::history::inputs::{self, PastDocument};
use crate::store::history::{self, History, Stage};

/// They are held in memory until every file has been accepted, so that a refused one leaves the last audit alone.
const MAX_DOCUMENTS: usize = 300_000;
/// Webhooks wait for the database while a batch is written.
const DOCUMENTS_PER_COMMIT: usize = 500;

/// Reads the files, each with its name, and queues the rest of the audit. They must cover the whole period.
pub fn start_with_files(
    app: &App,
    actor: &str,
    company: &Company,
    period: Period,
    files: Vec<(String, impl Read + Seek)>,
) -> ActionResult<()> {
    let period = period.checked(company.today())?;
    app.try_read(|db| refuse_if_busy(db, company))?;
    let mut documents = Vec::new();
    let mut headers: Vec<Header> = Vec::new();
    let mut files_in_doubt = 0;
    for (name, file) in files {
        let accept = |header: &Header| {
            require_own(app, company, header)?;
            // Where the company's NIF is not known, the files must at least agree.
            headers.first().map_or(Ok(()), |first| header.require_company(&first.tax_id))
        };
        let summary = read(company, accept, period, file, &mut documents).map_err(|refusal| refusal.in_file(&name))?;
        if documents.len() > MAX_DOCUMENTS {
            return Err(Refusal::PastTooManyDocuments { limit: MAX_DOCUMENTS }.into());
        }
        files_in_doubt += u32::from(!summary.control_totals_agree);
        headers.push(summary.header);
    }
    let files_until = Some(covered_until(&mut headers, period)?);

    let new = app.try_write(|db| begin(db, actor, company, period))?;
    let refuse_if_replaced = |db: &Db| -> ActionResult<()> {
        if history::is_current(db, company.id, &new)? { Ok(()) } else { Err(Refusal::PastBusy.into()) }
    };
    for batch in documents.chunks(DOCUMENTS_PER_COMMIT) {
        app.try_write(|db| {
            refuse_if_replaced(db)?;
            Ok(batch.iter().try_for_each(|document| inputs::add_document(db, company.id, document))?)
        })?;
    }
    app.try_write(|db| {
        refuse_if_replaced(db)?;
        go_on(db, company, History { files_until, files_in_doubt, stage: Stage::ListingInvoices(None), ..new.clone() })
    })
}

fn read(
    company: &Company,
    accept: impl Fn(&Header) -> Result<(), Refusal>,
    period: Period,
    file: impl Read + Seek,
    documents: &mut Vec<PastDocument>,
) -> Result<Summary, Refusal> {
    let earliest = period.from - MAX_DAYS_LATE.days();
    let keep = |invoice: Invoice| {
        if invoice.date >= earliest && documents.len() <= MAX_DOCUMENTS {
            documents.push(describe(company, invoice));
        }
    };
    saft::read(file, accept, keep)
}

fn describe(company: &Company, invoice: Invoice) -> PastDocument {
    let hash = &|text: &str| company.fingerprint(text);
    let buyer = invoice.buyer.as_ref();
    let issued = Issued {
        is_credit_note: invoice.is_credit(),
        is_cancelled: matches!(invoice.status, Status::Cancelled | Status::Invoiced),
        day: invoice.date,
        total: invoice.gross,
        tax: invoice.tax,
        withheld: Cents::ZERO,
        // A credit note for several invoices does not say how much is for each.
        corrects: invoice.references.first().filter(|_| invoice.references.len() == 1).cloned(),
        quotes: Quotes::in_texts(invoice.texts.iter().map(String::as_str), hash),
        buyer: Identity::new(buyer.map(|buyer| &*buyer.tax_id), buyer.map(|buyer| &*buyer.name), hash),
        number: invoice.number,
    };
    PastDocument { issued, at_provider: None, is_simplified: invoice.kind == "FS" }
}

/// The last day of the unbroken run of files that begins with the period.
fn covered_until(headers: &mut [Header], period: Period) -> Result<Date, Refusal> {
    headers.sort_by_key(|header| header.from);
    let mut first_uncovered = period.from;
    for header in headers {
        if header.from <= first_uncovered {
            first_uncovered = first_uncovered.max(header.to.saturating_add(1.day()));
        }
    }
    if first_uncovered <= period.to {
        return Err(Refusal::PastDayUncovered { day: calendar::portuguese(first_uncovered) });
    }
    Ok(first_uncovered - 1.day())
}
