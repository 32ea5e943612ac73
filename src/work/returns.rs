//! Gathers what the VAT returns still lack: the buyers of earlier and linked documents, and quarter-end rates.

use anyhow::Result;
use jiff::ToSpan;

use super::{JobResult, Run, current, planning};
use crate::close::returns::Filings;
use crate::fiscal::returns::ListedBuyer;
use crate::fiscal::{Party, buyer, tax_id};
use crate::net::{Cause, Failure};
use crate::queue::Next;
use crate::store::billing::documents::{self, DocumentRow};
use crate::store::billing::{rates, sales};
use crate::store::returns::{self, buyers, filings};

const MAX_INVOICES_PER_RUN: u32 = 5;

pub(super) fn run(run: Run) -> JobResult<Next> {
    let invoices = run.read(|db| buyers::unknown(db, run.company.id, MAX_INVOICES_PER_RUN))?;
    for &id in &invoices {
        let Some(invoice) = run.read(|db| documents::find(db, id))? else { continue };
        let buyer = read_buyer(run, &invoice)?;
        run.write(|db| {
            buyers::set(db, id, &buyer)?;
            filings::touch_since(db, run.company.id, sales::get(db, invoice.sale_id)?.tax_point)
        })?;
    }
    if !invoices.is_empty() {
        return Ok(Next::Again(run.app.now()));
    }
    read_quarter_rates(run)?;
    confirm_filings(run)?;
    Ok(Next::Done)
}

/// The document has the last word on the tax id. Stripe adds the country, which an id need not show.
fn read_buyer(run: Run, invoice: &DocumentRow) -> JobResult<ListedBuyer> {
    let printed = printed_tax_id(run, invoice)?;
    if let Some(printed) = &printed {
        let is_domestic = invoice.vat.iter().all(|band| !band.rate.is_zero());
        if is_domestic || tax_id::has_eu_prefix(printed) {
            return Ok(ListedBuyer::as_printed(printed, None));
        }
    }
    let Some(party) = party_at_stripe(run, invoice)? else {
        return Ok(ListedBuyer::as_printed(&printed.unwrap_or_default(), None));
    };
    let on_document = match &printed {
        Some(printed) => run.company.tax_id_hash(printed),
        None => invoice.buyer_hash,
    };
    if run.company.buyer_hash(&party) == on_document {
        return Ok(ListedBuyer::of(&party));
    }
    Ok(ListedBuyer::as_printed(&printed.unwrap_or_default(), party.address.country.as_deref()))
}

/// `None` where the provider does not tell, or the document is in an account that the company has left.
fn printed_tax_id(run: Run, invoice: &DocumentRow) -> JobResult<Option<String>> {
    if invoice.account != run.company.catalog()?.account {
        return Ok(None);
    }
    let shown = run.company.provider()?.read(invoice.kind, invoice.provider_id()?)?;
    Ok(shown.and_then(|shown| shown.buyer_tax_id))
}

fn party_at_stripe(run: Run, invoice: &DocumentRow) -> JobResult<Option<Party>> {
    let row = run.read(|db| sales::get(db, invoice.sale_id))?;
    let correction = run.read(|db| documents::correction(db, invoice.id))?;
    match current::read_sale(run.company, &row) {
        Ok(sale) => Ok(Some(buyer::party(&sale.buyer, correction.as_ref()).0)),
        // Such as a sale of the test mode, under a live key.
        Err(Failure { cause: Cause::NotFound | Cause::Refused, .. }) => Ok(None),
        Err(failure) => Err(failure.into()),
    }
}

fn read_quarter_rates(run: Run) -> JobResult<()> {
    let today = run.company.today();
    for (currency, quarter) in run.read(|db| returns::documents::foreign_currencies(db, run.company.id))? {
        let last_day = quarter.last_day();
        if last_day >= today || run.read(|db| rates::on_or_after(db, &currency, last_day))?.is_some() {
            continue;
        }
        // Asking for these two days' rates stores all those around the quarter's end.
        for day in [last_day, today.min(last_day + rates::MAX_PAUSE_DAYS.days())] {
            planning::exchange(run.app, run.company.policy(), &currency, day)?;
        }
        if run.read(|db| rates::on_or_after(db, &currency, last_day))?.is_some() {
            run.write(|db| filings::touch_since(db, run.company.id, last_day))?;
        }
    }
    Ok(())
}

/// Records which touched returns still hold, so that the calendar need not add them up again.
fn confirm_filings(run: Run) -> Result<()> {
    let (holding, basis) = run.read(|db| {
        let filings = Filings::of(db, run.company)?;
        Ok((filings.touched_and_holding()?, filings.basis))
    })?;
    for filing in &holding {
        run.write(|db| filings::confirm(db, filing, &basis))?;
    }
    Ok(())
}
